"""Durations and moments, as a coach types and reads them."""

import functools
import re
from datetime import datetime, timedelta, timezone, tzinfo
from zoneinfo import ZoneInfo, available_timezones

from featdojo.errors import FeatdojoError, did_you_mean

LONGEST = timedelta(days=3660)
_UNITS = {
    86_400: ("d", "day", "days"),
    3600: ("h", "hr", "hrs", "hour", "hours"),
    60: ("m", "min", "mins", "minute", "minutes"),
    1: ("s", "sec", "secs", "second", "seconds"),
}
_SECONDS = {name: seconds for seconds, names in _UNITS.items() for name in names}
_PART = re.compile(r"(\d{1,9}(?:[.,]\d{1,3})?) ?([a-z]+) ?")


def parse_duration(text: str) -> timedelta:
    typed = " ".join(text.lower().split())
    parts = _PART.findall(typed)
    if not parts or _PART.sub("", typed) or any(unit not in _SECONDS for _, unit in parts):
        raise FeatdojoError(f'"{text}" is not a duration. Write it like 3h, 90m or 1h30m.')
    seconds = sum(float(number.replace(",", ".")) * _SECONDS[unit] for number, unit in parts)
    if seconds > LONGEST.total_seconds():
        raise FeatdojoError(f'"{text}" is longer than ten years.')
    return timedelta(seconds=seconds)


def parse_moment(text: str, zone: str | tzinfo | None = None) -> datetime:
    """A moment with a fixed offset. Without a time zone it would be a different one everywhere."""
    try:
        moment = datetime.fromisoformat(_as_iso(text))
    except ValueError:
        raise FeatdojoError(
            f'"{text}" is not a time. Write it year first, like "2027-03-06 09:00+01:00".'
        ) from None
    check_moment(moment)
    if moment.tzinfo:
        return moment
    if zone is None:
        raise FeatdojoError(
            f'"{text}" has no time zone. On this machine it would be "{shown(moment.astimezone())}"'
            ": write that. `init` also takes a zone, as in --timezone Europe/Sofia."
        )
    place = find_zone(zone) if isinstance(zone, str) else zone
    offset, other = (moment.replace(tzinfo=place, fold=n).utcoffset() for n in (0, 1))
    if offset is None or offset != other:
        raise FeatdojoError(
            f'The clocks in {zone} change at "{text}". Add the offset, like +02:00.'
        )
    return moment.replace(tzinfo=timezone(offset))


def _as_iso(text: str) -> str:
    """People write 9:00 for 09:00, UTC for Z, and a space before the offset."""
    text = " ".join(text.upper().split())
    if re.match(r"\d{4}-\d\d-\d\d ?[+-]", text):  # Python would read that offset as the time
        raise ValueError(text)
    text = re.sub(r"(?<=\d[ T])(?=\d:)", "0", text)
    return re.sub(r" ?UTC$", "Z", re.sub(r" (?=[+-]|Z$)", "", text))


def check_moment(moment: datetime) -> None:
    """Refuse what could not be shown, or not be written into `contest.toml`."""
    if not 1972 < moment.year < 9000:
        raise FeatdojoError(f'Check the year in "{shown(moment)}".')
    if (moment.utcoffset() or timedelta()) % timedelta(minutes=1):
        raise FeatdojoError(f'Check the offset in "{shown(moment)}".')


@functools.cache
def find_zone(name: str) -> ZoneInfo:
    known = {zone.casefold(): zone for zone in available_timezones()}
    if zone := known.get(name.strip().replace(" ", "_").casefold()):
        return ZoneInfo(zone)
    close = did_you_mean(name, known.values())
    raise FeatdojoError(f'"{name}" is not a time zone, such as Europe/Sofia or UTC.{close}')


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
