"""A contestant's result in the terminal."""

from typing import TYPE_CHECKING

from featdojo.cli.output import say
from featdojo.practice.files import quoted
from featdojo.practice.progress import against_landmarks, headline

if TYPE_CHECKING:
    from featdojo.evaluator.result import Result
    from featdojo.practice.feedback import Change, Feedback
    from featdojo.tasks import Task

WITHIN_NOISE = "but within noise: other samples might reverse it"


def say_result(task: "Task", result: "Result") -> None:
    if result.skipped:
        say("Skipped:\n" + "".join(f"  {line}\n" for line in result.skipped), dim=True)
    _say_outcome(task, result)
    if result.ok:
        say(_timing(result), dim=True)


def say_feedback(task: "Task", task_name: str, result: "Result", feedback: "Feedback") -> None:
    _say_outcome(task, result)
    if result.score is not None:
        if standing := against_landmarks(task, result.score, feedback.landmarks):
            say(standing, bold=feedback.points is not None)
        _say_changes(task, task_name, feedback)
        say(_timing(result) + (f" Kept as run {feedback.run}." if feedback.run else ""), dim=True)
    if feedback.history_error:
        say(f"Warning: {feedback.history_error}", err=True, fg="yellow")


def _say_outcome(task: "Task", result: "Result") -> None:
    if result.output:
        say("Your code printed:", dim=True)
        say(result.output.rstrip() + "\n")
    for warning in result.warnings:
        say(f"Warning: {warning}\n", fg="yellow")
    if not result.ok:
        say(result.verdict.label, fg="red", bold=True)
        say(result.message)
        return
    width = max(map(len, result.levels))
    for name, level in result.levels.items():
        score = "" if level.score is None else f"  {task.metric.text(level.score)}"
        say(f"{name:{width}}{score}  {level.features:,} feature{'s' * (level.features > 1)}")
    if result.score is None:
        say("OK: the features are valid.", fg="green", bold=True)
    else:
        say(headline(task, result.score), bold=True)


def _timing(result: "Result") -> str:
    where = "in the sandbox" if result.isolated else "without a sandbox"
    return f"Your code took {result.seconds:.2f} s {where}."


def _say_changes(task: "Task", task_name: str, feedback: "Feedback") -> None:
    last, best = feedback.last, feedback.best
    if last is None or best is None:
        return
    if last.run == best.run:
        _say_change(task, "your last and best run", last)
    else:
        _say_change(task, "your last run", last)
        _say_change(task, "your best run", best)
    if best.better:
        say("A new best.", fg="green" if best.beyond_noise else None, bold=best.beyond_noise)
    elif best.beyond_noise:
        say(f"To get it back: featdojo history {quoted(task_name)} --recover best", dim=True)


def _say_change(task: "Task", other: str, change: "Change") -> None:
    heading = f"Against {other} (run {change.run}, {task.metric.text(change.score)}):"
    if change.change == 0:
        say(f"{heading} the same score.")
        return
    way, colour = ("better", "green") if change.better else ("worse", "red")
    verdict = "by more than noise" if change.beyond_noise else WITHIN_NOISE
    amount = task.metric.text(change.change, "+")
    say(f"{heading} {amount}, {way}, {verdict}.", fg=colour if change.beyond_noise else None)
