"""Boards from generated predictions, for tests that need many entries or a known truth."""

import numpy as np
from msgspec.structs import replace

from featdojo.evaluator.predictions import pack
from featdojo.evaluator.result import LevelResult, Provenance, Result
from featdojo.evaluator.verdict import Verdict
from featdojo.leaderboard.standings import TaskResults
from featdojo.tasks import load_task

PROVENANCE = Provenance("code", "task", "data", {}, "landlock")
DIAGONAL, DIABETES = load_task("diagonal"), load_task("diabetes")


def scored(score, task=DIAGONAL, **fields):
    """A result with a score and no predictions, which is all that the standings need."""
    levels = {level.name: LevelResult(3, score, score) for level in task.levels}
    result = Result(Verdict.OK, PROVENANCE, score=score, validation_score=score, levels=levels)
    return replace(result, **fields)


def failed(verdict=Verdict.ERROR, **fields):
    return Result(verdict, PROVENANCE, **fields)


def predicting(task, y, predicted, **fields):
    if task.spec.problem == "regression":
        score = np.sqrt(np.mean((predicted - y) ** 2))
    else:
        score = np.mean([np.mean(predicted[y == c] == c) for c in (0, 1)])
    packed = {level.name: pack(predicted) for level in task.levels}
    return scored(float(score), task, predictions=packed, **fields)


def part_of(results, baseline, reference=None, task=DIAGONAL, y=range(100)):
    landmarks = {"baseline": baseline, **({"reference": reference} if reference else {})}
    return TaskResults(
        task.name, task.spec, f"f1a9{task.name}", np.array(y), len(y), landmarks, results
    )


def simulated(skills, seed=0, task=DIAGONAL, rows=400, landmarks=(0.6, 0.9)):
    """Entries whose true scores are `skills`. They tend to err on the same samples."""
    rng = np.random.default_rng(seed)
    regression = task.spec.problem == "regression"
    y = rng.normal(size=rows) if regression else (np.arange(rows) % 4 == 0).astype(int)
    shared = rng.normal(size=rows) if regression else rng.random(rows)

    def result(skill):
        own = rng.normal(size=rows) if regression else rng.random(rows)
        luck = np.where(rng.random(rows) < 0.7, shared, own)
        predicted = y + skill * luck if regression else np.where(luck < skill, y, 1 - y)
        return predicting(task, y, predicted)

    results = {name: result(skill) for name, skill in skills.items()}
    return part_of(results, *map(result, landmarks), task=task, y=y)
