"""Judging again: first as a preview, which changes nothing until it is applied.

A rejudge changes verdicts and scores only. Owners, receipt times and attempts stay.
"""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass

from featdojo.contest import boards, submissions
from featdojo.contest.errors import Refused
from featdojo.contest.folder import Classroom, Round
from featdojo.contest.notices import note_correction
from featdojo.contest.submissions import Record
from featdojo.evaluator.verdict import Verdict
from featdojo.leaderboard.standings import BASELINE, REFERENCE
from featdojo.text import score_text


@dataclass(frozen=True)
class Preview:
    round: Round
    total: int
    waiting: int
    changes: list[tuple[Record, Record]]  # before and after
    ranks: list[tuple[str, int | None, int | None]]  # on the final board, where they change
    obstacle: str  # why it cannot be applied; empty if it can


def begin(
    round_: Round, task: str | None = None, ids: Sequence[int] = (), *, failed: bool = False
) -> int:
    """Queue these submissions again, in place of any earlier preview. Returns how many."""
    classroom = round_.classroom
    with round_.db.writing():
        named = [submissions.find(classroom, number) for number in set(ids)]
        if any(record.round != round_.id for record in named):
            raise Refused(f"A rejudge is of one round, and not all of these are of {round_.name}.")
        tasks = [round_.task(task).task.name] if task else round_.tasks
        records = [
            r
            for r in named or _within_quota(round_)
            if r.task in tasks and r.verdict and not (failed and Verdict(r.verdict).is_repeatable)
        ]
        if not records:
            raise Refused("No judged submission matches.")
        discard(classroom)
        for record in records:
            round_.db.change(
                "INSERT INTO judgements (submission, preview) VALUES (?, 1)", record.id
            )
    return len(records)


def _within_quota(round_: Round) -> list[Record]:
    """Failures that were free take the attempts that are left, the latest first.

    Else code that fails on purpose until a rejudge would be a way around the quota.
    """
    records = [r for r in submissions.of_round(round_) if r.verdict != Verdict.CANCELLED]
    unpaid = {
        r.id for r in records if r.refunded and r.verdict not in (Verdict.OK, Verdict.JUDGE_ERROR)
    }
    used = Counter((r.person, r.task) for r in records if r.id not in unpaid)
    for record in (r for r in reversed(records) if r.id in unpaid):
        used[record.person, record.task] += 1
        if used[record.person, record.task] <= round_.settings.submissions_per_task:
            unpaid.remove(record.id)
    return [record for record in records if record.id not in unpaid]


def preview(classroom: Classroom) -> Preview | None:
    where = "s.id IN (SELECT submission FROM judgements WHERE preview = 1)"
    with classroom.db.reading():
        if not (again := submissions.select(classroom, where, preview=True)):
            return None
        round_ = classroom.round_by_id(again[0].round)
        before = {r.id: r for r in submissions.select(classroom, "s.round = ?", round_.id)}
        judged = {record.id: record for record in again if record.verdict}
        changes = [(before[n], r) for n, r in judged.items() if _figures(r) != _figures(before[n])]
        obstacle, ranks = _obstacle(again), []
        if changes and not (obstacle or round_.settings.is_practice):
            old, new = _final_ranks(round_, before), _final_ranks(round_, before | judged)
            ranks = [(name, old[name], rank) for name, rank in new.items() if rank != old[name]]
    return Preview(round_, len(again), len(again) - len(judged), changes, ranks, obstacle)


def _final_ranks(round_: Round, records: dict[int, Record]) -> dict[str, int | None]:
    board = boards.final_board(round_, [r for r in records.values() if not r.practice])
    return {line.name: line.rank for line in board.entries}


def _figures(record: Record) -> tuple[object, ...]:
    return record.verdict, record.public_score, record.private_score


def _obstacle(again: list[Record]) -> str:
    if any(record.verdict is None for record in again):
        return "It is still being judged, or waits for a server or for `contest queue --judge`."
    for record in again:
        if record.verdict == Verdict.JUDGE_ERROR:
            return f"The judge failed on submission {record.id}. Rejudge once more."
        is_landmark = not record.person and record.name in (BASELINE, REFERENCE)
        if is_landmark and record.verdict != Verdict.OK:
            return f"The {record.name} of {record.task} would fail ({record.label})."
    return ""


def apply(classroom: Classroom) -> str:
    with classroom.db.writing():
        if not (found := preview(classroom)):
            raise Refused("There is no rejudge to apply. Preview one first.")
        if found.obstacle:
            raise Refused(f"This rejudge cannot be applied. {found.obstacle}")
        round_ = found.round
        classroom.db.change(
            "DELETE FROM judgements WHERE preview = 0 "
            "AND submission IN (SELECT submission FROM judgements WHERE preview = 1)"
        )
        classroom.db.change("UPDATE judgements SET preview = 0 WHERE preview = 1")
        for old, new in found.changes:
            round_.audit(f"Submission {old.id} of {old.name}: {outcome(old)} → {outcome(new)}.")
        round_.touch()
        done = round_.audit(f"Rejudged {found.total:,}; {len(found.changes):,} changed.")
        changes_board = any(not old.practice for old, _ in found.changes)
        return done + (note_correction(round_) if changes_board else "")


def outcome(record: Record) -> str:
    if record.public_score is None:
        return record.label
    public, private = score_text(record.public_score), score_text(record.private_score or 0)
    return f"public {public}, private {private}"


def discard(classroom: Classroom) -> None:
    classroom.db.change("DELETE FROM judgements WHERE preview = 1")
