"""Announcements: to the class, to those in a round, or to one pupil."""

import time
from dataclasses import dataclass

from featdojo.contest.errors import NotFound, Refused
from featdojo.contest.folder import Classroom, Round
from featdojo.contest.phases import Status
from featdojo.text import printable

MAX_ANNOUNCEMENT = 5000
CORRECTED = "The final board was corrected after it was published."
CHANGES_PUBLISHED = "This changes the published board. Contestants see that it was corrected."


@dataclass(frozen=True)
class Notice:
    id: int
    time: float
    text: str
    is_correction: bool = False
    round: int | None = None
    person: int | None = None
    added_seconds: float = 0.0  # the time that it gave, to the person or else to all


def tidy(text: str, what: str, most: int) -> str:
    text = printable(text.replace("\r\n", "\n").strip())
    if not 0 < len(text) <= most:
        raise Refused(f"{what} has 1 to {most:,} characters.")
    return text


def post(
    classroom: Classroom,
    text: str,
    round_: Round | None = None,
    *,
    person: int | None = None,
    is_correction: bool = False,
    added_seconds: float = 0.0,
) -> None:
    values = time.time(), text, is_correction, round_ and round_.id, person, added_seconds
    classroom.db.change("INSERT INTO announcements VALUES (NULL, ?, ?, ?, ?, ?, ?)", *values)


def announce(classroom: Classroom, text: str, round_: Round | None = None) -> str:
    text = tidy(text, "An announcement", MAX_ANNOUNCEMENT)
    with classroom.db.writing():
        post(classroom, text, round_)
        (round_ or classroom).audit(f"Announced: {text}")
    return f"Announced in {round_.settings.title}." if round_ else "Announced to the whole class."


def announcements(classroom: Classroom, person: int | None = None) -> list[Notice]:
    """Those to many and to this person, the newest first. Not all may be shown: see `shows`."""
    query = "SELECT * FROM announcements WHERE person IS NULL OR person = ? ORDER BY id DESC"
    return [Notice(*row) for row in classroom.db.rows(query, person)]


def shows(notice: Notice, round_: Round, status: Status) -> bool:
    """One of a round may tell of its tasks or results, so it shows when those do."""
    if notice.added_seconds and not status.is_ahead:
        return False  # the time that it promised may have been cut short
    if notice.person or status.sees_board:
        return True
    limit = round_.settings.end if status.sees_tasks else round_.settings.start
    return notice.time < min(limit.timestamp(), round_.published or limit.timestamp())


def find(classroom: Classroom, number: int | None) -> Notice:
    """By default, the latest that can be taken back."""
    query = "SELECT * FROM announcements WHERE NOT is_correction AND id = coalesce(?, id)"
    if rows := classroom.db.rows(f"{query} ORDER BY id DESC LIMIT 1", number):
        return Notice(*rows[0])
    raise NotFound("There is no such announcement to take back.")


def note_correction(round_: Round) -> str:
    """Call this with each deed that alters the final board. Returns words to add for the coach."""
    round_.touch()
    if not round_.published or round_.settings.is_practice:
        return ""
    post(round_.classroom, CORRECTED, round_, is_correction=True)
    round_.audit(f"Announced: {CORRECTED}")
    return f"\n{CHANGES_PUBLISHED}"


def note_late_change(round_: Round, since: float) -> None:
    """For a change of the final board that no coach made, unless one was noted `since`."""
    if round_.published and max(corrections(round_), default=0) < since:
        note_correction(round_)


def corrections(round_: Round) -> list[float]:
    """When the published board was changed, the latest first."""
    query = "SELECT time FROM announcements WHERE is_correction AND round = ? ORDER BY id DESC"
    return [row["time"] for row in round_.db.rows(query, round_.id)]


def audit_log(classroom: Classroom) -> list[Notice]:
    return [Notice(*row) for row in classroom.db.rows("SELECT * FROM audit ORDER BY id")]


def because(reason: str) -> str:
    return f" Reason: {reason.strip()[:500]}" if reason.strip() else ""
