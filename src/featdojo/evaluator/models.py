"""The fixed models. They are scikit-learn's own, and are fitted in a fitter's process."""

import functools
import importlib
import time
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from typing import Any, Self

import numpy as np
from msgspec import Struct

from featdojo.errors import FeatdojoError
from featdojo.evaluator.predictions import pack
from featdojo.evaluator.scoring import labels
from featdojo.tasks import Level, TaskSpec
from featdojo.tasks.estimators import ESTIMATORS
from featdojo.tasks.storage import Array

LEVELS_AT_ONCE = 2  # each holds a copy of the matrix while it is fitted
THREADED_CELLS = 20_000  # a smaller matrix is fitted before a thread has got going


@dataclass(frozen=True)
class Training:
    """All that a fitter is told. It gets no labels but those to train on."""

    spec: TaskSpec
    inputs: dict[str, dict[str, Array]]  # by level: "train", and each matrix to predict
    y: Array
    weights: Array | None
    task_y: Array  # the task's own training labels, which `resample` may have replaced in `y`
    keep_models: bool = False


class Fit(Struct, frozen=True):
    """A fitter's answer, by level."""

    predictions: dict[str, dict[str, bytes]]  # packed, for each input but "train"
    importances: dict[str, list[float]]
    seconds: float  # of CPU time,
    public_seconds: float  # and the part of it that does not depend on the test split
    models: dict[str, Any] = {}


class Unfittable(Exception):
    """The model fails on these features, and works on others. Its text tells nothing of them."""

    @classmethod
    def by(cls, level: Level) -> Self:
        return cls(
            f"{level.estimator} cannot work with these features. Are some values extremely large?"
        )


def make_estimator(level: Level) -> Any:
    module = importlib.import_module(ESTIMATORS[level.estimator].module)
    try:
        return getattr(module, level.estimator)(**level.params)
    except TypeError as error:
        raise FeatdojoError(f'Level "{level.name}" of the task is wrong: {error}') from error


def fit(training: Training) -> Fit:
    levels, inputs, start = training.spec.levels, training.inputs, time.process_time()
    is_small = all(matrices["train"].size < THREADED_CELLS for matrices in inputs.values())
    each: Any = map if is_small else _threads().map
    fitted = each(functools.partial(_fit_level, training), levels)
    models = {level.name: model for level, model in zip(levels, fitted, strict=True)}
    predictions: dict[str, dict[str, bytes]] = {name: {} for name in models}

    def predict(*names: str) -> float:
        for level in levels:
            for name in inputs[level.name].keys() & names:
                predicted = _predict(training, level, models[level.name], inputs[level.name][name])
                predictions[level.name][name] = pack(predicted)
        return time.process_time() - start

    public_seconds, seconds = predict("validation"), predict("test", "again")
    importances = {
        name: getattr(model, "feature_importances_", np.zeros(0)).tolist()
        for name, model in models.items()
    }
    kept = models if training.keep_models else {}
    return Fit(predictions, importances, seconds, public_seconds, kept)


@functools.cache
def _threads() -> ThreadPoolExecutor:
    return ThreadPoolExecutor(LEVELS_AT_ONCE)


def _fit_level(training: Training, level: Level) -> Any:
    X, y = training.inputs[level.name]["train"], labels(training.spec, level, training.y)
    weights = {} if training.weights is None else {"sample_weight": training.weights}
    try:
        with np.errstate(all="ignore"):
            return make_estimator(level).fit(X, y, **weights)
    except ValueError:
        raise _blame(training, level) from None


def _predict(training: Training, level: Level, model: Any, X: Array) -> Array:
    try:
        with np.errstate(all="ignore"):
            return np.asarray(model.predict(X))
    except ValueError:
        raise _blame(training, level) from None


def _blame(training: Training, level: Level) -> Exception:
    """The task is at fault if its model fails on a column of noise as well."""
    y = labels(training.spec, level, training.task_y)
    noise = np.random.default_rng(0).random((len(y), 1))
    try:
        make_estimator(level).fit(noise, y).predict(noise[:1])
    except ValueError as cause:
        return FeatdojoError(f'Level "{level.name}" of the task is wrong: {cause}')
    if training.spec.allow_resample:
        return Unfittable(f"{Unfittable.by(level)} Or are the rows too few, or all of one class?")
    return Unfittable.by(level)
