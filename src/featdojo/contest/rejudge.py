"""Judging again: first as a preview, which changes nothing until it is applied.

A rejudge changes verdicts and scores only. Owners, receipt times and attempts stay.
"""

from collections.abc import Sequence
from dataclasses import dataclass

from featdojo.contest import boards, submissions
from featdojo.contest.errors import Refused
from featdojo.contest.folder import Contest
from featdojo.contest.notices import audit, note_correction
from featdojo.contest.submissions import Record
from featdojo.evaluator.verdict import Verdict
from featdojo.leaderboard.standings import BASELINE, REFERENCE
from featdojo.text import score_text


@dataclass(frozen=True)
class Preview:
    total: int
    waiting: int
    changes: list[tuple[Record, Record]]  # before and after
    ranks: list[tuple[str, int | None, int | None]]  # on the final board, where they change
    obstacle: str  # why it cannot be applied; empty if it can


def begin(
    contest: Contest, task: str | None = None, ids: Sequence[int] = (), *, failed: bool = False
) -> int:
    """Queue these submissions again, in place of any earlier preview. Returns how many."""
    with contest.db.writing():
        named = [submissions.find(contest, number) for number in set(ids)]
        tasks = [contest.task(task).task.name] if task else contest.tasks
        records = [
            r
            for r in named or submissions.select(contest)
            if r.task in tasks and r.verdict and not (failed and Verdict(r.verdict).is_repeatable)
        ]
        if not records:
            raise Refused("No judged submission matches.")
        discard(contest)
        for record in records:
            contest.db.rows("INSERT INTO judgements (submission, preview) VALUES (?, 1)", record.id)
    return len(records)


def preview(contest: Contest) -> Preview | None:
    with contest.db.reading():
        if not (again := submissions.select(contest, preview=True)):
            return None
        before = {record.id: record for record in submissions.select(contest)}
        judged = {record.id: record for record in again if record.verdict}
        changes = [(before[n], r) for n, r in judged.items() if _figures(r) != _figures(before[n])]
        obstacle, ranks = _obstacle(again), []
        if changes and not obstacle:
            old, new = _final_ranks(contest, before), _final_ranks(contest, before | judged)
            ranks = [(name, old[name], rank) for name, rank in new.items() if rank != old[name]]
    return Preview(len(again), len(again) - len(judged), changes, ranks, obstacle)


def _final_ranks(contest: Contest, records: dict[int, Record]) -> dict[str, int | None]:
    board = boards.final_board(contest, list(records.values()))
    return {line.name: line.rank for line in board.entries}


def _figures(record: Record) -> tuple[object, ...]:
    return record.verdict, record.public_score, record.private_score


def _obstacle(again: list[Record]) -> str:
    if any(record.verdict is None for record in again):
        return "It is still being judged, or waits for a server or for `contest queue --judge`."
    for record in again:
        if record.verdict == Verdict.JUDGE_ERROR:
            return f"The judge failed on submission {record.id}. Rejudge once more."
        is_landmark = not record.contestant and record.name in (BASELINE, REFERENCE)
        if is_landmark and record.verdict != Verdict.OK:
            return f"The {record.name} of {record.task} would fail ({record.label})."
    return ""


def apply(contest: Contest) -> str:
    with contest.db.writing():
        if not (found := preview(contest)):
            raise Refused("There is no rejudge to apply. Preview one first.")
        if found.obstacle:
            raise Refused(f"This rejudge cannot be applied. {found.obstacle}")
        contest.db.rows(
            "DELETE FROM judgements WHERE preview = 0 "
            "AND submission IN (SELECT submission FROM judgements WHERE preview = 1)"
        )
        contest.db.rows("UPDATE judgements SET preview = 0 WHERE preview = 1")
        for old, new in found.changes:
            audit(contest, f"Submission {old.id} of {old.name}: {outcome(old)} → {outcome(new)}.")
        done = audit(contest, f"Rejudged {found.total:,}; {len(found.changes):,} changed.")
        return done + (note_correction(contest) if found.changes else "")


def outcome(record: Record) -> str:
    if record.public_score is None:
        return record.label
    public, private = score_text(record.public_score), score_text(record.private_score or 0)
    return f"public {public}, private {private}"


def discard(contest: Contest) -> None:
    with contest.db.writing():
        contest.db.rows("DELETE FROM judgements WHERE preview = 1")
