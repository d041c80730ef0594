"""Every scored version of a contestant's code, so that none is ever lost."""

import hashlib
import io
import sqlite3
import tokenize
from collections.abc import Iterable, Iterator
from datetime import UTC, datetime
from typing import TYPE_CHECKING, NamedTuple

import msgspec

from featdojo.evaluator.result import Result
from featdojo.evaluator.verdict import Verdict
from featdojo.practice import store
from featdojo.tasks import Task
from featdojo.text import one_line

if TYPE_CHECKING:
    from featdojo.evaluator.submission import Submission


class Attempt(NamedTuple):
    """One run, without its code and predictions."""

    number: int  # from 1, within its task
    time: str  # ISO 8601, in UTC
    filename: str
    entry: str
    verdict: str
    score: float | None
    features: int | None  # at the widest level
    task_version: str


def task_version(task: Task, data_digest: str) -> str:
    """Scores compare only if this is equal: a coach or a release may change data and levels."""
    settings = msgspec.json.encode([task.spec.metric, task.levels, data_digest])
    return hashlib.sha256(settings).hexdigest()[:16]


def _current_versions(task: Task) -> Iterator[str]:
    """The task's version as it is now, followed by what earlier releases called the same one."""
    from featdojo.tasks.splits import load_data

    return (task_version(task, digest) for digest in load_data(task).known_digests())


def on_current_data(task: Task, runs: list[Attempt]) -> list[Attempt]:
    """The runs that have a score on the task as it is now. This loads its data."""
    versions = _current_versions(task)
    current = next(versions)
    older = versions if any(run.task_version != current for run in runs) else ()
    return comparable(runs, current, *older)


def record(task: Task, submission: "Submission", result: Result) -> Attempt | None:
    """Keep a run on the validation split. The same run twice in a row is kept once.

    Returns None if there is nothing to keep. Raises `StoreError` if it cannot be kept.
    """
    if not submission.code.strip() or result.verdict is Verdict.JUDGE_ERROR:
        return None
    key, code = store.task_key(task), submission.code.encode(errors="surrogatepass")
    attempt = Attempt(
        number=1,
        time=datetime.now(UTC).isoformat(timespec="seconds"),
        filename=one_line(submission.filename),
        entry=one_line(submission.entry),
        verdict=result.verdict.value,
        score=result.score,
        features=max((level.features for level in result.levels.values()), default=None),
        task_version=task_version(task, result.provenance.data),
    )
    older = _older_names(task, attempt.task_version)
    with store.writing() as database:
        update = (
            f"UPDATE runs SET {store.TASK_VERSION} = ? WHERE task = ? AND {store.TASK_VERSION} = ?"
        )
        database.executemany(update, [(attempt.task_version, key, name) for name in older])
        for last in _select(database, task, "DESC LIMIT 1"):
            renamed = last._replace(number=1, time=attempt.time, filename=attempt.filename)
            if renamed == attempt and _blob(database, task, last, "code") == code:
                return last
            attempt = attempt._replace(number=last.number + 1)
        row = (key, *attempt, code, msgspec.msgpack.encode(result.predictions))
        database.execute(f"INSERT INTO runs VALUES ({', '.join('?' * len(row))})", row)
    return attempt


def _older_names(task: Task, version: str) -> list[str]:
    """Earlier releases hashed tables otherwise. Their runs are looked for once per version."""
    stored = {run.task_version for run in attempts(task)}
    if not stored or version in stored:
        return []
    versions = _current_versions(task)
    return list(versions) if next(versions) == version else []


def attempts(task: Task) -> list[Attempt]:
    """The task's runs, the oldest first."""
    with store.reading() as database:
        return _select(database, task, "ASC")


def comparable(runs: Iterable[Attempt], *versions: str) -> list[Attempt]:
    """The runs that have a score on one of these versions of the task."""
    return [run for run in runs if run.score is not None and run.task_version in versions]


def best(task: Task, scored: Iterable[Attempt]) -> Attempt | None:
    """Of equal scores, the earliest."""
    return max(scored, key=lambda run: task.metric.merit(run.score or 0.0), default=None)


def code_of(task: Task, attempt: Attempt) -> str:
    with store.reading() as database:
        return _blob(database, task, attempt, "code").decode(errors="replace")


def as_file(code: str) -> bytes:
    """The code in the encoding that Python will read it in, which its first lines may name."""
    encoding, _ = tokenize.detect_encoding(io.BytesIO(code.encode("ascii", "replace")).readline)
    return code.encode(encoding, "backslashreplace")


def predictions_of(task: Task, attempt: Attempt) -> dict[str, bytes]:
    with store.reading() as database:
        packed = _blob(database, task, attempt, "predictions")
        return msgspec.msgpack.decode(packed, type=dict[str, bytes])


def _select(database: sqlite3.Connection, task: Task, order: str) -> list[Attempt]:
    columns = ", ".join([*Attempt._fields[:-1], store.TASK_VERSION])
    query = f"SELECT {columns} FROM runs WHERE task = ? ORDER BY number {order}"
    rows = database.execute(query, [store.task_key(task)]).fetchall()
    runs = msgspec.convert(rows, list[Attempt])  # SQLite itself would hand out a damaged value
    msgspec.convert([run.time for run in runs], list[datetime])
    return runs


def _blob(database: sqlite3.Connection, task: Task, attempt: Attempt, column: str) -> bytes:
    query = f"SELECT CAST({column} AS BLOB) FROM runs WHERE task = ? AND number = ?"
    rows = database.execute(query, [store.task_key(task), attempt.number])
    return b"".join(blob for (blob,) in rows)
