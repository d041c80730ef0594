"""A table before its columns have types: where its header is, and which rows are data."""

import re
import unicodedata
from collections.abc import Sequence
from dataclasses import dataclass, replace
from statistics import median_high
from typing import Any, TypeAlias

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from featdojo.authoring.request import Remarks, counted, quoted, some
from featdojo.errors import FeatdojoError, did_you_mean
from featdojo.tasks.storage import Array

Column: TypeAlias = Any  # an Arrow array, or a chunked one
Rows: TypeAlias = list[list[Any]]
HEAD_ROWS = 200  # the header is looked for in so many rows
FOOT_ROWS = 20

# In lower case. Among text only the first kind is missing: "none" or "-" may well be a category.
BLANK = (  # a spreadsheet's errors, in its commonest languages
    *("", "#n/a", "#div/0!", "#value!", "#ref!", "#name?", "#num!", "#null!"),
    *("#nv", "#wert!", "#bezug!", "#zahl!", "#valeur!", "#nom?", "#nombre!", "#n/b", "#waarde!"),
    *("#n/d", "#valor!", "#valore!", "#¡valor!", "#¡div/0!", "#¡ref!", "#arg!", "#dziel/0!"),
    *("#deel/0!", "#н/д", "#знач!", "#дел/0!", "#ссылка!"),
)
UNKNOWN = (*BLANK, "na", "n/a", "nan", "<na>", "null", "?", "\\n")
NO_VALUE = (*UNKNOWN, "n.a.", "nat", "none", "nil", "missing", "-", "--", "–", "—", ".", "..")

_NUMBER = re.compile(r"\W{0,2}\d[\d\s.,:/e+-]*\W{0,2}", re.IGNORECASE)
_TOTAL = re.compile(
    r"((grand|sub) ?)?(totals?|sum|average|mean|summe|gesamt\w*|totale|totaal|suma|soma|somme|razem"
    r"|toplam|итого|всего|合计|总计|合計|합계)\W*"
)


@dataclass(frozen=True)
class Grid:
    origin: str
    names: list[str]
    columns: list[Column]
    lines: Array  # where each row stands in the file
    unit: str = "line"
    usual_mark: str | None = "."  # the decimal mark to assume when nothing in the file shows it

    def where(self, row: int) -> str:
        return f"{self.origin}, {self.unit} {self.lines[row]}"

    def keep(self, rows: Array) -> "Grid":
        if rows.all():
            return self
        mask = pa.array(rows)
        return replace(self, columns=[c.filter(mask) for c in self.columns], lines=self.lines[rows])

    def cells(self, row: int) -> list[str]:
        values = (column[row].as_py() for column in self.columns)
        return ["" if value is None else tidy(str(value)) for value in values]

    def find(self, name: str, option: str) -> int:
        """The column that an option names. Letter case and what parts its words do not matter."""
        exact = [at for at, own in enumerate(self.names) if own == tidy(name)]
        found = exact or [at for at, own in enumerate(self.names) if folded(own) == folded(name)]
        if len(found) > 1:
            raise FeatdojoError(
                f"{option} {quoted(name)} fits {len(found)} columns of {self.origin}. Rename one."
            )
        if not found:
            raise FeatdojoError(
                f"{option}: {self.origin} has no column {quoted(name)}."
                f"{did_you_mean(name, self.names)} {self.listing()}"
            )
        return found[0]

    def listing(self) -> str:
        names = [name for name in self.names if name]
        headless = 2 * sum(map(looks_numeric, names)) > len(names)
        advice = " That looks like data: add a first row of column names." if headless else ""
        if len(names) == 1 and re.search("[,;]", names[0]):
            advice = " All stands in one column: in a spreadsheet, split it with Text to Columns."
        return f"Its columns are {some(names, 30)}.{advice}"


def factorised(column: Column) -> tuple[Array, Column]:
    """For each row a position among the column's different values, and those values."""
    whole = column.combine_chunks() if isinstance(column, pa.ChunkedArray) else column
    encoded = pc.dictionary_encode(whole, null_encoding="encode")
    return np.asarray(encoded.indices), encoded.dictionary


def tidy(text: str) -> str:
    return " ".join(unicodedata.normalize("NFC", text).replace("\ufeff", "").split())


def folded(text: str) -> str:
    """Sale Price, sale_price and SalePrice are one name."""
    return tidy(text).casefold().replace("_", "").replace(" ", "")


def looks_numeric(cell: str) -> bool:
    return bool(_NUMBER.fullmatch(cell[:100]))


def filled(row: Sequence[str]) -> int:
    return sum(map(bool, map(str.strip, row)))


def names_target(row: Sequence[str], target: str | None) -> bool:
    names = folded("\0".join(row)).split("\0")  # cell by cell, wide tables take seconds
    return target is not None and folded(target) in names and filled(row) > 1


def find_header(origin: str, head: Rows, target: str | None, remarks: Remarks) -> int:
    at = _header(origin, head, target)
    if title := [row for row in head[:at] if filled(row)]:
        text = quoted(" ".join(title[0]).strip())
        remarks.notes.append(f"Left out {counted(len(title), 'row')} above the header: {text}.")
    return at


def _header(origin: str, head: Rows, target: str | None) -> int:
    """The first row that is about as wide as the table, and names the target if any row does."""
    counts = [filled(row) for row in head]
    if not any(counts):
        raise FeatdojoError(f"{origin} is empty.")
    width = median_high(count for count in counts if count)
    naming = [at for at, row in enumerate(head) if names_target(row, target)]
    candidates = naming or range(len(head))
    first, *later = [at for at in candidates if counts[at] > 0.7 * width] or candidates[:1]
    for at in later if naming else ():  # details of an export, then an empty row, then the table
        is_words = not any(map(looks_numeric, head[at]))
        if at < first + 20 and not counts[at - 1] and is_words and head[at] != head[first]:
            return at
    return first


def without_trimmings(grid: Grid, remarks: Remarks) -> Grid:
    """The grid less a row of units under the header, and totals or notes under the data."""
    keep = np.ones(len(grid.lines), bool)
    if len(keep) < 6:
        return grid
    if _is_units(grid.cells(0), [grid.cells(row) for row in range(1, 4)]):
        keep[0] = False
        remarks.notes.append(f"{grid.where(0)}: left out, as it holds units and not data.")
    for row in range(len(keep) - 1, max(3, len(keep) - FOOT_ROWS), -1):
        if not (what := _footer(grid, row)):
            break
        keep[row] = False
        remarks.notes.append(f"{grid.where(row)}: left out, as it holds {what}.")
    return grid.keep(keep)


def _is_units(first: list[str], below: list[list[str]]) -> bool:
    numeric = [at for at in range(len(first)) if all(looks_numeric(row[at]) for row in below)]
    words = [first[at] for at in numeric if first[at].lower() not in NO_VALUE]
    return bool(words) and not any(re.match(r"\W?\d|\W?inf", word) for word in words)


def _footer(grid: Grid, row: int) -> str:
    """What a last row holds, if that is not data."""
    cells = grid.cells(row)
    is_lone = filled(cells) == 1
    for column, cell in zip(grid.columns, cells, strict=True):
        is_total = _TOTAL.fullmatch(cell.casefold())
        if is_total or (is_lone and cell and not looks_numeric(cell)):
            is_new = column.index(column[row]).as_py() == row  # a category stands higher up too
            return ("totals" if is_total else "a footnote") if is_new else ""
    return ""
