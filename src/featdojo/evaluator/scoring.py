"""From a level's predictions to its score, and from the levels' scores to the task's."""

import numpy as np

from featdojo.tasks import Level, TaskSpec
from featdojo.tasks.spec import METRICS
from featdojo.tasks.storage import Array


def labels(spec: TaskSpec, level: Level, y: Array) -> Array:
    """The part of a split's `y` that this level predicts."""
    return y if level.target is None else y[:, spec.targets.index(level.target)]


def metric_score(spec: TaskSpec, truth: Array, predicted: Array) -> float:
    function = METRICS[spec.metric].function
    if function == "roc_auc_score" and 0 < np.count_nonzero(truth) < len(truth):
        # Hard labels make a curve of one point. The area under it is `roc_auc_score` to the last
        # bit, without the milliseconds which that spends on finding out what it was given.
        false_alarms, hits = (np.mean(predicted[truth == label] == 1) for label in (0, 1))
        return float(np.trapezoid([0, hits, 1], [0, false_alarms, 1]))
    import sklearn.metrics

    return float(getattr(sklearn.metrics, function)(truth, predicted))


def mean_score(spec: TaskSpec, scores: list[float]) -> float:
    """The task's score from those of its levels."""
    return float(np.average(scores, weights=[level.weight for level in spec.levels]))
