"""Dates as people write them: 2024-01-31, 31.01.2024, 1/31/24 2:05 PM, 31 Jan 2024."""

import re
from dataclasses import dataclass
from typing import Any, get_args

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from featdojo.authoring.reading.grid import Column, factorised
from featdojo.authoring.reading.numbers import cast
from featdojo.authoring.request import DateOrder
from featdojo.tasks.storage import Array

TIMESTAMP = pa.timestamp("us")

# How each month starts in English, German, Dutch, French, Italian, Spanish, Portuguese and Russian.
_MONTHS = (
    *("jan|jän|gen|ene|янв", "feb|fév|fev|фев", "mar|mär|mrz|maa|mrt|мар", "apr|avr|abr|апр"),
    *("may|mai|mei|mag|ма[йя]", "jun|juin|giu|июн", "jul|juil|lug|июл", "aug|aoû|ago|авг"),
    *("sep|set|сен", "oct|okt|ott|out|окт", "nov|ноя", "dec|dez|déc|dic|дек"),
)
_MONTH = rf"(?:{'|'.join(_MONTHS)})[a-zç\x{{430}}-\x{{44f}}]{{0,7}}"
_DATE = (
    r"^(?:(?:mon|tue|wed|thu|fri|sat|sun)[a-z]*,? )?"
    rf"(?P<a>\d{{4}}|\d\d?|{_MONTH})(?:st|nd|rd|th)?(?P<gap>[-/.年]| ) ?(?:de )?"
    rf"(?P<b>\d\d?|{_MONTH})(?:st|nd|rd|th)?\.?[-/., 月] ?(?:de )?(?P<c>\d{{4}}|\d\d?)"
    r"(?:[.日]| ?\x{433}\.)?(?:(?:t|,? +)(?P<hour>[01]?\d|2[0-4]))?$"
)
_CLOCK = (
    r"^(?P<minute>[0-5]\d)(?::(?P<second>[0-5]\d(?:\.\d+)?))? ?(?P<half>[ap]m)?"
    r" ?(?:z|utc|gmt)?(?:(?P<side>[-+])(?P<zone_hour>\d\d):?(?P<zone_minute>\d\d)?)?$"
)


@dataclass(frozen=True)
class DateParts:
    """A column's dates, before it is known whether the day or the month comes first."""

    # Per row: which of the different spellings below it has, and the seconds since midnight.
    spelling: Array
    seconds: Array  # NaN where the row holds no date
    # Per spelling: the three numbers in the order written, and what it says about them.
    a: Array
    b: Array
    c: Array
    year_first: Array
    month_first: Array
    open: Array  # true where it says nothing
    usual: set[DateOrder]  # the order that such spellings have wherever they are used
    short_year: bool  # as in 24-01-05, where even the year could be at either end

    def orders(self) -> set[DateOrder]:
        """The orders that some value proves to be in use."""
        if self.short_year:
            return set()
        proofs: dict[DateOrder, Array] = {"day-first": self.a, "month-first": self.b}
        return {order for order, day in proofs.items() if (self.open & (day > 12)).any()}

    def first_ambiguous(self) -> int:
        """The first row whose value depends on the order, or -1."""
        either = (self.a <= 12) & (self.b <= 12) & (self.a != self.b)
        rows = np.flatnonzero((self.open & (either | self.short_year))[self.spelling])
        return int(rows[0]) if len(rows) else -1

    def are_dates(self) -> Array:
        """The rows that hold a date in one order or another."""
        exists = np.any([~np.isnat(self._days(order)) for order in get_args(DateOrder)], axis=0)
        rows: Array = exists[self.spelling] & ~np.isnan(self.seconds)
        return rows

    def values(self, order: DateOrder) -> Column:
        """Timestamps, and null where there is no such day."""
        midnights = self._days(order).astype("M8[us]")[self.spelling]
        return pa.array(midnights + np.round(self.seconds * 1e6).astype("m8[us]"), from_pandas=True)

    def _days(self, order: DateOrder) -> Array:
        year_first = self.year_first | (self.open & (order == "year-first") & (self.c < 100))
        month_first = ~year_first & (self.month_first | (self.open & (order == "month-first")))
        year = np.where(year_first, self.a, self.c)
        year = year + np.select([year < 69, year < 100], [2000, 1900])
        month = np.where(month_first, self.a, self.b)
        day = np.select([year_first, month_first], [self.c, self.b], self.a)
        months = ((year - 1970) * 12 + month - 1).astype("M8[M]")
        days = months.astype("M8[D]") + (day - 1).astype("m8[D]")
        exists = (month >= 1) & (month <= 12) & (days.astype("M8[M]") == months)
        return np.where(exists, days, np.datetime64("NaT", "D"))


def find_dates(text: Column) -> DateParts:
    # Cut at the first colon, even a million moments have few different halves to work out.
    halves = pc.split_pattern(text.fill_null(""), ":", max_splits=1)
    has_clock = np.asarray(pc.list_value_length(halves)) == 2
    pieces, starts = pc.list_flatten(halves), np.cumsum(1 + has_clock) - 1 - has_clock
    spelling, part = _extract(pieces.take(starts), _DATE)
    clock = _extract(pieces.take(starts[has_clock] + 1), _CLOCK)

    hour = np.where(part["hour"] == "", np.nan, _number(part["hour"]))[spelling]
    seconds = np.where(np.isnan(hour), 0.0, np.nan)
    seconds[has_clock] = _seconds(hour[has_clock], *clock)

    size = {name: np.char.str_len(part[name]) for name in "abc"}
    named = {name: np.char.isalpha(part[name]) for name in "ab"}
    dotted, dashed, spaced = (part["gap"] == gap for gap in ".- ")
    year_first, by_name = (size["a"] == 4) & ~named["a"], named["a"] | named["b"]
    # 1.2.10 is a version, and 4-4-20 a score.
    is_plain = by_name | ((size["a"] == 2) & (size["b"] == 2)) | ~(dotted | dashed)
    has_year = year_first | (size["c"] == 4) | ((size["c"] == 2) & is_plain)
    is_date = has_year & (by_name | ~spaced)
    is_open = is_date & ~year_first & ~by_name
    a, b, c = (_number(part[name]).astype(np.int64) * is_date for name in "abc")
    usual: set[DateOrder] = {"day-first"} if dotted[is_open].all() else set()
    short_year = _may_start_with_year(a[is_open], b[is_open], c[is_open], dashed[is_open].all())
    return DateParts(spelling, seconds, a, b, c, year_first, named["a"], is_open, usual, short_year)


def compact_dates(column: Column) -> Column | None:
    """Timestamps, if each of these numbers spells a date as 20240131 does."""
    codes, distinct = factorised(column)
    dashed = pc.replace_substring_regex(distinct.cast(pa.string()), "(....)(..)", r"\1-\2-")
    days = cast(dashed, TIMESTAMP)
    return None if days is None else days.take(codes)


def _may_start_with_year(a: Array, b: Array, c: Array, is_dashed: Any) -> bool:
    """Years vary less than days, so a column of 24/01/31 and 24/02/05 needs a second look."""
    if not len(a) or b.max() > 12 or c.max() > 31 or c.min() < 1:
        return False
    return bool(np.ptp(a) < np.ptp(c) or (is_dashed and np.ptp(a) == np.ptp(c)))


def _extract(text: Column, pattern: str) -> tuple[Array, dict[str, Array]]:
    """Which of the different values each row has, and each value's groups ("" if no match)."""
    codes, distinct = factorised(text)
    found = pc.extract_regex(pc.utf8_lower(distinct), pattern)
    groups = {field.name: pc.struct_field(found, field.name).fill_null("") for field in found.type}
    return codes, {name: np.asarray(group).astype("U12") for name, group in groups.items()}


def _number(words: Array) -> Array:
    """Digits, or the name of a month. Zero for nothing."""
    codes, distinct = factorised(pa.array(words, pa.string()))
    values = [_month(word) if word.isalpha() else float(word or 0) for word in distinct.to_pylist()]
    numbers: Array = np.array(values, float)[codes]
    return numbers


def _month(name: str) -> int:
    return next(number for number, start in enumerate(_MONTHS, 1) if re.match(start, name))


def _seconds(hour: Array, codes: Array, part: dict[str, Array]) -> Array:
    """Since midnight; in UTC where a time zone is given."""
    zone = 60 * _number(part["zone_hour"]) + _number(part["zone_minute"])
    minutes = _number(part["minute"]) + np.where(part["side"] == "-", zone, -zone)
    minutes += 12 * 60 * (part["half"] == "pm")
    rest = np.where(part["minute"] == "", np.nan, 60 * minutes + _number(part["second"]))
    hour = hour - 12 * ((part["half"] != "")[codes] & (hour >= 12))
    seconds: Array = 3600 * hour + rest[codes]
    return seconds
