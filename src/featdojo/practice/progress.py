"""A score in words and in practice points, and how far a contestant has come on a task."""

from msgspec import Struct

from featdojo.practice import hints, history
from featdojo.tasks import Task
from featdojo.tasks.spec import Landmarks


class Progress(Struct, frozen=True):
    runs: int = 0
    best_score: float | None = None
    best_points: float | None = None
    hints_seen: int = 0


def headline(task: Task, score: float) -> str:
    direction = "" if task.metric.higher_is_better else ", lower is better"
    return f"Score {score:.4f} ({task.metric.label} on validation{direction})"


def against_landmarks(task: Task, score: float, landmarks: Landmarks) -> str:
    earned = points(task, score, landmarks)
    if earned is None:
        return f"The baseline scores {landmarks.baseline:.4f}."
    scale = f"baseline {landmarks.baseline:.4f}, reference {landmarks.reference:.4f}"
    praise = " You beat the reference." if _beats_reference(task, score, landmarks) else ""
    return f"Points {earned:.1f} of 100 ({scale}).{praise}"


def points(task: Task, score: float | None, landmarks: Landmarks | None) -> float | None:
    """0 at the baseline and 100 at the reference. With no reference there is no scale."""
    if score is None or landmarks is None or landmarks.reference is None:
        return None
    return task.metric.points(
        _level_with(score, landmarks), landmarks.baseline, landmarks.reference
    )


def _beats_reference(task: Task, score: float, landmarks: Landmarks) -> bool:
    merit, reference = task.metric.merit, landmarks.reference
    return reference is not None and merit(_level_with(score, landmarks)) > merit(reference)


def _level_with(score: float, landmarks: Landmarks) -> float:
    """Published landmarks are rounded, yet the reference itself must get 100 points."""
    rounded = (float(f"{score:.6f}"), float(f"{score:.6g}"))
    return next((r for r in rounded if r in (landmarks.baseline, landmarks.reference)), score)


def progress_on(task: Task) -> Progress:
    """Loads no data, so the latest run says which version of the task counts."""
    runs = history.attempts(task)
    best = history.best(task, history.comparable(runs, runs[-1].yardstick)) if runs else None
    score = best.score if best else None
    return Progress(len(runs), score, points(task, score, task.spec.landmarks), hints.seen(task))
