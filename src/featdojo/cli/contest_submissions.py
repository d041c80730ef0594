"""The `featdojo contest` commands that enter, show and judge submissions."""

import time
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from featdojo.cli.board_options import judging_options
from featdojo.cli.contest_options import reason_option, round_option, with_class
from featdojo.cli.options import json_option, paths_argument, task_argument
from featdojo.cli.output import progress, say, say_json, say_table
from featdojo.cli.submit import submission_number
from featdojo.contest.clock import without_offset
from featdojo.errors import FeatdojoError
from featdojo.text import one_line, score_text

if TYPE_CHECKING:
    from featdojo.contest.folder import Classroom
    from featdojo.contest.submissions import Record


def _judge_queue(
    classroom: "Classroom", jobs: int | None, trust: bool, scheduler: str | None
) -> None:
    """Wait while a server judges the queue. Without one, judge it here."""
    from featdojo.contest import judging, queue
    from featdojo.contest.locks import judging_lock
    from featdojo.evaluator.runner import open_runner

    ours = set(queue.waiting(classroom))
    with progress("Judging", len(ours)) as advance:
        while ours:
            with judging_lock(classroom.folder) as locked:
                if locked:
                    with open_runner(scheduler, trust=trust) as runner:
                        return judging.judge_waiting(classroom, runner, jobs, advance)
            time.sleep(0.1)
            for job in ours - set(queue.waiting(classroom)):
                ours.remove(job)
                advance()


def _record(classroom: "Classroom", number: int, round_name: str | None) -> "Record":
    """A number is enough. A round that is named too must be its own."""
    from featdojo.contest import submissions

    record = submissions.find(classroom, number)
    if round_name and classroom.round(round_name).id != record.round:
        raise FeatdojoError(
            f"Submission {number} is of {classroom.round_by_id(record.round).name}."
        )
    return record


def _say_records(classroom: "Classroom", records: list["Record"], as_json: bool) -> None:
    rounds = {round_.id: round_ for round_ in classroom.rounds.values()}
    if as_json:
        keys = ("id", "name", "task", "filename", "verdict", "public_score")
        rows = [
            {key: getattr(record, key) for key in keys}
            | {"received": rounds[record.round].settings.shown(record.received)}
            | {"refunded": bool(record.refunded), "picked": record.picked}
            | {"round": rounds[record.round].name, "practice": bool(record.practice)}
            for record in records
        ]
        say_json({"submissions": rows})
        return
    table = []
    for r in records:
        received = without_offset(rounds[r.round].settings.shown(r.received))
        cost = ", practice" if r.practice else ", refunded" * r.refunded
        verdict = r.label + ", picked" * r.picked + cost
        task = f"{rounds[r.round].name}/{r.task}" if len(rounds) > 1 else r.task
        score = "" if r.public_score is None else score_text(r.public_score)
        table.append([str(r.id), received, r.name, task, r.filename, verdict, score])
    say_table([">Number", "Received", "Name", "Task", "File", "Verdict", ">Public"], table)


@click.command()
@with_class
@task_argument
@paths_argument
@round_option
@click.option("--name", help="Whose it is, for a single entry. Default: the entry's name.")
@click.option("--at", metavar="TIME", help="The receipt time. Default: now, or the deadline.")
@click.option("--join", is_flag=True, help="Add names that are not on the roster.")
@judging_options
@json_option
def add(
    classroom: "Classroom",
    task_name: str,
    paths: tuple[Path, ...],
    round_name: str | None,
    name: str | None,
    at: str | None,
    join: bool,
    as_json: bool,
    **judging: Any,
) -> None:
    """Enter files that were collected by hand, as `rank` would read them."""
    from featdojo.contest import clock, intake, notices, submissions
    from featdojo.leaderboard.entries import collect

    round_ = classroom.round(round_name, lambda round_: round_.find_task(task_name))
    task = round_.task(task_name).task
    received = clock.parse_moment(at).timestamp() if at else None
    collection = collect(paths, task, keep_files=True)
    if name and len(collection.entries) > 1:
        raise FeatdojoError(f"--name is for one entry, and these are {len(collection.entries)}.")
    entries = [replace(entry, name=name or entry.name) for entry in collection.entries]
    receipts, codes = intake.add_collected(round_, task.name, entries, received, join=join)
    notes = [f"{who} was added, with the code {code}." for who, code in codes.items()]
    notes += [f"{entry.name}: {entry.note}" for entry in collection.entries if entry.note]
    notes += [f"{who} had sent this code already." for who, r in receipts.items() if r.repeated]
    notes += [f"Skipped, as no entry: {', '.join(collection.skipped)}"] * bool(collection.skipped)
    if round_.published and not all(receipt.repeated for receipt in receipts.values()):
        notes.append(notices.CHANGES_PUBLISHED)
    for note in notes:
        say(one_line(note), err=as_json)
    _judge_queue(classroom, **judging)
    _say_records(classroom, [submissions.find(classroom, r.id) for r in receipts.values()], as_json)


@click.command("submissions")
@with_class
@click.option("--name", help="Only this contestant's.")
@click.option("--task", help="Only this task's.")
@round_option
@json_option
def list_submissions(
    classroom: "Classroom",
    name: str | None,
    task: str | None,
    round_name: str | None,
    as_json: bool,
) -> None:
    """List the submissions."""
    from featdojo.contest import roster, submissions

    owner = roster.by_name(classroom, name) if name else None
    round_ = classroom.round(round_name) if round_name else None
    if task:
        having = (r for r in classroom.rounds.values() if r.find_task(task))
        task = (round_ or next(having, None) or classroom.round()).task(task).task.name
    _say_records(classroom, submissions.listing(classroom, owner, round_, task), as_json)


@click.command("queue")
@with_class
@click.option("--judge", is_flag=True, help="First judge all that waits, with or without a server.")
@judging_options
@json_option
@round_option
def show_queue(
    classroom: "Classroom", round_name: str | None, judge: bool, as_json: bool, **judging: Any
) -> None:
    """List what waits to be judged, in order."""
    from featdojo.contest import queue, submissions

    if judge:
        _judge_queue(classroom, **judging)
    round_ = classroom.round(round_name) if round_name else None
    jobs = [job for job in queue.waiting(classroom) if not round_ or job.round == round_.id]
    _say_records(classroom, [submissions.find(classroom, job.submission) for job in jobs], as_json)


@click.command(context_settings={"ignore_unknown_options": True})  # for negative numbers
@with_class
@click.argument("number", type=submission_number)
@round_option
def show(classroom: "Classroom", number: int, round_name: str | None) -> None:
    """Show one submission: its scores, messages, flags and code."""
    from featdojo.contest import rejudge, submissions

    record = _record(classroom, number, round_name)
    outcome = rejudge.outcome(record)
    say(f"{record.filename} from {record.name} for {record.task}: {outcome}", bold=True)
    if result := submissions.result(classroom, record, "public"):
        sealed = result.sealed
        for text in (sealed.message or result.message, *result.warnings, *sealed.warnings):
            if text:
                say(text, fg="yellow")
    for flag in submissions.own_flags(classroom, record):
        say(f"Flag: {one_line(flag.evidence)}", fg="red")
    say(f"\n{submissions.program(classroom, number).code}")


@click.command("rejudge")
@with_class
@click.argument("numbers", metavar="[NUMBER]...", nargs=-1, type=submission_number)
@click.option("--task", help="Only this task's submissions.")
@round_option
@click.option("--failed", is_flag=True, help="Only those with a limit verdict or a judge error.")
@click.option("--apply", is_flag=True, help="Apply the last preview.")
@judging_options
def judge_again(
    classroom: "Classroom",
    numbers: tuple[int, ...],
    task: str | None,
    round_name: str | None,
    failed: bool,
    apply: bool,
    **judging: Any,
) -> None:
    """Judge submissions again, and preview what would change."""
    from featdojo.contest import publishing, rejudge, submissions

    if apply and (numbers or task or failed):
        raise FeatdojoError("--apply takes the last preview as it is. Preview first, without it.")
    if apply:
        say(rejudge.apply(classroom))
        return
    owning = [submissions.find(classroom, number).round for number in numbers[:1]]
    round_ = classroom.round(
        round_name, lambda r: r.id in owning if numbers else r.find_task(task or "")
    )
    rejudge.begin(round_, task, numbers, failed=failed)
    _judge_queue(classroom, **judging)
    if not (preview := rejudge.preview(classroom)):
        raise FeatdojoError("The rejudge was applied or discarded elsewhere meanwhile.")
    say(f"Judged {preview.total:,} again; {len(preview.changes):,} would change.", bold=True)
    for old, new in preview.changes:
        say(f"  {old.id} of {old.name}: {rejudge.outcome(old)} → {rejudge.outcome(new)}")
    for name, before, after in preview.ranks:
        say(f"  On the final board, {name}: rank {before or 'none'} → {after or 'none'}")
    # Publishing waits for scores from one scikit-learn, even if they are the same.
    mixed = any(len(publishing.scikit_learn_versions(round_, name)) > 1 for name in round_.tasks)
    if preview.obstacle or not (preview.changes or mixed):
        say(preview.obstacle or "The scores stand, so there is nothing to apply.")
        return
    say("Nothing has changed yet. To apply this, run again with only --apply.")
    if preview.changes and round_.published:
        say("That will change the published board.", fg="yellow")


@click.command()
@with_class
@click.argument("numbers", metavar="NUMBER...", nargs=-1, required=True, type=submission_number)
@round_option
def cancel(classroom: "Classroom", numbers: tuple[int, ...], round_name: str | None) -> None:
    """Stop submissions that wait or run. They cost no attempt."""
    from featdojo.contest import intake

    say(intake.cancel(classroom, [_record(classroom, n, round_name).id for n in numbers]))


@click.command()
@with_class
@click.argument("number", type=submission_number)
@round_option
@reason_option
@click.option("--undo", is_flag=True, help="Take the pick back, so that the best public counts.")
def pick(
    classroom: "Classroom", number: int, round_name: str | None, reason: str, undo: bool
) -> None:
    """Make a submission its owner's final entry, even after the end."""
    from featdojo.contest import picks

    say(picks.pick_for(classroom, _record(classroom, number, round_name).id, not undo, reason))


@click.command()
@with_class
@click.argument("number", type=submission_number)
@round_option
@reason_option
def refund(classroom: "Classroom", number: int, round_name: str | None, reason: str) -> None:
    """Give back the attempt that a submission cost."""
    from featdojo.contest import intake

    say(intake.refund(classroom, _record(classroom, number, round_name).id, reason))


COMMANDS = [add, list_submissions, show_queue, show, judge_again, cancel, pick, refund]
