"""The fixed models: scikit-learn's own estimators and metrics, imported late."""

import functools
import importlib
import threading
from dataclasses import dataclass
from typing import Any

import numpy as np

from featdojo.errors import FeatdojoError
from featdojo.evaluator.matrix import Matrix
from featdojo.evaluator.verdict import invalid
from featdojo.tasks import Level, Task
from featdojo.tasks.spec import ESTIMATORS
from featdojo.tasks.splits import SplitName, TaskData
from featdojo.tasks.storage import Array

_importing = threading.RLock()  # scikit-learn's import cycles are not safe from two threads


@dataclass(frozen=True)
class Fitted:
    """One level's model, and how it did on each split other than train."""

    model: Any
    predictions: dict[SplitName, Array]
    scores: dict[SplitName, float]


@functools.cache
def _sklearn(module: str, name: str) -> Any:
    with _importing:
        return getattr(importlib.import_module(module), name)


def try_to_load(level: Level) -> bool:
    """Import the level's estimator, unless another thread is importing just now."""
    if not _importing.acquire(blocking=False):
        return False
    try:
        make_estimator(level)
    finally:
        _importing.release()
    return True


def make_estimator(level: Level) -> Any:
    estimator = _sklearn(ESTIMATORS[level.estimator].module, level.estimator)
    try:
        return estimator(**level.params)
    except TypeError as error:
        raise FeatdojoError(f'Level "{level.name}" of the task is wrong: {error}') from error


def labels(task: Task, level: Level, y: Array, copies: int = 0) -> Array:
    """The part of a split's `y` that this level predicts, repeated for each augmented copy."""
    target = y if level.target is None else y[:, task.spec.targets.index(level.target)]
    return np.tile(target, 1 + copies)


def metric_score(task: Task, truth: Array, predicted: Array) -> float:
    if task.metric.function == "roc_auc_score" and 0 < np.count_nonzero(truth) < len(truth):
        # Hard labels make a curve of one point. The area under it is `roc_auc_score` to the last
        # bit, without the milliseconds which that spends on finding out what it was given.
        false_alarms, hits = (np.mean(predicted[truth == label] == 1) for label in (0, 1))
        return float(np.trapezoid([0, hits, 1], [0, false_alarms, 1]))
    return float(_sklearn("sklearn.metrics", task.metric.function)(truth, predicted))


def mean_score(task: Task, scores: list[float]) -> float:
    """The task's score from those of its levels."""
    return float(np.average(scores, weights=[level.weight for level in task.levels]))


def fit_level(
    task: Task, level: Level, data: TaskData, matrices: dict[SplitName, Matrix]
) -> Fitted:
    try:
        return _fit(task, level, data, {name: m.values for name, m in matrices.items()})
    except ValueError as error:
        _blame_task_if_noise_fails(task, level, data)
        raise invalid(
            f"{level.estimator} cannot work with these features. Are some values extremely large?"
        ) from error


def _fit(task: Task, level: Level, data: TaskData, values: dict[SplitName, Array]) -> Fitted:
    copies = len(values["train"]) // len(data.train) - 1
    with np.errstate(all="ignore"):
        model = make_estimator(level).fit(
            values["train"], labels(task, level, data.train.y, copies)
        )
        predictions: dict[SplitName, Array] = {
            name: model.predict(X) for name, X in values.items() if name != "train"
        }
        scores = {
            name: metric_score(task, labels(task, level, data.splits[name].y), predicted)
            for name, predicted in predictions.items()
        }
    if not np.isfinite(list(scores.values())).all():
        raise ValueError("the score is not a finite number")
    return Fitted(model, predictions, scores)


def _blame_task_if_noise_fails(task: Task, level: Level, data: TaskData) -> None:
    rng = np.random.default_rng(0)
    try:
        _fit(task, level, data, {name: rng.random((len(s), 1)) for name, s in data.splits.items()})
    except ValueError as error:
        raise FeatdojoError(f'Level "{level.name}" of the task is wrong: {error}') from error


def top_importances(model: Any, train: Matrix, count: int = 10) -> dict[str, float]:
    """The columns that a tree or forest leans on most. Other models have none."""
    importances = getattr(model, "feature_importances_", np.zeros(0))
    order, names = np.argsort(-importances, kind="stable")[:count], train.labels
    return {names[index]: float(importances[index]) for index in order if importances[index] > 0}
