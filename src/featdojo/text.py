"""Text from users, made safe to show, to list and to compare."""

import re
import unicodedata
from collections.abc import Sequence
from datetime import datetime

MAX_LISTED = 5
WINDOWS_DEVICE = r"(?:con|prn|aux|nul|com\d|lpt\d)"  # names that no file can have there
_NEAR_DAYS = {-1: "yesterday", 0: "today", 1: "tomorrow"}

# Control characters, marks that reorder text, and halves of characters from broken file names.
_UNPRINTABLE = re.compile("[\0-\x08\x0b-\x1f\x7f-\x9f\u2028-\u202e\u2066-\u2069\ud800-\udfff]")


def printable(text: str) -> str:
    """The text with anything that could steer a terminal spelled out. Lines and tabs stay."""
    return _UNPRINTABLE.sub(lambda match: ascii(match[0])[1:-1], text)


def one_line(text: str) -> str:
    """For names and table cells: line breaks and tabs are spelled out too."""
    return printable(text).replace("\n", "\\n").replace("\t", "\\t")


def listed(items: Sequence[str]) -> str:
    if len(items) > MAX_LISTED:
        return f"{', '.join(items[:MAX_LISTED])} and {len(items) - MAX_LISTED:,} more"
    return items[0] if len(items) == 1 else f"{', '.join(items[:-1])} and {items[-1]}"


def score_text(score: float, sign: str = "", *, tiny: float = 0.01) -> str:
    """Four decimals, or significant digits where the score is below `tiny` or in the millions."""
    if 0 < abs(score) < tiny:
        return f"{score:{sign}#.4g}"
    return f"{score + 0.0:{sign}{'.4f' if abs(score) < 1e6 else '.7g'}}"


def spoken(moment: datetime, now: datetime | None = None) -> str:
    """As people say it: "Sat 6 Mar at 09:00". Given `now`, a near day is "today" and so on."""
    today = (now or datetime.now(moment.tzinfo)).astimezone(moment.tzinfo).date()
    near = _NEAR_DAYS.get((moment.date() - today).days) if now else None
    year = f" {moment.year}" if moment.year != today.year else ""
    return f"{near or f'{moment:%a} {moment.day} {moment:%b}{year}'} at {moment:%H:%M}"


def name_key(name: str) -> str:
    """Letter case, and spaces against `_`, `-` or `.`, make no difference.

    Nor does what Moodle and Canvas add to a name, since that changes with each assignment.
    """
    name = unicodedata.normalize("NFKC", name).casefold()
    name = re.sub(r"_\d+_assignsubmission_.*", "", name)
    name = re.sub(r"^([^_]+)(?:_late)?(_\d{4,})_\d{4,}_.*", r"\1\2", name)
    return re.sub(r"[\s_.-]+", " ", name).strip()
