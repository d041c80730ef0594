"""The raw columns of tables and of arrays of any shape, seen in one way."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np
import pandas as pd

from featdojo.tasks import Task
from featdojo.tasks.storage import Array, Split


def joined(splits: Iterable[Split]) -> Split:
    """The rows of these splits, one split after the other."""
    parts = list(splits)
    inputs = [part.X for part in parts]
    X = pd.concat(inputs, ignore_index=True) if parts[0].is_table else np.concatenate(inputs)
    return Split(X, np.concatenate([part.y for part in parts]))


def sampled(task: Task, split: Split, rows: int) -> Split:
    """At most about `rows` rows, shuffled. Large classes give way, so that rare ones stay."""
    order = np.random.default_rng(0).permutation(len(split))
    if task.spec.problem == "regression" or len(split) <= rows:
        return split.take(order[:rows])
    place_in_class = pd.Series(order).groupby(split.y[order]).cumcount().to_numpy()
    return split.take(order[place_in_class < max(10, rows // len(task.spec.classes))])


def targets(task: Task, y: Array) -> Iterator[tuple[str, Array]]:
    """How to mention each target, and its values."""
    if not task.spec.targets:
        yield "the target", y
    for position, name in enumerate(task.spec.targets):
        yield f'the target "{name}"', y[:, position]


@dataclass(frozen=True, eq=False)
class RawColumns:
    """A table's columns, or the cells of an array's samples in NumPy's order."""

    split: Split

    @cached_property
    def _flat(self) -> Array:
        return np.asarray(self.split.X.reshape(len(self.split), -1))

    def __len__(self) -> int:
        return int((self.split.X if self.split.is_table else self._flat).shape[1])

    def name(self, position: int) -> str:
        """As `intended_giveaways` spells it: "Light", or "X[:, 3, 0]"."""
        if self.split.is_table:
            return str(self.split.X.columns[position])
        index = np.unravel_index(position, self.split.X.shape[1:]) if self.split.X.ndim > 1 else ()
        return f"X[{', '.join([':', *map(str, index)])}]"

    def series(self, position: int) -> Any:
        if self.split.is_table:
            column = self.split.X.iloc[:, position]
            return column.map(_as_text, na_action="ignore") if column.dtype == object else column
        values = self._flat[:, position]
        return pd.Series(values.astype(np.float32) if values.dtype == np.float16 else values)

    def numbers(self) -> tuple[list[int], Array]:
        """The positions of the columns that hold numbers, and those. NaN stands for a gap."""
        if self.split.is_table:
            kinds = [dtype.kind for dtype in self.split.X.dtypes]
            positions = [position for position, kind in enumerate(kinds) if kind in "biuf"]
            values = self.split.X.iloc[:, positions].to_numpy(np.float64, na_value=np.nan)
        else:
            positions = list(range(len(self))) if self._flat.dtype.kind in "biuf" else []
            values = self._flat[:, : len(positions)].astype(np.float64)
        return positions, np.where(np.isfinite(values), values, np.nan)

    def row_hashes(self) -> Array:
        """One number per row. Equal rows get equal numbers, gaps included."""
        if self.split.is_table or self._flat.dtype.kind not in "biuf":
            codes = {j: pd.factorize(self.series(j))[0] for j in range(len(self))}
            return _hash_rows(pd.DataFrame(codes, index=range(len(self.split))).to_numpy())
        blocks = np.array_split(self._flat, 1 + self._flat.size // 2**20)
        return np.concatenate([_hash_rows(block) for block in blocks])


def _as_text(cell: object) -> str:
    """Lists and other objects in a table's cells can be neither hashed nor sorted."""
    return str(cell.tolist() if isinstance(cell, np.ndarray) else cell)


def _hash_rows(values: Array) -> Array:
    if values.dtype.kind == "f":  # one spelling of zero, and one of NaN
        values = np.where(np.isnan(values), np.nan, values.astype(np.float64) + 0.0)
    salt = np.random.default_rng(0).integers(2**63, size=values.shape[1], dtype=np.uint64)
    cells = pd.util.hash_array(values.ravel()).reshape(values.shape) + salt
    return np.asarray(pd.util.hash_array(cells.ravel()).reshape(values.shape).sum(axis=1))
