"""All that a contestant is told about the contest and themselves, for the pages and for JSON.

The pages get no `Record` or `Result`, which hold private scores and details of the test split.
"""

import time
from typing import Any

from featdojo.contest import boards, intake, notices, queue, roster, submissions
from featdojo.contest.folder import Contest
from featdojo.contest.roster import Contestant
from featdojo.contest.submissions import Record
from featdojo.evaluator.cache import versions

Document = dict[str, Any]


def overview(contest: Contest, me: Contestant) -> Document:
    settings, now = contest.settings, time.time()
    with contest.db.reading():
        own = submissions.listing(contest, me)
        return {
            "title": settings.title,
            "name": me.name,
            "now": settings.shown(now),
            "start": settings.shown(settings.start.timestamp()),
            "end": settings.shown(roster.deadline(contest, me)),
            "closed": intake.why_closed(contest, me, now),
            "frozen": contest.frozen,
            "published": contest.published,
            "max_file_bytes": intake.max_file_bytes(contest),
            "versions": versions(),
            "announcements": [
                {"time": settings.shown(notice.time), "text": notice.text}
                for notice in notices.announcements(contest)
            ],
            "tasks": [_task(contest, me, name, own) for name in contest.tasks if contest.started],
        }


def _task(contest: Contest, me: Contestant, name: str, own: list[Record]) -> Document:
    task, records = contest.tasks[name].task, [record for record in own if record.task == name]
    best, final = (boards.counted(records, task.metric, final=final) for final in (False, True))
    return {
        "name": name,
        "title": task.spec.title,
        "metric": task.metric.label,
        "higher_is_better": task.metric.higher_is_better,
        "attempts_left": intake.attempts_left(contest, me, name),
        "best": best and best.public_score,
        "final_entry": final.id if final and final.public_score is not None else None,
        "pick_warning": _pick_warning(contest, me, records, best) if best else "",
        "submissions": [_summary(contest, record) for record in reversed(records)],
    }


def _pick_warning(contest: Contest, me: Contestant, own: list[Record], upload: Record) -> str:
    """Says so if an earlier pick keeps this better upload off the final board."""
    metric = contest.task(upload.task).task.metric
    pick = boards.counted(own, metric, final=True)
    if not (pick and pick.picked and pick.id < upload.id) or contest.published:
        return ""
    if boards.counted([pick, upload], metric, final=False) is pick:
        return ""
    warning = (
        f"Your pick (#{pick.id}, {metric.text(pick.public_score or 0)}) still counts for the final "
        f"board, though #{upload.id} has a better public score."
    )
    if intake.why_closed(contest, me, time.time()):
        return warning
    return f"{warning} To change that, pick #{upload.id}."


def _summary(contest: Contest, record: Record) -> Document:
    summary = {
        "id": record.id,
        "task": record.task,
        "filename": record.filename,
        "received": contest.settings.shown(record.received),
        "verdict": record.verdict,
        "label": record.label,
        "score": record.public_score,
        "place": None if record.verdict else queue.place(contest, record.id),
        "picked": bool(record.picked),
        "refunded": bool(record.refunded),
    }
    return summary | ({"private_score": record.private_score} if contest.published else {})


def submission(contest: Contest, me: Contestant, number: int) -> Document:
    """As `score --json`, on the public rows. While it waits, `verdict` is None."""
    intake.require_start(contest)
    with contest.db.reading():
        record = submissions.find(contest, number, me)
        result = submissions.result(contest, record, "public")
        view = {
            **_summary(contest, record),
            **(result.to_json() if result else {}),
            "attempts_left": intake.attempts_left(contest, me, record.task),
            "own_sample": record.task in contest.tasks and contest.tasks[record.task].own_sample,
        }
        if record.public_score is not None and record.task in contest.tasks:
            own = submissions.listing(contest, me, record.task)
            if warning := _pick_warning(contest, me, own, record):
                view["warnings"] = [*view["warnings"], warning]
        return view
