"""The coach's changes to a round's clock: more time, an early end, a move, and taking them back."""

import time
from datetime import datetime, timedelta
from typing import Any

from featdojo.contest import notices, participations, phases, roster, submissions
from featdojo.contest.clock import shown_duration
from featdojo.contest.errors import Refused
from featdojo.contest.folder import Classroom, Round
from featdojo.contest.notices import Notice
from featdojo.contest.phases import Phase
from featdojo.text import listed


def extend(round_: Round, extra: timedelta) -> str:
    """Move the common end, from now if it has passed. The freeze and personal clocks stay."""
    with round_.db.writing():
        settings, seconds = round_.settings, extra.total_seconds()
        _require_unpublished(round_)
        if not seconds:
            raise Refused("That adds no time.")
        added = seconds + max(0, round(time.time() - settings.end.timestamp()))
        end, length = settings.end + timedelta(seconds=added), shown_duration(seconds)
        more = f"Everyone has {length} more"
        if settings.personal_minutes:
            more = f"Your own clock stays the same, but the round is open for {length} more"
        until = settings.spoken(end.timestamp())
        news = f"{more}{', from now' * round_.ended}: the end is now {until}."
        round_.change("Moved the end", **_new_end(round_, end))
        notices.post(round_.classroom, news, round_, added_seconds=added)
        return round_.audit(news) + _reopening(round_)


def _new_end(round_: Round, end: datetime) -> dict[str, Any]:
    """Reopening a round does not lengthen its make-ups."""
    return {"end": end} | (
        {"planned_minutes": round_.settings.seconds / 60} if round_.ended else {}
    )


def _reopening(round_: Round) -> str:
    """Words for the coach, on absent pupils who did not wait for this."""
    everyone = {p.name: its.participation for p, its in participations.of_everyone(round_).items()}
    has_clocks = round_.settings.personal_minutes
    groups = {
        "stay on make-ups that do not count": [n for n, own in everyone.items() if not own.counts],
        "have looked at the tasks, which started their clocks": [
            name for name, own in everyone.items() if has_clocks and own.clock_start != own.started
        ],
    }
    return "".join(f"\nThese {what}: {listed(names)}." for what, names in groups.items() if names)


def withdraw(classroom: Classroom, number: int | None = None) -> str:
    """Take back an announcement, by default the latest, and any time that it gave."""
    with classroom.db.writing():
        notice = notices.find(classroom, number)
        classroom.db.change("DELETE FROM announcements WHERE id = ?", notice.id)
        done = classroom.audit(f"Took back the announcement: {notice.text}")
        if notice.added_seconds and notice.round:
            done += _take_time_back(classroom.round_by_id(notice.round), notice)
    return done


def _take_time_back(round_: Round, notice: Notice) -> str:
    """What was sent in that time becomes practice."""
    _require_unpublished(round_)
    settings, news = round_.settings, "The added time was a mistake."
    if notice.person:
        owner = roster.by_id(round_.classroom, notice.person)
        extra = participations.status(round_, owner).participation.extra_seconds
        participations.update(round_, owner, extra_seconds=max(0, extra - notice.added_seconds))
    else:
        settings = settings.changed(end=settings.end - timedelta(seconds=notice.added_seconds))
        round_.change("Moved the end", end=settings.end)
        news += f" The end is {settings.spoken(settings.end.timestamp())}."
    notices.post(round_.classroom, news, round_, person=notice.person)
    deadlines = {
        person.id: phases.status(settings, None, its.participation, time.time()).deadline
        for person, its in participations.of_everyone(round_).items()
    }
    sent = (r for r in submissions.of_round(round_) if r.person and r.received > notice.time)
    if not (late := [r for r in sent if r.received > deadlines[r.person or 0]]):
        return f"\n{news}"
    for record in late:
        query = "UPDATE submissions SET practice = 1, refunded = 1, picked = 0 WHERE id = ?"
        round_.db.change(query, record.id)
    round_.touch()
    names = ", ".join(f"{record.id} of {record.name}" for record in late)
    return f"\n{news}\n" + round_.audit(f"Sent in that time, so no longer counted: {names}.")


def end_now(round_: Round) -> str:
    """For everyone, whatever extra time they have. Make-ups that are running end too."""
    with round_.db.writing():
        now, settings = time.time(), round_.settings
        if not round_.started:
            raise Refused(f"{settings.title} has not started.")
        open_to = (Phase.READY, Phase.RUNNING, Phase.PRACTICE)
        everyone = participations.of_everyone(round_, with_latecomers=True)
        active = {person: its for person, its in everyone.items() if its.phase in open_to}
        if round_.ended and not active:
            raise Refused(f"{settings.title} has ended already.")
        if not round_.ended:
            round_.change(
                "Moved the end", end=settings.moment(now), planned_minutes=settings.seconds / 60
            )
        for person, found in active.items():
            if found.is_making_up:
                participations.end_make_up(round_, person)
            elif found.participation.extra_seconds:
                participations.update(round_, person, extra_seconds=0)
        if not round_.published:
            notices.post(round_.classroom, f"{settings.title} has ended.", round_)
        return round_.audit(f"Ended {settings.title}.")


def start_now(round_: Round) -> str:
    """Bring the whole round forward."""
    with round_.db.writing():
        settings = round_.settings
        if round_.started:
            raise Refused(f"{settings.title} has started already.")
        shift = settings.moment(int(time.time())) - settings.start
        times = {key: getattr(settings, key) for key in ("start", "end", "freeze")}
        round_.change("Started", **{key: at + shift for key, at in times.items() if at})
    return f"{settings.title} has started."


def change(round_: Round, **wanted: Any) -> str:
    """Any of the settings. Those in the round hear of a new end."""
    with round_.db.writing():
        settings = round_.settings
        changes = {key: value for key, value in wanted.items() if value != getattr(settings, key)}
        if not changes:
            return "Nothing has changed."
        moves_end = "end" in changes and round_.started
        if moves_end:
            news = f"The end is now {settings.spoken(changes['end'].timestamp())}."
            notices.post(round_.classroom, news, round_)
            changes |= _new_end(round_, changes["end"])
        return round_.change("Changed the settings", **changes) + _reopening(round_) * moves_end


def remove(round_: Round) -> str:
    with round_.db.writing():
        if round_.db.value("SELECT 1 FROM submissions WHERE round = ? AND person", round_.id):
            raise Refused(
                "A round with submissions stays. With the weight 0 it counts for nothing."
            )
        own = "submission IN (SELECT id FROM submissions WHERE round = ?)"
        for rows in (
            f"files WHERE {own}",
            f"judgements WHERE {own}",
            "submissions WHERE round = ?",
        ):
            round_.db.change(f"DELETE FROM {rows}", round_.id)
        round_.db.change("DELETE FROM rounds WHERE id = ?", round_.id)
        return round_.audit(f"Removed {round_.settings.title}.")


def _require_unpublished(round_: Round) -> None:
    if round_.published:
        raise Refused("The final board is published, so the round's clock and rules are fixed.")
