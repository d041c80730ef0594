"""What a class can learn from a board: who overfitted, and which features won."""

import math
from dataclasses import dataclass
from statistics import fmean

from featdojo.evaluator.result import Result
from featdojo.leaderboard.standings import Board, TaskResults
from featdojo.tasks.metrics import Z_95

BEST_ENTRIES = 5
BEST_FEATURES = 5


@dataclass(frozen=True)
class Drop:
    """How much worse an entry did on test than on validation."""

    name: str
    validation_score: float
    score: float
    drop: float
    limit: float  # what the luck of the two splits can explain
    overfitted: bool


@dataclass(frozen=True)
class Used:
    """The columns that one of the best entries' trees leaned on: by level, each with its share."""

    name: str
    importances: dict[str, dict[str, float]]


@dataclass(frozen=True)
class Debrief:
    task: str
    landmark_drop: float  # the baseline's and the reference's, on average
    drops: list[Drop]  # the largest first
    features: list[Used]  # the best entry first; empty where the models are not trees


def debriefs(board: Board) -> list[Debrief]:
    """One per task. The board needs its intervals."""
    return [_debrief(board, at) for at in range(len(board.tasks))]


def _debrief(board: Board, at: int) -> Debrief:
    part = board.tasks[at]
    # Nobody tuned the landmarks on validation: what they lose is the splits' doing.
    landmark_drop = fmean(_drop(part, result) for result in part.landmarks.values())
    # The validation score's error is taken to be the test score's, scaled to its number of rows.
    widening = math.sqrt(1 + len(part.y) / part.validation_rows)
    drops = []
    for line in board.entries:
        result = line.results[at]
        if line.noise and result and result.score is not None:
            drop = _drop(part, result)
            limit = max(landmark_drop, 0) + Z_95 * line.noise.errors[at] * widening
            validation = result.validation_score or 0.0
            drops.append(Drop(line.name, validation, result.score, drop, limit, drop > limit))
    best = sorted(drops, key=lambda entry: -part.metric.merit(entry.score))[:BEST_ENTRIES]
    used = [Used(entry.name, top_features(part.results[entry.name])) for entry in best]
    drops.sort(key=lambda entry: -entry.drop)
    return Debrief(part.name, landmark_drop, drops, [u for u in used if u.importances])


def _drop(part: TaskResults, result: Result) -> float:
    merit = part.metric.merit
    return round(merit(result.validation_score or 0.0) - merit(result.score or 0.0), 12)


def top_features(result: Result) -> dict[str, dict[str, float]]:
    return {
        name: dict(list(level.importances.items())[:BEST_FEATURES])
        for name, level in result.levels.items()
        if level.importances
    }
