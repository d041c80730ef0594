"""The rules for handing in: the clock, the quota, the final pick, and the coach's exceptions."""

import time
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, replace
from pathlib import PureWindowsPath

from featdojo.contest import roster, submissions
from featdojo.contest.clock import shown
from featdojo.contest.errors import BadUpload, Refused
from featdojo.contest.folder import Contest, FrozenTask
from featdojo.contest.notices import audit, because, note_correction
from featdojo.contest.roster import Contestant
from featdojo.contest.submissions import Record
from featdojo.evaluator.submission import Submission, parse_submission
from featdojo.leaderboard.entries import Entry
from featdojo.leaderboard.lookalikes import did_you_mean_name
from featdojo.text import name_key, one_line

SUFFIXES = (".py", ".ipynb", ".py.txt")


@dataclass(frozen=True)
class Receipt:
    id: int
    repeated: bool  # the same code was in already, so this cost nothing


def max_file_bytes(contest: Contest) -> int:
    limits = [frozen.task.limits for frozen in contest.tasks.values()]
    return max(max(each.notebook_mib << 20, each.code_kib << 10) for each in limits)


def open_task(contest: Contest, name: str) -> FrozenTask:
    """For contestants. Before the start they do not even learn which names exist."""
    require_start(contest)
    return contest.task(name)


def require_start(contest: Contest) -> None:
    if not contest.started:
        raise Refused(_too_early(contest))


def _too_early(contest: Contest) -> str:
    return f"The contest has not started. It starts at {shown(contest.settings.start)}."


def why_closed(contest: Contest, contestant: Contestant, at: float) -> str:
    """Why this contestant cannot submit or pick at this time; empty if they can."""
    settings, deadline = contest.settings, roster.deadline(contest, contestant)
    if contestant.disqualified:
        return "You are disqualified. Please talk to your coach."
    if at < settings.start.timestamp():
        return _too_early(contest)
    if at >= deadline:
        return f"The contest ended at {settings.shown(deadline)}."
    return "The contest is over: its final board is published." if contest.published else ""


def attempts_left(contest: Contest, contestant: Contestant, task: str) -> int:
    query = "SELECT count(*) FROM submissions WHERE contestant = ? AND task = ? AND NOT refunded"
    used: int = contest.db.value(query, contestant.id, task)
    return max(0, contest.settings.submissions_per_task - used)


def submit(
    contest: Contest,
    contestant: Contestant,
    task_name: str,
    filename: str,
    content: bytes,
    entry: str,
    received: float,
) -> Receipt:
    """When this returns, the submission is on disk. A refusal costs no attempt."""
    task = open_task(contest, task_name).task
    filename = one_line(PureWindowsPath(filename).name)[-100:]
    if not filename.lower().endswith(SUFFIXES):
        raise BadUpload(f'Send a .py file or a notebook (.ipynb), not "{filename}".')
    if not entry.isidentifier() or len(entry) > 100:
        raise Refused(f'"{entry[:100]}" is not the name of a function.')
    submission = parse_submission(filename, content, task.limits, entry)
    if submission.problem or not submission.code.strip():
        raise BadUpload(f"{filename}: {submission.problem or 'it is empty.'}")
    with contest.db.writing():
        # First, so that a retry after the last attempt or the deadline still finds its receipt.
        if earlier := _same_code(contest, contestant, task.name, submission):
            return Receipt(earlier, repeated=True)
        if reason := why_closed(contest, roster.by_id(contest, contestant.id), received):
            raise Refused(reason)
        if not attempts_left(contest, contestant, task.name):
            quota = contest.settings.submissions_per_task
            raise Refused(f"You have used all {quota} submissions for {task.name}.")
        number = submissions.store(
            contest, task.name, submission, content, received, contestant=contestant.id
        )
    return Receipt(number, repeated=False)


def _same_code(contest: Contest, contestant: Contestant, task: str, submission: Submission) -> int:
    """An earlier submission of this code, or 0. One that was refunded may be sent again."""
    query = (
        "SELECT id FROM submissions WHERE contestant = ? AND task = ? AND digest = ? "
        "AND NOT refunded"
    )
    return int(contest.db.value(query, contestant.id, task, submission.digest) or 0)


def pick(contest: Contest, contestant: Contestant, number: int, chosen: bool, at: float) -> None:
    """Choose the submission that counts on the final board, or take the choice back."""
    with contest.db.writing():
        record = submissions.find(contest, number, contestant)
        if reason := why_closed(contest, contestant, at):
            raise Refused(reason)
        _set_pick(contest, record, chosen)


def pick_for(contest: Contest, number: int, chosen: bool, reason: str = "") -> str:
    """The coach picks in the owner's place, whatever the clock says."""
    with contest.db.writing():
        record = submissions.find(contest, number)
        if record.contestant is None:
            raise Refused(f"Submission {number} is one of the task's own solutions.")
        if record.picked == chosen:
            raise Refused(f"Submission {number} is {'already' if chosen else 'not'} the pick.")
        _set_pick(contest, record, chosen)
        deed = f"submission {number} of {record.name} for {record.task}.{because(reason)}"
        done = audit(contest, f"{'Picked' if chosen else 'Unpicked'} {deed}")
        return done + note_correction(contest)


def _set_pick(contest: Contest, record: Record, chosen: bool) -> None:
    if chosen and record.verdict not in (None, "ok"):
        raise Refused(f"Submission {record.id} has no score, so it cannot be a final entry.")
    contest.db.rows(
        "UPDATE submissions SET picked = (id = ? AND ?) WHERE contestant = ? AND task = ? "
        "AND (? OR id = ?)",
        *(record.id, chosen, record.contestant, record.task, chosen, record.id),
    )


def refund(contest: Contest, record: Record, reason: str = "") -> str:
    """Give the attempt back. The submission and its score stay."""
    if record.refunded:
        raise Refused(f"Submission {record.id} is already refunded.")
    if record.contestant is None:
        raise Refused(f"Submission {record.id} has cost no attempt.")
    with contest.db.writing():
        contest.db.rows("UPDATE submissions SET refunded = 1 WHERE id = ?", record.id)
        done = audit(contest, f"Refunded submission {record.id} of {record.name}.{because(reason)}")
        return done + note_correction(contest)  # the board counts submissions


def add_collected(
    contest: Contest,
    task: str,
    entries: Sequence[Entry],
    at: float | None = None,
    *,
    join: bool = False,
) -> tuple[dict[str, Receipt], dict[str, str]]:
    """Enter files for their named owners, whatever the clock and quota say.

    Returns the receipts and, with `join`, the codes of those who were not on the roster.
    """
    entries = [replace(entry, name=roster.tidy_name(entry.name)) for entry in entries]
    given = [entry.name for entry in entries]
    keys = Counter(name_key(name) for name in given)
    if alike := [name for name in given if keys[name_key(name)] > 1]:
        raise Refused(
            f"These may be one person or several: {', '.join(alike)}. Nothing was entered. "
            "Rename the files, or add them one by one with --name."
        )
    with contest.db.writing():
        names = [contestant.name for contestant in roster.everyone(contest)]
        known = set(map(name_key, names))
        strangers = [name for name in given if name_key(name) not in known]
        if strangers and not join:
            lines = [f'Nobody is named "{n}".{did_you_mean_name(n, names)}' for n in strangers]
            advice = "Nothing was entered. Rename the files, or add --join to add these names."
            raise Refused("\n".join([*lines, advice]))
        codes = roster.join(contest, strangers) if strangers else {}
        owners = {name_key(c.name): c for c in roster.everyone(contest)}
        receipts = {
            entry.name: _add(contest, owners[name_key(entry.name)], task, entry, at)
            for entry in entries
        }
        if not all(receipt.repeated for receipt in receipts.values()):
            note_correction(contest)
    return receipts, codes


def _add(contest: Contest, owner: Contestant, task: str, entry: Entry, at: float | None) -> Receipt:
    submission = entry.submission
    if earlier := _same_code(contest, owner, task, submission):
        return Receipt(earlier, repeated=True)
    received = min(time.time(), roster.deadline(contest, owner)) if at is None else at
    number = submissions.store(
        contest, task, submission, entry.content, received, contestant=owner.id
    )
    when = contest.settings.shown(received)
    audit(contest, f"Entered {submission.filename} for {owner.name} as {number}, received {when}.")
    return Receipt(number, repeated=False)
