"""The fixed models: scikit-learn's own estimators and metrics, imported late."""

import functools
import importlib
import threading
from dataclasses import dataclass
from typing import Any

import numpy as np

from featdojo.errors import FeatdojoError
from featdojo.evaluator.matrix import Matrix
from featdojo.evaluator.scoring import labels, metric_score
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
            values["train"], np.tile(labels(task.spec, level, data.train.y), 1 + copies)
        )
        predictions: dict[SplitName, Array] = {
            name: model.predict(X) for name, X in values.items() if name != "train"
        }
        scores = {
            name: metric_score(task.spec, labels(task.spec, level, data.splits[name].y), predicted)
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
