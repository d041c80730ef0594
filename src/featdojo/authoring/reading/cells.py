"""From columns of text to numbers, dates, truth values and categories.

A value that could be read in two ways is settled by an option, else by the rest of its column, else
by the rest of the file. If none of them settles it, the coach is asked.
"""

from collections.abc import Collection, Iterable
from dataclasses import dataclass
from typing import NoReturn, TypeVar

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from featdojo.authoring.reading import dates, numbers
from featdojo.authoring.reading.dates import DateParts
from featdojo.authoring.reading.grid import BLANK, NO_VALUE, Column, Grid
from featdojo.authoring.reading.numbers import SAMPLE, Digits, cast
from featdojo.authoring.request import DateOrder, Remarks, Request, quoted
from featdojo.errors import FeatdojoError

MOSTLY = 0.9  # with this share of numbers or dates in a column, the other cells are slips
FEW_VALUES = 20  # unless it holds grades, such as 0, 1, 2 and 3+

T = TypeVar("T")


def is_text(column: Column) -> bool:
    return bool(pa.types.is_large_string(column.type))


def is_among(text: Column, words: Iterable[str]) -> Column:
    return pc.is_in(pc.ascii_lower(text), pa.array(list(words), text.type))


def _blanked(text: Column, words: Iterable[str]) -> Column:
    missing = is_among(text, words)
    return pc.if_else(missing, None, text) if pc.any(missing).as_py() else text


def typed_columns(
    grid: Grid, as_text: Collection[int], request: Request, remarks: Remarks
) -> list[Column]:
    reader = _Reader(grid, request, remarks)
    found = [reader.recognise(at, at in as_text) for at in range(len(grid.columns))]
    marks = {at: cells.marks() for at, cells in enumerate(found) if isinstance(cells, Digits)}
    orders = {at: cells.orders() for at, cells in enumerate(found) if isinstance(cells, DateParts)}
    all_marks, all_orders = set().union(*marks.values()), set().union(*orders.values())
    for at, cells in enumerate(found):
        if isinstance(cells, Digits):
            found[at] = reader.numbers(at, cells, _only(marks[at] or all_marks), bool(all_marks))
        elif isinstance(cells, DateParts):
            found[at] = reader.dates(at, cells, orders[at] or all_orders)
    return found


def _only(options: set[T]) -> T | None:
    return next(iter(options)) if len(options) == 1 else None


@dataclass
class _Reader:
    grid: Grid
    request: Request
    remarks: Remarks

    def recognise(self, at: int, as_text: bool) -> Column | Digits | DateParts:
        """The finished column, or its parts where the rest of the file may have a say."""
        column = self.grid.columns[at]
        if not is_text(column) and not (as_text or self.request.missing):
            is_float = pa.types.is_float64(column.type)
            return numbers.whole_if_possible(column) if is_float else column
        if not (as_text or self.request.missing) and (found := _standard(column)) is not None:
            return found
        text = pc.utf8_trim_whitespace(column.cast(pa.large_string()))
        if self.request.missing:
            text = pc.if_else(pc.is_in(text, pa.array(self.request.missing)), None, text)
        if not as_text and (found := self._values(at, _blanked(text, NO_VALUE))) is not None:
            return found
        return _categories(_blanked(text, BLANK))

    def _values(self, at: int, text: Column) -> Column | Digits | DateParts | None:
        present = text.drop_null()
        if not len(present):
            return None
        if (found := _standard(text)) is not None:
            return found
        sample = present.take(
            np.linspace(0, len(present) - 1, min(SAMPLE, len(present)), dtype=int)
        )
        if pc.all(is_among(sample, _TRUTHS)).as_py() and pc.all(is_among(present, _TRUTHS)).as_py():
            return pc.if_else(text.is_valid(), is_among(text, _TRUTHS[::2]), None)
        if 2 * numbers.find_digits(sample).text.null_count < len(sample):
            digits = numbers.find_digits(text)
            return digits if self._all_are(at, "number", text, digits.text.is_valid()) else None
        if 2 * _are_dates(dates.find_dates(sample)).sum() > len(sample):
            parts = dates.find_dates(text)
            return parts if self._all_are(at, "date", text, pa.array(_are_dates(parts))) else None
        return None

    def _all_are(self, at: int, kind: str, text: Column, fits: Column) -> bool:
        odd = np.flatnonzero(np.asarray(pc.and_not(text.is_valid(), fits)))
        if not len(odd):
            return True
        finding = f"{self._cell(at, odd[0])} is not a {kind} like the rest of its column."
        is_slip = len(odd) <= max(1, (1 - MOSTLY) * (len(text) - text.null_count))
        if is_slip and (len(odd) == 1 or pc.count_distinct(text).as_py() > FEW_VALUES):
            self._refuse(at, odd[0], finding)
        self.remarks.warnings.append(f"{finding} The whole column is kept as text.")
        return False

    def numbers(self, at: int, digits: Digits, shown: str | None, has_marks: bool) -> Column:
        asked = {"point": ".", "comma": ",", None: None}[self.request.decimal]
        mark = asked or shown
        if not (mark or has_marks or pc.any(pc.match_substring(digits.text, ",")).as_py()):
            mark = self.grid.usual_mark
        if not mark and (row := digits.first_ambiguous()) >= 0:
            raise FeatdojoError(
                f"{self._cell(at, row)} could have three decimals, or be in the thousands. "
                "Say which mark starts the decimals: --decimal point or --decimal comma."
            )
        if digits.unit:
            name = quoted(self.grid.names[at])
            self.remarks.notes.append(f"Read column {name} as numbers, in {quoted(digits.unit)}.")
        return numbers.whole_if_possible(digits.values(mark or "."))

    def dates(self, at: int, parts: DateParts, shown: set[DateOrder]) -> Column:
        own = parts.orders()
        proven = None if parts.short_year else min(own) if own else parts.usual or _only(shown)
        order = self.request.dates or proven
        if not order and (row := parts.first_ambiguous()) >= 0:
            more = " or --dates year-first" if parts.short_year else ""
            raise FeatdojoError(
                f"{self._cell(at, row)} could be read as different dates. Say what comes first: "
                f"--dates day-first or --dates month-first{more}."
            )
        values = parts.values(order or "day-first")
        if len(wrong := np.flatnonzero(np.asarray(values.is_null()) & _are_dates(parts))):
            finding = f"{self._cell(at, wrong[0])} is not a date when read {order}."
            self._refuse(at, wrong[0], finding)
        return values

    def _cell(self, at: int, row: int) -> str:
        value = self.grid.columns[at][int(row)].as_py()
        return f"{self.grid.where(row)}, column {quoted(self.grid.names[at])}: {quoted(value)}"

    def _refuse(self, at: int, row: int, finding: str) -> NoReturn:
        value = str(self.grid.columns[at][int(row)].as_py()).strip()
        raise FeatdojoError(
            f"{finding} Correct it, or treat it as missing with --missing {quoted(value)}, "
            f"or keep the column as text with --text {quoted(self.grid.names[at])}."
        )


_TRUTHS = ("true", "false", "wahr", "falsch", "vrai", "faux", "verdadero", "falso")


def _standard(text: Column) -> Column | Digits | None:
    """The quick way, for a column that a program wrote."""
    if (whole := cast(text, pa.int64())) is not None:
        return whole
    if (floats := cast(text, pa.float64())) is not None:
        return Digits(text, floats=floats)
    return cast(text, dates.TIMESTAMP)


def _are_dates(parts: DateParts) -> Column:
    orders: tuple[DateOrder, ...] = ("day-first", "month-first", "year-first")
    return np.any([np.asarray(parts.values(order).is_valid()) for order in orders], axis=0)


def _categories(text: Column) -> Column:
    """Text that looks the same is the same, however its accents and spaces are stored."""
    if pc.all(pc.string_is_ascii(text)).as_py() is not False:
        return text
    distinct = pc.unique(text)
    plain = pc.replace_substring(pc.utf8_normalize(distinct, "NFC"), "\xa0", " ")
    return plain.take(pc.index_in(text, distinct))
