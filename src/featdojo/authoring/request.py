"""What a coach asks of `task new`, and what they are told in return."""

from collections.abc import Iterable
from dataclasses import dataclass, field
from typing import Literal

from featdojo.tasks.metrics import Problem
from featdojo.text import one_line

DateOrder = Literal["day-first", "month-first", "year-first"]
MAX_QUOTED = 60


@dataclass(frozen=True)
class Request:
    """The options of `task new`, under the same names."""

    target: str | None = None
    problem: Problem | None = None
    drop: tuple[str, ...] = ()

    group: str | None = None
    time: str | None = None
    split_column: str | None = None
    shares: tuple[int, int, int] = (60, 20, 20)
    seed: int | None = None

    sheet: str | None = None
    encoding: str | None = None
    decimal: Literal["point", "comma"] | None = None
    dates: DateOrder | None = None
    missing: tuple[str, ...] = ()
    text: tuple[str, ...] = ()

    title: str | None = None
    credit: str = ""
    practice_only: bool = False


@dataclass
class Remarks:
    """Whatever was decided for the coach is said here, so that nothing is decided silently."""

    notes: list[str] = field(default_factory=list)
    warnings: list[str] = field(default_factory=list)


def quoted(value: object) -> str:
    """A name or value from the data, fit for one line of a message."""
    text = str(value)
    return f'"{one_line(text[:MAX_QUOTED])}{"…" if len(text) > MAX_QUOTED else ""}"'


def some(values: Iterable[object], most: int = 12) -> str:
    """The first few of a sequence of names, quoted."""
    items = list(values)
    rest = f" and {len(items) - most:,} more" if len(items) > most else ""
    return ", ".join(map(quoted, items[:most])) + rest


def counted(count: int, noun: str) -> str:
    return f"{count:,} {noun}{'' if count == 1 else 's'}"
