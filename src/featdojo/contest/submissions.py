"""Stored submissions. The rules for handing in are in `intake.py`."""

import json
import secrets
import zlib
from dataclasses import asdict, dataclass
from typing import Any

import msgspec

from featdojo.contest import queue, results
from featdojo.contest.errors import NotFound
from featdojo.contest.folder import Classroom, Round
from featdojo.contest.frozen import Part
from featdojo.contest.roster import Person
from featdojo.evaluator.result import Result
from featdojo.evaluator.submission import Submission, read_submission
from featdojo.evaluator.verdict import Verdict
from featdojo.leaderboard.flags import Flag, submission_flags
from featdojo.text import one_line

LARGEST_ID = 2**63 - 1
FROZEN_NUMBERS = range(1_000_000, 10_000_000)

_SELECT = """
    SELECT s.id, s.person, coalesce(p.name, s.bundled), s.round, s.task, s.received, s.filename,
        s.practice, s.refunded, s.picked, j.id, j.verdict, j.public_score, j.private_score, j.error
    FROM submissions s CROSS JOIN judgements j ON j.submission = s.id AND j.preview = ?
        LEFT JOIN people p ON p.id = s.person
"""


@dataclass(slots=True)
class Record:
    id: int
    person: int | None  # none for the task's own solutions
    name: str
    round: int
    task: str
    received: float
    filename: str
    practice: bool  # it is on no board
    refunded: bool  # it cost no attempt
    pick: int  # see picks.py
    judgement: int
    verdict: str | None  # none while it waits
    public_score: float | None
    private_score: float | None
    error: str  # for the coach, since it may stem from the test split

    @property
    def label(self) -> str:
        return Verdict(self.verdict).label if self.verdict else "Waiting"

    @property
    def picked(self) -> bool:
        return bool(self.pick) and self.verdict in (None, Verdict.OK)


def select(
    classroom: Classroom, where: str = "1", *values: Any, preview: bool = False, page: str = ""
) -> list[Record]:
    """In the order of receipt. With `preview`, as the rejudge under way sees them."""
    query = f"{_SELECT} WHERE {where} ORDER BY {page or 's.received, s.id'}"
    return [Record(*row) for row in classroom.db.rows(query, preview, *values)]


def of_round(round_: Round) -> list[Record]:
    """Those that count for it, and the tasks' own solutions."""
    return select(round_.classroom, "s.round = ? AND NOT s.practice", round_.id)


def listing(
    classroom: Classroom,
    person: Person | None = None,
    round_: Round | None = None,
    task: str | None = None,
    newest: range | None = None,
) -> list[Record]:
    """Pupils' submissions. With `newest`, only that stretch, counted back from the latest."""
    wanted = {"person": person and person.id, "round": round_ and round_.id, "task": task}
    given = {column: value for column, value in wanted.items() if value}
    where = " AND ".join(["s.bundled IS NULL", *(f"s.{column} = ?" for column in given)])
    page = f"s.received DESC LIMIT {len(newest)} OFFSET {newest.start}" if newest else ""
    return select(classroom, where, *given.values(), page=page)


def find(classroom: Classroom, number: int, owner: Person | None = None) -> Record:
    """With `owner`, another's submission is as absent as one that does not exist."""
    found = select(classroom, "s.id = ?", number) if abs(number) <= LARGEST_ID else []
    if not found or (owner and found[0].person != owner.id):
        raise NotFound(f"{'You have' if owner else 'There is'} no submission {number}.")
    return found[0]


def result(classroom: Classroom, record: Record, part: Part) -> Result | None:
    return results.load(classroom.db, record.judgement, part, record.id)


def program(classroom: Classroom, number: int) -> Submission:
    packed = classroom.db.value("SELECT program FROM files WHERE submission = ?", number)
    return msgspec.convert(json.loads(results.unpacked(packed, number)), Submission)


def own_flags(classroom: Classroom, record: Record) -> list[Flag]:
    task = classroom.round_by_id(record.round).all_tasks[record.task].task
    starter = read_submission(task.starter, task.limits)
    return submission_flags(program(classroom, record.id), record.name, starter)


def upload(classroom: Classroom, number: int) -> bytes:
    """The file as it was handed in. Where none was kept, the code that is judged."""
    packed = classroom.db.value("SELECT upload FROM files WHERE submission = ?", number)
    content = results.unpacked(packed, number)
    return content or program(classroom, number).code.encode(errors="replace")


@dataclass(frozen=True)
class Packed:
    """A submission, ready to store. Packing is slow, so it is done outside the write lock."""

    task: str
    filename: str
    digest: str
    program: bytes
    upload: bytes

    @classmethod
    def of(cls, task: str, submission: Submission, content: bytes = b"") -> "Packed":
        # The standard library's JSON can hold the broken characters that a notebook may have.
        files = (zlib.compress(f, 1) for f in (json.dumps(asdict(submission)).encode(), content))
        return cls(task, one_line(submission.filename), submission.digest, *files)


def store(
    classroom: Classroom,
    round_id: int,
    packed: Packed,
    received: float,
    owner: Person | str,
    *,
    practice: bool = False,
) -> tuple[int, int]:
    """Keep a submission and queue it. Returns its number and its judgement's.

    The owner is a pupil, or the name of one of the task's own solutions.
    """
    db = classroom.db
    person, bundled = (None, owner) if isinstance(owner, str) else (owner.id, None)
    with db.writing():
        if person:
            number = _next_number(classroom, classroom.round_by_id(round_id).frozen)
        else:  # these count down from -1, so that the pupils' numbers start at 1
            number = db.value("SELECT min(0, coalesce(min(id), 0)) - 1 FROM submissions")
        db.change(
            "INSERT INTO submissions VALUES (?, ?, ?, ?, ?, ?, ?, ?, 0, 0, ?, ?)",
            *(number, person, bundled, packed.task, received, packed.filename, packed.digest),
            *(queue.next_turn(classroom, person), round_id, practice),
        )
        db.change("INSERT INTO files VALUES (?, ?, ?)", number, packed.program, packed.upload)
        return number, db.change("INSERT INTO judgements (submission) VALUES (?)", number)


def _next_number(classroom: Classroom, is_frozen: bool) -> int:
    """In a freeze it is drawn at random, since a gap would tell how busy the others are."""
    db = classroom.db
    number = last = db.value("SELECT last_number FROM class")
    while number == last or db.value("SELECT 1 FROM submissions WHERE id = ?", number):
        number = secrets.choice(FROZEN_NUMBERS) if is_frozen else number + 1
    query = "UPDATE class SET uploads = uploads + 1, last_number = ?"
    db.change(query, last if is_frozen else number)
    return int(number)
