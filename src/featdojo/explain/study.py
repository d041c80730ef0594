"""All the numbers of one report. Nothing here draws, and nothing words advice."""

import contextlib
from collections.abc import Callable
from dataclasses import dataclass, field
from functools import cached_property

import msgspec
import numpy as np

from featdojo.evaluator.job import Outcome
from featdojo.evaluator.judge import Judge
from featdojo.evaluator.uncertainty import Interval, Uncertainty
from featdojo.explain import columns
from featdojo.explain.comparison import Comparison
from featdojo.explain.curves import Curve
from featdojo.explain.dataset import Dataset, datasets
from featdojo.explain.importance import Importance, importances, reliance
from featdojo.explain.impurity import ThresholdCurve, threshold_curve
from featdojo.explain.mistakes import Confusion, Mistake, worst_mistakes
from featdojo.explain.staircases import Formula, Staircase, best_formula, find_staircase
from featdojo.explain.trees import Tree
from featdojo.explain.whatifs import Fewer, Regions, Trial, WhatIfs
from featdojo.tasks import Level, Task
from featdojo.tasks.storage import Array, Split

CLOSE_UPS = 3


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


@dataclass
class FeatureStudy:
    """One set of features. Most submissions have one; with `level`, there is one per level."""

    dataset: Dataset
    levels: list[LevelStudy]
    constant: list[int]
    twins: list[list[int]]
    mistakes: list[Mistake]
    curves: list[tuple[Level, Curve]] = field(default_factory=list)
    staircase: Staircase | None = None
    formula: Formula | None = None
    combined: Trial | None = None
    fewer: Fewer | None = None
    standardised: Trial | None = None

    @cached_property
    def ranking(self) -> list[int]:
        """The columns that vary, by how much the levels lean on them in training."""
        shares, constant = sum(level.shares for level in self.levels), set(self.constant)
        return [i for i in np.argsort(-shares, kind="stable").tolist() if i not in constant]

    @cached_property
    def close_ups(self) -> dict[int, ThresholdCurve]:
        rows, criterion = self.dataset.train, self.dataset.criterion
        top = self.ranking[:CLOSE_UPS]
        return {i: threshold_curve(rows.X[:, i], rows.y, criterion) for i in top}

    @cached_property
    def in_step(self) -> float:
        """How closely the top columns follow each other, if there are enough of them to tell."""
        top = self.ranking[:CLOSE_UPS]
        return columns.weakest_correlation(self.dataset.train.X[:, top]) if len(top) > 2 else 0.0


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
    """Study a submission that has a score. `advance` is called `STEPS` times."""
    result, extraction, fitted = judged.result, judged.extraction, judged.fitted
    assert result.score is not None and extraction
    task, validation = judge.task, judge.data.validation
    predictions = {name: fit.predictions["validation"] for name, fit in fitted.items()}

    def interval(*levels: Level) -> Interval:
        spec = msgspec.structs.replace(task.spec, levels=levels)
        return Uncertainty(spec, validation.y, validation.groups).intervals([predictions])[0]

    intervals = {level.name: interval(level) for level in task.levels}
    parts = [_describe(dataset, intervals) for dataset in datasets(judge, extraction, fitted)]
    advance()
    all_whatifs = [WhatIfs(part.dataset, validation) for part in parts]
    for experiment in _EXPERIMENTS:
        for part, whatifs in zip(parts, all_whatifs, strict=True):
            # A level's parameters may rule out fewer rows or other columns.
            with contextlib.suppress(ValueError):
                experiment(part, whatifs)
        advance()
    return Study(task, validation, result.score, interval(*task.levels), extraction.copies, parts)


def _describe(dataset: Dataset, intervals: dict[str, Interval]) -> FeatureStudy:
    constant = columns.constant_columns(dataset.train.X)
    levels = [_describe_level(dataset, lv, intervals[lv.name], constant) for lv in dataset.levels]
    twins = columns.twin_groups(dataset.train.X)
    return FeatureStudy(dataset, levels, constant, twins, worst_mistakes(dataset))


def _describe_level(
    dataset: Dataset, level: Level, interval: Interval, constant: list[int]
) -> LevelStudy:
    model, classes = dataset.model(level), len(dataset.task.spec.classes)
    seen = dataset.small_train if level.traits.is_quadratic else dataset.train
    measure, shares = reliance(dataset, level)
    used = columns.used_columns(model) if level.is_tree else range(dataset.width)
    predicted = dataset.predicted(level)
    return LevelStudy(
        level=level,
        train_score=dataset.score(seen.y, model.predict(seen.X)),
        score=dataset.fitted[level.name].scores["validation"],
        interval=interval,
        measure=measure,
        shares=shares,
        importances=importances(dataset, level, shares),
        tree=_tree(dataset, level) if level.is_tree else None,
        unused=sorted(set(range(dataset.width)) - {*used, *constant}),
        confusion=Confusion.of(dataset.validation.y, predicted, classes) if classes else None,
    )


def _tree(dataset: Dataset, level: Level) -> Tree:
    model = dataset.model(level)
    classes = [dataset.task.spec.classes[int(label)] for label in getattr(model, "classes_", ())]
    gappy = set(np.flatnonzero(np.isnan(dataset.train.X).any(axis=0)).tolist())
    return Tree(getattr(model, "estimators_", [model])[0], dataset.names, classes, gappy)


def _grow(part: FeatureStudy, whatifs: WhatIfs) -> None:
    part.curves = whatifs.curves()


def _reorder(part: FeatureStudy, whatifs: WhatIfs) -> None:
    for level in part.levels:
        level.orders = whatifs.column_orders(level.level)


def _combine(part: FeatureStudy, whatifs: WhatIfs) -> None:
    # Steps between columns that do nothing for new samples follow noise, not a border.
    found = [
        find_staircase(level.tree.model, [i.column for i in level.importances[:6] if i.loss > 0])
        for level in part.levels
        if level.tree
    ]
    part.staircase = max(filter(None, found), key=lambda one: one.share, default=None)
    if part.staircase:
        pair = part.staircase.columns
        part.formula = best_formula(part.dataset.small_train, pair, part.dataset.criterion)
        part.combined = whatifs.combined(pair, part.formula) if part.formula else None


def _simplify(part: FeatureStudy, whatifs: WhatIfs) -> None:
    part.fewer = whatifs.fewer_columns(part.ranking)
    part.standardised = whatifs.standardised()


def _map(part: FeatureStudy, whatifs: WhatIfs) -> None:
    if len(part.ranking) > 1:
        first, second = sorted(part.ranking[:2])
        regions = [whatifs.regions(level.level, (first, second)) for level in part.levels]
        for level, drawn in zip(part.levels, regions, strict=True):
            level.regions = drawn


_EXPERIMENTS = (_grow, _reorder, _combine, _simplify, _map)
STEPS = 1 + len(_EXPERIMENTS)
