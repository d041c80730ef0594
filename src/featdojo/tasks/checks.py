"""Whether a split is what its task says."""

from collections.abc import Hashable

import numpy as np

from featdojo.tasks.folder import Task
from featdojo.tasks.storage import Array, Inputs, Split


def _nested_column(table: Inputs) -> str | None:
    for name, column in table.loc[:, table.dtypes == np.dtype(object)].items():
        first = column.iloc[:1000].dropna()
        if not isinstance(next(iter(first if len(first) else column.dropna()), None), Hashable):
            return str(name)
    return None


def _is_column(values: Array, rows: int, kinds: str) -> bool:
    return values.shape == (rows,) and values.dtype.kind in kinds


def split_fault(task: Task, split: Split) -> str:
    """What is wrong with the split, or nothing."""
    spec, y = task.spec, split.y
    if not split.is_table and (split.X.ndim == 0 or split.X.dtype.kind == "O"):
        return "X must be a DataFrame, or an array whose samples all have one shape and type."
    if split.is_table and (name := _nested_column(split.X)) is not None:
        return f'column "{name}" holds lists or dicts. Give each of their values its own column.'
    shape = (len(split.X), len(spec.targets)) if spec.targets else (len(split.X),)
    if y.shape != shape or not y.size:
        return f"there are {len(split.X):,} samples, but the labels have the shape {y.shape}."
    groups, times = split.groups, split.times
    if groups is not None and not (_is_column(groups, len(y), "iu") and groups.min() >= 0):
        return f"`groups` must hold a whole number from 0 up for each of the {len(y):,} samples."
    if times is not None and not (_is_column(times, len(y), "iuf") and np.isfinite(times).all()):
        return f"`times` must hold a finite number for each of the {len(y):,} samples."
    if spec.classes and isinstance(y.flat[0], str | bytes):
        first, second, *others = (f'{at} for "{name}"' for at, name in enumerate(spec.classes))
        codes = f"{first}, {second} and so on" if others else f"{first} and {second}"
        return f"the labels are text. Return each label's position in `classes`: {codes}."
    if y.dtype.kind not in "biuf" or not np.isfinite(y).all():
        return "the labels must be finite numbers."
    if spec.problem == "classification":
        if not np.isin(y, range(len(spec.classes))).all():
            return f"the labels must be 0 to {len(spec.classes) - 1}, one for each of `classes`."
        if (y == y[0]).all():
            return f'every sample is "{spec.classes[int(y[0])]}". A score needs two classes.'
    return ""
