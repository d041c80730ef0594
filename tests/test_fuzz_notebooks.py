"""Hostile and random notebooks. What the judge makes of them is compared with a real kernel."""

import json
import os
import random

import nbformat
import pytest
from hypothesis import given
from hypothesis import strategies as st
from nbclient import NotebookClient
from notebook_support import LOAD, TIMES_K, checked, notebook, parsed
from support import make_judge

from featdojo.evaluator.submission import parse_submission
from featdojo.leaderboard.flags import submission_flags
from featdojo.tasks import Limits

NOTEBOOKS = int(os.environ.get("FEATDOJO_NOTEBOOKS", "30"))
UNUSABLE = {
    "empty": (b"", "not a notebook"),
    "a script": (b"def features(X): return X", "not a notebook"),
    "wrong types": (b'{"cells": [{"cell_type": "code", "source": 3}]}', "not a notebook"),
    "deep JSON": (b'{"metadata":' + b"[" * 100_000, "not a notebook"),
    "large": (b" " * (21 << 20), "larger than 20 MiB"),
    "many cells": (notebook(*["1"] * 10_001), "10,000 cells"),
    "much code": (notebook("#" * (2 << 20)), "1,024 KiB"),
}
DOUBLING = "\n".join(f"def f{i + 1}(): f{i}(); f{i}()" for i in range(40))
COSTLY = {
    "deep brackets": ("K = " + "[" * 5000, []),
    "deep attributes": ("K = a" + ".b" * 900, []),
    "null byte": ("K = 1\0", []),
    "calls that double": (f"def f0(): K.b()\n{DOUBLING}\nK = f40()", []),
    "endless f-string": ("K = f'" + "{a}" * 30_000 + "'", ["unread"]),
    "many signs": ("a;" * 140_000, ["unread"]),
    "endless module name": ("import " + "a\\\n." * 5000 + "a", ["unread"]),
}


@pytest.mark.parametrize("name", UNUSABLE)
def test_unusable_files_say_why(name):
    content, phrase = UNUSABLE[name]
    assert phrase in parse_submission("nb.ipynb", content, Limits()).problem


@pytest.mark.parametrize("name", COSTLY)
def test_costly_code_is_parsed_only_in_the_sandbox(name, sandbox):
    cell, kinds = COSTLY[name]
    submission = parsed(cell, TIMES_K)
    assert [flag.kind for flag in submission_flags(submission)] == kinds
    assert kinds or "cell 1" in make_judge(sandbox).check(submission).message


@pytest.mark.parametrize("code", [b"punycode\n-a", b"idna\nx", b"utf-7\n'+2AA-'", b"hex\n00"])
def test_a_script_cannot_name_an_encoding_that_is_slow_or_yields_no_text(code):
    assert "UTF-8" in parse_submission("a.py", b"# coding: " + code, Limits()).problem


START = """
import numpy as np, operator, random
a, b, c = 1, 2, 3
u, v, w = [1], [2], np.array([3, 4])
d = {"k": [5]}
rng = np.random.default_rng(0)
np.random.seed(1); random.seed(2)
def f(x): return x
def g(x): return x
def act(): pass
def each(*all): yield from all
it = enumerate(range(999))
def bump(box, by=1): box[0] += by
class Box:
    def __init__(self, item): self.item = item
    def add(self, n): self.item[0] += n
    def get(self): return self.item
    @property
    def box(self): return v
o = Box([0])
"""
MOVES = [
    "{n} = {i}", "{n} = {m} + {i}", "{n} += {x}[0]", "{n} = {f}({m})", "{n}, {m} = {m}, {n}",
    "{x} = [{n}]", "{x} = {y}", "{x} = {y}[:]", "{x} = list({y})", "{x}[0] = {n}", "{x}[0] += {i}",
    "{x} = np.asarray({y})", "{x} = np.array([{n}, {i}])", "{x}, {y} = {y}, {x}",
    "{x} = {y} if {n} % 2 else {x}", "bump({x})", "bump(by={n}, box={x})", "bump(*[{x}, {i}])",
    "d['k'] = {x}", "d['k'][0] += {i}", "{x} = d['k']", "{x} = d.get('k')", "d.update(k={x})",
    "d = dict(d)", "d = {{**d}}", "d = dict(k={x})", "for t in ({x}, {y}): t[0] += 1",
    "for t in d.values(): t[0] += {n}", "for k, t in zip([1], [{x}]): t[0] += k",
    "for {n} in range({m} % 2): pass", "if {n} % 2: {m} = {i}", "if {n} % 2: {x} = {y}",
    "for _ in range(2):\n    {x}[0] += 1\n    {x} = {y}", "[bump(t) for t in [{x}]]",
    "list(map(bump, [{x}]))", "[{n} := {i} for _ in range({m} % 2)]",
    "try:\n    1 // int({m} % 2)\n    {n} = {i}\nexcept ZeroDivisionError: pass",
    "def {f}(x): return x + {n}", "def {f}(x, k={n}): return x + k", "{f} = {g}",
    "def {f}(x, k={x}): return x + k[0]", "{f} = lambda x: x + {x}[0]",
    "{f} = (lambda k: lambda x: x + k[0])({x})", "def act():\n    global {n}\n    {n} += {m}",
    "def act():\n    global {n}\n    if {m} % 2: return\n    {n} = {i}",
    "def act(): {x}[0] += 1", "def act():\n    global {x}\n    {x} = {y}", "act()", "act()",
    "o = Box({x})", "o.add({n})", "{x} = o.get()", "o.item = {x}", "{n} = o.item[0]",
    "{n} = int(rng.integers(99))", "rng.random()", "{n} = np.random.randint(99)",
    "np.random.seed({i})", "np.random.rand()", "{n} = random.randrange(99)", "random.random()",
    "{x} = [int(t) for t in '1 2'.split()]", "{x} = max([{y}], key=len)", "{x} = next(iter([{y}]))",
    "d = dict([('k', {x})])", "d = dict(zip('k', [{x}]))", "d = {{k: t for k, t in d.items()}}",
    "*t, _ = [{x}, 0]\n{y} = t[0]", "t = []\nt += [{x}]\n{y} = t[:1][0]", "d.update({{'k': {x}}})",
    "t = [0]\nt[:] = [{x}]\n{y} = t.pop()", "t = []\nt.extend([{x}])\nt[0][0] += 1",
    "for k, (t,) in enumerate([({x},)]): t[0] += 1", "{x} = (lambda *p, **q: p[0])({y})",
    "print({n}, {x})", "rng.shuffle({x})", "np.random.shuffle({x})", "list.reverse(list({x}))",
    "{x} = np.array({y})\nnp.add({x}, {i}, {x})", "t = np.asarray({x})\nt.clip(0, {i}, t)",
    "{n} = int(next(it)[0])", "it = enumerate(range(999))", "it = zip(range({i}, 999))",
    "operator.setitem({x}, 0, {n})", "match {x}:\n    case t: t[0] += 1", "o.box[0] += {i}",
    "for t in {{{f}: 1}}: {g} = t", "for t in each({x}, {y}): t[0] += 1",
    "np.put(a=np.asarray({x}), ind=0, v={i})", "{x} = np.asarray({y}).astype(int, copy=False)",
    "t = np.array({x}, copy=None)\nt *= 3", "getattr({x}, '__setitem__')(0, {i})",
    "{x} = sorted([{y}], key=len)[0]", "{x} = ([{y}] + [])[0]",
]  # fmt: skip


TERMS = ["{n}", "{x}[0]", "{f}(1)", "d['k'][0]", "o.get()[0]"]
# Each fails at the judge. The kernel has the labels and the file, and gets through the first five.
FAILURES = [
    "if len(y_train):\n{block}",
    "for _ in y_train[:1]:\n{block}",
    "if open('mine.txt'):\n{block}",
    "try:\n    y_train.sum()\n{block}\nexcept:\n    pass",
    "def step():\n    global a, b, c, u, v, w, d, o, f, g, it, act\n"
    "    y_train[0]\n{block}\nstep()",
    "1 / 0\n{cell}",
    "{cell}\n1 +",
]
SEEDS = st.randoms(use_true_random=True)


def random_cells(rng, failures=0):
    def fill(template):
        (n, m), (x, y), (f, g) = (rng.sample(names, 2) for names in ("abc", "uvw", "fg"))
        return template.format(n=n, m=m, x=x, y=y, f=f, g=g, i=rng.randrange(1, 50))

    cells = [fill(rng.choice(MOVES)) for _ in range(rng.randrange(5, 25))]
    for _ in range(failures):
        cell = "\n".join(fill(rng.choice(MOVES)) for _ in range(rng.randrange(1, 4)))
        block = "    " + cell.replace("\n", "\n    ")
        cells.insert(rng.randrange(len(cells)), rng.choice(FAILURES).format(cell=cell, block=block))
    features = fill(f"def features(X): return X + {rng.choice(TERMS)}")
    cells.insert(rng.randrange(len(cells)), features)
    return [LOAD.strip(), START.strip(), *cells]


def test_the_judge_gives_a_real_kernels_matrix_or_refuses(sandbox, tmp_path, monkeypatch):
    monkeypatch.setenv("IPYTHONDIR", str(tmp_path / "ipython"))
    (tmp_path / "mine.txt").touch()
    judge, client = (
        make_judge(sandbox),
        NotebookClient(nbformat.v4.new_notebook(), allow_errors=True),
    )
    last = "print(features(task.X_val[:3]).tolist(), end='')"
    survivors = 0
    with client.setup_kernel(cwd=tmp_path):
        for seed in range(NOTEBOOKS):
            cells = random_cells(random.Random(seed), failures=seed % 3)
            # In one request, since each takes long. The kernel runs them as cells all the same.
            script = (
                f"get_ipython().reset(False)\nfor _cell in {cells!r}: get_ipython().run_cell(_cell)"
            )
            client.nb.cells = [nbformat.v4.new_code_cell(source) for source in (script, last)]
            *_, shown = (client.execute_cell(cell, at) for at, cell in enumerate(client.nb.cells))
            result, matrix = checked(judge, parsed(*cells))
            story = "\n# %%\n".join([*cells[2:], f"seed {seed}", result.message])
            if matrix:
                assert matrix[:3] == json.loads("".join(out.text for out in shown.outputs)), story
            else:
                assert result.verdict == "invalid" and seed % 3, story
            survivors += bool(matrix and seed % 3)
    assert survivors > NOTEBOOKS / 4  # two thirds have failing cells


SCRAPS = st.sampled_from([
    *"()[]{}:;,.=*@#%!?'\"\\\n\r\f\0 é", "'''", "\n ", "%%time\n", "%time ", "%store -r ", "await ",
    "async ", "yield ", "return ", "nonlocal a", "global ", "del ", "class ", "lambda ", "import ",
    "from . import *", "features", "fit", "globals()", "exec", "f'{", "with ", " as ", " for t in ",
])  # fmt: skip


@given(SEEDS, st.lists(SCRAPS, max_size=12))
def test_mangled_code_gets_a_verdict_and_flags(sandbox, rng, scraps):
    cells = random_cells(rng)
    for scrap in scraps:
        cell = cells[index := rng.randrange(len(cells))]
        start = rng.randrange(len(cell) + 1)
        cells[index] = cell[:start] + scrap + cell[start + rng.randrange(3) :]
    submission = parsed(*cells)
    result = make_judge(sandbox, limits={"seconds": 3}).check(submission)
    assert result.verdict != "time_limit", result.message + submission.code
    assert result.verdict != "error" or "cell " in result.message, result.message
    assert {flag.kind for flag in submission_flags(submission)} <= {"pasted_data"}


KEYS = st.sampled_from(["source", "execution_count", "outputs", "output_type", "metadata", "tags"])
TEXTS = st.text(st.characters(), max_size=5) | st.sampled_from([TIMES_K, "\ud800", "--> 1 "])
JSON = st.recursive(
    st.none() | st.integers() | st.floats() | TEXTS,
    lambda inner: st.lists(inner, max_size=2) | st.dictionaries(KEYS, inner, max_size=3),
    max_leaves=6,
)


@given(st.dictionaries(KEYS, JSON, max_size=2), st.sampled_from(["a.ipynb", "a.py"]))
def test_any_json_gives_a_program_or_a_reason(fields, name):
    cells = [{"cell_type": "code", "source": TIMES_K} | fields]
    submission = parse_submission(name, json.dumps({"cells": cells}).encode(), Limits())
    assert bool(submission.problem.encode()) != bool(submission.code.encode())
