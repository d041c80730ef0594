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
from featdojo.tasks import Metric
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
    """A row for each pupil, with a cell for each task."""
    with round_.db.reading():
        everyone = participations.of_everyone(round_, with_latecomers=True)
        records = submissions.select(round_.classroom, "s.round = ?", round_.id)
        query = "SELECT person, task, opened, time FROM hints WHERE round = ?"
        hints = {(row[0], row[1]): (row[2], row[3]) for row in round_.db.rows(query, round_.id)}
    tries = defaultdict(list)
    for record in records:
        tries[record.person, record.task].append(record)
    on_boards = {None, *(person.id for person, its in everyone.items() if its.is_on_boards)}
    columns = []
    for name, frozen in round_.tasks.items():
        ends = scale(frozen, [r for r in records if r.task == name and r.person in on_boards])
        keys = ((person.id, name) for person in everyone)
        columns.append([_cell(frozen.task.metric, ends, tries[k], *hints.get(k, ())) for k in keys])
    rows = enumerate(everyone.items())
    return [(person, its, [column[at] for column in columns]) for at, (person, its) in rows]


def _cell(
    metric: Metric, ends: Scale, tries: list[Record], hints: int = 0, hint_time: float | None = None
) -> Cell:
    def best(is_practice: bool) -> float | None:
        scores = (record.public_score for record in tries if record.practice == is_practice)
        points = [metric.points(s, ends.zero, ends.full) for s in scores if s is not None]
        return max(points, default=None)

    failure = next((r for r in reversed(tries) if r.verdict and r.public_score is None), None)
    is_stuck = failure is not None and failure is tries[-1]
    active = max(filter(None, [hint_time, *(r.received for r in tries[-1:])]), default=None)
    return Cell(best(False), best(True), len(tries), failure, is_stuck, hints, active)
