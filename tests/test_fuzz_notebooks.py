"""Hostile and random uploads: the judge reads them in its own process, and must get them right."""

import ast
import json

import pytest
from hypothesis import given
from hypothesis import strategies as st
from notebook_support import TIMES_K, notebook, run, sliced

from featdojo.evaluator.notebook import heap
from featdojo.evaluator.submission import parse_submission
from featdojo.tasks import Limits

DOUBLING = "\n".join(f"def f{i + 1}(): f{i}(); f{i}()" for i in range(40)) + "\nf40()"
UNUSABLE = {
    "empty": (b"", "not a notebook"),
    "a script": (b"def features(X): return X", "not a notebook"),
    "wrong types": (b'{"cells": [{"cell_type": "code", "source": 3}]}', "not a notebook"),
    "deep JSON": (b'{"metadata":' + b"[" * 100_000, "not a notebook"),
    "large": (b" " * (21 << 20), "larger than 20 MiB"),
    "many cells": (notebook(*["1"] * 10_001), "10,000 cells"),
    "much code": (notebook("#" * (2 << 20)), "1,024 KiB"),
    "much needed code": (notebook(f"K = '{'a' * 300_000}'", TIMES_K), "256 KiB"),
    "deep brackets": (notebook("K = " + "[" * 5000, TIMES_K), "cell 1"),
    "deep attributes": (notebook("K = a" + ".b" * 900, TIMES_K), "nested too deeply"),
    "endless f-string": (notebook("K = f'" + "{a}" * 30_000 + "'", TIMES_K), "f-strings"),
    "null byte": (notebook("K = 1\0", TIMES_K), "cell 1"),
    "many signs": (notebook("a;" * 140_000), "262,144 words"),
    "endless module name": (notebook("import " + "a\\\n." * 5000 + "a"), "import is too long"),
    "calls that double": (notebook("def f0(): pass", DOUBLING), "too much code"),
    "empty targets": (notebook("def f0(): " + "()=" * 999 + "1", DOUBLING), "too much code"),
}


@pytest.mark.parametrize("name", UNUSABLE)
def test_unusable_files_say_why(name, monkeypatch):
    monkeypatch.setattr(heap, "MAX_STEPS", 20_000)
    content, phrase = UNUSABLE[name]
    assert phrase in parse_submission("nb.ipynb", content, Limits()).problem


@pytest.mark.parametrize("code", [b"punycode\n-a", b"idna\nx", b"utf-7\n'+2AA-'", b"hex\n00"])
def test_a_script_cannot_name_an_encoding_that_is_slow_or_yields_no_text(code):
    assert "UTF-8" in parse_submission("a.py", b"# coding: " + code, Limits()).problem


def test_a_huge_index_in_cells_that_ran_out_of_order():
    cells = "K = {}", "K[0] = 1", f"K[0x{'f' * 9000}] = 1", TIMES_K
    assert sliced(*cells, runs=[1, 9, 3, 4]).problem == ""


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
    "{x} = sorted([{y}], key=len)[0]", "{x} = ([{y}] + [])[0]",
]  # fmt: skip


TERMS = ["{n}", "{x}[0]", "{f}(1)", "d['k'][0]", "o.get()[0]"]
SEEDS = st.randoms(use_true_random=True)


def random_cells(rng):
    def fill(template):
        (n, m), (x, y), (f, g) = (rng.sample(names, 2) for names in ("abc", "uvw", "fg"))
        return template.format(n=n, m=m, x=x, y=y, f=f, g=g, i=rng.randrange(1, 50))

    cells = [fill(rng.choice(MOVES)) for _ in range(rng.randrange(5, 40))]
    features = fill(f"def features(X): return X + {rng.choice(TERMS)}")
    cells.insert(rng.randrange(len(cells)), features)
    return [START.strip(), *cells]


@given(SEEDS)
def test_the_slice_equals_the_whole_notebook(rng):
    for cells in (random_cells(rng) for _ in range(3)):
        whole, submission = "\n".join(cells), sliced(*cells)
        assert submission.problem == "", whole
        assert run(submission.code).tolist() == run(whole).tolist(), whole
        assert len(ast.parse(submission.code).body) < len(ast.parse(whole).body)


@given(SEEDS)
def test_with_skipped_and_failed_cells_it_equals_what_ran_or_is_refused(rng):
    cells = [*random_cells(rng), "pass"]
    moves = [index for index, cell in enumerate(cells[1:-1], 1) if "def features" not in cell]
    skipped, failed = rng.sample(moves, 2)
    ran = "\n".join(cell for index, cell in enumerate(cells) if index not in (skipped, failed))
    cells[failed] = f"1 / 0\n{cells[failed]}"
    runs = [None if index == skipped else index + 1 for index in range(len(cells))]
    submission = sliced(*cells, runs=runs, tracebacks={failed: ["----> 1 1 / 0"]})
    if "would change what your functions do" not in submission.problem:
        assert run(submission.code).tolist() == run(ran).tolist(), "\n".join(cells)


SCRAPS = st.sampled_from([
    *"()[]{}:;,.=*@#%!?'\"\\\n\r\f\0 é", "'''", "\n ", "%%time\n", "%time ", "%store -r ", "await ",
    "async ", "yield ", "return ", "nonlocal a", "global ", "del ", "class ", "lambda ", "import ",
    "from . import *", "features", "fit", "globals()", "exec", "f'{", "with ", " as ", " for t in ",
])  # fmt: skip


@given(SEEDS, st.lists(SCRAPS, max_size=12), st.lists(st.none() | st.integers(-1, 40)))
def test_mangled_code_gives_a_program_or_a_reason(rng, scraps, runs):
    cells = random_cells(rng)
    for scrap in scraps:
        cell = cells[index := rng.randrange(len(cells))]
        start = rng.randrange(len(cell) + 1)
        cells[index] = cell[:start] + scrap + cell[start + rng.randrange(3) :]
    submission = sliced(*cells, runs=runs)
    assert bool(submission.problem) != bool(ast.parse(submission.code).body)


KEYS = st.sampled_from(["source", "execution_count", "outputs", "output_type", "traceback"])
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
