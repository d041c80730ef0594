"""CSV and TSV files, as spreadsheets and people save them."""

import csv
import io
from collections import Counter
from collections.abc import Iterator
from itertools import islice
from pathlib import Path
from typing import NamedTuple

import chardet
import numpy as np
import pyarrow as pa
import pyarrow.csv

from featdojo.authoring.reading import grid
from featdojo.authoring.reading.grid import Column, Grid
from featdojo.authoring.reading.samples import refuse_shape
from featdojo.authoring.request import Remarks, Request, counted, quoted
from featdojo.errors import FeatdojoError
from featdojo.tasks.storage import Array

SEPARATORS = "\t;,| "  # of two that fit equally well, the earlier is less likely to be content
HEAD_CHARACTERS = 1 << 20
# What Excel saves in, around the world.
ENCODINGS = (
    *("utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-16-be", "utf-32", "mac-roman", "cp850"),
    *(f"cp{page}" for page in (*range(1250, 1259), 874, 932, 949)),
    *("gb18030", "big5"),
)


class Record(NamedTuple):
    cells: list[str]
    first_line: int
    last_line: int


def read_delimited(path: Path, request: Request, remarks: Remarks) -> Grid:
    text = _decoded(path, request.encoding, remarks)
    if "\r" in text:
        text = text.replace("\r\n", "\n").replace("\r", "\n")
    csv.field_size_limit(2**31 - 1)
    heads = {
        s: list(islice(_records(text[:HEAD_CHARACTERS], s), grid.HEAD_ROWS)) for s in SEPARATORS
    }
    separator = max(SEPARATORS, key=lambda s: _fit([r.cells for r in heads[s]], s, request.target))
    rows = [record.cells for record in heads[separator]]
    at = grid.find_header(str(path), rows, request.target)
    grid.note_title(rows[:at], remarks)
    header = heads[separator][at]
    body = "".join(text.split("\n", header.last_line)[header.last_line :]).rstrip("\n")
    refuse_shape(path, body.count("\n") + 1, len(header.cells))
    columns, lines = _regular_rows(body, separator, header) or _irregular_rows(
        path, body, separator, header, remarks
    )
    names = [grid.tidy(cell) for cell in header.cells]
    return Grid(str(path), names, columns, lines, usual_mark=None if separator == ";" else ".")


def _decoded(path: Path, encoding: str | None, remarks: Remarks) -> str:
    content = path.read_bytes()
    name = encoding or chardet.detect(
        content, max_bytes=len(content), include_encodings=ENCODINGS, compat_names=False
    ).get("encoding")
    if not name:
        raise FeatdojoError(
            f"{path} is not a text file. `task new` reads .csv, .tsv, .xlsx, .parquet, .npz and "
            ".pickle files, and goes by the ending of the name."
        )
    try:
        text = content.decode(name).removeprefix("\ufeff")
    except (UnicodeError, LookupError) as error:
        raise FeatdojoError(f"Cannot read {path} as {name}: {error}. Check --encoding.") from error
    if not (encoding or name.startswith("utf") or text.isascii()):
        remarks.notes.append(f"Read the text as {name}. If letters look wrong, use --encoding.")
    return text


def _records(text: str, separator: str, above: int = 0, strict: bool = False) -> Iterator[Record]:
    reader = csv.reader(
        io.StringIO(text), delimiter=separator, skipinitialspace=True, strict=strict
    )
    first = above + 1
    for cells in reader:
        yield Record(cells, first, above + reader.line_num)
        first = above + reader.line_num + 1


def _fit(rows: list[list[str]], separator: str, target: str | None) -> tuple[bool, int]:
    """How well a separator explains the first rows: it finds the target, and rows are as wide."""
    widths = Counter(len(row) for row in rows if len(row) > 1)
    alike = max(widths.values(), default=0)
    finds_target = any(grid.names_target(r, target) and 2 * widths[len(r)] > alike for r in rows)
    if separator == " ":  # any title or sentence has spaces, so they must explain most of the rows
        return finds_target and 2 * alike > len(rows), -1
    return finds_target, alike


def _regular_rows(body: str, separator: str, header: Record) -> tuple[list[Column], Array] | None:
    """Arrow is quick, but only for a file in which each line is one full row."""
    if separator == " " or ('"' in body and (f'{separator} "' in body or '  "' in body)):
        return None
    names = [str(at) for at in range(len(header.cells))]
    try:
        table = pyarrow.csv.read_csv(
            pa.py_buffer(body.encode()),
            pyarrow.csv.ReadOptions(column_names=names, block_size=16 << 20),
            pyarrow.csv.ParseOptions(delimiter=separator, ignore_empty_lines=False),
            pyarrow.csv.ConvertOptions(column_types=dict.fromkeys(names, pa.large_string())),
        )
    except pa.ArrowInvalid:
        return None
    if len(table) != body.count("\n") + 1:
        return None
    return table.columns, np.arange(len(table)) + header.last_line + 1


def _irregular_rows(
    path: Path, body: str, separator: str, header: Record, remarks: Remarks
) -> tuple[list[Column], Array]:
    width, above, source = len(header.cells), header.last_line, body.split("\n")
    columns: list[list[str]] = [[] for _ in range(width)]
    lines, short = [], []
    for cells, first, last in _records(body, separator, above):
        if last > first:
            _check_quotes(
                path, "\n".join(source[first - above - 1 : last - above]), separator, first
            )
        if len(cells) > width and grid.filled(cells[width:]):
            raise FeatdojoError(
                f"{path}, line {first}: {len(cells)} values, but the header names {width} columns: "
                f"{quoted(source[first - above - 1])}. A value that holds {quoted(separator)} "
                "needs quotes around it, and each column needs a name."
            )
        if (
            len(cells) < width
            and grid.filled(cells) > 1
            and grid.filled(header.cells[len(cells) :])
        ):
            short.append(first)
        for column, cell in zip(columns, cells + [""] * (width - len(cells)), strict=False):
            column.append(cell)
        lines.append(first)
    if short:
        remarks.warnings.append(
            f"{counted(len(short), 'row')} with fewer values than the header (first: line "
            f"{short[0]}). The last columns were taken as missing there."
        )
    return [pa.array(column, pa.large_string()) for column in columns], np.array(lines, int)


def _check_quotes(path: Path, record: str, separator: str, line: int) -> None:
    """A quote that is left open would swallow the rows after it."""
    try:
        list(_records(record, separator, strict=True))
    except csv.Error as error:
        raise FeatdojoError(
            f"{path}, line {line}: a quote is opened and not closed: {quoted(record)}."
        ) from error
