"""A round's settings, as its `contest.toml` holds them."""

import re
import tomllib
from datetime import datetime, timedelta, tzinfo
from typing import Annotated, Any, Literal

import msgspec
import tomli_w
from msgspec import Meta, Struct

from featdojo.contest import clock
from featdojo.errors import FeatdojoError, did_you_mean
from featdojo.text import spoken

FORMAT = 3  # up to 2 a folder held one round; in 1 its tasks had no groups or judge's own sample
FILE = "contest.toml"
Moment = Annotated[datetime, Meta(tz=True)]
Minutes = Annotated[float, Meta(gt=0, le=1e7)]
Kind = Literal["contest", "homework", "practice"]


class Settings(Struct, frozen=True, kw_only=True):
    format: int = FORMAT
    title: Annotated[str, Meta(max_length=1000)]
    kind: Kind = "contest"
    tasks: Annotated[tuple[str, ...], Meta(min_length=1)]
    start: Moment
    end: Moment
    freeze: Moment | None = None  # the live board counts only what was received before this
    personal_minutes: Minutes | None = None  # from one's own start
    submissions_per_task: Annotated[int, Meta(ge=1, le=100_000)] = 60
    weight: Annotated[float, Meta(ge=0, le=1000)] = 1.0  # in the season table
    make_ups: bool = False  # whoever missed it may take it later, and sees nothing of it till then
    planned_minutes: Minutes | None = None  # for make-ups, if it was ended early or reopened
    timezone: str | None = None  # in which times are shown. Default: the start's offset

    def __post_init__(self) -> None:
        for moment in filter(None, (self.start, self.end, self.freeze)):
            clock.check_moment(moment)
        if self.end <= self.start:
            raise FeatdojoError("The round must end after it starts.")
        if self.freeze and self.freeze < self.start:
            raise FeatdojoError("The freeze must not lie before the round's start.")
        if self.timezone:
            clock.find_zone(self.timezone)

    @property
    def is_practice(self) -> bool:
        return self.kind == "practice"

    @property
    def seconds(self) -> float:
        """How long a pupil has."""
        minutes = self.personal_minutes or self.planned_minutes
        return 60 * minutes if minutes else (self.end - self.start).total_seconds()

    @property
    def zone(self) -> tzinfo | None:
        return clock.find_zone(self.timezone) if self.timezone else self.start.tzinfo

    def moment(self, timestamp: float) -> datetime:
        """In the round's own zone, with a fixed offset."""
        return datetime.fromisoformat(datetime.fromtimestamp(timestamp, self.zone).isoformat())

    def shown(self, timestamp: float) -> str:
        return clock.shown(self.moment(timestamp))

    def spoken(self, timestamp: float) -> str:
        return spoken(self.moment(timestamp))

    def changed(self, **changes: Any) -> "Settings":
        return checked(msgspec.structs.asdict(self) | changes)

    def differences(self, before: "Settings") -> dict[str, str]:
        """The new values, in words."""
        new, old = msgspec.structs.asdict(self), msgspec.structs.asdict(before)

        def said(value: object) -> str:
            if isinstance(value, datetime):
                return self.spoken(value.timestamp())
            return (
                "none"
                if value is None
                else f"{value:g}"
                if isinstance(value, float)
                else str(value)
            )

        return {key: said(new[key]) for key in new if new[key] != old[key]}

    def as_toml(self, edition: int = 0) -> str:
        table = {key: v for key, v in msgspec.structs.asdict(self).items() if v is not None}
        return f"# Edition {edition}\n" * bool(edition) + tomli_w.dumps(table)


def edition_of(text: str) -> int:
    """It grows each time the kit writes the file, so that an old copy is not taken for an edit."""
    found = re.match(r"# Edition (\d{1,9})\b", text)
    return int(found[1]) if found else 0


def checked(table: dict[str, Any]) -> Settings:
    keys = Settings.__struct_fields__
    if unknown := [key for key in table if key not in keys]:
        raise FeatdojoError(f'unknown key "{unknown[0]}".{did_you_mean(unknown[0], keys)}')
    try:
        return msgspec.convert(table, Settings)
    except msgspec.ValidationError as error:
        raise FeatdojoError(str(error).replace("`$.", "`") + ".") from error


def parse_settings(text: str) -> Settings:
    try:
        table = tomllib.loads(text)
    except (ValueError, RecursionError) as error:
        raise FeatdojoError(f"{error}.") from error
    if table.get("format") not in range(1, FORMAT + 1):
        raise FeatdojoError(f"it is not format 1 to {FORMAT}. Is it from a newer featdojo?")
    return checked(table)


def typed_times(
    kind: str,
    zone: str | tzinfo | None,
    start: str | None = None,
    end: str | None = None,
    duration: str | None = None,
    freeze: str | None = None,
    personal: str | None = None,
) -> dict[str, Any]:
    """The settings for times as a coach types them. Without a start, it is now."""
    if (duration and end) or not (duration or end or kind == "practice"):
        raise FeatdojoError("Give either a duration, such as 3h or 7d, or an end.")
    if kind == "practice" and (freeze or personal):
        raise FeatdojoError("Practice has no board to freeze, and no personal clock.")
    now = datetime.now().astimezone(clock.find_zone(zone) if isinstance(zone, str) else zone)
    begins = clock.parse_moment(start or now.isoformat(timespec="seconds"), zone)
    length = clock.parse_duration(duration) if duration else clock.LONGEST
    ends = clock.parse_moment(end, zone) if end else begins + length
    own = clock.parse_duration(personal) if personal else None
    if own is not None and not timedelta() < own <= ends - begins:
        raise FeatdojoError("A personal clock must fit between the round's start and its end.")
    return {
        "start": begins,
        "end": ends,
        "freeze": ends - clock.parse_duration(freeze) if freeze else None,
        "personal_minutes": own and own.total_seconds() / 60,
    }
