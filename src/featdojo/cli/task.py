"""`featdojo task`: a coach's own tasks."""

import textwrap
from pathlib import Path
from typing import TYPE_CHECKING

import click

from featdojo.authoring.outcome import outcome_file, remember, verify_warning
from featdojo.cli.files import write_output
from featdojo.cli.options import json_option, task_argument
from featdojo.cli.output import say, say_json, say_table
from featdojo.cli.task_forge import forge
from featdojo.cli.task_new import new
from featdojo.errors import FeatdojoError
from featdojo.tasks import Task, load_task
from featdojo.tasks.folder import HANDOUT_SUFFIX

if TYPE_CHECKING:
    from featdojo.authoring.verify import Report


@click.group()
def task() -> None:
    """Make, verify and hand out tasks of your own."""


task.add_command(forge)
task.add_command(new)


@task.command()
@task_argument
@json_option
def verify(task_name: str, as_json: bool) -> int:
    """Prove that TASK is fit to set, or list all its faults."""
    from featdojo.evaluator.runner import LocalRunner

    chosen = _load_whole_task(task_name)
    outcome = outcome_file(chosen)  # named now, so that an edit meanwhile counts as unverified
    with LocalRunner(chosen.levels) as runner:
        from featdojo.authoring.verify import verify_task
        from featdojo.leaderboard.judging import ranking_secret
        from featdojo.practice.workspace import workspace_files

        report = verify_task(chosen, ranking_secret(chosen), runner, workspace_files)
    remember(outcome, [fault.check for fault in report.faults])
    if as_json:
        say_json({"task": chosen.name, **report.to_json()})
    else:
        _say_report(chosen, report)
    return 1 if report.faults else 0


def _say_report(chosen: Task, report: "Report") -> None:
    from featdojo.authoring.verify.findings import CLAIMS

    if report.scores:
        splits = next(iter(report.scores.values()))
        rows = [
            [n, *map(chosen.metric.text, scores.values())] for n, scores in report.scores.items()
        ]
        say_table([chosen.metric.label, *(f">{split}" for split in splits)], rows)
        say()
    _say_blind(chosen, report)
    warned = {finding.check for finding in report.warnings}
    for check, claim in CLAIMS.items():
        if check in ("giveaway", "sum") and chosen.spec.intended_giveaways:
            claim += ", apart from intended_giveaways"
        is_doubted = check in ("overlap", "giveaway") and check in warned
        is_idle = check == "difficulty" and chosen.spec.difficulty != "olympiad"
        if report.status(check) == "ok" and not is_doubted and not is_idle:
            say(f"ok  {claim}", fg="green")
    for label, colour, findings in (
        ("Warning", "yellow", report.warnings),
        ("Fault", "red", report.faults),
    ):
        for finding in findings:
            say(f"\n{label} ({finding.check}): {finding.evidence}", fg=colour)
            say(textwrap.indent(finding.remedy, "  "))
    if count := len(report.faults):
        say(f"\n{chosen.name} has {count} fault{'s' * (count > 1)}.", fg="red", bold=True)
    else:
        say(f"\n{chosen.name} is fit to set.", fg="green", bold=True)


def _say_blind(chosen: Task, report: "Report") -> None:
    if not report.blind or not report.scale:
        return
    text = chosen.metric.text
    rows = [[n, text(report.blind_scores[n]), f"{p:.1f}"] for n, p in report.blind.items()]
    say_table(["Blind recipe", ">validation", ">points"], rows)
    say(f"Points run from {text(report.scale.zero)} to {text(report.scale.full)}.\n")


@task.command()
@task_argument
@click.argument("out", required=False, default=".", type=click.Path(path_type=Path))
def export(task_name: str, out: Path) -> None:
    """Write TASK as one file for students.

    It holds the statement, the starter, the levels, train and validation. The test split, the
    generator, the hints and the solutions stay with you. OUT is a file name or a folder.
    """
    from rich.filesize import decimal

    from featdojo.evaluator.runner import LocalRunner

    chosen = _load_whole_task(task_name)
    if out.is_dir():
        out /= chosen.name
    if out.suffix.lower() != HANDOUT_SUFFIX:  # so nothing but a handout is ever overwritten
        out = out.with_name(out.name + HANDOUT_SUFFIX)
    with LocalRunner(chosen.levels) as runner:
        from featdojo.evaluator.bundled import judge_landmarks
        from featdojo.evaluator.judge import Judge
        from featdojo.tasks.handout import handout_bytes
        from featdojo.tasks.splits import load_data

        landmarks = judge_landmarks(Judge(chosen, load_data(chosen), runner))
    content = handout_bytes(chosen, landmarks)
    write_output(out, content)
    text = chosen.metric.text
    reference = "" if landmarks.reference is None else f", reference {text(landmarks.reference)}"
    say(f"Wrote {out} ({decimal(len(content))}).", bold=True)
    say(f"It shows these validation scores: baseline {text(landmarks.baseline)}{reference}.")
    say("It holds no test split, generator, hints or solutions.")
    quoted = f'"{out.name}"' if " " in out.name else out.name
    say(f"Students run: featdojo start {quoted}")
    if warning := verify_warning(chosen):
        say(warning, err=True, fg="yellow")


def _load_whole_task(task_name: str) -> Task:
    chosen = load_task(task_name)
    if chosen.is_handout:
        raise FeatdojoError(
            f"{task_name} is a handout, which has no test split or solutions. "
            "Give the folder of the task that it was exported from."
        )
    return chosen
