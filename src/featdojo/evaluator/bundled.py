"""A task's own solutions: the baseline, the steps of the ladder, and the reference."""

from collections.abc import Callable, Sequence
from typing import Literal

from featdojo.errors import FeatdojoError, JudgeError
from featdojo.evaluator.judge import Judge
from featdojo.evaluator.judged import Judged
from featdojo.evaluator.result import Result
from featdojo.evaluator.submission import Submission, read_submission
from featdojo.evaluator.verdict import Verdict
from featdojo.tasks import Task
from featdojo.tasks.spec import Landmarks

LANDMARKS = ("baseline", "reference")  # points are measured between them


def bundled_solutions(task: Task) -> dict[str, Submission]:
    """In rising order: "baseline" (the starter), the steps by their files' names, "reference"."""
    paths = {"baseline": task.starter, **{path.stem: path for path in task.ladder}}
    return {name: read_submission(path, task.limits) for name, path in paths.items()}


def judge_bundled(
    judge: Judge,
    steps: Literal["skip", "check", "score"] = "skip",
    entries: Sequence[Submission] = (),
    jobs: int | None = None,
    advance: Callable[[], None] = lambda: None,
) -> tuple[list[Judged], list[Result]]:
    """The judged solutions, and the results of `entries`, which share the cores with them.

    Flags need only the steps' columns, which "check" gives. Unless the steps are scored too, a
    landmark without a score ends the run at once. `advance` is called after each entry.
    """
    solutions = bundled_solutions(judge.task)
    names = [name for name in solutions if name in LANDMARKS or steps != "skip"]
    todo = [
        judge.job(solutions[name], None if name in LANDMARKS or steps == "score" else "check")
        for name in names
    ]
    results = {}
    for at, result in judge.run_all([*todo, *map(judge.job, entries)], jobs):
        results[at] = result
        if at >= len(names):
            advance()
        elif names[at] in LANDMARKS and steps != "score":
            landmark_score(judge.task, names[at], result)
    judged = [Judged(name, solutions[name], results[at]) for at, name in enumerate(names)]
    return judged, [results[at] for at in range(len(names), len(results))]


def landmark_score(task: Task, name: str, result: Result) -> float:
    """A landmark's score. If it has none, the task is at fault."""
    if result.score is None:
        error = JudgeError if result.verdict is Verdict.JUDGE_ERROR else FeatdojoError
        raise error(f"The {name} of {task.name} fails. {result.sealed.message or result.message}")
    return result.score


def judge_landmarks(judge: Judge) -> Landmarks:
    """Their scores on the judge's scored split. The cache keeps them."""
    solutions, _ = judge_bundled(judge)
    return Landmarks(**{s.name: landmark_score(judge.task, s.name, s.result) for s in solutions})
