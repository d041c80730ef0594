"""Columns that add nothing to a tree: constant ones, unused ones, and twins."""

from collections import defaultdict
from typing import Any

import numpy as np

from featdojo.tasks.storage import Array

RANK_BANDS = 32
RIVALS = 3  # groups that a column is compared with, so that lookalikes cannot take quadratic time
ROUNDING_LOSS = 0.02  # a twin may have lost this share of its distinct values to rounding


def constant_columns(X: Array) -> list[int]:
    """A column with one value and some gaps is not constant: a tree can ask for the gaps."""
    return np.flatnonzero((X.min(axis=0) == X.max(axis=0)) | np.isnan(X).all(axis=0)).tolist()


def used_columns(model: Any) -> list[int]:
    """The columns that a tree, or any tree of a forest, asks about."""
    asked = np.concatenate([one.tree_.feature for one in getattr(model, "estimators_", [model])])
    return sorted(set(asked[asked >= 0].tolist()))


def weakest_correlation(X: Array) -> float:
    """The smallest absolute correlation of any two columns, over the rows without gaps."""
    whole = X[~np.isnan(X).any(axis=1)].astype(np.float64)
    if len(whole) < 3 or not whole.std(axis=0).all():
        return 0.0
    return float(np.abs(np.corrcoef(whole.T)).min())


def twin_groups(X: Array) -> list[list[int]]:
    """Columns that put the rows in the same or the opposite order, such as x, 3 - x and exp(x)."""
    alike: dict[int, list[list[int]]] = defaultdict(list)
    for index in sorted(set(range(X.shape[1])) - set(constant_columns(X))):
        ranks = _ranks(X[:, index])
        groups = alike[hash(_bands(ranks).tobytes())]
        twins = (g for g in groups[-RIVALS:] if _same_order(_ranks(X[:, g[0]]), ranks))
        if group := next(twins, None):
            group.append(index)
        else:
            groups.append([index])
    return sorted(group for groups in alike.values() for group in groups if len(group) > 1)


def _ranks(column: Array) -> Array:
    """From -1 to 1, and turned so that a column and its negative get the same ones."""
    known = ~np.isnan(column)
    _, position, counts = np.unique(column[known], return_inverse=True, return_counts=True)
    centred = ((2 * counts.cumsum() - counts - len(position)) / len(position))[position]
    ranks = np.full(len(column), np.nan)
    ranks[known] = centred * np.sign(centred[np.argmax(np.abs(centred) >= 0.5)])
    return ranks


def _bands(ranks: Array) -> Array:
    """Coarse ranks, which stay the same when rounding merges two close values."""
    return np.asarray(np.nan_to_num(ranks * RANK_BANDS / 2, nan=RANK_BANDS).astype(np.int8))


def _same_order(first: Array, second: Array) -> bool:
    known = ~np.isnan(first)
    order = np.lexsort((second[known], first[known]))
    steps = np.diff([first[known][order], second[known][order]])
    fewer, more = sorted(np.count_nonzero(steps, axis=1))
    return bool((steps >= 0).all() and fewer >= more * (1 - ROUNDING_LOSS))
