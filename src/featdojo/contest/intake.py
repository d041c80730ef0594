"""The rules for handing in: the clock, the quota, and the coach's exceptions."""

import time
from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from pathlib import PureWindowsPath

from featdojo.contest import participations, queue, roster, submissions
from featdojo.contest.errors import BadUpload, Refused
from featdojo.contest.folder import Classroom, Round
from featdojo.contest.notices import because, note_correction
from featdojo.contest.phases import Phase
from featdojo.contest.roster import Person
from featdojo.contest.submissions import Packed, Record
from featdojo.evaluator.submission import parse_submission
from featdojo.leaderboard.entries import Entry
from featdojo.leaderboard.lookalikes import did_you_mean_name
from featdojo.tasks import Limits
from featdojo.text import name_key, one_line

SUFFIXES = (".py", ".ipynb", ".py.txt")
MAX_WAITING = 3  # of one pupil, in all rounds
MAX_FREE = 500  # uploads of one pupil to one task that cost no attempt
FREE = "That cost no attempt."


@dataclass(frozen=True)
class Receipt:
    id: int
    repeated: bool  # the same code was in already, so this cost nothing


def max_file_bytes(classroom: Classroom) -> int:
    limits = [f.task.limits for r in classroom.rounds.values() for f in r.tasks.values()]
    return max(max(each.notebook_mib << 20, each.code_kib << 10) for each in [*limits, Limits()])


def attempts_left(round_: Round, own: Iterable[Record]) -> int:
    """`own` are a pupil's submissions to one task. One that waits holds an attempt."""
    used = sum(not record.refunded for record in own)
    return max(0, round_.settings.submissions_per_task - used)


def prepare(round_: Round, task_name: str, filename: str, content: bytes, entry: str) -> Packed:
    """Read and check an upload, for `submit`. The caller has checked that they see the tasks."""
    task = round_.task(task_name).task
    filename = one_line(PureWindowsPath(filename).name)[-100:]
    if not filename.lower().endswith(SUFFIXES):
        raise BadUpload(f'Send a .py file or a notebook (.ipynb), not "{filename}". {FREE}')
    if not entry.isidentifier() or len(entry) > 100:
        raise Refused(f'"{entry[:100]}" is not the name of a function. {FREE}')
    submission = parse_submission(filename, content, task.limits, entry)
    if submission.problem or not submission.code.strip():
        raise BadUpload(f"{filename}: {submission.problem or 'it is empty.'} {FREE}")
    return Packed.of(task.name, submission, content)


def submit(round_: Round, person: Person, packed: Packed, received: float) -> Receipt:
    """When this returns, the submission is on disk. A refusal costs no attempt."""
    classroom = round_.classroom
    with round_.db.writing():
        found = participations.status(round_, person, received)
        # First, so that a retry after the last attempt or the deadline still finds its receipt.
        if earlier := _same_code(round_, person, packed, found.is_practising):
            return Receipt(earlier, repeated=True)
        if not found.can_submit:
            raise Refused(f"{participations.why_not(round_, found)} Your file was not entered.")
        _require_room(round_, person, packed.task, found.is_practising)
        participations.note_opening(round_, person)
        number, _ = submissions.store(
            classroom, round_.id, packed, received, person, practice=found.is_practising
        )
        if found.is_practising:
            set_free(classroom, number)
        else:
            round_.touch()
    return Receipt(number, repeated=False)


def _require_room(round_: Round, person: Person, task: str, is_practice: bool) -> None:
    own = submissions.listing(round_.classroom, person, round_, task)
    if is_practice and _still_counts_elsewhere(round_, person, task):
        raise Refused("This task's test data can still count for you, so it is shut for practice.")
    if not (is_practice or attempts_left(round_, own)):
        raise Refused(
            f"You have used all {round_.settings.submissions_per_task} submissions for {task}."
        )
    if sum(record.refunded for record in own) >= MAX_FREE:
        raise Refused(f"You have sent {MAX_FREE} files for {task} at no cost, which is the limit.")
    if len(queue.of_person(round_.classroom, person.id)) >= MAX_WAITING:
        raise Refused(
            f"You have {MAX_WAITING} submissions waiting. Send this one again when one of them is "
            f"judged, or withdraw one on its page. {FREE}"
        )


def _still_counts_elsewhere(round_: Round, person: Person, task: str) -> bool:
    split = round_.task(task).fingerprint
    twins = participations.twins(round_, person, lambda other: other.fingerprint == split)
    return any(
        (its.is_ahead or its.phase is Phase.MISSED) and not other.settings.is_practice
        for other, its in twins.items()
    )


def _same_code(round_: Round, person: Person, packed: Packed, is_practice: bool = False) -> int:
    """An earlier submission of this code, or 0. One that was refunded may be sent again."""
    number = round_.db.value(
        "SELECT s.id FROM submissions s JOIN judgements j ON j.submission = s.id AND NOT preview "
        "WHERE person = ? AND round = ? AND task = ? AND digest = ? "
        "AND (NOT refunded OR ? AND practice AND coalesce(verdict, 'ok') = 'ok')",
        *(person.id, round_.id, packed.task, packed.digest, is_practice),
    )
    return int(number or 0)


def set_free(classroom: Classroom, number: int) -> None:
    classroom.db.change("UPDATE submissions SET refunded = 1 WHERE id = ?", number)


def refund(classroom: Classroom, number: int, reason: str = "") -> str:
    """Give the attempt back. The submission and its score stay."""
    with classroom.db.writing():
        record = submissions.find(classroom, number)
        if record.refunded or record.person is None:
            raise Refused(f"Submission {number} is already refunded, or has cost no attempt.")
        set_free(classroom, number)
        round_ = classroom.round_by_id(record.round)
        done = round_.audit(f"Refunded submission {number} of {record.name}.{because(reason)}")
        return done + note_correction(round_)  # the board counts submissions


def cancel(classroom: Classroom, numbers: Iterable[int]) -> str:
    """The coach stops all of these jobs, or none. They cost no attempt."""
    with classroom.db.writing():
        jobs = {job.submission: job for job in queue.waiting(classroom) if not job.preview}
        done = []
        for record in (submissions.find(classroom, number) for number in dict.fromkeys(numbers)):
            if record.id not in jobs:
                raise Refused(f"Submission {record.id} is not in the queue. Nothing was cancelled.")
            queue.cancel(classroom, jobs[record.id], "Your coach stopped it.")
            deed = f"Cancelled submission {record.id} of {record.name}. {FREE}"
            done.append(classroom.round_by_id(record.round).audit(deed))
    return "\n".join(done)


def withdraw(classroom: Classroom, person: Person, number: int) -> str:
    """A pupil takes a job out of the queue. One that runs may have seen the test split."""
    with classroom.db.writing():
        record = submissions.find(classroom, number, person)
        jobs = [job for job in queue.of_person(classroom, person.id) if job.submission == record.id]
        if not jobs or number in classroom.running:
            raise Refused(f"The judge has taken up submission {number} already.")
        round_ = classroom.round_by_id(record.round)
        if not (found := participations.status(round_, person)).can_submit:
            raise Refused(participations.why_not(round_, found))
        queue.cancel(classroom, jobs[0], "You withdrew it.")
    return f"Submission {number} is withdrawn. {FREE}"


def add_collected(
    round_: Round,
    task: str,
    entries: Sequence[Entry],
    at: float | None = None,
    *,
    join: bool = False,
) -> tuple[dict[str, Receipt], dict[str, str]]:
    """Enter files for their named owners, whatever the clock and quota say.

    Returns the receipts and, with `join`, the codes of those who were not on the roster.
    """
    classroom = round_.classroom
    entries = [replace(entry, name=roster.tidy_name(entry.name)) for entry in entries]
    given = [entry.name for entry in entries]
    keys = Counter(name_key(name) for name in given)
    if alike := [name for name in given if keys[name_key(name)] > 1]:
        raise Refused(
            f"These may be one person or several: {', '.join(alike)}. Nothing was entered. "
            "Rename the files, or add them one by one with --name."
        )
    files = {entry.name: Packed.of(task, entry.submission, entry.content) for entry in entries}
    with round_.db.writing():
        names = [person.name for person in roster.everyone(classroom)]
        known = set(map(name_key, names))
        strangers = [name for name in given if name_key(name) not in known]
        if strangers and not join:
            lines = [f'Nobody is named "{n}".{did_you_mean_name(n, names)}' for n in strangers]
            advice = "Nothing was entered. Rename the files, or add --join to add these names."
            raise Refused("\n".join([*lines, advice]))
        codes = roster.join(classroom, strangers) if strangers else {}
        owners = {name_key(person.name): person for person in roster.everyone(classroom)}
        receipts = {n: _add(round_, owners[name_key(n)], file, at) for n, file in files.items()}
        if not all(receipt.repeated for receipt in receipts.values()):
            note_correction(round_)
    return receipts, codes


def _add(round_: Round, owner: Person, packed: Packed, at: float | None) -> Receipt:
    if earlier := _same_code(round_, owner, packed):
        return Receipt(earlier, repeated=True)
    found = participations.status(round_, owner)
    received = min(time.time(), found.deadline) if at is None else at
    participations.note_opening(round_, owner)
    number, _ = submissions.store(round_.classroom, round_.id, packed, received, owner)
    when = round_.settings.shown(received)
    round_.audit(f"Entered {packed.filename} for {owner.name} as {number}, received {when}.")
    return Receipt(number, repeated=False)
