"""Which submissions count on which board. The boards themselves are those of `rank`."""

import math
import time
from collections import Counter, defaultdict
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import replace

from featdojo.contest import queue, roster, submissions
from featdojo.contest.errors import Refused
from featdojo.contest.folder import Contest, FrozenTask, Part
from featdojo.contest.notices import audit, corrections
from featdojo.contest.submissions import Record
from featdojo.evaluator.judged import Judged
from featdojo.evaluator.predictions import pack
from featdojo.evaluator.result import Result
from featdojo.leaderboard.flags import Flag, find_flags
from featdojo.leaderboard.ranking import Ranking
from featdojo.leaderboard.standings import BASELINE, REFERENCE, Board, TaskResults, standings
from featdojo.tasks import Metric


def live_board(contest: Contest, *, unfrozen: bool = False) -> Board:
    """Each contestant's best public score. During a freeze, later submissions leave no trace."""
    with contest.db.reading():
        freeze = None if unfrozen or contest.published else contest.settings.freeze
        cutoff = freeze.timestamp() if freeze else math.inf
        shown = submissions.select(contest, "s.contestant IS NULL OR s.received < ?", cutoff)
        board = _board(contest, shown, "public")
        state = ", frozen" * (contest.frozen and not unfrozen)
    return _titled(contest, board, f"live board (public part of the test data){state}")


def final_board(contest: Contest, records: Sequence[Record] | None = None) -> Board:
    """Each final entry's private score, and the places gained since the whole live board."""
    with contest.db.reading():
        records = records or submissions.select(contest)
        live, final = _board(contest, records, "public"), _board(contest, records, "private")
        state = "".join(
            f", corrected {contest.settings.shown(t)}" for t in corrections(contest)[:1]
        )
    final = _titled(contest, final, f"final board (private part of the test data){state}")
    before = {line.name: line.rank for line in live.ranked}
    moved = {e.name: (before.get(e.name) or 0) - (e.rank or 0) for e in final.ranked}
    return replace(final, extra={**final.extra, "Movement": moved})


def _titled(contest: Contest, board: Board, kind: str) -> Board:
    """On paper, only the title tells the two boards apart."""
    task = f", {board.single.spec.title}" if board.single else ""
    return replace(board, title=f"{contest.settings.title}{task}: {kind}")


def counted(records: Iterable[Record], metric: Metric, *, final: bool) -> Record | None:
    """Of one contestant's submissions to one task, in order: the one that stands for them."""
    judged = [record for record in records if record.verdict]
    scored = [record for record in judged if record.public_score is not None]
    if final and (picked := [record for record in scored if record.picked]):
        return picked[0]
    if scored:
        return max(scored, key=lambda record: metric.merit(record.public_score or 0.0))
    return judged[-1] if judged else None


def _board(contest: Contest, records: Sequence[Record], part: Part) -> Board:
    names = [c.name for c in roster.everyone(contest) if not c.disqualified]
    chosen = _entries(contest, records, final=part == "private")
    tasks = [_task_results(contest, f, records, chosen, part) for f in contest.tasks.values()]
    # Among equals, whoever got there first is listed first.
    reached = {record.name: record.received for record in chosen}
    counts = Counter(r.name for r in records if r.contestant and not r.refunded)
    extra = {"Submissions": {name: counts[name] for name in names}}
    return standings(tasks, sorted(names, key=lambda name: reached.get(name, math.inf)), extra)


def _entries(contest: Contest, records: Sequence[Record], *, final: bool) -> list[Record]:
    """All that counts, in the order of receipt."""
    allowed = {c.id for c in roster.everyone(contest) if not c.disqualified}
    own = defaultdict(list)
    for record in records:
        if record.contestant in allowed and record.task in contest.tasks:
            own[record.contestant, record.task].append(record)
    found = (counted(own[key], contest.tasks[key[1]].task.metric, final=final) for key in own)
    return sorted(filter(None, found), key=lambda record: record.received)


def _task_results(
    contest: Contest,
    frozen: FrozenTask,
    records: Sequence[Record],
    chosen: list[Record],
    part: Part,
) -> TaskResults:
    def results(some: Iterable[Record]) -> dict[str, Result]:
        own = (record for record in some if record.task == frozen.task.name)
        return {r.name: found for r in own if (found := submissions.result(contest, r, part))}

    marks = (r for r in records if not r.contestant and r.name in (BASELINE, REFERENCE))
    rows = frozen.rows(part)
    return TaskResults(
        name=frozen.task.name,
        spec=frozen.task.spec,
        fingerprint=frozen.fingerprint,
        y=frozen.y[rows],
        validation_rows=frozen.validation_rows,
        landmarks=results(marks),
        results=results(chosen),
        groups=None if frozen.groups is None else frozen.groups[rows],
        own_sample=frozen.own_sample,
        percentile_intervals=contest.settings.format == 1,
    )


def flags(contest: Contest) -> list[tuple[str, Flag]]:
    """Each task's flags on the final entries."""

    def judged(some: Iterable[Record], task: str) -> list[Judged]:
        return [
            Judged(record.name, submissions.program(contest, record.id), result)
            for record in some
            if record.task == task and (result := submissions.result(contest, record, "public"))
        ]

    with contest.db.reading():
        records = submissions.select(contest)
        entries = _entries(contest, records, final=True)
        bundled = [record for record in records if not record.contestant]
        return [
            (name, flag)
            for name, frozen in contest.tasks.items()
            for flag in find_flags(frozen.task, judged(entries, name), judged(bundled, name))
        ]


def rankings(contest: Contest) -> list[Ranking]:
    """The final board's tasks, to add up with other rounds. They lack what a replay needs."""
    with contest.db.reading():
        records, found = submissions.select(contest), flags(contest)
        own = [r for r in records if not r.contestant] + _entries(contest, records, final=True)
        programs = {(not r.contestant, r.task, r.name): r.id for r in own}

        def judged(task: str, results: Mapping[str, Result], *, bundled: bool) -> list[Judged]:
            return [
                Judged(name, submissions.program(contest, programs[bundled, task, name]), result)
                for name, result in results.items()
            ]

        return [
            Ranking(
                task_name=part.name,
                task_source=str(contest.tasks[part.name].task.folder),
                spec=part.spec,
                secret=b"",
                fingerprint=part.fingerprint,
                labels=pack(part.y),
                validation_rows=part.validation_rows,
                landmarks=judged(part.name, part.landmarks, bundled=True),
                entries=judged(part.name, part.results, bundled=False),
                flags=[flag for task, flag in found if task == part.name],
                groups=None if part.groups is None else pack(part.groups),
                own_sample=part.own_sample,
                percentile_intervals=part.percentile_intervals,
            )
            for part in _board(contest, records, "private").tasks
        ]


def is_running(contest: Contest) -> bool:
    return time.time() < _last_deadline(contest) and not contest.published


def is_over(contest: Contest) -> bool:
    return contest.published or time.time() >= contest.settings.end.timestamp()


def _last_deadline(contest: Contest) -> float:
    active = [c for c in roster.everyone(contest) if not c.disqualified]
    return max((roster.deadline(contest, c) for c in active), default=0.0)


def cautions(contest: Contest) -> list[str]:
    """What the coach should know before trusting the final board."""
    notes = []
    if is_running(contest):
        until = contest.settings.shown(_last_deadline(contest))
        notes.append(f"Contestants can submit until {until}.")
    if waiting := sum(not job.preview for job in queue.waiting(contest)):
        notes.append(f"Submissions still to be judged: {waiting:,}.")
    if failed := submissions.select(contest, "j.verdict = 'judge_error'"):
        ids = ", ".join(str(record.id) for record in failed[:10]) + ", …" * (len(failed) > 10)
        notes.append(f"Submissions with a judge error, which a rejudge would score: {ids}.")
    for task in contest.tasks:
        if len(used := scikit_learn_versions(contest, task)) > 1:
            notes.append(
                f"{task} was judged with scikit-learn {' and '.join(sorted(used))}, whose scores "
                "may differ. Rejudge all its submissions, so that everyone is scored alike."
            )
    return notes


def scikit_learn_versions(contest: Contest, task: str) -> set[str]:
    """Those of the task's oldest and newest score. An upgrade in between makes them differ."""
    (ends,) = contest.db.rows(
        "SELECT min(j.id), max(j.id) FROM judgements j JOIN submissions s ON s.id = j.submission "
        "WHERE s.task = ? AND j.verdict = 'ok' AND NOT j.preview",
        task,
    )
    records = submissions.select(contest, "j.id IN (?, ?)", *ends)
    results = (submissions.result(contest, record, "public") for record in records)
    return {result.provenance.versions["scikit-learn"] for result in results if result}


def publish(contest: Contest, *, anyway: bool = False) -> str:
    """Show everyone the final board. This ends the contest, and cannot be undone."""
    with contest.db.writing():
        if contest.published:
            raise Refused("The final board is published already.")
        if not contest.started:
            raise Refused("The contest has not started.")
        if (notes := cautions(contest)) and not anyway:
            advice = "To end the contest now, publish anyway: on the command line, add --anyway."
            raise Refused(" ".join([*notes, advice]))
        contest.db.rows("UPDATE contest SET published = ?", time.time())
        return audit(contest, " ".join(["Published the final board.", *notes]))
