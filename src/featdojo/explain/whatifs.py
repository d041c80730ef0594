"""Experiments with other columns or other settings. None of them changes the score."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any

import numpy as np

from featdojo.evaluator import scoring
from featdojo.evaluator.matrix import LARGEST
from featdojo.evaluator.uncertainty import Predictions, Uncertainty
from featdojo.explain.curves import (
    Curve,
    depth_curve,
    depth_limit,
    in_threads,
    learning_curve,
    pruning_curve,
    refit,
)
from featdojo.explain.dataset import Dataset
from featdojo.explain.staircases import Formula
from featdojo.tasks import Level
from featdojo.tasks.storage import Array, Split

DEPTHS = (1, 2, 3, 4, 6, 8, 12, 20)
ORDERS = 4
KEPT = (1, 3, 8, 24)
GRID = 160

Change = Callable[[Array], Array]  # from one feature matrix to another


@dataclass(frozen=True)
class Trial:
    """The task's score before and after a change to the columns."""

    before: float
    after: float
    helps: bool  # by more than noise


@dataclass(frozen=True)
class Fewer:
    kept: list[int]
    trial: Trial


@dataclass(frozen=True)
class Regions:
    """What a level's model answers across the plane when it has only two columns."""

    pair: tuple[int, int]
    across: Array
    up: Array
    answers: Array  # one row for each value of `up`
    score: float


class WhatIfs:
    def __init__(self, dataset: Dataset, validation: Split) -> None:
        self.dataset = dataset
        self._labels = validation.y  # of all targets
        self._uncertainty = Uncertainty(dataset.task.spec, validation.y, validation.groups)

    def curves(self) -> list[tuple[Level, Curve]]:
        """The curves of each estimator. Of levels that share one, the deepest is used."""
        by_depth = sorted(self.dataset.levels, key=lambda lv: lv.params.get("max_depth") or np.inf)
        kinds = {level.estimator: level for level in by_depth}
        return [(level, curve) for level in kinds.values() for curve in self._curves(level)]

    def column_orders(self, level: Level) -> list[float]:
        """The level's score with the columns in their own order, and then in random ones."""
        dataset, rng = self.dataset, np.random.default_rng(0)
        if not level.is_tree or dataset.width == 1:
            return []
        drawn = [tuple(rng.permutation(dataset.width).tolist()) for _ in range(10 * ORDERS)]
        orders = list(dict.fromkeys([tuple(range(dataset.width)), *drawn]))[1 : ORDERS + 1]
        shuffled = in_threads(lambda o: self._predict(level, lambda X: X[:, list(o)]), orders)
        return [
            dataset.score(dataset.validation.y, p) for p in (self._unchanged[level.name], *shuffled)
        ]

    def fewer_columns(self, ranking: Sequence[int]) -> Fewer | None:
        """The best of a few ways to keep only the first columns of a ranking."""
        counts = [count for count in KEPT if count < self.dataset.width and count <= len(ranking)]
        choices = [list(ranking[:count]) for count in counts]
        trials = in_threads(lambda kept: self._trial(lambda X: X[:, sorted(kept)]), choices)
        merit = self.dataset.task.metric.merit
        return max(
            map(Fewer, choices, trials), key=lambda one: merit(one.trial.after), default=None
        )

    def combined(self, pair: tuple[int, int], formula: Formula) -> Trial | None:
        def column(X: Array) -> Array:
            return formula(*X[:, pair].astype(np.float64).T)

        takes_gaps = all(level.traits.takes_nan for level in self.dataset.levels)
        for rows in (self.dataset.small_train, self.dataset.validation):
            values = column(rows.X)
            if (np.abs(values) > LARGEST).any() or (np.isnan(values).any() and not takes_gaps):
                return None
        return self._trial(lambda X: np.column_stack([X, column(X)]))

    def standardised(self) -> Trial | None:
        """A trial with all columns on one scale, or None if no model minds the scale."""
        if not any(level.traits.minds_scale for level in self.dataset.levels):
            return None
        seen = self.dataset.small_train.X.astype(np.float64)
        centre, spread = seen.mean(axis=0), seen.std(axis=0)
        spread[spread == 0] = 1
        return self._trial(lambda X: np.clip((X - centre) / spread, -1e9, 1e9))

    def regions(self, level: Level, pair: tuple[int, int]) -> Regions:
        dataset = self.dataset
        model = dataset.model(level)
        if dataset.width > 2:
            model = refit(model, dataset.small_train.columns(pair))
        across, up = (np.linspace(*usual_range(dataset.train.column(i)), GRID) for i in pair)
        points = np.clip(np.dstack(np.meshgrid(across, up)).reshape(-1, 2), -LARGEST, LARGEST)
        score = dataset.score(dataset.validation.y, model.predict(dataset.validation.X[:, pair]))
        return Regions(pair, across, up, model.predict(points).reshape(GRID, GRID), score)

    def _curves(self, level: Level) -> list[Curve]:
        dataset, model = self.dataset, self.dataset.model(level)
        train, validation = dataset.small_train, dataset.validation
        if not level.is_tree:
            fewest = max(10, level.params.get("n_neighbors", 0))
            sizes = {max(fewest, len(train) // part) for part in (8, 4, 2, 1)}
            parts = [train.sample(size, by_class=dataset.classifies) for size in sizes]
            return [learning_curve(model, parts, validation, dataset.score)]
        grown = max(tree.get_depth() for tree in getattr(model, "estimators_", [model]))
        own = {lv.params.get("max_depth") or max(1, grown) for lv in dataset.levels if lv.is_tree}
        depths = sorted({*DEPTHS, *own})
        known = self._to_cut_back(level, depths[-1])
        curves = [depth_curve(model, train, validation, dataset.score, depths, known)]
        if hasattr(model, "tree_") and grown:
            curves.append(pruning_curve(model, dataset.train, validation, dataset.score))
        return curves

    def _to_cut_back(self, level: Level, depth: int) -> list[Any]:
        """Models like the level's but for their depth, one of which may grow to `depth`."""
        if level.params.get("max_leaf_nodes") or level.params.get("ccp_alpha"):
            return []  # then how a branch goes on below decides what stays at the top
        alike = [
            self._models[other.name]
            for other in self.dataset.levels
            if other.estimator == level.estimator
            and other.params | {"max_depth": 0} == level.params | {"max_depth": 0}
        ]
        if max(map(depth_limit, alike)) < depth:
            alike.append(refit(alike[0], self.dataset.small_train, max_depth=depth))
        return alike

    @cached_property
    def _models(self) -> dict[str, Any]:
        """Each level's model, trained on the same rows as the what-ifs."""
        dataset = self.dataset
        fitted = [dataset.model(level) for level in dataset.levels]
        if (train := dataset.small_train) is not dataset.train:
            fitted = in_threads(lambda model: refit(model, train), fitted)
        return {level.name: model for level, model in zip(dataset.levels, fitted, strict=True)}

    @cached_property
    def _unchanged(self) -> dict[str, Array]:
        """The predictions of those models, and the real ones of the task's other levels."""
        dataset = self.dataset
        real = {name: fit.predictions["validation"] for name, fit in dataset.fitted.items()}
        if dataset.small_train is dataset.train:
            return real
        return real | {name: m.predict(dataset.validation.X) for name, m in self._models.items()}

    def _predict(self, level: Level, change: Change) -> Array:
        train = self.dataset.small_train
        model = refit(self.dataset.model(level), replace(train, X=change(train.X)))
        return np.asarray(model.predict(change(self.dataset.validation.X)))

    def _trial(self, change: Change) -> Trial:
        task, old = self.dataset.task, self._unchanged
        levels = self.dataset.levels
        predicted = in_threads(lambda level: self._predict(level, change), levels)
        new = old | {level.name: p for level, p in zip(levels, predicted, strict=True)}
        before, after = self._task_score(old), self._task_score(new)
        better = task.metric.merit(after) > task.metric.merit(before)
        helps = better and self._uncertainty.difference(new, old).excludes_zero
        return Trial(before, after, helps)

    def _task_score(self, predictions: Predictions) -> float:
        task = self.dataset.task
        scores = [
            self.dataset.score(
                scoring.labels(task.spec, level, self._labels), predictions[level.name]
            )
            for level in task.levels
        ]
        return scoring.mean_score(task.spec, scores)


def usual_range(values: Array) -> tuple[float, float]:
    """Where to look, so that a few far outliers do not squeeze the rest into a corner."""
    known = values[np.isfinite(values)]
    if not len(known):
        return 0.0, 1.0
    low, inner_low, inner_high, high = np.quantile(known, [0, 0.01, 0.99, 1]).tolist()
    if reach := (inner_high - inner_low) / 4:
        low, high = max(low, inner_low - reach), min(high, inner_high + reach)
    margin = max((high - low) / 50, abs(high) * 1e-9) if high > low else max(0.5, abs(high) / 10)
    return low - margin, high + margin
