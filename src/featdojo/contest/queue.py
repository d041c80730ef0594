"""The order of judging. The queue is the judgements without a verdict, so it survives any crash.

It goes turn by turn: each submission takes its owner's next free turn, though none that has passed.
What counts for a round goes before practice, and a rejudge goes last.
"""

import json
from collections.abc import Iterable
from dataclasses import dataclass

from featdojo.contest import results
from featdojo.contest.folder import Classroom, Round
from featdojo.evaluator.result import Provenance, Result
from featdojo.evaluator.verdict import Verdict

_WAITING = (
    "FROM judgements j INDEXED BY waiting CROSS JOIN submissions s ON s.id = j.submission "
    "WHERE j.verdict IS NULL"
)


@dataclass(frozen=True)
class Queued:
    judgement: int
    submission: int
    person: int | None
    round: int
    task: str
    preview: bool
    practice: bool


def next_turn(classroom: Classroom, person: int | None) -> int:
    db = classroom.db
    current = db.value(f"SELECT min(s.turn) {_WAITING} AND j.preview = 0")
    if current is None:
        return int(db.value("SELECT coalesce(max(turn), 0) FROM submissions"))
    own = db.value("SELECT max(+turn) FROM submissions WHERE person IS ?", person)
    return int(current if own is None else max(current, own + 1))


def waiting(classroom: Classroom, limit: int = -1, *, skip: Iterable[int] = ()) -> list[Queued]:
    """In order. `skip` are people to pass over. A task that was struck out holds nothing up."""
    tasks = [f"{r.id}/{name}" for r in classroom.rounds.values() for name in r.settings.tasks]
    rows = classroom.db.rows(
        f"SELECT j.id, s.id, s.person, s.round, s.task, j.preview, s.practice {_WAITING} "
        "AND coalesce(s.person, 0) NOT IN (SELECT value FROM json_each(?)) "
        "AND s.round || '/' || s.task IN (SELECT value FROM json_each(?)) "
        "ORDER BY j.preview, s.practice, s.turn, s.received, s.id LIMIT ?",
        *(json.dumps(list(skip)), json.dumps(tasks), limit),
    )
    return [Queued(*row) for row in rows]


def of_person(classroom: Classroom, person: int) -> list[Queued]:
    """Their own submissions that wait or run, without those of a rejudge."""
    return [job for job in waiting(classroom) if job.person == person and not job.preview]


def cancel(classroom: Classroom, job: Queued, why: str, *, is_free: bool = True) -> None:
    """Whoever is judging it notices the verdict, and stops."""
    result = Result(Verdict.CANCELLED, Provenance("", "", "", {}, ""), message=why)
    with classroom.db.writing():
        results.store(classroom.db, job.judgement, result, result)
        query = "UPDATE submissions SET refunded = ? WHERE id = ?"
        classroom.db.change(query, is_free, job.submission)
        classroom.round_by_id(job.round).touch()


def suspend(round_: Round, person: int) -> None:
    """Cancel somebody's jobs, which keep their attempts: `resume` knows them by that."""
    for job in of_person(round_.classroom, person):
        if job.round == round_.id:
            cancel(round_.classroom, job, "Its owner was disqualified.", is_free=False)


def resume(round_: Round, person: int) -> None:
    suspended = (
        "SELECT s.id FROM submissions s JOIN judgements j ON j.submission = s.id WHERE person = ? "
        "AND round = ? AND verdict = 'cancelled' AND NOT preview AND NOT refunded"
    )
    for (number,) in round_.db.rows(suspended, person, round_.id):
        round_.db.change("DELETE FROM judgements WHERE submission = ?", number)
        round_.db.change("INSERT INTO judgements (submission) VALUES (?)", number)
