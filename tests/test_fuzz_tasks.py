"""Whatever a task's files or a coach's data hold, the kit reads them or names a cause."""

import contextlib
import csv
import io
import pickle
import tempfile
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
import tomli_w
from hypothesis import given
from hypothesis import strategies as st
from task_new_support import Importer, table

from featdojo.authoring.reading import read_samples
from featdojo.authoring.reading.delimited import read_delimited
from featdojo.authoring.request import Remarks, Request
from featdojo.authoring.target import encode_labels
from featdojo.errors import FeatdojoError
from featdojo.tasks import load_task
from featdojo.tasks.estimators import ESTIMATORS
from featdojo.tasks.handout import zipped
from featdojo.tasks.spec import Landmarks, Level, Limits, TaskSpec, parse_spec
from featdojo.tasks.splits import load_data
from featdojo.tasks.storage import Split, write_split

pytestmark = pytest.mark.filterwarnings("ignore")  # NumPy's, on absurd values

TOML = 'format = 1\ntitle = "t"\nclasses = ["a", "b"]\n'
Y = np.arange(12) % 2


@contextlib.contextmanager
def scratch():
    with tempfile.TemporaryDirectory() as folder, contextlib.suppress(FeatdojoError):
        yield Path(folder)


def saved(write):
    write(file := io.BytesIO())
    return file.getvalue()


@st.composite
def damaged(draw, content):
    content = bytearray(content)
    for at in draw(st.lists(st.integers(0, len(content) - 1), min_size=1, max_size=3)):
        content[at : at + 1] = draw(st.binary(min_size=1, max_size=1) | st.binary(max_size=3))
    return bytes(content)


def sections(kind, values):
    return st.dictionaries(st.sampled_from(kind.__struct_fields__), values, max_size=4)


WORDS = st.sampled_from(["a", "b", "", "regression", "rmse", "f1", "solver", *ESTIMATORS])
SCALARS = WORDS | st.integers() | st.floats() | st.booleans() | st.dates()
VALUES = SCALARS | st.lists(SCALARS, max_size=3) | st.dictionaries(WORDS, SCALARS, max_size=2)
PARTS = sections(Limits, SCALARS) | sections(Landmarks, SCALARS) | st.lists(sections(Level, VALUES))


@given(sections(TaskSpec, VALUES | PARTS), damaged(TOML.encode()))
def test_task_toml(settings, noise):
    base = {"format": 1, "title": "t", "classes": ["a", "b"]}
    for content in (tomli_w.dumps(base | settings).encode(), noise):
        with contextlib.suppress(FeatdojoError):
            assert parse_spec(content, "task.toml").levels


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("a." * 400_000 + "a = 1", "more than 32 parts"),
        ("[" + "'a' . \"b\"." * 50_000 + "a]", "more than 32 parts"),
        ("a = " + "[" * 100_000, "recursion"),
        ("".join(f"key{n} = 1\n" for n in range(1000)), 'unknown key "key0"'),
        ("[landmarks]\nbaseline = nan", "landmarks.baseline"),
    ],
    ids=lambda text: text[:20],
)
def test_a_monstrous_task_toml_gets_a_short_answer(text, cause):
    with pytest.raises(FeatdojoError, match=cause) as error:
        parse_spec((TOML + text).encode(), "task.toml")
    assert len(str(error.value)) < 2000


DTYPES = st.sampled_from(["?", "i1", ">i8", "u8", "f2", "f8", "c8", "U3", "S2", "M8[D]", "m8", "O"])
SHAPES = st.sampled_from([(12,), (12,), (12, 1), (12, 2), (12, 0), (12, 2, 1), (0,), (), (5,)])
ARRAYS = st.builds(lambda shape, dtype: np.resize(Y, shape).astype(dtype), SHAPES, DTYPES)
TABLE = table(12, day=pd.Timestamp(0), pair=[[1, 2]] * 12, box=[{"w": 1}] * 12)
PARQUET = TABLE.to_parquet()
STORED = st.one_of(
    st.builds(lambda X, y: saved(lambda file: np.savez(file, X=X, y=y)), ARRAYS, ARRAYS),
    (st.just(PARQUET) | damaged(PARQUET)).map(
        lambda content: saved(lambda f: np.savez(f, table=np.frombuffer(content, "u1"), y=Y))
    ),
    damaged(saved(lambda file: write_split(file, Split(Y, Y)))),
)


@given(STORED, st.data())
def test_handouts(stored, data):
    toml = f"{TOML}landmarks.baseline = 0.5".encode()
    splits = dict.fromkeys(["data/train.npz", "data/validation.npz"], stored)
    content = zipped({"task.toml": toml, "starter/solution.py": b"", **splits})
    with scratch() as folder:
        (folder / "t.featdojo").write_bytes(data.draw(st.just(content) | damaged(content)))
        assert load_data(load_task(folder / "t.featdojo")).digest


WIDGETS = {"train": {at: (np.full((2, 2), at), Y[at]) for at in range(12)}}
FILES = st.one_of(
    st.tuples(st.just(".npz"), st.fixed_dictionaries({"X": ARRAYS, "y": ARRAYS})),
    st.tuples(st.just(".parquet"), damaged(PARQUET)),
    *(st.tuples(st.just(".pkl"), damaged(pickle.dumps(WIDGETS, p))) for p in (0, 2, 5)),
)


@given(FILES)
def test_binary_data(file):
    with scratch() as folder:
        new = Importer(folder)
        new(file[1], suffix=file[0])
        assert_it_opens(new.task)


def assert_it_opens(folder):
    try:
        assert load_data(load_task(folder), b"secret").digest
    except FeatdojoError as error:
        pytest.fail(f"`task new` wrote a task that does not open: {error}")


PIECES = [*"0129.,-+/: e%$()'\"\n", "2024", "31", "000", "jan", "pm", "inf", "NA", "true", "٣", "²"]
CELLS = st.lists(st.sampled_from(PIECES), max_size=7).map("".join) | st.sampled_from(
    ["1,5", "1.234", "01/02/2024", "9999-12-31 24:00", "0000-01-01", "1e999", "9" * 30, "Total"]
)


@given(st.lists(CELLS, min_size=1, max_size=4), st.sampled_from("cy"), st.sampled_from(",;\t"))
def test_cells(cells, name, separator):
    text = table(12).assign(**{name: np.resize(cells, 12)}).to_csv(index=False, sep=separator)
    with scratch() as folder:
        samples = read_samples([Importer(folder).save(text)], Request(target="y"), Remarks())
        _, parts = encode_labels(samples, None, Remarks())
        assert len(parts["train"].X) == len(parts["train"].y) <= 12


LINES = st.lists(st.sampled_from([*'a1,," \n', '"a\nb"', '""']), max_size=12).map("".join)


@given(LINES, st.sampled_from(", "), st.sampled_from(["\n", "\r\n", "\r"]))
def test_rows_are_those_that_the_csv_module_finds(noise, separator, end):
    text = ("n,x,y\n" + "1,2,3\n" * 30 + f"{noise}\n4,5,6\n").replace(",", separator)
    reader = csv.reader(io.StringIO(text), delimiter=separator, skipinitialspace=True)
    expected = [[cell.strip() for cell in [*row, "", "", ""][:3]] for row in reader][1:]
    with scratch() as folder:
        path = Importer(folder).save(text.replace("\n", end))
        found = read_delimited(path, Request(target="y"), Remarks())
        rows = zip(*(column.fill_null("").to_pylist() for column in found.columns), strict=True)
        assert [[cell.strip() for cell in row] for row in rows] == expected
        assert found.lines[-1] == text.count("\n")
