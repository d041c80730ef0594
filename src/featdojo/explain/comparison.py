"""Two versions of a submission, compared on the same validation samples."""

from dataclasses import dataclass

import numpy as np

from featdojo.evaluator import scoring
from featdojo.evaluator.job import Outcome
from featdojo.evaluator.judge import Judge
from featdojo.evaluator.uncertainty import Interval, Uncertainty
from featdojo.explain.wording import short


@dataclass(frozen=True)
class LevelChange:
    name: str
    old: float
    new: float
    better: int  # samples that only the new version gets right, or that it comes closer to
    worse: int


@dataclass(frozen=True)
class Comparison:
    filename: str  # of the old version
    old: float
    new: float
    difference: Interval
    outcome: str  # "better", "worse", "within noise" or "the same"
    levels: list[LevelChange]
    added: list[str]
    removed: list[str]


def compare(judge: Judge, filename: str, new: Outcome, old: Outcome) -> Comparison:
    task, validation = judge.task, judge.data.validation
    y = validation.y
    ours, theirs = (
        {n: f.predictions["validation"] for n, f in v.fitted.items()} for v in (new, old)
    )
    levels = []
    for level in task.levels:
        name, truth = level.name, scoring.labels(task.spec, level, y).astype(np.float64)
        now, then = (np.abs(version[name] - truth) for version in (ours, theirs))
        if task.spec.problem == "classification":
            now, then = np.sign(now), np.sign(then)
        before, after = (version.fitted[name].scores["validation"] for version in (old, new))
        better, worse = int((now < then).sum()), int((now > then).sum())
        levels.append(LevelChange(name, before, after, better, worse))
    before = scoring.mean_score(task.spec, [level.old for level in levels])
    after = scoring.mean_score(task.spec, [level.new for level in levels])
    difference = Uncertainty(task.spec, y, validation.groups).difference(ours, theirs)
    if difference.excludes_zero:
        outcome = "better" if task.metric.merit(after) > task.metric.merit(before) else "worse"
    else:
        outcome = "within noise" if any(lv.better or lv.worse for lv in levels) else "the same"
    added, removed = _only_in(new, old), _only_in(old, new)
    return Comparison(short(filename), before, after, difference, outcome, levels, added, removed)


def _only_in(ours: Outcome, theirs: Outcome) -> list[str]:
    """Column names. Those without a name cannot be matched between versions."""
    assert ours.extraction and theirs.extraction
    mine, others = (
        dict.fromkeys(name for m in side.matrices.values() for name in m["train"].names or ())
        for side in (ours.extraction, theirs.extraction)
    )
    return [short(name) for name in mine if name not in others]
