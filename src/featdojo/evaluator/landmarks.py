"""The baseline and the reference, between which points are measured."""

from featdojo.errors import FeatdojoError, JudgeError
from featdojo.evaluator.judge import BaseJudge
from featdojo.evaluator.result import Result
from featdojo.evaluator.submission import Submission, read_submission
from featdojo.evaluator.verdict import Verdict
from featdojo.tasks import Task
from featdojo.tasks.spec import Landmarks


def landmark_submissions(task: Task) -> dict[str, Submission]:
    """The "baseline" and, if the task has one, the "reference"."""
    paths = {"baseline": task.starter, "reference": task.reference}
    return {name: read_submission(path, task.limits) for name, path in paths.items() if path}


def landmark_score(task: Task, name: str, result: Result) -> float:
    """A landmark's score. If it has none, the task is at fault."""
    if result.score is None:
        error = JudgeError if result.verdict is Verdict.JUDGE_ERROR else FeatdojoError
        raise error(f"The {name} of {task.name} fails. {result.sealed.message or result.message}")
    return result.score


def judge_landmarks(judge: BaseJudge) -> Landmarks:
    """Their scores on the judge's scored split. The cache keeps them."""
    submissions = landmark_submissions(judge.task)
    results = dict(judge.evaluate_all(submissions.values()))
    scores = {n: landmark_score(judge.task, n, results[i]) for i, n in enumerate(submissions)}
    return Landmarks(**scores)
