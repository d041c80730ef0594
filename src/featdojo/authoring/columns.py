"""The raw columns of tables and of arrays of any shape, seen in one way."""

from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np
import pandas as pd

from featdojo.tasks.storage import Array, Split

MIXER = np.uint64(0x9E3779B97F4A7C15)  # odd, with its bits well spread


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
            return self.split.X.iloc[:, position]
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
        if not self.split.is_table and self._flat.dtype.kind in "biufc":
            blocks = np.array_split(self._flat, 1 + self._flat.size // 2**20)
            return np.array([hash(row.tobytes()) for b in blocks for row in _canonical(b)])
        hashes = np.zeros(len(self.split), np.uint64)  # pandas' own hash is several times slower
        for column in map(self.series, range(len(self))):
            is_plain = isinstance(column.dtype, np.dtype) and column.dtype.kind in "biufmM"
            values = _canonical(column.to_numpy()) if is_plain else column.factorize()[0]
            hashes += values.view(f"u{values.itemsize}")
            hashes ^= hashes >> np.uint64(29)
            hashes *= MIXER
        return hashes


def _canonical(values: Array) -> Array:
    """With one spelling of zero, and one of NaN."""
    if values.dtype.kind == "f":
        values = values + 0
        values[np.isnan(values)] = np.nan
    return values
