"""Arithmetic on every pair of columns. A split compares a column with a number, never two."""

from collections.abc import Callable
from itertools import combinations
from math import comb

import numpy as np

from featdojo.features._inputs import Array, Choice, Data, number_columns, quietly
from featdojo.features.columns import Columns, named

MOST_COLUMNS = 200


def differences(X: Data, columns: Choice = None) -> Columns:
    """a - b for each pair of `columns` (names or positions; all, if none are given).

    Helps a tree when the label depends on which of two values is larger. On the raw columns it
    must build a staircase along that border; on the difference it needs one split.

    >>> from featdojo.features import differences
    >>> differences({"income": [10, 90, 12], "costs": [8, 88, 15]})
    income - costs  [ 2.  2. -3.]
    """
    return _pairs(X, columns, "-", np.subtract)


def sums(X: Data, columns: Choice = None) -> Columns:
    """a + b for each pair of `columns` (names or positions; all, if none are given).

    Helps a tree when more of one value makes up for less of another.

    >>> from featdojo.features import sums
    >>> sums({"theory": [10, 50, 20], "practice": [50, 10, 20]})
    theory + practice  [60. 60. 40.]
    """
    return _pairs(X, columns, "+", np.add)


def products(X: Data, columns: Choice = None) -> Columns:
    """a * b for each pair of `columns` (names or positions; all, if none are given).

    Helps a tree when two values matter only together, as in an area or "do the signs agree?".
    Then neither gives a useful first split alone.

    >>> from featdojo.features import products
    >>> products([[1, 2], [-1, -2], [1, -2], [-1, 2]])
    x0 * x1  [ 2.  2. -2. -2.]
    """
    return _pairs(X, columns, "*", np.multiply)


def ratios(X: Data, columns: Choice = None) -> Columns:
    """a / b for each pair of `columns`, with a the earlier one. Dividing by 0 gives NaN.

    Helps a tree when a proportion matters and the size does not.

    >>> from featdojo.features import ratios
    >>> ratios({"km": [10, 300, 5], "hours": [0.5, 15, 0]})
    km / hours  [20. 20. nan]
    """
    return _pairs(X, columns, "/", _divide)


def _divide(a: Array, b: Array) -> Array:
    result: Array = a / b
    result[np.isinf(result)] = np.nan  # The model takes NaN as "missing", but refuses infinity.
    return result


@quietly
def _pairs(X: Data, choice: Choice, sign: str, combine: Callable[[Array, Array], Array]) -> Columns:
    names, columns = number_columns(X, choice)
    if len(names) < 2:
        raise ValueError(f"A pair needs two columns, but got {len(names)}. Pass at least two.")
    if len(names) > MOST_COLUMNS:
        raise ValueError(
            f"{len(names):,} columns make {comb(len(names), 2):,} pairs, far more than a model can "
            f"use. Choose at most {MOST_COLUMNS}, as in columns=[0, 1, 2], or summarise X first."
        )
    terms = [_term(name) for name in names]
    if len(columns) == 2:
        results = [combine(*columns)]
    else:  # Each column is read many times, which is quicker once it lies in one piece.
        block = np.array(columns)
        results = [row for i in range(len(block) - 1) for row in combine(block[i], block[i + 1 :])]
    return named([f"{a} {sign} {b}" for a, b in combinations(terms, 2)], results)


def _term(name: str) -> str:
    """Bracket a name that is itself a calculation, so that (a - b) / c reads correctly."""
    return f"({name})" if " " in name and any(f" {sign} " in name for sign in "+-*/") else name
