"""How mixed a group of samples is, and how much a cut unmixes it.

>>> round(gain([(4, 0), (2, 4)], "entropy"), 4)
0.42
"""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike

from featdojo.errors import FeatdojoError
from featdojo.tasks.storage import Array

CRITERIA = {"gini": "Gini", "entropy": "entropy", "squared_error": "variance"}


@dataclass(frozen=True)
class ThresholdCurve:
    """Every cut that one column offers, and the weighted impurity that it leaves."""

    criterion: str
    before: float
    thresholds: Array
    after: Array

    @property
    def best_threshold(self) -> float | None:
        return float(self.thresholds[self.after.argmin()]) if len(self.after) else None

    @property
    def lowest(self) -> float:
        return float(self.after.min(initial=self.before))

    @property
    def removed(self) -> float:
        """The share of the impurity that the best cut removes."""
        return 1 - self.lowest / self.before if self.before > 0 else 0.0


def impurity(counts: ArrayLike, criterion: str = "gini") -> float:
    """Gini impurity, or entropy in bits, of a group with these class counts."""
    sizes = np.asarray(counts, dtype=np.float64)
    return float(_term(sizes / (sizes.sum() or 1), criterion).sum())


def weighted_impurity(groups: Sequence[ArrayLike], criterion: str = "gini") -> float:
    sizes = np.sum(np.asarray(groups), axis=1)
    return float(np.average([impurity(group, criterion) for group in groups], weights=sizes))


def gain(groups: Sequence[ArrayLike], criterion: str = "gini") -> float:
    """How far impurity falls when a group is split into groups with these class counts."""
    whole = np.sum(np.asarray(groups), axis=0)
    return impurity(whole, criterion) - weighted_impurity(groups, criterion)


def threshold_curve(column: ArrayLike, y: ArrayLike, criterion: str = "gini") -> ThresholdCurve:
    """Try each midpoint between neighbouring values. Missing values join the better side."""
    values = np.asarray(column, dtype=np.float32).astype(np.float64)  # what a tree sees
    order = np.argsort(values, kind="stable")  # NaN goes last
    values, labels = values[order], np.asarray(y)[order]
    cuts = np.flatnonzero(values[1:] > values[:-1] + 1e-7) + 1
    thresholds = (values[cuts - 1] + values[cuts]) / 2
    before, after = _after_cuts(labels, cuts, criterion)
    if missing := int(np.isnan(values).sum()):
        _, on_the_left = _after_cuts(np.roll(labels, missing), cuts + missing, criterion)
        after = np.minimum(after, on_the_left)
    return ThresholdCurve(criterion, before, thresholds, after)


def _term(share: Array, criterion: str) -> Array:
    """What one class adds to the impurity."""
    if criterion == "gini":
        return np.asarray(share * (1 - share))
    if criterion == "entropy":
        return np.asarray(0.0 - share * np.log2(np.where(share > 0, share, 1)))
    raise FeatdojoError(f'The criterion for classes is "gini" or "entropy", not "{criterion}".')


def _after_cuts(y: Array, cuts: Array, criterion: str) -> tuple[float, Array]:
    """The impurity of `y`, and what is left when it is cut after each of these many samples."""
    left, right = cuts, len(y) - cuts
    if criterion == "squared_error":
        centred = y - y.mean(dtype=np.float64)
        variance, sums = float(np.mean(centred**2)), np.cumsum(centred)[cuts - 1]
        return variance, np.maximum(0, variance - sums**2 / left / right)
    classes, totals = np.unique(y, return_counts=True)
    after = np.zeros(len(cuts))
    for label, total in zip(classes, totals, strict=True):
        count = np.cumsum(y == label)[cuts - 1]
        after += left * _term(count / left, criterion)
        after += right * _term((total - count) / right, criterion)
    return impurity(totals, criterion), after / len(y)
