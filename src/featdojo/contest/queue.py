"""The order of judging. The queue is the judgements without a verdict, so it survives any crash.

It goes round by round: each submission takes its contestant's next free turn, though none that has
passed. Sixty uploads in a row fill sixty rounds, and a newcomer enters the current one.
"""

import json
from dataclasses import dataclass

from featdojo.contest.folder import Contest

_WAITING = "FROM judgements j JOIN submissions s ON s.id = j.submission WHERE j.verdict IS NULL"
# A task that the coach has struck from `contest.toml` holds nothing up.
_SET = "s.task IN (SELECT value FROM json_each(?))"


@dataclass(frozen=True)
class Queued:
    judgement: int
    submission: int
    contestant: int | None
    task: str
    preview: bool


def next_turn(contest: Contest, contestant: int | None) -> int:
    current = contest.db.value(f"SELECT min(s.turn) {_WAITING} AND j.preview = 0")
    if current is None:
        return int(contest.db.value("SELECT coalesce(max(turn), 0) FROM submissions"))
    own = contest.db.value("SELECT max(turn) FROM submissions WHERE contestant IS ?", contestant)
    return int(current if own is None else max(current, own + 1))


def waiting(contest: Contest, limit: int = -1, *, skip: list[int] | None = None) -> list[Queued]:
    """In order, a rejudge last. `skip` are contestants to pass over."""
    rows = contest.db.rows(
        f"SELECT j.id, s.id, s.contestant, s.task, j.preview {_WAITING} "
        "AND coalesce(s.contestant, 0) NOT IN (SELECT value FROM json_each(?)) "
        f"AND {_SET} ORDER BY j.preview, s.turn, s.id LIMIT ?",
        *(json.dumps(skip or []), json.dumps(contest.settings.tasks), limit),
    )
    return [Queued(*row) for row in rows]


def length(contest: Contest) -> int:
    query = f"SELECT count(*) {_WAITING} AND {_SET}"
    return int(contest.db.value(query, json.dumps(contest.settings.tasks)))


def place(contest: Contest, submission: int) -> int:
    """Counted from 1, those being judged included."""
    return int(
        contest.db.value(
            f"SELECT count(*) {_WAITING} AND j.preview = 0 "
            "AND (s.turn, s.id) <= (SELECT turn, id FROM submissions WHERE id = ?)",
            submission,
        )
    )
