"""Which submissions count on which board. The boards themselves are those of `rank`."""

import math
from collections import Counter, defaultdict
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import replace
from typing import NamedTuple

from featdojo.contest import participations, submissions
from featdojo.contest.errors import Refused
from featdojo.contest.folder import Round
from featdojo.contest.frozen import FrozenTask, Part
from featdojo.contest.notices import corrections
from featdojo.contest.picks import counted
from featdojo.contest.submissions import Record
from featdojo.evaluator.bundled import LANDMARKS
from featdojo.evaluator.judged import Judged
from featdojo.evaluator.predictions import pack
from featdojo.evaluator.result import Result
from featdojo.leaderboard.flags import Flag, find_flags
from featdojo.leaderboard.ranking import Ranking
from featdojo.leaderboard.standings import Board, TaskResults, standings


class Flagged(NamedTuple):
    task: str
    flag: Flag
    entries: list[Record]  # those that it names, and then the task's own solutions that they match


def version(round_: Round) -> object:
    """While this stays the same, so do the round's boards."""
    return round_.revision, round_.frozen, participations.making_up(round_)


def live_board(round_: Round, *, unfrozen: bool = False) -> Board:
    """Each pupil's best public score. During a freeze, later submissions leave no trace."""
    is_frozen, freeze = round_.frozen and not unfrozen, round_.settings.freeze
    cutoff = freeze.timestamp() if freeze and is_frozen else math.inf
    with round_.db.reading():
        shown = [r for r in submissions.of_round(round_) if not r.person or r.received < cutoff]
        board = _board(round_, shown, "public")
    if is_frozen:
        states = {line.name: "Nothing before the freeze" for line in board.entries}
        board = replace(board, states={**states, **board.states})
    return _titled(
        round_, board, f"live board (public part of the test data){', frozen' * is_frozen}"
    )


def final_board(round_: Round, records: Sequence[Record] | None = None) -> Board:
    """Each final entry's private score, and the places gained since the whole live board."""
    with round_.db.reading():
        records = records or submissions.of_round(round_)
        live, final = _board(round_, records, "public"), _board(round_, records, "private")
        state = "".join(f", corrected {round_.settings.shown(t)}" for t in corrections(round_)[:1])
    final = _titled(round_, final, f"final board (private part of the test data){state}")
    before = {line.name: line.rank for line in live.ranked}
    moved = {e.name: (before.get(e.name) or 0) - (e.rank or 0) for e in final.ranked}
    return replace(final, extra={**final.extra, "Movement": moved})


def _titled(round_: Round, board: Board, kind: str) -> Board:
    """On paper, only the title tells the two boards apart."""
    task = f", {board.single.spec.title}" if board.single else ""
    return replace(board, title=f"{round_.settings.title}{task}: {kind}")


def _listed(round_: Round, records: Sequence[Record]) -> tuple[list[str], list[Record]]:
    """The names on its boards, and those of the submissions that count."""
    everyone = participations.of_everyone(round_)
    names = [person.name for person, its in everyone.items() if not its.participation.disqualified]
    allowed, tasks = {p.id for p, its in everyone.items() if its.is_on_boards}, round_.tasks
    return names, [
        record for record in records if record.person in allowed and record.task in tasks
    ]


def _board(round_: Round, records: Sequence[Record], part: Part) -> Board:
    if round_.settings.is_practice:
        raise Refused(f"{round_.settings.title} is practice, which has no board.")
    names, counting = _listed(round_, records)
    chosen = _entries(round_, counting, final=part == "private")
    tasks = [_task_results(round_, f, records, chosen, part) for f in round_.tasks.values()]
    # Among equals, whoever got there first is listed first.
    reached = {record.name: record.received for record in chosen}
    counts = Counter(record.name for record in counting if not record.refunded)
    extra = {"Submissions": {name: counts[name] for name in names}}
    board = standings(tasks, sorted(names, key=lambda name: reached.get(name, math.inf)), extra)
    return replace(
        board, states={r.name: "Waiting for the judge" for r in counting if not r.verdict}
    )


def _entries(round_: Round, counting: Sequence[Record], *, final: bool) -> list[Record]:
    """In the order of receipt."""
    own, tasks = defaultdict(list), round_.tasks
    for record in counting:
        own[record.person, record.task].append(record)
    found = (counted(own[key], tasks[key[1]].task.metric, final=final) for key in own)
    return sorted(filter(None, found), key=lambda record: record.received)


def final_entries(round_: Round) -> list[Record]:
    """And before them, the tasks' own solutions."""
    records = submissions.of_round(round_)
    bundled = [record for record in records if not record.person]
    return bundled + _entries(round_, _listed(round_, records)[1], final=True)


def _task_results(
    round_: Round, frozen: FrozenTask, records: Sequence[Record], chosen: list[Record], part: Part
) -> TaskResults:
    def results(some: Iterable[Record]) -> dict[str, Result]:
        own = (record for record in some if record.task == frozen.task.name)
        return {r.name: found for r in own if (found := submissions.result(classroom, r, part))}

    classroom, rows = round_.classroom, frozen.rows(part)
    return TaskResults(
        name=frozen.task.name,
        spec=frozen.task.spec,
        fingerprint=frozen.fingerprint,
        y=frozen.y[rows],
        validation_rows=frozen.validation_rows,
        landmarks=results(r for r in records if not r.person and r.name in LANDMARKS),
        results=results(chosen),
        groups=None if frozen.groups is None else frozen.groups[rows],
        own_sample=frozen.own_sample,
        percentile_intervals=round_.settings.format == 1,
    )


def flags(round_: Round) -> list[Flagged]:
    """Each task's flags on the final entries."""
    classroom, found = round_.classroom, []

    def judged(some: Iterable[Record]) -> list[Judged]:
        return [
            Judged(record.name, submissions.program(classroom, record.id), result)
            for record in some
            if (result := submissions.result(classroom, record, "public"))
        ]

    with round_.db.reading():
        records = final_entries(round_)
        for name, frozen in round_.tasks.items():
            entries = {r.name: r for r in records if r.task == name and r.person}
            bundled = {r.name: r for r in records if r.task == name and not r.person}
            for flag in find_flags(frozen.task, judged(entries.values()), judged(bundled.values())):
                named = [entries[n] for n in flag.names] + [bundled[n] for n in flag.solutions]
                found.append(Flagged(name, flag, named))
    return found


def rankings(round_: Round) -> list[Ranking]:
    """The final board's tasks, to add up with other rounds. They lack what a replay needs."""
    with round_.db.reading():
        found, classroom = flags(round_), round_.classroom
        programs = {(not r.person, r.task, r.name): r.id for r in final_entries(round_)}

        def judged(task: str, results: Mapping[str, Result], *, bundled: bool) -> list[Judged]:
            return [
                Judged(name, submissions.program(classroom, programs[bundled, task, name]), result)
                for name, result in results.items()
            ]

        return [
            Ranking(
                task_name=part.name,
                task_source=str(round_.tasks[part.name].task.folder),
                spec=part.spec,
                secret=b"",
                fingerprint=part.fingerprint,
                labels=pack(part.y),
                validation_rows=part.validation_rows,
                landmarks=judged(part.name, part.landmarks, bundled=True),
                entries=judged(part.name, part.results, bundled=False),
                flags=[each.flag for each in found if each.task == part.name],
                groups=None if part.groups is None else pack(part.groups),
                own_sample=part.own_sample,
                percentile_intervals=part.percentile_intervals,
            )
            for part in private_board(round_).tasks
        ]


def private_board(round_: Round) -> Board:
    """The final board, without its title and the movement."""
    return _board(round_, submissions.of_round(round_), "private")
