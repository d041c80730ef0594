"""Hints as pupils open them, and the coach's view of who is stuck."""

import time
from collections import defaultdict
from dataclasses import dataclass

from featdojo.contest import participations, submissions
from featdojo.contest.errors import Refused
from featdojo.contest.folder import Round
from featdojo.contest.frozen import FrozenTask
from featdojo.contest.phases import Phase, Status
from featdojo.contest.roster import Person
from featdojo.contest.submissions import Record
from featdojo.evaluator.bundled import LANDMARKS
from featdojo.tasks.spec import Scale


def why_no_help(round_: Round, person: Person, frozen: FrozenTask, *, editorial: bool) -> str:
    """Why a pupil cannot have the task's hints or editorial now. Empty if they can."""
    own, title = participations.status(round_, person), frozen.task.spec.title
    if not (own.sees_results if editorial else own.is_practising):
        what = "The editorial opens" if editorial else "The hints open"
        return f"{what} when your coach has published the round, and your own time is up."
    twins = participations.twins(round_, person, lambda other: other.task.spec.title == title)
    live = [other.settings.title for other, its in twins.items() if its.phase is Phase.RUNNING]
    return f"This task is also in {live[0]}, so there is no help until that ends." if live else ""


def hints_opened(round_: Round, person: Person, task: str) -> int:
    query = "SELECT opened FROM hints WHERE round = ? AND person = ? AND task = ?"
    return int(round_.db.value(query, round_.id, person.id, task) or 0)


def open_hint(round_: Round, person: Person, frozen: FrozenTask, number: int) -> None:
    """Hints come one at a time."""
    with round_.db.writing():
        if reason := why_no_help(round_, person, frozen, editorial=False):
            raise Refused(reason)
        task = frozen.task.name
        if number == hints_opened(round_, person, task) + 1 <= len(frozen.hints):
            values = round_.id, person.id, task, number, time.time()
            round_.db.change("REPLACE INTO hints VALUES (?, ?, ?, ?, ?)", *values)


def scale(frozen: FrozenTask, records: list[Record]) -> Scale:
    """For public scores, as on the live board. `records` are the task's, with its own solutions."""
    counted = [r for r in records if (not r.practice if r.person else r.name in LANDMARKS)]
    scores = [record.public_score for record in counted if record.public_score is not None]
    baseline = next(r.public_score for r in counted if not r.person and r.name == "baseline")
    return frozen.task.spec.points or Scale(
        baseline or 0, max(scores, key=frozen.task.metric.merit)
    )


def practice_points(round_: Round, frozen: FrozenTask, score: float) -> float | None:
    """From 0 at the baseline to 100 at the reference, if the task has one."""
    where = "s.person IS NULL AND s.round = ? AND s.task = ?"
    found = scale(frozen, submissions.select(round_.classroom, where, round_.id, frozen.task.name))
    return (
        frozen.task.metric.points(score, found.zero, found.full)
        if found.zero != found.full
        else None
    )


@dataclass(frozen=True)
class Cell:
    """One pupil on one task. Points go by public scores."""

    points: float | None  # the best within the round's clock
    later: float | None  # the best in practice or upsolving
    tries: int
    failure: Record | None  # the last one
    is_stuck: bool  # the last try has failed
    hints: int
    active: float | None


def grid(round_: Round) -> list[tuple[Person, Status, list[Cell]]]:
    with round_.db.reading():
        everyone = participations.of_everyone(round_, with_latecomers=True)
        records = submissions.select(round_.classroom, "s.round = ?", round_.id)
        rows = round_.db.rows(
            "SELECT person, task, opened, time FROM hints WHERE round = ?", round_.id
        )
    hints = {(person, task): (opened, when) for person, task, opened, when in rows}
    own = defaultdict(list)
    for record in records:
        own[record.person, record.task].append(record)
    on_boards = {None, *(person.id for person, its in everyone.items() if its.is_on_boards)}
    counting = [record for record in records if record.person in on_boards]
    scales = {n: scale(f, [r for r in counting if r.task == n]) for n, f in round_.tasks.items()}

    def cell(person: Person, frozen: FrozenTask) -> Cell:
        task, metric = frozen.task.name, frozen.task.metric
        tries, (opened, when) = own[person.id, task], hints.get((person.id, task), (0, None))
        zero, full = scales[task].zero, scales[task].full
        best = [
            max(
                (
                    r.public_score
                    for r in tries
                    if r.practice == kind and r.public_score is not None
                ),
                key=metric.merit,
                default=None,
            )
            for kind in (False, True)
        ]
        points, later = (None if s is None else metric.points(s, zero, full) for s in best)
        failed = [record for record in tries if record.verdict and record.public_score is None]
        times = filter(None, [when, *(record.received for record in tries[-1:])])
        failure = failed[-1] if failed else None
        is_stuck = bool(failure and failure is tries[-1])
        return Cell(points, later, len(tries), failure, is_stuck, opened, max(times, default=None))

    tasks = round_.tasks.values()
    return [(p, its, [cell(p, frozen) for frozen in tasks]) for p, its in everyone.items()]
