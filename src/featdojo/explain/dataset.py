"""One set of features with the levels that use it: what every analysis starts from."""

import math
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np

from featdojo.evaluator import scoring
from featdojo.evaluator.extraction import Extraction
from featdojo.evaluator.job import Fitted
from featdojo.evaluator.judge import Judge
from featdojo.evaluator.matrix import Matrix
from featdojo.explain.rows import Rows
from featdojo.explain.wording import short_names
from featdojo.tasks import Level, Metric, Task
from featdojo.tasks.storage import Array

# What-ifs train on a subsample beyond these sizes. The report says when they did.
MOST_CELLS = 1_000_000
MOST_ROWS = 10_000
MOST_ROWS_IF_QUADRATIC = 3000
FEWEST_ROWS = 500


@dataclass(frozen=True)
class Dataset:
    task: Task
    levels: tuple[Level, ...]
    fitted: dict[str, Fitted]  # of all the task's levels
    matrix: Matrix
    train: Rows
    validation: Rows

    @cached_property
    def names(self) -> tuple[str, ...]:
        return short_names(self.matrix.labels)

    @property
    def width(self) -> int:
        return self.matrix.width

    @property
    def metric(self) -> Metric:
        return self.task.metric

    @property
    def has_probabilities(self) -> bool:
        return all(hasattr(self.model(level), "predict_proba") for level in self.levels)

    @property
    def classifies(self) -> bool:
        return self.task.spec.problem == "classification"

    @property
    def criterion(self) -> str:
        if not self.classifies:
            return "squared_error"
        return "gini" if self.levels[0].params.get("criterion", "gini") == "gini" else "entropy"

    @cached_property
    def small_train(self) -> Rows:
        return self._affordable(self.train)

    @cached_property
    def small_validation(self) -> Rows:
        return self._affordable(self.validation)

    @cached_property
    def chance(self) -> float:
        """The score of a model that ignores the features."""
        return self.metric.chance(self.validation.y, self.train.y)

    def skill(self, score: float) -> float:
        """A score on a scale that suits every metric: 0 is guessing and 1 is perfect."""
        span = self.metric.perfect - self.chance
        return (score - self.chance) / span if span else 1.0

    def score(self, truth: Array, predicted: Array) -> float:
        """If `resample` left too few classes for the metric, the share that is right."""
        score = self.metric.score(truth, predicted)
        return float(np.mean(truth == predicted)) if math.isnan(score) else score

    def model(self, level: Level) -> Any:
        return self.fitted[level.name].model

    def predicted(self, level: Level) -> Array:
        return self.fitted[level.name].predictions["validation"]

    def _affordable(self, rows: Rows) -> Rows:
        neighbours = max(level.params.get("n_neighbors", 0) for level in self.levels)
        is_slow = any(level.traits.is_quadratic for level in self.levels)
        size = min(MOST_ROWS_IF_QUADRATIC if is_slow else MOST_ROWS, MOST_CELLS // self.width)
        return rows.sample(max(size, FEWEST_ROWS, neighbours), by_class=self.classifies)


def datasets(judge: Judge, extraction: Extraction, fitted: dict[str, Fitted]) -> list[Dataset]:
    """Levels share a dataset if they have the same features and the same target."""
    task, data, matrices = judge.task, judge.data, extraction.matrices
    groups: dict[tuple[int, str | None], list[Level]] = {}
    for level in task.levels:
        groups.setdefault((id(matrices[level.name]), level.target), []).append(level)

    def dataset(levels: list[Level]) -> Dataset:
        first = levels[0]
        train, validation = matrices[first.name]["train"], matrices[first.name]["validation"]
        seen = Rows(
            train.values, scoring.labels(task.spec, first, extraction.y), extraction.weights
        )
        if seen.weights is not None and not seen.weights.all():
            seen = seen.take(seen.weights > 0)
        return Dataset(
            task,
            tuple(levels),
            fitted,
            train,
            seen,
            Rows(validation.values, scoring.labels(task.spec, first, data.validation.y)),
        )

    return [dataset(levels) for levels in groups.values()]
