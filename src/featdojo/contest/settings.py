"""`contest.toml`: what the coach decides before the start."""

import tomllib
from datetime import datetime
from pathlib import Path
from typing import Annotated

import msgspec
import tomli_w
from msgspec import Meta, Struct

from featdojo.contest import clock
from featdojo.errors import FeatdojoError, did_you_mean
from featdojo.home import write_atomically

FORMAT = 2  # the folder of format 1 has no samples of the judge's own, and no groups
FILE = "contest.toml"
Moment = Annotated[datetime, Meta(tz=True)]


class Settings(Struct, frozen=True, kw_only=True):
    format: int = FORMAT
    title: str
    tasks: Annotated[tuple[str, ...], Meta(min_length=1)]
    start: Moment
    end: Moment
    freeze: Moment | None = None  # the live board counts only what was received before this
    submissions_per_task: Annotated[int, Meta(ge=1)] = 60

    def __post_init__(self) -> None:
        for moment in (self.start, self.end):
            clock.check_moment(moment)
        if self.end <= self.start:
            raise FeatdojoError("The contest must end after it starts.")
        if self.freeze and not self.start <= self.freeze <= self.end:
            raise FeatdojoError("The freeze must lie between the contest's start and its end.")

    def shown(self, timestamp: float) -> str:
        """A time in the contest's own zone."""
        return clock.shown(datetime.fromtimestamp(timestamp, self.start.tzinfo))


def write_settings(folder: Path, settings: Settings) -> None:
    table = {key: v for key, v in msgspec.structs.asdict(settings).items() if v is not None}
    write_atomically(folder / FILE, tomli_w.dumps(table).encode())  # a server may be reading it


def read_settings(folder: Path) -> Settings:
    path, keys = folder / FILE, Settings.__struct_fields__
    if not path.is_file():
        raise FeatdojoError(f"{folder} is not a contest. `featdojo contest init` makes one.")
    try:
        table = tomllib.loads(path.read_text(encoding="utf-8-sig"))
        if table.get("format") not in range(1, FORMAT + 1):
            raise ValueError(f"it is not format 1 to {FORMAT}. Is it from a newer featdojo?")
        if unknown := [key for key in table if key not in keys]:
            raise ValueError(f'unknown key "{unknown[0]}".{did_you_mean(unknown[0], keys)}')
        return msgspec.convert(table, Settings)
    except (ValueError, RecursionError, msgspec.ValidationError, FeatdojoError) as error:
        raise FeatdojoError(f"{path}: {str(error).replace('`$.', '`')}") from error
