"""How far a score would move on other samples: a seeded, paired bootstrap of the scored split."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass

import numpy as np

from featdojo.evaluator.scoring import labels
from featdojo.tasks import Task
from featdojo.tasks.storage import Array

RESAMPLES = 1000
BLOCK_CELLS = 1 << 22  # of counts, for one matrix product
CACHE_CELLS = 1 << 15  # of draws that are counted at once: more would leave the CPU's cache

Predictions = Mapping[str, Array]  # by level


@dataclass(frozen=True)
class Difference:
    """The 95% interval of one version's score less another's."""

    low: float
    high: float

    @property
    def beyond_noise(self) -> bool:
        return self.low > 0 or self.high < 0


def difference(task: Task, y: Array, new: Predictions, old: Predictions) -> Difference:
    ours, theirs = resampled_scores(task, y, [new, old])
    return Difference(*interval(np.round(ours - theirs, 12)).tolist())


def interval(resampled: Array) -> Array:
    """The lower and upper end of the middle 95%, along the last axis."""
    return np.asarray(np.quantile(resampled, [0.025, 0.975], axis=-1))


def resampled_scores(
    task: Task, y: Array, entries: Sequence[Predictions], resamples: int = RESAMPLES, seed: int = 0
) -> Array:
    """Each entry's score on each resample. The resamples depend on `y` and `seed` alone."""
    return over_levels(task, resampled_levels(task, y, entries, resamples, seed))


def over_levels(task: Task, by_level: Array) -> Array:
    """The task's resampled scores, from those of its levels."""
    return np.asarray(np.average(by_level, axis=-2, weights=[lv.weight for lv in task.levels]))


def resampled_levels(
    task: Task, y: Array, entries: Sequence[Predictions], resamples: int = RESAMPLES, seed: int = 0
) -> Array:
    """Scores by entry, level and resample."""
    predicted = np.array([[entry[level.name] for level in task.levels] for entry in entries])
    truth = np.array([labels(task.spec, level, y) for level in task.levels])
    rng = np.random.default_rng(seed)
    if task.spec.problem == "regression":
        squares = (predicted.astype(np.float64) - truth) ** 2
        return np.asarray(np.sqrt(_resampled_means(squares, resamples, rng)))
    # Both metrics are the mean of the classes' hit rates, so each class is resampled alone.
    hits, classes = predicted == truth, np.unique(y)
    rates = (_resampled_means(hits.compress(y == c, axis=-1), resamples, rng) for c in classes)
    return np.asarray(sum(rates) / len(classes))


def _resampled_means(values: Array, resamples: int, rng: np.random.Generator) -> Array:
    """The last axis, of samples, becomes one of resamples."""
    size = values.shape[-1]
    exact = np.float32 if values.dtype == bool and size < 2**24 else np.float64
    flat: Array = values.reshape(-1, size).astype(exact, copy=False)
    sums = np.empty((resamples, len(flat)))
    for block in _blocks(sums, BLOCK_CELLS // size):
        block[:] = _draw(np.empty((len(block), size), exact), rng) @ flat.T
    means: Array = sums.T / size
    return means.reshape(*values.shape[:-1], resamples)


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
