"""`featdojo check` and `featdojo score`: a contestant's own file, on the validation split."""

import contextlib
import json
import time
from collections.abc import Iterator
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click
import msgspec

from featdojo.cli.feedback import say_feedback, say_result
from featdojo.cli.options import (
    InWorkspace,
    entry_option,
    file_argument,
    json_option,
    task_argument,
)
from featdojo.cli.output import say, say_json
from featdojo.text import one_line

if TYPE_CHECKING:
    from featdojo.evaluator.judge import Judge
    from featdojo.evaluator.result import Result
    from featdojo.practice.feedback import Feedback


@click.command(cls=InWorkspace)
@task_argument
@file_argument
@json_option
@entry_option
@click.option("--show-code", is_flag=True, help="Print the code that runs.")
def check(task_name: str, file: Path, as_json: bool, entry: str, show_code: bool) -> int:
    """Validate FILE without scoring it."""
    with _judge(task_name, fits=False) as judge:
        from featdojo.evaluator.submission import read_submission

        submission = read_submission(file, judge.task.limits, entry)
        if show_code and submission.code and not as_json:
            say(f"# What the judge runs of {one_line(submission.filename)}:", dim=True)
            say(submission.code.rstrip() + "\n")
        result = judge.check(submission)
    if as_json:
        say_json(result.to_json() | ({"code": submission.code} if show_code else {}))
    else:
        say_result(judge.task, result)
    return result.verdict.exit_status


@click.command(cls=InWorkspace)
@task_argument
@file_argument
@json_option
@entry_option
@click.option("--watch", is_flag=True, help="Score again on each save. --json: a document a line.")
def score(task_name: str, file: Path, as_json: bool, entry: str, watch: bool) -> int:
    """Score FILE on the validation split, and keep the run in your history."""
    if watch:
        _watch(task_name, file, entry, as_json)
        return 0
    with _judge(task_name) as judge:
        from featdojo.evaluator.submission import read_submission
        from featdojo.practice.feedback import give_feedback

        submission = read_submission(file, judge.task.limits, entry)
        result = judge.evaluate(submission)
        feedback = give_feedback(judge, submission, result)
    if as_json:
        say_json(_document(result, feedback))
    else:
        say_feedback(judge.task, task_name, result, feedback)
    return result.verdict.exit_status


def _watch(task_name: str, file: Path, entry: str, as_json: bool) -> None:
    """Runs until Ctrl-C."""
    with _judge(task_name, keep_spare=True) as judge:
        from featdojo.practice.feedback import give_feedback
        from featdojo.practice.watch import Notice, Watcher

        say(f"Watching {file}. Save it to score it again; Ctrl-C stops.", err=as_json, dim=True)
        for event in Watcher(judge, file, entry):
            if isinstance(event, Notice):
                say(event.text, err=as_json, dim=True)
                continue
            feedback = give_feedback(judge, event.submission, event.result)
            if as_json:
                click.echo(json.dumps(_document(event.result, feedback), allow_nan=False))
            else:
                say(f"\n--- {time.strftime('%H:%M:%S')} ---", fg="cyan")
                say_feedback(judge.task, task_name, event.result, feedback)


@contextlib.contextmanager
def _judge(task_name: str, *, fits: bool = True, keep_spare: bool = False) -> Iterator["Judge"]:
    from featdojo.evaluator.runner import LocalRunner
    from featdojo.tasks import load_task

    task = load_task(task_name)
    with LocalRunner(
        task.levels if fits else (), keep_spare=keep_spare
    ) as runner:  # it starts while the rest is imported
        from featdojo.evaluator.judge import Judge
        from featdojo.tasks.splits import load_data

        yield Judge(task, load_data(task), runner)


def _document(result: "Result", feedback: "Feedback") -> dict[str, Any]:
    return {**result.to_json(), **msgspec.to_builtins(feedback)}
