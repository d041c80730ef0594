"""All that a pupil is told about the class and themselves, for the pages and for JSON.

The pages get no `Record` or `Result`, which hold private scores and details of the test split.
"""

import time
from collections.abc import Mapping
from functools import cached_property
from typing import Any

from featdojo.contest import (
    intake,
    notices,
    participations,
    picks,
    progress,
    queue,
    submissions,
)
from featdojo.contest.errors import NotFound, Refused
from featdojo.contest.folder import Classroom, Round
from featdojo.contest.notices import Notice
from featdojo.contest.phases import Phase, Status
from featdojo.contest.roster import Person
from featdojo.contest.submissions import Record
from featdojo.errors import did_you_mean
from featdojo.evaluator.cache import versions

Document = dict[str, Any]
_URGENCY = {Phase.RUNNING: 0, Phase.READY: 1, Phase.PRACTICE: 3, Phase.UPCOMING: 4}  # else 2


def by_urgency(statuses: Mapping[Round, Status]) -> list[Round]:
    """What runs, by deadline; what waits for their start; the past; practice; the future."""

    def key(round_: Round) -> tuple[int, float]:
        own = statuses[round_]
        urgency = _URGENCY.get(own.phase, 2)
        return urgency, -own.start if urgency == 2 else own.deadline

    return sorted(statuses, key=key)


class Pupil:
    """One pupil's sight of the class, at one moment."""

    def __init__(self, classroom: Classroom, person: Person, at: float | None = None) -> None:
        self.classroom, self.person = classroom, person
        self.statuses = participations.in_all_rounds(classroom, person, at)

    def round(self, name: str | None = None, task: str | None = None) -> Round:
        """The one that is named, or else the most urgent, of those in which they see `task`."""
        if name or len(self.statuses) < 2:
            return self.classroom.round(name)
        rounds = by_urgency(self.statuses)
        if task is None:
            return rounds[0]
        seen = [round_ for round_ in rounds if self.statuses[round_].sees_tasks]
        if not (having := [round_ for round_ in seen if round_.find_task(task)]):
            close = did_you_mean(task, [name for round_ in seen for name in round_.tasks])
            raise NotFound(f'No round that is open to you has a task "{task}".{close}')
        if len(live := [r.name for r in having if self.statuses[r].phase is Phase.RUNNING]) > 1:
            raise Refused(
                f"{task} is in several rounds. Say which, with --round: {', '.join(live)}."
            )
        return having[0]

    def news(self, about: Round | None = None) -> list[Notice]:
        """Their own, those to the class, and those of this round and of unpublished ones."""
        rounds = {round_.id: round_ for round_ in self.statuses}

        def shows(notice: Notice) -> bool:
            if not (round_ := rounds.get(notice.round or 0)):
                return not notice.round
            own = self.statuses[round_]
            is_near = notice.person or round_ is about or own.is_ahead or not round_.published
            return bool(is_near) and notices.shows(notice, round_, own)

        return list(filter(shows, notices.announcements(self.classroom, self.person.id)))

    def overview(self, round_: Round | None) -> Document:
        """The class and one of its rounds. A class without rounds has no times."""
        when = round_.settings.shown if round_ else self.classroom.shown
        empty: Document = {"title": self.classroom.title, "round": None, "start": None, "end": None}
        empty |= {"closed": "There is no round yet.", "frozen": False, "published": False}
        with self.classroom.db.reading():
            return {
                "name": self.person.name,
                "now": when(time.time()),
                **(self.summary(round_) if round_ else empty),
                "max_file_bytes": intake.max_file_bytes(self.classroom),
                "versions": versions(),
                "announcements": [
                    {
                        "time": when(n.time),
                        "text": n.text,
                        "round": self.classroom.title_of(n.round),
                    }
                    for n in self.news(round_)
                ],
                "tasks": self.tasks(round_) if round_ else [],
                "rounds": [self.summary(each) for each in by_urgency(self.statuses)],
            }

    def summary(self, round_: Round) -> Document:
        settings, own = round_.settings, self.statuses[round_]
        return {
            "title": settings.title,
            "round": round_.name,
            "kind": settings.kind,
            "phase": own.phase,
            "start": settings.shown(own.start),
            "end": settings.shown(own.deadline),
            "closed": participations.why_not(round_, own),
            "has_board": own.sees_board and not settings.is_practice,
            "frozen": round_.frozen and own.sees_board,
            "published": own.sees_results,
        }

    def tasks(self, round_: Round, *, listed: bool = True) -> list[Document]:
        names = round_.tasks if self.statuses[round_].sees_tasks else ()
        return [self.task(round_, name, listed=listed) for name in names]

    @cached_property
    def _records(self) -> list[Record]:
        return submissions.listing(self.classroom, self.person)

    def _own(self, round_: Round, task: str) -> list[Record]:
        return [r for r in self._records if r.round == round_.id and r.task == task]

    def task(self, round_: Round, name: str, *, listed: bool = True) -> Document:
        task, own = round_.tasks[name].task, self._own(round_, name)
        best, final = (picks.counted(own, task.metric, final=final) for final in (False, True))
        practised = [r.public_score for r in own if r.practice and r.public_score is not None]
        return {
            "name": name,
            "title": task.spec.title,
            "metric": task.metric.label,
            "higher_is_better": task.metric.higher_is_better,
            "attempts_left": intake.attempts_left(round_, own),
            "best": best and best.public_score,
            "best_in_practice": max(practised, key=task.metric.merit, default=None),
            "final_entry": final.id if final and final.public_score is not None else None,
            "pick_warning": self._pick_warning(round_, own, best) if best else "",
            "submissions": [self._row(round_, record) for record in reversed(own) if listed],
        }

    def _pick_warning(self, round_: Round, own: list[Record], upload: Record) -> str:
        """Says so if their pick has failed, or an earlier pick keeps this better upload out."""
        metric, status = round_.all_tasks[upload.task].task.metric, self.statuses[round_]
        entry = picks.counted(own, metric, final=True)
        if not entry or status.sees_results:
            return ""
        if failed := [record.id for record in own if record.pick and not record.picked]:
            instead = f"#{entry.id} counts" if entry.public_score is not None else "nothing counts"
            return f"You picked #{failed[-1]}, but it has no score, so {instead}."
        is_later = entry.picked and entry.received < upload.received
        if not is_later or picks.counted([entry, upload], metric, final=False) is entry:
            return ""
        return (
            f"Your pick (#{entry.id}, {metric.text(entry.public_score or 0)}) still counts for the "
            f"final board, though #{upload.id} has a better public score."
            + f" To change that, pick #{upload.id}."
            * status.can_pick
        )

    @cached_property
    def _places(self) -> dict[int, int]:
        """None while a board is frozen, since a place tells how busy the others are."""
        if any(round_.frozen for round_ in self.statuses):
            return {}
        jobs = (job for job in queue.waiting(self.classroom) if not job.preview)
        return {job.submission: place for place, job in enumerate(jobs, start=1)}

    def _row(self, round_: Round, record: Record) -> Document:
        is_running = not record.verdict and record.id in self.classroom.running
        row = {
            "id": record.id,
            "round": round_.name,
            "task": record.task,
            "filename": record.filename,
            "received": round_.settings.shown(record.received),
            "verdict": record.verdict,
            "label": "Running" if is_running else record.label,
            "running": is_running,
            "score": record.public_score,
            "place": None if record.verdict else self._places.get(record.id),
            "picked": record.picked,
            "refunded": bool(record.refunded),
            "practice": bool(record.practice),
        }
        is_open = self.statuses[round_].sees_results
        return row | ({"private_score": record.private_score} if is_open else {})

    def submission(self, number: int) -> Document:
        """As `score --json`, on the public rows. While it waits, `verdict` is None."""
        with self.classroom.db.reading():
            record = submissions.find(self.classroom, number, self.person)
            round_ = self.classroom.round_by_id(record.round)
            participations.require_tasks(round_, self.person)
            result = submissions.result(self.classroom, record, "public")
            own = submissions.listing(self.classroom, self.person, round_, record.task)
            frozen = round_.all_tasks[record.task]
            view = {
                **self._row(round_, record),
                **(result.to_json() if result else {}),
                "attempts_left": intake.attempts_left(round_, own),
                "own_sample": frozen.own_sample,
            }
        if record.practice and record.public_score is not None:
            view["points"] = progress.practice_points(round_, frozen, record.public_score)
        elif result and (warning := self._pick_warning(round_, own, record)):
            view["warnings"] = [*view["warnings"], warning]
        return view
