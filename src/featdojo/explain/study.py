"""All the numbers of one report. Nothing here draws, and nothing words advice."""

from collections.abc import Callable
from dataclasses import dataclass, field
from functools import cached_property

import numpy as np

from featdojo.evaluator import noise
from featdojo.evaluator.job import Outcome
from featdojo.evaluator.judge import Judge
from featdojo.explain import columns
from featdojo.explain.bench import Bench, benches
from featdojo.explain.comparison import Comparison
from featdojo.explain.curves import Curve
from featdojo.explain.importance import Importance, importances, reliance
from featdojo.explain.impurity import ThresholdCurve, threshold_curve
from featdojo.explain.mistakes import Confusion, Mistake, worst_mistakes
from featdojo.explain.staircases import Formula, Staircase, best_formula, find_staircase
from featdojo.explain.trees import Tree
from featdojo.explain.whatifs import Regions, Trial, WhatIfs
from featdojo.tasks import Level, Task
from featdojo.tasks.storage import Array, Split

CLOSE_UPS = 3

Interval = tuple[float, float]


@dataclass
class LevelStudy:
    level: Level
    train_score: float
    score: float
    interval: Interval
    measure: str  # what `shares` are called
    shares: Array
    importances: list[Importance]
    tree: Tree | None  # of a forest, its first tree
    unused: list[int]
    confusion: Confusion | None
    orders: list[float] = field(default_factory=list)
    regions: Regions | None = None

    @property
    def is_forest(self) -> bool:
        return self.level.estimator.startswith("RandomForest")


@dataclass
class FeatureStudy:
    """One set of features. Most submissions have one; with `level`, there is one per level."""

    bench: Bench
    levels: list[LevelStudy]
    constant: list[int]
    twins: list[list[int]]
    mistakes: list[Mistake]
    curves: list[tuple[Level, Curve]] = field(default_factory=list)
    staircase: Staircase | None = None
    formula: Formula | None = None
    combined: Trial | None = None
    fewer: tuple[list[int], Trial] | None = None
    standardised: Trial | None = None

    @cached_property
    def ranking(self) -> list[int]:
        """The columns that vary, by how much the levels lean on them in training."""
        shares, constant = sum(level.shares for level in self.levels), set(self.constant)
        return [i for i in np.argsort(-shares, kind="stable").tolist() if i not in constant]

    @cached_property
    def close_ups(self) -> dict[int, ThresholdCurve]:
        rows, criterion = self.bench.train, self.bench.criterion
        top = self.ranking[:CLOSE_UPS]
        return {i: threshold_curve(rows.X[:, i], rows.y, criterion) for i in top}

    @cached_property
    def in_step(self) -> float:
        """How closely the top columns follow each other, if there are enough of them to tell."""
        top = self.ranking[:CLOSE_UPS]
        return columns.weakest_correlation(self.bench.train.X[:, top]) if len(top) > 2 else 0.0


@dataclass
class Study:
    task: Task
    validation: Split
    score: float
    interval: Interval
    copies: int
    features: list[FeatureStudy]
    comparison: Comparison | None = None


def study(judge: Judge, judged: Outcome, advance: Callable[[], None]) -> Study:
    """Of a submission that has a score. `advance` is called `STEPS` times."""
    result, extraction, fitted = judged.result, judged.extraction, judged.fitted
    assert result.score is not None and extraction
    task, y = judge.task, judge.data.validation.y
    predictions = {name: fit.predictions["validation"] for name, fit in fitted.items()}
    [resampled] = noise.resampled_levels(task, y, [predictions])
    intervals = {lv.name: _interval(row) for lv, row in zip(task.levels, resampled, strict=True)}
    parts = [_describe(bench, intervals) for bench in benches(judge, extraction, fitted)]
    advance()
    labs = [WhatIfs(part.bench, y) for part in parts]
    for experiment in _EXPERIMENTS:
        for part, lab in zip(parts, labs, strict=True):
            experiment(part, lab)
        advance()
    interval = _interval(noise.over_levels(task, resampled))
    return Study(task, judge.data.validation, result.score, interval, extraction.copies, parts)


def _describe(bench: Bench, intervals: dict[str, Interval]) -> FeatureStudy:
    constant = columns.constant_columns(bench.train.X)
    levels = [_describe_level(bench, lv, intervals[lv.name], constant) for lv in bench.levels]
    twins = columns.twin_groups(bench.train.X)
    return FeatureStudy(bench, levels, constant, twins, worst_mistakes(bench))


def _describe_level(
    bench: Bench, level: Level, interval: Interval, constant: list[int]
) -> LevelStudy:
    model, classes = bench.model(level), len(bench.task.spec.classes)
    # Asking k-NN about its own training rows takes quadratic time.
    seen = bench.small_train if hasattr(model, "n_neighbors") else bench.train
    measure, shares = reliance(bench, level)
    used = columns.used_columns(model) if level.is_tree else range(bench.width)
    predicted = bench.predicted(level)
    return LevelStudy(
        level=level,
        train_score=bench.score(seen.y, model.predict(seen.X)),
        score=bench.fitted[level.name].scores["validation"],
        interval=interval,
        measure=measure,
        shares=shares,
        importances=importances(bench, level, shares),
        tree=_tree(bench, level) if level.is_tree else None,
        unused=sorted(set(range(bench.width)) - {*used, *constant}),
        confusion=Confusion.of(bench.validation.y, predicted, classes) if classes else None,
    )


def _tree(bench: Bench, level: Level) -> Tree:
    model = bench.model(level)
    classes = [bench.task.spec.classes[int(label)] for label in getattr(model, "classes_", ())]
    gappy = set(np.flatnonzero(np.isnan(bench.train.X).any(axis=0)).tolist())
    return Tree(getattr(model, "estimators_", [model])[0], bench.names, classes, gappy)


def _interval(resampled: Array) -> Interval:
    low, high = noise.interval(resampled).tolist()
    return low, high


def _grow(part: FeatureStudy, lab: WhatIfs) -> None:
    part.curves = lab.curves()


def _reorder(part: FeatureStudy, lab: WhatIfs) -> None:
    for level in part.levels:
        level.orders = lab.column_orders(level.level)


def _combine(part: FeatureStudy, lab: WhatIfs) -> None:
    # Steps between columns that do nothing for new samples follow noise, not a border.
    found = [
        find_staircase(level.tree.model, [i.column for i in level.importances[:6] if i.loss > 0])
        for level in part.levels
        if level.tree
    ]
    part.staircase = max(filter(None, found), key=lambda one: one.share, default=None)
    if part.staircase:
        pair = part.staircase.columns
        part.formula = best_formula(part.bench.small_train, pair, part.bench.criterion)
        part.combined = lab.combined(pair, part.formula) if part.formula else None


def _simplify(part: FeatureStudy, lab: WhatIfs) -> None:
    part.fewer = lab.fewer_columns(part.ranking)
    part.standardised = lab.standardised()


def _map(part: FeatureStudy, lab: WhatIfs) -> None:
    if len(part.ranking) > 1:
        first, second = sorted(part.ranking[:2])
        for level in part.levels:
            level.regions = lab.regions(level.level, (first, second))


_EXPERIMENTS = (_grow, _reorder, _combine, _simplify, _map)
STEPS = 1 + len(_EXPERIMENTS)
