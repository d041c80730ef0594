"""Damaged zips and odd code never cost the rest of a class its board."""

import io
import zipfile

import pytest
from boards import scored
from hypothesis import given
from hypothesis import strategies as st

from featdojo.evaluator.judged import Judged
from featdojo.evaluator.submission import Submission
from featdojo.leaderboard.entries import collect
from featdojo.leaderboard.feedback import file_names
from featdojo.leaderboard.flags import find_flags
from featdojo.tasks import load_task

TASK = load_task("diagonal")
CODE = b"def features(X):\n    return X\n"

WORDS = ["solution", "diagonal", "old", ".py", ".ipynb", ".zip", ".txt", "/", "\\", "..", " ", "C:"]
names = st.lists(st.sampled_from(WORDS) | st.text(max_size=2), min_size=1, max_size=5).map("".join)


def zip_of(members):
    packed = io.BytesIO()
    with zipfile.ZipFile(packed, "w") as archive:
        for number, (name, content, method, mode) in enumerate(members):
            member = zipfile.ZipInfo(name)
            member.external_attr, member.compress_type = mode << 16, method
            with archive.open(member, "w", force_zip64=number == 1) as file:
                file.write(content)
    return packed.getvalue()


@st.composite
def damaged(draw, archives):
    """Most changes land in a header, where they make it lie."""
    content = bytearray(draw(archives))
    headers = [at for at in range(len(content)) if content.startswith(b"PK", at)]
    lies = st.sampled_from([b"\0\0\0\0", b"\xff\xff\xff\xff", b"\1", b"\10"]) | st.binary(
        max_size=2
    )
    for _ in range(draw(st.integers(0, 3))):
        at, lie = draw(st.sampled_from(headers)) + draw(st.integers(0, 60)), draw(lies)
        content[at : at + len(lie)] = lie
    return bytes(content[: draw(st.sampled_from([None, None, None, -1, -23, len(content) // 2]))])


def zips(contents):
    methods = st.sampled_from([zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED, zipfile.ZIP_BZIP2])
    modes = st.sampled_from([0o100644, 0o100644, 0o120777, 0o040755, 0o010644])
    paths = st.builds("{}{}".format, names, st.sampled_from([".py", ".py", ".zip", ".ipynb", ""]))
    return damaged(st.lists(st.tuples(paths, contents, methods, modes), max_size=4).map(zip_of))


files = st.just(CODE) | st.binary(max_size=20)


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    folder = tmp_path_factory.mktemp("class")
    (folder / "ana.py").write_bytes(CODE)
    return folder


@pytest.mark.filterwarnings("ignore:Duplicate name")
@given(zips(files | zips(files)))
def test_any_zip_is_one_entry_in_a_class_and_at_least_one_by_itself(folder, content):
    (folder / "bo.zip").write_bytes(content)
    ana, bo = collect([folder], TASK).entries
    assert (ana.name, ana.submission.code, bo.name) == ("ana", CODE.decode(), "bo")
    alone = [entry.name for entry in collect([folder / "bo.zip"], TASK).entries]
    assert len(set(file_names(alone).values())) == len(alone) > 0


ATOMS = [
    "X",
    "a",
    "np",
    "ff",
    "SVC",
    "exec",
    "getattr",
    "__doc__",
    "0.731059",
    "'SVC'",
    "b'\\0'",
    "...",
]
EXPRESSIONS = ["{}({})", "{}.mean({}, k={})", "{}(*{}, **{})", "({} + {})", "({} < {})", "{}[{}:]"]
EXPRESSIONS += ["[{}, {}] ", "{{{}: {}, **{}}}", "(lambda a, *, b={}, c: {})", "(a := {})", "(-{})"]
EXPRESSIONS += [
    "[{} for a in {} if {}]",
    "''.join([{}, {}])",
    'f"{{({})!r:>{{a}}}}"',
    "({},) * 300",
]
STATEMENTS = [
    "a = {}",
    "a, (X, *b) = a.b = {}",
    "a: int",
    "a: {} = {}",
    "a += {}",
    "{}",
    "return {}",
]
STATEMENTS += [
    "import numpy as np",
    "from . import a",
    "from featdojo.features import *",
    "global a",
]
STATEMENTS += ["import featdojo.features as ff", "class a({}): X = {}", "with {} as a: del a"]
STATEMENTS += ["match {}:\n  case {{1: [a, *_], **b}} | SVC(k=None): {}", "from xgboost import a"]


def filled(forms, rng, depth):
    parts = (
        filled(EXPRESSIONS, rng, depth - 1) if rng.random() < depth / 3 else rng.choice(ATOMS)
        for _ in range(3)
    )
    return rng.choice(forms).format(*parts)


@given(st.randoms(use_true_random=True))
def test_any_code_gives_flags_that_name_its_entries(rng):
    shared, own = ([filled(STATEMENTS, rng, 2) for _ in range(rng.randrange(8))] for _ in range(2))

    def entry(name, statements):
        code = "def features(X):\n " + "\n ".join([*statements, "pass"])
        return Judged(name, Submission(f"{name}.py", code), scored(0.5))

    entries = [entry("ana", shared), entry("bo", shared), entry("cy", shared + own)]
    flags = find_flags(TASK, entries, [entry("baseline", [])])
    assert all(flag.names and set(flag.names) <= {"ana", "bo", "cy"} for flag in flags)
    assert {f.kind for f in flags if "ana" in f.names} == {f.kind for f in flags if "bo" in f.names}


def test_the_same_steps_from_swapped_libraries_share_no_operation():
    def entry(name, ours, theirs):
        code = f"from featdojo.features import {','.join(ours)}\nfrom own import {','.join(theirs)}"
        code += "".join(f"\n{function}(X)" for function in "abcdefghijkl")
        return Judged(name, Submission(f"{name}.py", code), scored(0.5))

    entries = [entry("ana", "abcdef", "ghijkl"), entry("bo", "ghijkl", "abcdef")]
    assert [flag.names for flag in find_flags(TASK, entries, [])] == [("ana", "bo")]
