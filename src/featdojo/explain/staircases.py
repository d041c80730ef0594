"""Where a tree keeps alternating between two columns, and the one column that would spare it."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import combinations
from typing import Any

import numpy as np

from featdojo.evaluator.matrix import LARGEST
from featdojo.explain.impurity import threshold_curve
from featdojo.explain.rows import Rows
from featdojo.explain.wording import number
from featdojo.tasks.storage import Array

SMALLEST_STEP = 0.01  # as a share of the rows: below it, a deep tree alternates on noise alone
FEWEST_STEPS = 3
LEAST_SHARE = 0.04
SIMPLICITY = 0.01  # the share of impurity that a later, less simple formula must remove on top
SLOPES = np.tan(np.radians([angle for angle in range(-85, 90, 5) if angle]))


@dataclass(frozen=True)
class Staircase:
    columns: tuple[int, int]
    steps: int  # splits that go back to one of the columns after a split on the other
    share: float  # of all the impurity that the tree removes


@dataclass(frozen=True)
class Formula:
    """A way to make one column of two, `a` and `b`."""

    operation: str
    constants: tuple[float, ...] = ()

    def __call__(self, a: Array, b: Array) -> Array:
        with np.errstate(all="ignore"):
            if self.operation == "distance":
                return np.asarray(np.hypot(a - self.constants[0], b - self.constants[1]))
            operate = {"+": np.add, "-": np.subtract, "*": np.multiply, "/": np.divide}
            return np.asarray(operate[self.operation](a, b * np.prod(self.constants)))

    def __str__(self) -> str:
        if self.operation == "distance":
            a, b = (
                f" {'-' if c > 0 else '+'} {number(abs(c))}" if c else "" for c in self.constants
            )
            return f"np.hypot(a{a}, b{b})"
        return f"a {self.operation} {''.join(f'{number(c)} * ' for c in self.constants)}b"


def find_staircase(model: Any, among: Sequence[int] | None = None) -> Staircase | None:
    """The pair on whose alternation a tree spends most. By default among its top six columns."""
    among = np.argsort(-model.feature_importances_)[:6].tolist() if among is None else among
    tree = model.tree_
    found = [_staircase(tree, first, second) for first, second in combinations(sorted(among), 2)]
    real = (one for one in found if one.steps >= FEWEST_STEPS and one.share >= LEAST_SHARE)
    return max(real, key=lambda one: one.share, default=None)


def _staircase(tree: Any, first: int, second: int) -> Staircase:
    left, right, asked = tree.children_left, tree.children_right, tree.feature
    mass = tree.impurity * tree.weighted_n_node_samples
    large = tree.n_node_samples >= max(10, SMALLEST_STEP * tree.n_node_samples[0])
    steps, waiting = [], [(0, -1, 0)]
    while waiting:
        node, last, turns = waiting.pop()
        if left[node] < 0 or not large[node]:
            continue
        if asked[node] in (first, second) and asked[node] != last:
            last, turns = asked[node], turns + 1
            steps += [node] if turns > 2 else []
        waiting += [(left[node], last, turns), (right[node], last, turns)]
    removed = (mass[steps] - mass[left[steps]] - mass[right[steps]]).sum()
    return Staircase((first, second), len(steps), removed / (mass[0] - mass[left < 0].sum() or 1))


def best_formula(train: Rows, pair: tuple[int, int], criterion: str = "gini") -> Formula | None:
    """The formula that allows the best single cut, if that beats both columns by themselves."""
    a, b = train.column(pair[0]), train.column(pair[1])
    best, to_beat = None, max(threshold_curve(x, train.y, criterion).removed for x in (a, b))
    for family in _formulas(a, b):
        merits = {
            formula: threshold_curve(values, train.y, criterion).removed
            for formula in family
            if not (np.abs(values := formula(a, b)) > LARGEST).any()
        }
        if merits and max(merits.values()) > to_beat + SIMPLICITY:
            best = max(merits, key=merits.__getitem__)
            to_beat = merits[best]
    return best


def _formulas(a: Array, b: Array) -> Iterator[list[Formula]]:
    """Families of formulas, the simplest first."""
    yield [Formula("-"), Formula("+")]
    yield [Formula("*"), Formula("/")]
    yield [Formula("distance", (0, 0))]
    spreads = [float(np.nanstd(x)) for x in (a, b)]
    if all(spread > 0 for spread in spreads):
        weights = [float(number(w, 2)) for w in SLOPES * spreads[0] / spreads[1]]
        yield [Formula("+" if weight > 0 else "-", (abs(weight),)) for weight in weights]
        yield [Formula("distance", tuple(float(number(float(np.nanmean(x)), 3)) for x in (a, b)))]
