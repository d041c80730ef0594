"""How far a score would move on other samples. docs/reference/boards.md has the method."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from featdojo.evaluator.predictions import unpack
from featdojo.evaluator.scoring import labels
from featdojo.tasks import TaskSpec
from featdojo.tasks.metrics import METRICS, Z_95, Spread, Total
from featdojo.tasks.storage import Array

RESAMPLES = 1000
BLOCK_CELLS = 1 << 22  # of counts, for one matrix product
CACHE_CELLS = 1 << 15  # of draws that are counted at once: more would leave the CPU's cache

Predictions = Mapping[str, Array]  # by level


class Interval(NamedTuple):
    """Holds the true value 95 times in 100."""

    low: float
    high: float

    @property
    def excludes_zero(self) -> bool:
        return self.low > 0 or self.high < 0


def unpacked(packed: Mapping[str, bytes]) -> Predictions:
    return {level: unpack(values) for level, values in packed.items()}


class Uncertainty:
    """Scores predictions on variations of one split. Rows of a group come and go together."""

    def __init__(self, spec: TaskSpec, y: Array, groups: Array | None = None) -> None:
        self._levels, self._metric = spec.levels, METRICS[spec.metric]
        self._truth = np.array([labels(spec, level, y) for level in spec.levels])
        self._groups = None if groups is None or np.ptp(groups) == 0 else _Groups.of(groups)

    def intervals(self, entries: Sequence[Predictions]) -> list[Interval]:
        """Of each entry's score."""
        predicted = self._stacked(entries)
        scores = self._scores(predicted, _whole)[:, 0].round(12)
        ends = self._metric.interval(self._truth[0], scores, self._spread(self._without(predicted)))
        return [Interval(*pair) for pair in ends.T.round(12).tolist()]

    def difference(self, new: Predictions, old: Predictions) -> Interval:
        """Of the new score less the old. The luck that the two share drops out."""
        predicted = self._stacked([new, old])
        change = np.subtract(*self._scores(predicted, _whole)).item()
        spread = self._spread(np.subtract(*self._without(predicted)))
        reach = float(spread.errors * spread.quantile)
        return Interval(round(change - reach, 12), round(change + reach, 12))

    def bootstrap(self, entries: Sequence[Predictions], seed: int = 0) -> Array:
        """Each entry's score on each resample. The draws depend on the split and `seed` alone."""
        predicted, rng = self._stacked(entries), np.random.default_rng(seed)
        if self._groups:
            scores = self._drawn(self._truth, predicted, rng)
            centre = self._scores(predicted, _whole)
            return np.asarray(centre + (self._over_levels(scores) - centre) * self._groups.widening)
        if not self._metric.is_mean_of_classes:
            return self._over_levels(self._drawn(self._truth, predicted, rng))
        classes = [self._truth[0] == label for label in np.unique(self._truth)]
        rates = (self._drawn(self._truth[:, rows], predicted[..., rows], rng) for rows in classes)
        return self._over_levels(np.asarray(sum(rates) / len(classes)))

    def _stacked(self, entries: Sequence[Predictions]) -> Array:
        """By entry, level and row."""
        return np.array([[entry[level.name] for level in self._levels] for entry in entries])

    def _over_levels(self, scores: Array) -> Array:
        return np.asarray(np.average(scores, axis=-2, weights=[lv.weight for lv in self._levels]))

    def _scores(self, predicted: Array, total: Total) -> Array:
        return self._over_levels(self._metric.resampled(self._truth, predicted, total))

    def _by_unit(self, values: Array) -> Array:
        return self._groups.sums(values) if self._groups else values

    def _without(self, predicted: Array) -> Array:
        """The jackknife: the scores without each row, or group, in turn."""
        return self._scores(predicted, lambda values: _whole(values) - self._by_unit(values))

    def _spread(self, without: Array) -> Spread:
        """From jackknife scores.

        A standard error that rests on a few rows or groups is itself unsure, so 95% takes more
        of them. The degrees of freedom are Satterthwaite's.
        """
        units = without.shape[-1]
        squares = (without - without.mean(axis=-1, keepdims=True)) ** 2
        total = squares.sum(axis=-1, keepdims=True)
        shares = squares / np.where(total > 0, total, 1)
        freedom = 2 / np.maximum(units * shares.var(axis=-1), 2 / max(1, units - 1))
        errors = np.sqrt(total[..., 0] * (units - 1) / units)
        return Spread(errors, _student(freedom), self._truth.shape[-1] / units)

    def _drawn(self, truth: Array, predicted: Array, rng: np.random.Generator) -> Array:
        """Scores by entry, level and resample."""
        units = len(self._groups.starts) if self._groups else truth.shape[-1]
        is_counting = self._metric.problem == "classification" and units < 2**24
        exact = np.float32 if is_counting and not self._groups else np.float64

        def scores(counts: Array) -> Array:
            def total(values: Array) -> Array:
                flat = self._by_unit(values).reshape(-1, units).astype(exact, copy=False)
                return np.asarray(counts @ flat.T, float).T.reshape(*values.shape[:-1], -1)

            return self._metric.resampled(truth, predicted, total)

        blocks = _blocks(np.arange(RESAMPLES), BLOCK_CELLS // units)
        draws = (_draw(np.empty((len(block), units), exact), rng) for block in blocks)
        return np.concatenate(list(map(scores, draws)), axis=-1)


@dataclass(frozen=True, eq=False)
class _Groups:
    order: Array  # of the rows, group after group
    starts: Array
    widening: float  # what a bootstrap of few or unequal groups lacks in spread

    @classmethod
    def of(cls, groups: Array) -> "_Groups":
        sizes = np.unique(groups, return_counts=True)[1]
        effective = max(2.0, sizes.sum() ** 2 / (sizes**2).sum())
        widening = _student(effective - 1) / Z_95 * np.sqrt(effective / (effective - 1))
        return cls(np.argsort(groups, kind="stable"), sizes.cumsum() - sizes, float(widening))

    def sums(self, values: Array) -> Array:
        return np.add.reduceat(values[..., self.order], self.starts, axis=-1, dtype=float)


def _student(freedom: Array | float) -> Array:
    """Student's t in place of 1.96, by its series: SciPy would add its import to every `score`."""
    return np.asarray(np.polyval([1.5895, 2.5558, 2.8225, 2.3723, Z_95], 1 / freedom))


def _whole(values: Array) -> Array:
    return np.asarray(values.sum(axis=-1, keepdims=True))


def _draw(counts: Array, rng: np.random.Generator) -> Array:
    """Fill each row with how often one resample draws each sample."""
    size = counts.shape[1]
    for block in _blocks(counts, CACHE_CELLS // size):
        drawn = rng.integers(size, size=block.shape)
        drawn[1:] += size * np.arange(1, len(block))[:, None]
        block[:] = np.bincount(drawn.ravel(), minlength=block.size).reshape(block.shape)
    return counts


def _blocks(array: Array, rows: int) -> Iterator[Array]:
    """Views of that many rows each, and of one at least."""
    step = max(1, rows)
    return (array[start : start + step] for start in range(0, len(array), step))
