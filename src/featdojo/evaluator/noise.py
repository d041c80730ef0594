"""How far a score would move on other samples: a seeded, paired bootstrap of the scored split."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass

import numpy as np

from featdojo.evaluator.models import labels
from featdojo.tasks import Task
from featdojo.tasks.storage import Array

RESAMPLES = 1000
BLOCK_CELLS = 1 << 22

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
    predicted = np.array([[entry[level.name] for level in task.levels] for entry in entries])
    truth = np.array([labels(task, level, y) for level in task.levels])
    rng = np.random.default_rng(seed)
    if task.spec.problem == "regression":
        squares = (predicted.astype(np.float64) - truth) ** 2
        by_level = np.sqrt(_resampled_means(squares, resamples, rng))
    else:
        # Both metrics are the mean of the classes' hit rates, so each class is resampled alone.
        hits, classes = predicted == truth, np.unique(y)
        rates = (_resampled_means(hits[..., y == c], resamples, rng) for c in classes)
        by_level = np.asarray(sum(rates)) / len(classes)
    return np.asarray(np.average(by_level, axis=1, weights=[lv.weight for lv in task.levels]))


def _resampled_means(values: Array, resamples: int, rng: np.random.Generator) -> Array:
    """The last axis, of samples, becomes one of resamples."""
    size = values.shape[-1]
    exact = np.float32 if values.dtype == bool and size < 2**24 else np.float64
    flat: Array = values.reshape(-1, size).astype(exact)
    sums = [flat @ counts.astype(exact).T for counts in _draws(size, resamples, rng)]
    means: Array = np.hstack(sums, dtype=np.float64) / size
    return means.reshape(*values.shape[:-1], resamples)


def _draws(size: int, resamples: int, rng: np.random.Generator) -> Iterator[Array]:
    """Blocks of rows that say how often each sample was drawn."""
    step = max(1, BLOCK_CELLS // size)
    for start in range(0, resamples, step):
        rows = min(step, resamples - start)
        drawn = rng.integers(size, size=(rows, size)) + size * np.arange(rows)[:, None]
        yield np.bincount(drawn.ravel(), minlength=rows * size).reshape(rows, size)
