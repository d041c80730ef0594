"""One person in one round: their own clock, extra time, a make-up, disqualification."""

import math
import time
from collections.abc import Callable
from dataclasses import astuple, fields, replace
from datetime import timedelta
from typing import Any

from featdojo.contest import notices, phases, queue, roster
from featdojo.contest.clock import shown_duration
from featdojo.contest.errors import Refused
from featdojo.contest.folder import Classroom, Round
from featdojo.contest.frozen import FrozenTask
from featdojo.contest.notices import because, note_correction
from featdojo.contest.phases import Participation, Phase, Status
from featdojo.contest.roster import Person

_COLUMNS = ", ".join(field.name for field in fields(Participation))


def _select(classroom: Classroom, key: str, where: str, *values: int) -> dict[int, Participation]:
    rows = classroom.db.rows(f"SELECT {key}, {_COLUMNS} FROM participations WHERE {where}", *values)
    return {number: Participation(*rest) for number, *rest in rows}


def status_of(round_: Round, own: Participation | None = None, at: float | None = None) -> Status:
    """By default, of somebody who has done nothing in the round."""
    now = time.time() if at is None else at
    return phases.status(round_.settings, round_.published, own or Participation(), now)


def status(round_: Round, person: Person, at: float | None = None) -> Status:
    found = _select(round_.classroom, "person", "round = ? AND person = ?", round_.id, person.id)
    return status_of(round_, found.get(person.id), at)


def in_all_rounds(
    classroom: Classroom, person: Person | None = None, at: float | None = None
) -> dict[Round, Status]:
    """By default, of somebody who has done nothing in any."""
    own = _select(classroom, "round", "person = ?", person.id) if person else {}
    return {
        round_: status_of(round_, own.get(round_.id), at) for round_ in classroom.rounds.values()
    }


def of_everyone(round_: Round, *, with_latecomers: bool = False) -> dict[Person, Status]:
    """Without those who sent nothing, and have left or joined after it was published."""
    found = _select(round_.classroom, "person", "round = ?", round_.id)
    closed = math.inf if with_latecomers else round_.published or math.inf
    return {
        person: status_of(round_, found.get(person.id))
        for person in roster.everyone(round_.classroom)
        if not (person.has_left or person.joined > closed) or has_sent(round_, person)
    }


def has_sent(round_: Round, person: Person) -> bool:
    query = "SELECT 1 FROM submissions WHERE person = ? AND round = ? AND NOT practice LIMIT 1"
    return bool(round_.db.value(query, person.id, round_.id))


def making_up(round_: Round) -> list[int]:
    """The people whose make-up is running."""
    found = _select(round_.classroom, "person", "round = ? AND make_up", round_.id)
    return [number for number, own in found.items() if status_of(round_, own).is_making_up]


def last_deadline(round_: Round) -> float:
    """Of those who take the round in its own time."""
    found = _select(round_.classroom, "person", "round = ? AND extra_seconds", round_.id).values()
    extended = [own for own in found if not (own.make_up or own.disqualified)]
    end = round_.settings.end.timestamp()
    return max(status_of(round_, own, end).deadline for own in [Participation(), *extended])


def twins(
    round_: Round, person: Person, is_same: Callable[[FrozenTask], bool]
) -> dict[Round, Status]:
    """The other rounds that have such a task."""
    others = in_all_rounds(round_.classroom, person).items()
    return {r: its for r, its in others if r is not round_ and any(map(is_same, r.tasks.values()))}


def update(round_: Round, person: Person, **changes: Any) -> None:
    with round_.db.writing():
        values = astuple(replace(status(round_, person).participation, **changes))
        query = f"REPLACE INTO participations VALUES (?, ?{', ?' * len(values)})"
        round_.db.change(query, round_.id, person.id, *values)


def why_not(round_: Round, found: Status) -> str:
    """Why somebody cannot submit, in words for them. Empty if they can."""
    title, spoken = round_.settings.title, round_.settings.spoken
    if found.participation.disqualified and found.sees_tasks:
        return f"You are disqualified in {title}. Please talk to your coach."
    return {
        Phase.UPCOMING: f"{title} has not started. It starts on {spoken(found.start)}.",
        Phase.READY: f"Start your own clock for {title} first, on the site's first page.",
        Phase.MISSED: f"You missed {title}, so its tasks and results are hidden. On the site's "
        "first page you can make it up, or give that up and look.",
        Phase.FINISHED: f"{title} ended for you on {spoken(found.deadline)}.",
    }.get(found.phase, "")


def require_tasks(round_: Round, person: Person, at: float | None = None) -> None:
    """Before the start, pupils do not even learn the tasks' names."""
    if not (found := status(round_, person, at)).sees_tasks:
        raise Refused(why_not(round_, found))


def note_opening(round_: Round, person: Person) -> None:
    """Whoever has seen a task has not missed the round."""
    if status(round_, person).participation.opened is None:
        update(round_, person, opened=time.time())


def start(round_: Round, person: Person) -> str:
    """Start a pupil's own clock, within the round's window or for a make-up."""
    with round_.db.writing():
        found, now = status(round_, person), time.time()
        own, is_missed = found.participation, found.phase is Phase.MISSED
        if found.phase is Phase.READY or is_missed:
            counts = own.counts and (own.make_up or not is_missed)
            update(round_, person, started=now, opened=now, make_up=is_missed, counts=counts)
            round_.touch()
        elif found.phase is not Phase.RUNNING:
            raise Refused(why_not(round_, found) or "There is no clock to start.")
        until = round_.settings.spoken(status(round_, person).deadline)
    return f"Your clock runs until {until}."


def give_up(round_: Round, person: Person) -> str:
    """A pupil who missed the round wants to see it, and not to make it up."""
    with round_.db.writing():
        if status(round_, person).phase is not Phase.MISSED:
            raise Refused(f"You have not missed {round_.settings.title}.")
        update(round_, person, opened=time.time(), make_up=False, counts=True)
    return f"{round_.settings.title} is now open to you. You can no longer make it up."


def allow_make_up(round_: Round, person: Person, counts: bool) -> str:
    """Let an absent pupil take the round later, or say whether a make-up counts."""
    with round_.db.writing():
        own = status(round_, person).participation
        if round_.settings.is_practice or not round_.ended:
            raise Refused("Only a contest or homework that has ended can be made up.")
        if has_sent(round_, person) and not own.make_up:
            raise Refused(f"{person.name} took part in {round_.name}. Give extra time instead.")
        fresh = {} if own.make_up else {"started": None, "extra_seconds": 0}
        update(round_, person, make_up=True, counts=counts, **fresh)
        verdict = "counts" if counts else "does not count"
        done = round_.audit(f"The make-up of {person.name} {verdict}.")
        news = f"Your make-up of {round_.settings.title} {verdict} for its board and the season."
        notices.post(round_.classroom, news, round_, person=person.id)
        if own.opened is not None and not own.make_up:
            done += f" Mind that they opened the round on {round_.settings.spoken(own.opened)}."
        round_.touch()
        is_over = not status(round_, person).is_making_up
        changes_board = is_over and counts != own.counts and has_sent(round_, person)
        return done + (note_correction(round_) if changes_board else "")


def end_make_up(round_: Round, person: Person) -> str:
    """For one who is done early. Homework would keep its board from them for days."""
    with round_.db.writing():
        if not (found := status(round_, person)).is_making_up:
            raise Refused("That make-up is not running.")
        cut = found.participation.extra_seconds - (found.deadline - time.time())
        update(round_, person, extra_seconds=cut)
        note_ended_make_ups(round_)
        return round_.audit(f"The make-up of {person.name} has ended.")


def note_ended_make_ups(round_: Round) -> None:
    """One that counts enters a published board as it ends."""
    where = "round = ? AND make_up AND counts AND started AND NOT disqualified"
    for number, own in _select(round_.classroom, "person", where, round_.id).items():
        found = status_of(round_, own)
        is_later = found.sees_results and found.deadline > (round_.published or 0)
        if is_later and has_sent(round_, roster.by_id(round_.classroom, number)):
            notices.note_late_change(round_, since=found.deadline)


def give_extra_time(round_: Round, person: Person, extra: timedelta) -> str:
    """`extra` is the whole allowance past their usual end, and replaces any earlier one."""
    with round_.db.writing():
        found = status(round_, person)
        own, seconds = found.participation, extra.total_seconds()
        if found.sees_results or (round_.published and not own.make_up):
            raise Refused(
                f"The final board is published, so the clock of {person.name} has stopped."
            )
        deadline = status_of(round_, replace(own, extra_seconds=seconds)).deadline
        until = round_.settings.spoken(deadline)
        if seconds and deadline <= time.time():
            needed = shown_duration(60 * ((2 * seconds + time.time() - deadline) // 60 + 1))
            raise Refused(
                f"That would end on {until}, which has passed. For {shown_duration(seconds)} from "
                f"now, give {needed}."
            )
        update(round_, person, extra_seconds=seconds)
        allowance = (
            f"{shown_duration(seconds) if seconds else 'no'}{' of' * bool(seconds)} extra time"
        )
        if own.started is not None or not (own.make_up or round_.settings.personal_minutes):
            allowance += f", until {until}"
        if seconds != own.extra_seconds:
            told = "DELETE FROM announcements WHERE round = ? AND person = ? AND added_seconds"
            round_.db.change(told, round_.id, person.id)
            news, added = f"You have {allowance}.", seconds - own.extra_seconds
            notices.post(round_.classroom, news, round_, person=person.id, added_seconds=added)
        return round_.audit(f"{person.name} has {allowance}.")


def disqualify(round_: Round, person: Person, out: bool, reason: str = "") -> str:
    """Their waiting and running jobs end. Reinstating puts those back in the queue."""
    deed = ("is disqualified." if out else "is reinstated.") + because(reason)
    with round_.db.writing():
        was_out = status(round_, person).participation.disqualified
        update(round_, person, disqualified=out)
        (queue.suspend if out else queue.resume)(round_, person.id)
        done = round_.audit(f"{person.name} {deed}")
        return done + (note_correction(round_) if out != was_out else "")
