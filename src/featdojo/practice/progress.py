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
    return f"Score {task.metric.text(score)} ({task.metric.label} on validation{direction})"


def against_landmarks(task: Task, score: float, landmarks: Landmarks | None) -> str:
    """The points and their scale, or else the baseline. Empty if neither is known."""
    text, earned = task.metric.text, points(task, score, landmarks)
    if earned is None:
        return f"The baseline scores {text(landmarks.baseline)}." if landmarks else ""
    fixed = task.spec.points
    scale = [f"0 at {text(fixed.zero)}, 100 at {text(fixed.full)}"] if fixed else []
    if landmarks:
        reference = (
            "" if landmarks.reference is None else f", reference {text(landmarks.reference)}"
        )
        scale.append(f"baseline {text(landmarks.baseline)}{reference}")
    beats = landmarks is not None and _beats_reference(task, score, landmarks)
    return f"Points {earned:.1f} of 100 ({'; '.join(scale)}).{' You beat the reference.' * beats}"


def points(task: Task, score: float | None, landmarks: Landmarks | None) -> float | None:
    """None if the task has neither a fixed scale nor a reference."""
    if score is None or not (scale := task.spec.scale(landmarks)):
        return None
    if landmarks and not task.spec.points:
        score = _level_with(score, landmarks)
    return task.metric.points(score, scale.zero, scale.full)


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
    best = history.best(task, history.comparable(runs, runs[-1].task_version)) if runs else None
    score = best.score if best else None
    return Progress(len(runs), score, points(task, score, task.spec.landmarks), hints.seen(task))
