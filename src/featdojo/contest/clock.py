"""Durations and moments, as a coach types and reads them."""

import re
from datetime import datetime, timedelta, timezone
from zoneinfo import ZoneInfo, ZoneInfoNotFoundError

from featdojo.errors import FeatdojoError

LONGEST = timedelta(days=3660)
_UNITS = {
    86_400: ("d", "day", "days"),
    3600: ("h", "hr", "hrs", "hour", "hours"),
    60: ("m", "min", "mins", "minute", "minutes"),
    1: ("s", "sec", "secs", "second", "seconds"),
}
_SECONDS = {name: seconds for seconds, names in _UNITS.items() for name in names}
_PART = re.compile(r"\s*(\d{1,9}(?:[.,]\d{1,3})?)\s*([a-z]+)\s*")


def parse_duration(text: str) -> timedelta:
    parts = _PART.findall(text.lower())
    if not parts or _PART.sub("", text.lower()) or any(unit not in _SECONDS for _, unit in parts):
        raise FeatdojoError(f'"{text}" is not a duration. Write it like 3h, 90m or 1h30m.')
    seconds = sum(float(number.replace(",", ".")) * _SECONDS[unit] for number, unit in parts)
    if seconds > LONGEST.total_seconds():
        raise FeatdojoError(f'"{text}" is longer than ten years.')
    return timedelta(seconds=seconds)


def parse_moment(text: str, zone: str | None = None) -> datetime:
    """A moment with a fixed offset. Without a time zone it would be a different one everywhere."""
    try:
        moment = datetime.fromisoformat(text.strip().upper())
    except ValueError:
        raise FeatdojoError(
            f'"{text}" is not a time. Write it year first, like "2027-03-06 09:00+01:00".'
        ) from None
    if not 1970 < moment.year < 9000:
        raise FeatdojoError(f'Check the year in "{text}".')
    if moment.tzinfo:
        return moment
    if zone is None:
        raise FeatdojoError(
            f'"{text}" has no time zone. On this machine it would be "{shown(moment.astimezone())}"'
            ": write that. `init` also takes a zone, as in --timezone Europe/Sofia."
        )
    offset, other = (moment.replace(tzinfo=find_zone(zone), fold=n).utcoffset() for n in (0, 1))
    if offset is None or offset != other:
        raise FeatdojoError(
            f'The clocks in {zone} change at "{text}". Add the offset, like +02:00.'
        )
    return moment.replace(tzinfo=timezone(offset))


def find_zone(name: str) -> ZoneInfo:
    try:
        return ZoneInfo(name)
    except (ZoneInfoNotFoundError, ValueError, OSError):
        raise FeatdojoError(f'"{name}" is not a time zone, such as Europe/Sofia or UTC.') from None


def shown(moment: datetime) -> str:
    return moment.isoformat(" ", "seconds")


def without_offset(moment: str) -> str:
    """For narrow tables, whose times are all in the contest's zone."""
    return moment[: len("2027-03-06 09:00:00")]


def shown_duration(seconds: float) -> str:
    rest, parts = round(seconds), []
    for size, names in _UNITS.items():
        count, rest = divmod(rest, size)
        parts += [f"{count}{names[0]}"] if count else []
    return " ".join(parts) or "0s"
