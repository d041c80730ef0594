"""The `featdojo contest` commands that enter, show and judge submissions."""

import time
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from featdojo.cli.board_options import judging_options
from featdojo.cli.contest_jury import with_contest
from featdojo.cli.options import json_option, paths_argument, task_argument
from featdojo.cli.output import progress, say, say_json, say_table
from featdojo.cli.submit import submission_number
from featdojo.contest.clock import without_offset
from featdojo.errors import FeatdojoError
from featdojo.text import one_line, score_text

if TYPE_CHECKING:
    from featdojo.contest.folder import Contest
    from featdojo.contest.submissions import Record


def _judge_queue(contest: "Contest", jobs: int | None, trust: bool, scheduler: str | None) -> None:
    """Wait while a server judges the queue. Without one, judge it here."""
    from featdojo.contest import judging, queue
    from featdojo.evaluator.runner import open_runner

    ours = set(queue.waiting(contest))
    with progress("Judging", len(ours)) as advance:
        while ours:
            with judging.judging_lock(contest) as locked:
                if locked:
                    with open_runner(scheduler, trust=trust) as runner:
                        return judging.judge_waiting(contest, runner, jobs, advance)
            time.sleep(0.1)
            for job in ours - set(queue.waiting(contest)):
                ours.remove(job)
                advance()


def _say_records(contest: "Contest", records: list["Record"], as_json: bool) -> None:
    if as_json:
        keys = ("id", "name", "task", "filename", "verdict", "public_score")
        rows = [
            {key: getattr(record, key) for key in keys}
            | {"received": contest.settings.shown(record.received)}
            | {"refunded": bool(record.refunded), "picked": bool(record.picked)}
            for record in records
        ]
        say_json({"submissions": rows})
        return
    table = []
    for r in records:
        received = without_offset(contest.settings.shown(r.received))
        verdict = r.label + ", picked" * r.picked + ", refunded" * r.refunded
        score = "" if r.public_score is None else score_text(r.public_score)
        table.append([str(r.id), received, r.name, r.task, r.filename, verdict, score])
    say_table([">Number", "Received", "Name", "Task", "File", "Verdict", ">Public"], table)


@click.command()
@with_contest
@task_argument
@paths_argument
@click.option("--name", help="Whose it is, for a single entry. Default: the entry's name.")
@click.option("--at", metavar="TIME", help="The receipt time. Default: now, or the deadline.")
@click.option("--join", is_flag=True, help="Add names that are not on the roster.")
@judging_options
@json_option
def add(
    contest: "Contest",
    task_name: str,
    paths: tuple[Path, ...],
    name: str | None,
    at: str | None,
    join: bool,
    as_json: bool,
    **judging: Any,
) -> None:
    """Enter files that were collected by hand, as `rank` would read them."""
    from featdojo.contest import clock, intake, notices, submissions
    from featdojo.leaderboard.entries import collect

    task = contest.task(task_name).task
    received = clock.parse_moment(at).timestamp() if at else None
    collection = collect(paths, task, keep_files=True)
    if name and len(collection.entries) > 1:
        raise FeatdojoError(f"--name is for one entry, and these are {len(collection.entries)}.")
    entries = [replace(entry, name=name or entry.name) for entry in collection.entries]
    receipts, codes = intake.add_collected(contest, task.name, entries, received, join=join)
    notes = [f"{who} was added, with the code {code}." for who, code in codes.items()]
    notes += [f"{entry.name}: {entry.note}" for entry in collection.entries if entry.note]
    notes += [f"{who} had sent this code already." for who, r in receipts.items() if r.repeated]
    notes += [f"Skipped, as no entry: {', '.join(collection.skipped)}"] * bool(collection.skipped)
    if contest.published and not all(receipt.repeated for receipt in receipts.values()):
        notes.append(notices.CHANGES_PUBLISHED)
    for note in notes:
        say(one_line(note), err=as_json)
    _judge_queue(contest, **judging)
    _say_records(contest, [submissions.find(contest, r.id) for r in receipts.values()], as_json)


@click.command("submissions")
@with_contest
@click.option("--name", help="Only this contestant's.")
@click.option("--task", help="Only this task's.")
@json_option
def list_submissions(contest: "Contest", name: str | None, task: str | None, as_json: bool) -> None:
    """List the submissions."""
    from featdojo.contest import roster, submissions

    owner = roster.by_name(contest, name) if name else None
    records = submissions.listing(contest, owner, contest.task(task).task.name if task else None)
    _say_records(contest, records, as_json)


@click.command("queue")
@with_contest
@click.option("--judge", is_flag=True, help="First judge all that waits, with or without a server.")
@judging_options
@json_option
def show_queue(contest: "Contest", judge: bool, as_json: bool, **judging: Any) -> None:
    """List what waits to be judged, in order."""
    from featdojo.contest import queue, submissions

    if judge:
        _judge_queue(contest, **judging)
    jobs = queue.waiting(contest)
    _say_records(contest, [submissions.find(contest, job.submission) for job in jobs], as_json)


@click.command(context_settings={"ignore_unknown_options": True})  # for negative numbers
@with_contest
@click.argument("number", type=submission_number)
def show(contest: "Contest", number: int) -> None:
    """Show one submission: its scores, messages, flags and code."""
    from featdojo.contest import rejudge, submissions

    record = submissions.find(contest, number)
    outcome = rejudge.outcome(record)
    say(f"{record.filename} from {record.name} for {record.task}: {outcome}", bold=True)
    if result := submissions.result(contest, record, "public"):
        sealed = result.sealed
        for text in (sealed.message or result.message, *result.warnings, *sealed.warnings):
            if text:
                say(text, fg="yellow")
    for flag in submissions.own_flags(contest, record):
        say(f"Flag: {one_line(flag.evidence)}", fg="red")
    say(f"\n{submissions.program(contest, number).code}")


@click.command()
@with_contest
@json_option
def flags(contest: "Contest", as_json: bool) -> None:
    """List the flags on the final entries."""
    from featdojo.contest import boards

    found = boards.flags(contest)
    if as_json:
        rows = [
            {"task": t, "kind": f.kind, "names": f.names, "evidence": f.evidence} for t, f in found
        ]
        say_json({"flags": rows})
        return
    lines = [one_line(f"{task}, {', '.join(flag.names)}: {flag.evidence}") for task, flag in found]
    say("\n".join(lines) or "There are no flags.")


@click.command("rejudge")
@with_contest
@click.argument("numbers", metavar="[NUMBER]...", nargs=-1, type=submission_number)
@click.option("--task", help="Only this task's submissions.")
@click.option("--failed", is_flag=True, help="Only those with a limit verdict or a judge error.")
@click.option("--apply", is_flag=True, help="Apply the last preview.")
@judging_options
def judge_again(
    contest: "Contest",
    numbers: tuple[int, ...],
    task: str | None,
    failed: bool,
    apply: bool,
    **judging: Any,
) -> None:
    """Judge submissions again, and preview what would change."""
    from featdojo.contest import boards, rejudge

    if apply and (numbers or task or failed):
        raise FeatdojoError("--apply takes the last preview as it is. Preview first, without it.")
    if apply:
        say(rejudge.apply(contest))
        return
    rejudge.begin(contest, task, numbers, failed=failed)
    _judge_queue(contest, **judging)
    if not (preview := rejudge.preview(contest)):
        raise FeatdojoError("The rejudge was applied or discarded elsewhere meanwhile.")
    say(f"Judged {preview.total:,} again; {len(preview.changes):,} would change.", bold=True)
    for old, new in preview.changes:
        say(f"  {old.id} of {old.name}: {rejudge.outcome(old)} → {rejudge.outcome(new)}")
    for name, before, after in preview.ranks:
        say(f"  On the final board, {name}: rank {before or 'none'} → {after or 'none'}")
    # Publishing waits for scores from one scikit-learn, even if they are the same.
    mixed = any(len(boards.scikit_learn_versions(contest, name)) > 1 for name in contest.tasks)
    if preview.obstacle or not (preview.changes or mixed):
        say(preview.obstacle or "The scores stand, so there is nothing to apply.")
        return
    say("Nothing has changed yet. To apply this, run again with only --apply.")
    if preview.changes and contest.published:
        say("That will change the published board.", fg="yellow")


COMMANDS = [add, list_submissions, show_queue, show, flags, judge_again]
