"""Dates as people write them: 2024-01-31, 31.01.2024, 1/31/24 2:05 PM, 31 Jan 2024."""

from dataclasses import dataclass

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from featdojo.authoring.reading.grid import Column
from featdojo.authoring.request import DateOrder
from featdojo.tasks.storage import Array

TIMESTAMP = pa.timestamp("us")

_MONTHS = ("jan", "feb", "mar", "apr", "may", "jun", "jul", "aug", "sep", "oct", "nov", "dec")
_MONTH = rf"(?:{'|'.join(_MONTHS)})[a-z]{{0,6}}"
_DATE = (
    r"^(?:(?:mon|tue|wed|thu|fri|sat|sun)[a-z]*,? )?"
    rf"(?P<a>\d{{4}}|\d\d?|{_MONTH})(?:st|nd|rd|th)?(?P<gap>[-/.年]| )[ ]?"
    rf"(?P<b>\d\d?|{_MONTH})(?:st|nd|rd|th)?[-/., 月] ?(?P<c>\d{{4}}|\d\d?)[.日]?"
    r"(?:(?:t|,? +)(?P<hour>[01]?\d|2[0-4])[:.](?P<minute>[0-5]\d)"
    r"(?:[:.](?P<second>[0-5]\d(?:\.\d+)?))? ?(?P<half>[ap]m)?"
    r" ?(?:z|utc|gmt)?(?:(?P<side>[-+])(?P<zone_hour>\d\d):?(?P<zone_minute>\d\d)?)?)?$"
)


@dataclass(frozen=True)
class DateParts:
    """Each cell's three numbers in the order written, and its time of day. NaN for no date."""

    a: Array
    b: Array
    c: Array
    seconds: Array
    year_first: Array
    open: Array  # true where the spelling does not say which of a and b is the month
    month_first: Array  # true where it says a
    usual: DateOrder | None  # the order that this spelling has wherever it is used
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
        rows = np.flatnonzero(self.open & (either | self.short_year))
        return int(rows[0]) if len(rows) else -1

    def values(self, order: DateOrder) -> Column:
        """Timestamps, and null where there is no such day."""
        year_first = self.year_first | (self.open & (order == "year-first") & (self.c < 100))
        month_first = ~year_first & (self.month_first | (self.open & (order == "month-first")))
        year = np.where(year_first, self.a, self.c)
        year = year + np.select([year < 69, year < 100], [2000, 1900])
        month = np.where(month_first, self.a, self.b)
        day = np.select([year_first, month_first], [self.c, self.b], self.a)
        months = np.nan_to_num((year - 1970) * 12 + month - 1).astype("int64").astype("M8[M]")
        days = months.astype("M8[D]") + np.nan_to_num(day - 1).astype("int64")
        exists = (month >= 1) & (month <= 12) & (days.astype("M8[M]") == months)
        moments = days + np.round(self.seconds * 1e6).astype("int64").astype("m8[us]")
        return pa.array(moments, TIMESTAMP, mask=~exists)


def find_dates(text: Column) -> DateParts:
    found = pc.extract_regex(pc.utf8_lower(text), _DATE)
    part = {field.name: pc.struct_field(found, field.name).fill_null("") for field in found.type}
    size = {name: np.asarray(pc.binary_length(part[name])) for name in "abc"}
    named = {name: np.asarray(pc.ascii_is_alpha(part[name])) for name in "ab"}
    dotted, dashed, spaced = (np.asarray(pc.equal(part["gap"], gap)) for gap in ".- ")
    year_first, by_name = (size["a"] == 4) & ~named["a"], named["a"] | named["b"]
    padded = (size["a"] == 2) & (size["b"] == 2)
    # 1.2.10 is a version and 4-4-2 a formation.
    has_year = (
        year_first | (size["c"] == 4) | ((size["c"] == 2) & (by_name | padded | ~(dotted | dashed)))
    )
    is_date = has_year & (by_name | ~spaced)
    is_open = is_date & ~year_first & ~by_name
    a, b, c = (np.where(is_date, _number(part[name]), np.nan) for name in "abc")
    usual: DateOrder | None = "day-first" if dotted[is_open].all() else None
    short_year = bool((is_open & dashed & (size["c"] == 2) & (c <= 31)).any())
    return DateParts(a, b, c, _seconds(part), year_first, is_open, named["a"], usual, short_year)


def _number(text: Column) -> Array:
    """Digits, or the name of a month. Zero for nothing."""
    distinct = pc.unique(text)
    values = [
        _MONTHS.index(word[:3]) + 1 if word.isalpha() else float(word or 0)
        for word in distinct.to_pylist()
    ]
    numbers: Array = np.array(values, float)[np.asarray(pc.index_in(text, distinct))]
    return numbers


def _seconds(part: dict[str, Column]) -> Array:
    """Since midnight; in UTC where a time zone is given."""
    am, pm = (np.asarray(pc.equal(part["half"], half)) for half in ("am", "pm"))
    hour = _number(part["hour"])
    hour = np.where(am | pm, hour % 12 + 12 * pm, hour)
    zone = 60 * _number(part["zone_hour"]) + _number(part["zone_minute"])
    zone = np.where(np.asarray(pc.equal(part["side"], "-")), -zone, zone)
    seconds: Array = 60 * (60 * hour + _number(part["minute"]) - zone) + _number(part["second"])
    return seconds
