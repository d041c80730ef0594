"""`featdojo check` and `featdojo score`: a contestant's own file, on the validation split."""

from pathlib import Path
from typing import TYPE_CHECKING

import click

from featdojo.cli.options import entry_option, file_argument, json_option, task_argument
from featdojo.cli.output import say, say_json

if TYPE_CHECKING:
    from featdojo.evaluator.result import Result
    from featdojo.tasks import Task


@click.command()
@task_argument
@file_argument
@json_option
@entry_option
def check(task_name: str, file: Path, as_json: bool, entry: str) -> int:
    """Validate FILE without scoring it."""
    return _judge(task_name, file, entry, as_json, fit=False)


@click.command()
@task_argument
@file_argument
@json_option
@entry_option
def score(task_name: str, file: Path, as_json: bool, entry: str) -> int:
    """Score FILE on the validation split."""
    return _judge(task_name, file, entry, as_json, fit=True)


def _judge(task_name: str, file: Path, entry: str, as_json: bool, *, fit: bool) -> int:
    from featdojo.evaluator.sandbox.launcher import Sandbox
    from featdojo.tasks import load_task

    task = load_task(task_name)
    with Sandbox() as sandbox:
        from featdojo.evaluator.judge import Judge
        from featdojo.evaluator.submission import read_submission
        from featdojo.tasks.splits import load_data

        submission = read_submission(file, task.limits, entry)
        judge = Judge(task, load_data(task), sandbox)
        result = judge.evaluate(submission) if fit else judge.check(submission)
    if as_json:
        say_json(result.to_json())
    else:
        say_result(task, result)
    return result.verdict.exit_status


def say_result(task: "Task", result: "Result") -> None:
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
        points = "" if level.score is None else f"  {level.score:.4f}"
        say(f"{name:{width}}{points}  {level.features:,} feature{'s' * (level.features > 1)}")
    if result.score is None:
        say("OK: the features are valid.", fg="green", bold=True)
    else:
        direction = "" if task.metric.higher_is_better else ", lower is better"
        say(f"Score {result.score:.4f} ({task.metric.label} on validation{direction})", bold=True)
    where = "in the sandbox" if result.isolated else "without a sandbox"
    say(f"Your code took {result.seconds:.2f} s {where}.", dim=True)
