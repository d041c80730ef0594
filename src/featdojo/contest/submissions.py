"""Stored submissions and their results. The rules for handing in are in `intake.py`."""

import json
import zlib
from dataclasses import asdict, dataclass
from typing import Any

import msgspec

from featdojo.contest import queue
from featdojo.contest.database import RESTORE
from featdojo.contest.errors import NotFound, StorageError
from featdojo.contest.folder import Contest, Part
from featdojo.contest.roster import Contestant
from featdojo.evaluator.result import Result
from featdojo.evaluator.submission import Submission, read_submission
from featdojo.evaluator.verdict import Verdict
from featdojo.leaderboard.flags import Flag, submission_flags
from featdojo.text import one_line

LARGEST_ID = 2**63 - 1

_SELECT = """
    SELECT s.id, s.contestant, coalesce(c.name, s.bundled), s.task, s.received, s.filename,
        s.refunded, s.picked, j.id, j.verdict, j.public_score, j.private_score
    FROM submissions s JOIN judgements j ON j.submission = s.id AND j.preview = ?
        LEFT JOIN contestants c ON c.id = s.contestant
"""


@dataclass(frozen=True, slots=True)
class Record:
    id: int
    contestant: int | None  # none for the task's own solutions
    name: str
    task: str
    received: float
    filename: str
    refunded: bool  # it cost no attempt
    picked: bool
    judgement: int
    verdict: str | None  # none while it waits
    public_score: float | None
    private_score: float | None

    @property
    def label(self) -> str:
        return Verdict(self.verdict).label if self.verdict else "Waiting"


def select(contest: Contest, where: str = "1", *values: Any, preview: bool = False) -> list[Record]:
    """In the order of receipt. With `preview`, as the rejudge under way sees them."""
    query = f"{_SELECT} WHERE {where} ORDER BY s.received, s.id"
    return [Record(*row) for row in contest.db.rows(query, preview, *values)]


def listing(
    contest: Contest, contestant: Contestant | None = None, task: str | None = None
) -> list[Record]:
    where, values = ("s.contestant = ?", [contestant.id]) if contestant else ("s.contestant", [])
    return [r for r in select(contest, where, *values) if task in (None, r.task)]


def find(contest: Contest, number: int, owner: Contestant | None = None) -> Record:
    """With `owner`, another's submission is as absent as one that does not exist."""
    found = select(contest, "s.id = ?", number) if abs(number) <= LARGEST_ID else []
    if not found or (owner and found[0].contestant != owner.id):
        raise NotFound(f"{'You have' if owner else 'There is'} no submission {number}.")
    return found[0]


def result(contest: Contest, record: Record, part: Part) -> Result | None:
    """The result on one part of the test split, which holds nothing of the other."""
    packed = contest.db.value(f"SELECT {part} FROM results WHERE judgement = ?", record.judgement)
    return msgspec.msgpack.decode(_unpacked(packed, record.id), type=Result) if packed else None


def pack_result(judged: Result) -> bytes:
    return zlib.compress(msgspec.msgpack.encode(judged), level=1)


def program(contest: Contest, number: int) -> Submission:
    packed = contest.db.value("SELECT program FROM files WHERE submission = ?", number)
    return msgspec.convert(json.loads(_unpacked(packed, number)), Submission)


def own_flags(contest: Contest, record: Record) -> list[Flag]:
    task = contest.task(record.task).task
    starter = read_submission(task.starter, task.limits)
    return submission_flags(program(contest, record.id), record.name, starter)


def upload(contest: Contest, number: int) -> bytes:
    """The file as it was handed in. Where none was kept, the code that is judged."""
    packed = contest.db.value("SELECT upload FROM files WHERE submission = ?", number)
    return _unpacked(packed, number) or program(contest, number).code.encode(errors="replace")


def _unpacked(packed: bytes, number: int) -> bytes:
    try:
        return zlib.decompress(packed)
    except zlib.error as error:  # SQLite itself keeps no checksums
        raise StorageError(f"Submission {number} is damaged in the database. {RESTORE}") from error


def store(
    contest: Contest,
    task: str,
    submission: Submission,
    content: bytes,
    received: float,
    *,
    contestant: int | None = None,
    bundled: str | None = None,
) -> int:
    """Keep a submission and put it in the queue. Call this within `db.writing()`."""
    # The task's own solutions count down from -1, so that the contestants' numbers start at 1.
    following = "max(0, max(id)) + 1" if contestant else "coalesce(min(id), 0) - 1"
    number: int = contest.db.value(f"SELECT {following} FROM submissions")
    contest.db.rows(
        "INSERT INTO submissions (id, contestant, bundled, task, received, filename, digest, turn) "
        "VALUES (?, ?, ?, ?, ?, ?, ?, ?)",
        *(number, contestant, bundled, task, received, one_line(submission.filename)),
        *(submission.digest, queue.next_turn(contest, contestant)),
    )
    # The standard library's JSON can hold the broken characters that a notebook may have.
    files = json.dumps(asdict(submission)).encode(), content
    contest.db.rows(
        "INSERT INTO files VALUES (?, ?, ?)", number, *(zlib.compress(f, 1) for f in files)
    )
    contest.db.rows("INSERT INTO judgements (submission) VALUES (?)", number)
    return number
