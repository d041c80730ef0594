"""Excel workbooks: the sheet with the data, and its cells."""

import datetime
import re
import zipfile
from pathlib import Path
from typing import Any

import numpy as np
import pyarrow as pa
from python_calamine import CalamineWorkbook

from featdojo.authoring.reading import grid
from featdojo.authoring.reading.grid import Column, Grid, Rows
from featdojo.authoring.reading.numbers import AMBIGUOUS
from featdojo.authoring.reading.samples import reading_as, refuse_shape, refuse_size
from featdojo.authoring.request import Remarks, Request, quoted, some
from featdojo.errors import FeatdojoError, did_you_mean
from featdojo.tasks.unpack import unpacked_size

WORKBOOKS = (".xlsx", ".xlsm", ".xls", ".ods")
MAX_UNPACKED_BYTES = 1 << 30
MAX_SHEET_CELLS = 30_000_000


def read_workbook(path: Path, request: Request, remarks: Remarks) -> Grid:
    sheets = read_sheets(path, request.sheet, fill_merged=path.suffix.lower() != ".ods")
    name = _data_sheet(path, sheets, request.target)
    rows, head = sheets[name], _head(sheets[name])
    if len(sheets) > 1:
        remarks.notes.append(f"Read the sheet {quoted(name)}. --sheet chooses another.")
    at = grid.find_header(str(path), head, request.target, remarks)
    body = rows[at + 1 :]
    columns = [column_of([row[index] for row in body]) for index in range(len(head[at]))]
    lines = np.arange(len(body)) + at + 2
    return Grid(str(path), [grid.tidy(c) for c in head[at]], columns, lines, "row", None)


def read_sheets(
    path: Path, wanted: str | None = None, fill_merged: bool = False
) -> dict[str, Rows]:
    with reading_as(path, "an Excel workbook"):
        _refuse_huge(path)
        with CalamineWorkbook.from_path(path) as book:
            if not (names := _named(path, book.sheet_names, wanted)):
                raise ValueError("it has no sheet")
            return {name: _rows(book, name, fill_merged) for name in names}


def _rows(book: CalamineWorkbook, name: str, fill_merged: bool) -> Rows:
    """A cell that is merged over several rows counts for each of them."""
    sheet = book.get_sheet_by_name(name, load_merged_cells=fill_merged)
    rows: Rows = sheet.to_python(skip_empty_area=False)
    for (top, left), (bottom, right) in sheet.merged_cell_ranges if fill_merged else ():
        if left == right and top < len(rows) and left < len(rows[top]):
            for row in rows[top + 1 : bottom + 1]:
                row[left] = rows[top][left]
    return rows


def _refuse_huge(path: Path) -> None:
    """A sheet is read as a full rectangle, so one stray cell far away can exhaust the memory."""
    if not zipfile.is_zipfile(path):
        return
    with zipfile.ZipFile(path) as archive:
        refuse_size(path, sum(map(unpacked_size, archive.infolist())), MAX_UNPACKED_BYTES)
        for sheet in (name for name in archive.namelist() if "worksheets/" in name):
            xml = archive.read(sheet)
            letters = set(re.findall(rb'<c r="([A-Z]{1,3})\d+"[^<>/]*>', xml))
            last = re.match(
                rb'<c r="[A-Z]+(\d+)', xml[xml.rfind(b'<c r="', 0, xml.rfind(b"</c>")) :]
            )
            if letters and last:
                refuse_shape(path, int(last[1]), max(map(_position, letters)), MAX_SHEET_CELLS)


def _position(letters: bytes) -> int:
    return sum((letter - 64) * 26**power for power, letter in enumerate(reversed(letters)))


def _named(path: Path, names: list[str], wanted: str | None) -> list[str]:
    if wanted is None:
        return names
    if found := [name for name in names if grid.folded(name) == grid.folded(wanted)]:
        return found
    raise FeatdojoError(
        f"{path} has no sheet {quoted(wanted)}.{did_you_mean(wanted, names)} "
        f"Its sheets are {some(names)}."
    )


def _data_sheet(path: Path, sheets: dict[str, Rows], target: str | None) -> str:
    """The sheet that names the target. One that only describes the columns is much smaller."""
    sizes = {name: len(rows) for name, rows in sheets.items()}
    naming = [n for n in sheets if any(grid.names_target(r, target) for r in _head(sheets[n]))]
    largest = max(naming or sheets, key=sizes.__getitem__)
    rivals = [n for n in naming if n == largest or sizes[n] > len(sheets[largest][0]) + 5]
    if len(rivals) > 1:
        raise FeatdojoError(
            f"{path}: the sheets {some(rivals)} each have a column {quoted(target)}. "
            "Choose one with --sheet."
        )
    return largest


def _head(rows: Rows) -> list[list[str]]:
    return [[spelled(cell) for cell in row] for row in rows[: grid.HEAD_ROWS]]


def column_of(cells: list[Any]) -> Column:
    """Numbers if every cell is one. Else text, to be understood as that of a CSV file is."""
    if all(type(cell) in (int, float) or cell == "" for cell in cells):
        return pa.array([None if cell == "" else float(cell) for cell in cells], pa.float64())
    return pa.array([spelled(cell) for cell in cells], pa.large_string())


def spelled(cell: Any) -> str:
    if isinstance(cell, float):
        text = repr(float(cell)).removesuffix(".0")
        return f"{text}0" if re.match(AMBIGUOUS, text) else text  # a true number is never in doubt
    if isinstance(cell, datetime.datetime):
        return cell.isoformat(" ")
    return "" if cell is None else str(cell)
