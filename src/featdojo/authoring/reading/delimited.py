"""CSV and TSV files, as spreadsheets and people save them."""

import codecs
import csv
import io
import re
from collections import Counter
from collections.abc import Iterable, Iterator
from itertools import islice
from pathlib import Path
from typing import NamedTuple

import chardet
import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.csv

from featdojo.authoring.reading import grid
from featdojo.authoring.reading.grid import Column, Grid
from featdojo.authoring.reading.samples import refuse_shape
from featdojo.authoring.request import Remarks, Request, counted, quoted
from featdojo.errors import FeatdojoError
from featdojo.tasks.storage import Array

SEPARATORS = "\t;,| "  # of two that fit equally well, the earlier is less likely to be content
HEAD_BYTES = 1 << 20
FOOT_BYTES = 2000
# What Excel most often saves in. Each further candidate makes the guess less sure.
ENCODINGS = (
    *("ascii", "utf-8", "utf-8-sig", "utf-16", "mac-roman", "gb18030"),
    *(f"cp{page}" for page in (*range(1250, 1257), 932, 949)),
)
WESTERN = b"the price and the name of the town"  # tips a lone £ or à towards Windows-1252
ADVICE = (
    "If it is a .csv or .tsv file, name its --encoding. Other files must end in .xlsx, .parquet, "
    ".npz or .pickle."
)


class Record(NamedTuple):
    cells: list[str]
    first_line: int
    last_line: int


def read_delimited(path: Path, request: Request, remarks: Remarks) -> Grid:
    try:
        return _grid(path, _utf8(path, request.encoding, remarks), request, remarks)
    except UnicodeError as error:
        raise FeatdojoError(f"Cannot read {path} as text: {error}. {ADVICE}") from error


def _grid(path: Path, content: bytes, request: Request, remarks: Remarks) -> Grid:
    if b"\0" in content[:32]:
        raise FeatdojoError(f"Cannot read {path} as text. {ADVICE}")
    csv.field_size_limit(2**31 - 1)
    start = _lines(codecs.utf_8_decode(content[:HEAD_BYTES])[0])  # which may end inside a letter
    heads = {s: list(islice(_records(start, s), grid.HEAD_ROWS)) for s in SEPARATORS}
    separator = max(SEPARATORS, key=lambda s: _fit([r.cells for r in heads[s]], s, request.target))
    rows = [record.cells for record in heads[separator]]
    at = grid.find_header(str(path), rows, request.target)
    grid.note_title(rows[:at], remarks)
    header = heads[separator][at]
    columns, lines = _regular_rows(path, content, separator, header) or _irregular_rows(
        path, _lines(content.decode()), separator, header, remarks
    )
    names = [grid.tidy(cell) for cell in header.cells]
    return Grid(str(path), names, columns, lines, usual_mark=None if separator == ";" else ".")


def _utf8(path: Path, encoding: str | None, remarks: Remarks) -> bytes:
    """The file in UTF-8, as Arrow reads it. Most files are that already, and are not copied."""
    content = path.read_bytes()
    name = encoding or chardet.detect(_words(content), include_encodings=ENCODINGS)["encoding"]
    if name in (None, "ascii", "utf-8"):
        return content.removeprefix(codecs.BOM_UTF8)
    if not (encoding or str(name).lower().startswith("utf")):
        remarks.notes.append(f"Read the text as {name}. If letters look wrong, use --encoding.")
    try:
        return content.decode(str(name)).removeprefix("\ufeff").encode()
    except LookupError as error:
        raise FeatdojoError(f"--encoding: {quoted(name)} is unknown. Try cp1252.") from error


def _words(content: bytes) -> bytes:
    """A sample that reads like prose. chardet's statistics drown in digits and repeated cells."""
    start = max(0, int(np.argmax(np.frombuffer(content, np.uint8) > 127)) - 1000)
    words = re.split(rb"[\d.,;\0-\x1f-]+", content[start : start + 200_000])
    return b" ".join([*dict.fromkeys(words), WESTERN])


def _lines(text: str) -> list[str]:
    return io.StringIO(text, newline=None).readlines()


def _records(lines: Iterable[str], separator: str, strict: bool = False) -> Iterator[Record]:
    reader = csv.reader(lines, delimiter=separator, skipinitialspace=True, strict=strict)
    first = 1
    for cells in reader:
        yield Record(cells, first, reader.line_num)
        first = reader.line_num + 1


def _fit(rows: list[list[str]], separator: str, target: str | None) -> tuple[bool, int]:
    """How well a separator explains the first rows: it finds the target, and rows are as wide."""
    widths = Counter(len(row) for row in rows if len(row) > 1)
    alike = max(widths.values(), default=0)
    finds_target = any(grid.names_target(r, target) and 2 * widths[len(r)] > alike for r in rows)
    if separator == " ":  # any title or sentence has spaces, so they must explain most of the rows
        return finds_target and 2 * alike > len(rows), -1
    return finds_target, alike


def _regular_rows(
    path: Path, content: bytes, separator: str, header: Record
) -> tuple[list[Column], Array] | None:
    """Arrow is quick, but only for a file in which each row is full."""
    has_quotes = b'"' in content
    if separator == " " or (has_quotes and re.search(rb'[,;|\t] +"', content[:HEAD_BYTES])):
        return None
    content = _with_full_footer(content, separator.encode(), len(header.cells))
    ends = content.count(b"\n") or content.count(b"\r")
    count = ends + (content[-1] not in b"\r\n") - header.last_line
    refuse_shape(path, count, len(header.cells))
    names = [str(at) for at in range(len(header.cells))]
    try:
        table = pyarrow.csv.read_csv(
            pa.py_buffer(content),
            pyarrow.csv.ReadOptions(
                column_names=names,
                skip_rows=header.last_line,
                block_size=max(1 << 22, len(names) << 12),
            ),
            pyarrow.csv.ParseOptions(
                delimiter=separator, ignore_empty_lines=False, newlines_in_values=has_quotes
            ),
            pyarrow.csv.ConvertOptions(
                column_types=dict.fromkeys(names, pa.large_string()),
                strings_can_be_null=True,
                null_values=[""],
            ),
        )
    except pa.ArrowInvalid:
        return None
    if len(table) == count:
        return table.columns, np.arange(count) + header.last_line + 1
    return _tall_rows(path, content, separator, table.columns, header.last_line + 1, count)


def _tall_rows(
    path: Path, content: bytes, separator: str, columns: list[Column], start: int, count: int
) -> tuple[list[Column], Array] | None:
    """Rows with line breaks in their cells, if those explain all `count` lines from `start`."""
    breaks = [np.asarray(pc.count_substring(column, "\n").fill_null(0)) for column in columns]
    heights = 1 + np.sum(breaks, axis=0)
    if heights.sum() != count:
        return None
    lines, source = start + np.cumsum(heights) - heights, content.split(b"\n")
    for first, height in zip(lines[heights > 1], heights[heights > 1], strict=True):
        row = b"\n".join(source[first - 1 : first - 1 + height])
        _check_quotes(path, _lines(row.decode()), separator, first)
    pairs = zip(columns, breaks, strict=True)
    return [pc.replace_substring(c, "\r\n", "\n") if own.any() else c for c, own in pairs], lines


def _with_full_footer(content: bytes, separator: bytes, width: int) -> bytes:
    """Footnotes as full rows, so that they do not send a large file the slow way."""
    last_quote = content.rfind(b'"')  # a line before it may be part of a cell
    cut = content.find(b"\n", max(0, last_quote, len(content) - FOOT_BYTES)) + 1
    lines = content[cut:].splitlines() if cut else []
    full = [
        line + separator * (width - 1) if line and separator not in line else line for line in lines
    ]
    return content if full == lines else content[:cut] + b"\n".join(full)


def _irregular_rows(
    path: Path, source: list[str], separator: str, header: Record, remarks: Remarks
) -> tuple[list[Column], Array]:
    width = len(header.cells)
    refuse_shape(path, len(source), width)
    values: list[str] = []
    lines, short = [], []
    for cells, first, last in _records(source, separator):
        if first <= header.last_line:
            continue
        if last > first:
            _check_quotes(path, source[first - 1 : last], separator, first)
        if len(cells) > width and grid.filled(cells[width:]):
            raise FeatdojoError(
                f"{path}, line {first}: {len(cells)} values, but the header names {width} columns: "
                f"{quoted(source[first - 1].strip())}. A value that holds {quoted(separator)} "
                "needs quotes around it, and each column needs a name."
            )
        if (
            len(cells) < width
            and grid.filled(cells) > 1
            and grid.filled(header.cells[len(cells) :])
        ):
            short.append(first)
        values += cells if len(cells) == width else (cells + [""] * width)[:width]
        lines.append(first)
    if short:
        remarks.warnings.append(
            f"{counted(len(short), 'row')} with fewer values than the header (first: line "
            f"{short[0]}). The last columns were taken as missing there."
        )
    columns = [pa.array(values[at::width], pa.large_string()) for at in range(width)]
    return columns, np.array(lines, int)


def _check_quotes(path: Path, lines: list[str], separator: str, first: int) -> None:
    """A quote that is left open would swallow the rows after it."""
    try:
        list(_records(lines, separator, strict=True))
    except csv.Error as error:
        raise FeatdojoError(
            f"{path}, line {first}: a quote is opened and not closed: {quoted(lines[0].strip())}."
        ) from error
