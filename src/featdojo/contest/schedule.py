"""The coach's changes to a round's clock: more time, an early end, a move, and taking them back."""

import time
from datetime import timedelta
from typing import Any

from featdojo.contest import notices, participations
from featdojo.contest.clock import shown_duration
from featdojo.contest.errors import Refused
from featdojo.contest.folder import Classroom, Round
from featdojo.contest.phases import Phase

AFTER_PUBLISHING = {"title", "weight", "make_ups"}  # the settings that may still change


def extend(round_: Round, extra: timedelta) -> str:
    """Move the common end, from now if it has passed. The freeze stays."""
    with round_.db.writing():
        settings, seconds = round_.settings, extra.total_seconds()
        _require_unpublished(round_)
        if not seconds:
            raise Refused("That adds no time.")
        if round_.ended and settings.personal_minutes:
            raise Refused("Everyone's own clock has run out. Move the end, or give extra time.")
        added = seconds + max(0, round(time.time() - settings.end.timestamp()))
        more = f"{shown_duration(seconds)} more{', from now' * round_.ended}"
        news = f"Everyone has {more}: the end is now {_move_end(round_, added)}."
        notices.post(round_.classroom, news, round_, added_seconds=added)
        return round_.audit(news)


def _move_end(round_: Round, seconds: float) -> str:
    settings = round_.settings
    end, own = settings.end + timedelta(seconds=seconds), settings.personal_minutes
    round_.change("Moved the end", end=end, personal_minutes=own and own + seconds / 60)
    return settings.spoken(end.timestamp())


def withdraw(classroom: Classroom, number: int | None = None) -> str:
    """Take back an announcement, by default the latest, and any time that it gave."""
    with classroom.db.writing():
        notice = notices.find(classroom, number)
        classroom.db.change("DELETE FROM announcements WHERE id = ?", notice.id)
        done = classroom.audit(f"Took back the announcement: {notice.text}")
        if notice.added_seconds and notice.round:
            round_ = classroom.round_by_id(notice.round)
            _require_unpublished(round_)
            end = _move_end(round_, -notice.added_seconds)
            news = f"The added time was a mistake: the end is {end}."
            notices.post(classroom, news, round_)
            done += f"\n{news}"
    return done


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
        if changes.keys() - AFTER_PUBLISHING:
            _require_unpublished(round_)
        if "end" in changes and round_.started:
            news = f"The end is now {settings.spoken(changes['end'].timestamp())}."
            notices.post(round_.classroom, news, round_)
        return (
            round_.change("Changed the settings", **changes) if changes else "Nothing has changed."
        )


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
