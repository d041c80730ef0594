"""Named columns that merge without loss."""

from collections.abc import Iterable, Sequence
from itertools import islice
from typing import Any, Self

import numpy as np

from featdojo.features._inputs import (
    Array,
    Data,
    brief,
    is_frame,
    is_table,
    numbers_with_names,
    pick,
)

_SHOWN = 20


class Columns(dict[str, Array]):
    """A dict of columns, ready to return from `features`, whose `|` keeps every column.

    A plain dict would drop the first of two columns with one name, and the tree would never see
    it. Here the second is numbered. The other side of `|` may be a dict, DataFrame or array.

    >>> from featdojo.features import minmax, stats
    >>> X = [[0, 1, 5], [0, 4, 5]]
    >>> stats(X, "mean") | stats(minmax(X), "mean")
    mean(x)     [2. 3.]
    mean(x) #2  [0.4 0.6]
    >>> stats(X, "mean") | stats(minmax(X), "mean").prefixed("scaled")
    mean(x)         [2. 3.]
    scaled mean(x)  [0.4 0.6]
    """

    # These make `X | columns` reach __ror__, and not NumPy's or pandas' bitwise "or".
    __array_ufunc__ = None
    __pandas_priority__ = 5000

    @property
    def shape(self) -> tuple[int, int]:
        """The number of samples and of columns."""
        return len(next(iter(self.values()), ())), len(self)

    def prefixed(self, word: str) -> "Columns":
        """The same columns with `word` before each name."""
        return Columns({f"{word} {name}": column for name, column in self.items()})

    def copy(self) -> "Columns":
        return Columns(self)

    def update(self, other: Data = None, /, **more: Data) -> None:
        """Add columns as `|=` does. To replace one, assign to it: `columns[name] = values`."""
        if other is not None:
            self._add(*pick(other, None))
        self._add(*pick(more, None))

    def __or__(self, other: Data) -> "Columns":  # type: ignore[override]
        return self.copy().__ior__(other)

    def __ror__(self, other: Data) -> "Columns":  # type: ignore[override]
        return Columns().__ior__(other).__ior__(self)

    def __ior__(self, other: Data) -> Self:  # type: ignore[override]
        self._add(*pick(other, None))
        return self

    def __add__(self, other: Data) -> "Columns":
        raise TypeError("Join named columns with |, not with +, as in stats(X) | quantiles(X).")

    def __missing__(self, name: object) -> Array:
        raise KeyError(f"There is no column {name}. The names are: {brief(list(self))}")

    def __array__(self, dtype: Any = None, copy: bool | None = None) -> Array:
        """One row per sample, so that NumPy and scikit-learn take the columns as a matrix."""
        return np.asarray(numbers_with_names(self)[0], dtype=dtype)

    def __repr__(self) -> str:
        shown = [(str(name), column) for name, column in islice(self.items(), _SHOWN)]
        width = max((len(name) for name, _ in shown), default=0)
        with np.printoptions(precision=3, suppress=True, threshold=8):
            lines = [f"{name:{width}}  {np.asarray(column)}" for name, column in shown]
        if len(self) > _SHOWN:
            lines.append(f"... {len(self):,} columns in all")
        return "\n".join(lines) or "Columns()"

    def _add(self, names: Iterable[str], columns: Iterable[Any]) -> None:
        # Equal values are kept too: else the number of columns could differ between splits.
        for name, column in zip(names, columns, strict=True):
            if self and len(column) != self.shape[0]:
                raise ValueError(
                    f'Column "{name}" has {len(column)} values, but the others have '
                    f"{self.shape[0]}. Each column needs one value per sample."
                )
            free, number = name, 1
            while free in self:
                number += 1
                free = f"{name} #{number}"
            self[free] = np.asarray(column)


def named(names: Sequence[str], columns: Sequence[Array] | Array) -> Columns:
    result = Columns(zip(names, columns, strict=True))
    if len(result) < len(names):
        result.clear()
        result._add(names, columns)
    return result


def like(X: Data, values: Array) -> Data:
    """`values` in the kind of container that X came in."""
    if is_frame(X):
        return type(X)(values, index=X.index, columns=X.columns, copy=False)
    return Columns(zip(X, values.T, strict=True)) if is_table(X) else values
