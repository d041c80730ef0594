"""From a level's predictions to its score, and from the levels' scores to the task's."""

import numpy as np

from featdojo.tasks import Level, TaskSpec
from featdojo.tasks.metrics import METRICS
from featdojo.tasks.storage import Array


def labels(spec: TaskSpec, level: Level, y: Array) -> Array:
    """The part of a split's `y` that this level predicts."""
    return y if level.target is None else y[:, spec.targets.index(level.target)]


def metric_score(spec: TaskSpec, truth: Array, predicted: Array) -> float:
    return METRICS[spec.metric].score(truth, predicted)


def mean_score(spec: TaskSpec, scores: list[float]) -> float:
    """The task's score from those of its levels."""
    return float(np.average(scores, weights=[level.weight for level in spec.levels]))
