"""What a score means to its author: points, and the change from the last and the best run."""

from collections.abc import Mapping

from msgspec import Struct

from featdojo.errors import FeatdojoError
from featdojo.evaluator.bundled import LANDMARKS, bundled_solutions
from featdojo.evaluator.judge import Judge
from featdojo.evaluator.result import Result
from featdojo.evaluator.submission import Submission
from featdojo.evaluator.uncertainty import Uncertainty, unpacked
from featdojo.practice import history, store
from featdojo.practice.progress import points
from featdojo.tasks.spec import Landmarks


class Change(Struct, frozen=True):
    """This run against an earlier one."""

    run: int
    score: float  # the earlier run's
    change: float  # this score less that one
    better: bool
    interval: tuple[float, float]  # of the change: 95%
    beyond_noise: bool


class Feedback(Struct):
    points: float | None = None
    landmarks: Landmarks | None = None
    run: int | None = None
    last: Change | None = None
    best: Change | None = None
    history_error: str = ""


def give_feedback(judge: Judge, submission: Submission, result: Result) -> Feedback:
    """Record the run and compare it with earlier ones. Trouble with the history is only noted."""
    task, landmarks = judge.task, known_landmarks(judge)
    feedback = Feedback(points(task, result.score, landmarks), landmarks)
    try:
        if attempt := history.record(task, submission, result):
            feedback.run = attempt.number
            feedback.last, feedback.best = _changes(judge, result, attempt)
    except store.StoreError as error:
        feedback.history_error = str(error)
    return feedback


def known_landmarks(judge: Judge) -> Landmarks | None:
    """The published landmarks, or those in the cache. None if they would have to be judged."""
    if judge.task.spec.landmarks:
        return judge.task.spec.landmarks
    try:
        submissions = bundled_solutions(judge.task)
    except FeatdojoError:
        return None
    scores = {}
    for name in submissions.keys() & LANDMARKS:
        result = judge.cached(judge.job(submissions[name]))
        if result is None or result.score is None:
            return None
        scores[name] = result.score
    return Landmarks(**scores)


def _changes(
    judge: Judge, result: Result, attempt: history.Attempt
) -> tuple[Change | None, Change | None]:
    task = judge.task
    runs = history.comparable(history.attempts(task), attempt.task_version)
    earlier = [run for run in runs if run.number < attempt.number]
    best = history.best(task, earlier)
    if best is None or result.score is None:
        return None, None
    changes = {
        run: _change(judge, result.score, result.predictions, run) for run in {earlier[-1], best}
    }
    return changes[earlier[-1]], changes[best]


def _change(
    judge: Judge, score: float, packed: Mapping[str, bytes], old: history.Attempt
) -> Change:
    assert old.score is not None
    task = judge.task
    try:
        validation, theirs = judge.data.validation, history.predictions_of(task, old)
        uncertainty = Uncertainty(task.spec, validation.y, validation.groups)
        difference = uncertainty.difference(unpacked(packed), unpacked(theirs))
    except (ValueError, KeyError) as error:
        raise store.StoreError(f"Run {old.number} in {store.path()} is damaged.") from error
    return Change(
        run=old.number,
        score=old.score,
        change=round(score - old.score, 12),
        better=task.metric.merit(score) > task.metric.merit(old.score),
        interval=(difference.low, difference.high),
        beyond_noise=difference.excludes_zero,
    )
