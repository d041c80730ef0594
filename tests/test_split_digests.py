"""A split's hash follows its content alone, and a generator's splits are never stale."""

import datetime
import io

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.parquet as pq
import pytest
from made_tasks import GENERATOR, make_task
from support import SECRET

from featdojo.tasks import load_task
from featdojo.tasks.splits import load_data
from featdojo.tasks.storage import Split, read_split, write_split

TEXT = ["a", None, "Łódź"]
DAYS = pd.to_datetime(["2024-01-01 03:00:00", None, "1960-05-05 00:00:01"])
UNITS = ("s", "ms", "us", "ns")
# Each line holds the same data, as one pandas or another may store it.
SAME = [
    [pd.Series(TEXT, dtype=kind) for kind in (object, "string[python]", "string[pyarrow]", None)],
    [pd.Series(TEXT, dtype=kind).astype("category") for kind in (object, "string")],
    [DAYS.as_unit(unit) for unit in UNITS],
    [DAYS.as_unit(unit).tz_localize("Europe/Sofia") for unit in UNITS],
    [DAYS.tz_localize(zone) for zone in ("UTC", datetime.UTC)],
    [(DAYS - DAYS[0]).as_unit(unit) for unit in UNITS],
    [pd.Series([None] * 3, dtype=kind) for kind in (object, "string")],
    [[1.0, np.nan, 3], [1.0, -np.nan, 3]],
]
OTHERS = [
    *(["a", "", "Łódź"], [None, "a", "Łódź"], ["aŁ", None, "ódź"], ["1", None, "3"]),
    *([1, 0, 1], [1.0, 0, 1], [True, False, True], [True, None, True], np.int8([1, 0, 1])),
    *(pd.array([1, 0, 1]), pd.array([1, None, 3]), pd.array([True, False, True]), [1.0, -0.0, 1]),
    pd.Categorical(TEXT, ordered=True),
    pd.Categorical(TEXT, categories=["Łódź", "a"]),
    DAYS.as_unit("ns") + pd.Timedelta(1, "ns"),
    DAYS.tz_localize("UTC").tz_convert("Asia/Tokyo"),
    DAYS.date,
]


def digest(column, name="c"):
    return Split(pd.DataFrame({name: column}), np.arange(3)).digest


def test_a_tables_hash_follows_its_values_and_not_their_storage():
    assert all(len(set(map(digest, same))) == 1 for same in SAME)
    columns = [*(same[0] for same in SAME), *OTHERS]
    assert len({*map(digest, columns), digest(TEXT, "d")}) == len(columns) + 1


def test_hashes_are_the_same_under_every_pandas_and_release():
    table = pd.DataFrame(dict(enumerate([*(same[0] for same in SAME), *OTHERS]))).rename(
        columns=str
    )
    file = io.BytesIO()
    write_split(file, Split(table, np.arange(3)))
    file.seek(0)
    assert read_split(file).digest[:16] == "3ea3e4be5d09ed42"
    assert Split(np.eye(3), np.arange(3)).digest[:16] == "5529e7f2eee8102e"


def test_groups_and_times_are_part_of_the_hash():
    y = np.arange(3)
    splits = [Split(y, y), Split(y, y, y), Split(y, y, y * 0), Split(y, y, times=y)]
    assert len({split.digest for split in splits}) == 4


READERS = {
    "open": "float(open(FOLDER / 'n.txt').read())",
    "NumPy": "np.loadtxt(FOLDER / 'n.txt')",
    "pandas": "__import__('pandas').read_parquet(FOLDER / 'n.parquet').n[0]",
    "Arrow": "__import__('pyarrow.parquet').parquet.read_table(FOLDER / 'n.parquet')[0][0].as_py()",
    "import": "sys.path.insert(0, str(FOLDER)) or __import__('authors_own').N",
    "package": "sys.path.insert(0, str(FOLDER)) or __import__('lib', fromlist=['own']).own.N",
}


@pytest.mark.parametrize("reader", READERS)
def test_a_generator_sees_a_change_to_a_file_outside_its_folder(tmp_path, reader):
    head = "import pathlib, sys\nFOLDER = pathlib.Path(__file__).parents[1]\n"
    generator = head + GENERATOR.replace("return X,", f"return X + ({READERS[reader]}),")
    task = make_task(tmp_path / "task", files={"generator.py": generator})
    for n in (1, 2):
        (tmp_path / "n.txt").write_text(str(n))
        (tmp_path / "lib").mkdir(exist_ok=True)
        for module in ("authors_own.py", "lib/own.py"):
            (tmp_path / module).write_text(f"N = {n}")
        pq.write_table(pa.table({"n": [n]}), tmp_path / "n.parquet")
        data = load_data(task, SECRET)
        assert {int(s.X.min()) for s in (*data.splits.values(), data.public.train)} == {n}


def test_a_built_in_task_is_drawn_once(tmp_path, monkeypatch):
    monkeypatch.setenv("FEATDOJO_HOME", str(tmp_path))

    def cached():
        digest = load_data(load_task("rings"), SECRET).digest
        return digest, {path: path.stat().st_ino for path in tmp_path.rglob("*.npz")}

    first = cached()
    assert len(first[1]) == 4 and cached() == first
