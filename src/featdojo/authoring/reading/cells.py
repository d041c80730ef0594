"""From columns of text to numbers, dates, truth values and categories.

A value that could be read in two ways is settled by an option, else by the rest of its column, else
by the rest of the file. If none of them settles it, the coach is asked.
"""

import os
import unicodedata
from collections.abc import Collection, Iterable
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass, field
from typing import NoReturn, TypeVar

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from featdojo.authoring.reading import dates, numbers
from featdojo.authoring.reading.dates import DateParts
from featdojo.authoring.reading.grid import BLANK, NO_VALUE, Column, Grid, factorised
from featdojo.authoring.reading.numbers import SAMPLE, Digits, cast
from featdojo.authoring.request import DateOrder, Remarks, Request, quoted
from featdojo.errors import FeatdojoError

MOSTLY = 0.9  # with this share of numbers or dates in a column, the other cells are slips
FEW_VALUES = 20  # unless it holds grades, such as 0, 1, 2 and 3+
# As spreadsheets write them in their commonest languages.
_TRUE = ("true", "wahr", "vrai", "verdadero", "verdadeiro", "vero", "waar", "prawda", "истина")
_TRUTHS = (*_TRUE, "false", "falsch", "faux", "falso", "onwaar", "fałsz", "ложь")

T = TypeVar("T")


def is_text(column: Column) -> bool:
    return bool(pa.types.is_large_string(column.type))


def is_among(text: Column, words: Iterable[str]) -> Column:
    """True for these words in any usual letter case, which is quicker than lowering the text."""
    cased = {spelled for word in words for spelled in (word, word.upper(), word.title())}
    cased |= {word.title()[:2] + word[2:].upper() for word in cased}  # NaN, NaT
    return pc.is_in(text, pa.array(cased, text.type))


def _blanked(text: Column, words: Iterable[str]) -> Column:
    missing = is_among(text, words)
    return pc.if_else(missing, None, text) if pc.any(missing).as_py() else text


def typed_columns(
    grid: Grid, as_text: Collection[int], request: Request, remarks: Remarks
) -> list[Column]:
    reader = _Reader(grid, request, remarks)
    with ThreadPoolExecutor(os.cpu_count()) as pool:  # Arrow works without the GIL
        found = list(
            pool.map(lambda at: reader.recognise(at, at in as_text), range(len(grid.names)))
        )
    remarks.warnings += [reader.warnings[at] for at in sorted(reader.warnings)]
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
    warnings: dict[int, str] = field(default_factory=dict)  # by column

    def recognise(self, at: int, as_text: bool) -> Column | Digits | DateParts:
        """The finished column, or its parts where the rest of the file may have a say."""
        column = self.grid.columns[at]
        if is_text(column) or as_text:
            is_plain = not (as_text or self.request.missing or column.null_count == len(column))
            if is_plain and (found := _standard(column)) is not None:
                return found
            text = self._without_missing(pc.utf8_trim_whitespace(column.cast(pa.large_string())))
            found = None if as_text else self._values(at, text)
            return _categories(_blanked(text, BLANK)) if found is None else found
        column = self._without_missing(column)
        return numbers.whole_if_possible(column) if pa.types.is_float64(column.type) else column

    def _without_missing(self, column: Column) -> Column:
        for value in self.request.missing:
            if (same := cast(pa.array([value.strip()]), column.type)) is not None:
                column = pc.if_else(pc.is_in(column, same), None, column)
        return column

    def _values(self, at: int, text: Column) -> Column | Digits | DateParts | None:
        """Anything but text. A sample says what is worth trying on the whole column."""
        sample = _sample(text)
        if not len(sample):
            return None
        is_truth = pc.all(is_among(sample, _TRUTHS)).as_py()
        if not (
            is_truth or _is_most(pc.match_substring_regex(sample, r"[0-9\x{ff10}-\x{ff19}]|^-?inf"))
        ):
            return None
        is_number = numbers.bare_digits(sample) or _is_most(
            numbers.find_digits(sample).text.is_valid()
        )
        if not (is_truth or is_number or _is_most(dates.find_dates(sample).are_dates())):
            return None
        text = _blanked(text, NO_VALUE)
        if (found := _standard(text)) is not None:
            return found
        if is_truth:
            truths = pc.if_else(text.is_valid(), is_among(text, _TRUE), None)
            return truths if pc.all(is_among(text.drop_null(), _TRUTHS)).as_py() else None
        if is_number:
            digits = numbers.find_digits(text)
            return digits if self._all_are(at, "number", text, digits.text.is_valid()) else None
        parts = dates.find_dates(text)
        return parts if self._all_are(at, "date", text, pa.array(parts.are_dates())) else None

    def _all_are(self, at: int, kind: str, text: Column, fits: Column) -> bool:
        odd = np.flatnonzero(np.asarray(pc.and_not(text.is_valid(), fits)))
        if not len(odd):
            return True
        finding = f"{self._cell(at, odd[0])} is not a {kind} like the rest of its column."
        is_slip = len(odd) <= max(1, (1 - MOSTLY) * (len(text) - text.null_count))
        if is_slip and (len(odd) == 1 or pc.count_distinct(text).as_py() > FEW_VALUES):
            self._refuse(at, odd[0], finding)
        self.warnings[at] = f"{finding} The whole column is kept as text."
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
        hints = {min(own)} if own else shown | parts.usual
        order = self.request.dates or (None if parts.short_year else _only(hints))
        if not order and (row := parts.first_ambiguous()) >= 0:
            more = " or --dates year-first" if parts.short_year else ""
            raise FeatdojoError(
                f"{self._cell(at, row)} could be read as different dates. Say what comes first: "
                f"--dates day-first or --dates month-first{more}."
            )
        values = parts.values(order or "day-first")
        if len(wrong := np.flatnonzero(np.asarray(values.is_null()) & parts.are_dates())):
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


def _is_most(flags: Column) -> bool:
    return bool(np.asarray(flags).mean() > 0.5)


def _sample(text: Column) -> Column:
    """Cells with a value, from all over the column."""
    for part in (_spread(text), text):  # only a sparse column is searched in full
        if 2 * len(values := _blanked(part, NO_VALUE).drop_null()) > len(part):
            break
    return _spread(values)


def _spread(column: Column) -> Column:
    rows = range(0, len(column), max(1, len(column) // SAMPLE))
    return pa.array([column[row] for row in rows], column.type)  # `take` would join all chunks


def _standard(text: Column) -> Column | Digits | None:
    """The quick way, for a column that a program wrote."""
    if (whole := cast(text, pa.int64())) is not None:
        return whole
    return numbers.bare_digits(text) or cast(text, pa.bool_()) or cast(text, dates.TIMESTAMP)


def _categories(text: Column) -> Column:
    """Text that looks the same is the same, however its accents and spaces are stored."""
    if pc.all(pc.string_is_ascii(text)).as_py() is not False:
        return text
    codes, distinct = factorised(text)
    # Not Arrow's own NFC, which in older versions takes accents off and does not put them back.
    composed = [word and unicodedata.normalize("NFC", word) for word in distinct.to_pylist()]
    plain = pc.replace_substring(pa.array(composed, distinct.type), "\xa0", " ")
    return text if plain.equals(distinct) else plain.take(codes)
