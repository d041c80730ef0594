"""What is written down for people: announcements for all, and the audit log for the coach."""

import time
from dataclasses import dataclass

from featdojo.contest.errors import Refused
from featdojo.contest.folder import Contest
from featdojo.text import printable

MAX_ANNOUNCEMENT = 5000
CORRECTED = "The final board was corrected after it was published."
CHANGES_PUBLISHED = "This changes the published board. Contestants see that it was corrected."


@dataclass(frozen=True)
class Notice:
    time: float
    text: str


def announce(contest: Contest, text: str, *, is_correction: bool = False) -> None:
    text = printable(text.replace("\r\n", "\n").strip())
    if not 0 < len(text) <= MAX_ANNOUNCEMENT:
        raise Refused(f"An announcement has 1 to {MAX_ANNOUNCEMENT:,} characters.")
    with contest.db.writing():
        values = time.time(), text, is_correction
        contest.db.rows("INSERT INTO announcements VALUES (NULL, ?, ?, ?)", *values)
        audit(contest, f"Announced: {text}")


def announcements(contest: Contest) -> list[Notice]:
    """The newest first."""
    rows = contest.db.rows("SELECT time, text FROM announcements ORDER BY id DESC")
    return [Notice(*row) for row in rows]


def audit(contest: Contest, text: str) -> str:
    """Record what the coach did, in the same transaction as the deed. Returns the text."""
    with contest.db.writing():
        contest.db.rows("INSERT INTO audit VALUES (NULL, ?, ?)", time.time(), printable(text))
    return text


def note_correction(contest: Contest) -> str:
    """Call this with each deed that alters the final board. Returns words to add for the coach."""
    if not contest.published:
        return ""
    announce(contest, CORRECTED, is_correction=True)
    return f"\n{CHANGES_PUBLISHED}"


def corrections(contest: Contest) -> list[float]:
    """When the published board was changed, the latest first."""
    rows = contest.db.rows("SELECT time FROM announcements WHERE is_correction ORDER BY id DESC")
    return [row["time"] for row in rows]


def audit_log(contest: Contest) -> list[Notice]:
    return [Notice(*row) for row in contest.db.rows("SELECT time, text FROM audit ORDER BY id")]


def because(reason: str) -> str:
    return f" Reason: {reason.strip()[:500]}" if reason.strip() else ""
