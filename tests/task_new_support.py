"""What the tests of `task new` share."""

import io
import itertools

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.parquet
import pytest

from featdojo.authoring.importing import import_task
from featdojo.authoring.request import Request
from featdojo.errors import FeatdojoError
from featdojo.evaluator.judge import Judge
from featdojo.evaluator.submission import read_submission
from featdojo.tasks import load_task
from featdojo.tasks.splits import load_data


class Importer:
    """Makes tasks in one folder, by default with the target "y" and a fixed seed."""

    def __init__(self, folder):
        self.folder, self._numbers = folder, itertools.count()

    def save(self, content, suffix=".csv"):
        path = self.folder / f"data{next(self._numbers)}{suffix}"
        if isinstance(content, pd.DataFrame):
            writers = {".xlsx": content.to_excel, ".parquet": content.to_parquet}
            writers.get(suffix, content.to_csv)(path, index=False)
        elif isinstance(content, dict):
            path = path.with_suffix(".npz")
            np.savez(path, **content)
        else:
            path.write_bytes(content.encode() if isinstance(content, str) else content)
        return path

    def __call__(self, *contents, suffix=".csv", **options):
        self.task = self.folder / f"task{next(self._numbers)}"
        paths = [self.save(content, suffix) for content in contents]
        return import_task(self.task, paths, Request(**{"target": "y", "seed": 0, **options}))

    def refusal(self, *contents, **options):
        """The message, having checked that nothing is left behind."""
        with pytest.raises(FeatdojoError) as error:
            self(*contents, **options)
        assert not self.task.exists()
        assert not list(self.folder.glob(".*"))
        return str(error.value)

    def starter_score(self, sandbox):
        """Of the latest task, on its test split."""
        task = load_task(self.task)
        judge = Judge(task, load_data(task, b"secret"), sandbox)
        result = judge.evaluate(read_submission(task.starter, task.limits))
        assert result.verdict == "ok", (result.message, result.sealed.message)
        return result.score


def table(rows=60, **columns):
    """A column "x" that tells the classes of "y" apart, and a row number "n"."""
    x = np.random.default_rng(0).normal(size=rows).round(4)
    return pd.DataFrame({"n": np.arange(rows), "x": x, "y": np.where(x > 0, "b", "a"), **columns})


def swelling_parquet(nested=False):
    """A few kilobytes that hold ten gigabytes of text."""
    texts, file = pa.DictionaryArray.from_arrays([0] * 100_000, ["a" * 100_000]), io.BytesIO()
    if nested:
        texts = pa.ListArray.from_arrays([0, len(texts)], pa.StructArray.from_arrays([texts], "t"))
    pyarrow.parquet.write_table(
        pa.table({"y": texts}), file, store_schema=False, write_statistics=False
    )
    return file.getvalue()


def joined(imported):
    """All rows in the order of column "n"."""
    parts = [split.X.assign(y=split.y, split=name) for name, split in imported.splits.items()]
    return pd.concat(parts).sort_values("n", ignore_index=True)


def said(imported):
    return "\n".join(imported.remarks.notes + imported.remarks.warnings)
