"""CSV and TSV files, as spreadsheets and people save them."""

import csv
import io
import re
from collections import Counter
from collections.abc import Iterator
from functools import partial
from itertools import islice
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.csv

from featdojo.authoring.decoding import encoding_of
from featdojo.authoring.reading import grid
from featdojo.authoring.reading.grid import Grid
from featdojo.authoring.reading.samples import reading_as, refuse_shape
from featdojo.authoring.request import Remarks, Request, counted, quoted
from featdojo.errors import FeatdojoError
from featdojo.tasks.storage import Array

SEPARATORS = "\t;,| "  # of two that fit equally well, the earlier is less likely to be content
HEAD_BYTES = 1 << 20
LARGEST_INT32 = 2**31 - 1
ADVICE = (
    "If it is a .csv or .tsv file, name its --encoding. Other files must end in .xlsx, .parquet, "
    ".npz or .pickle."
)


class Record(NamedTuple):
    cells: list[str]
    last_line: int


def read_delimited(path: Path, request: Request, remarks: Remarks) -> Grid:
    csv.field_size_limit(LARGEST_INT32)
    content = _utf8(path, request.encoding, remarks)
    if b"\0" in content[:32]:
        raise FeatdojoError(f"Cannot read {path} as text. {ADVICE}")
    # Lines are counted by \n, also within cells. A plain Windows file is spared the copy.
    if b"\r" in content and (b'"' in content or content.count(b"\r") != content.count(b"\n")):
        content = content.replace(b"\r\n", b"\n").replace(b"\r", b"\n")
    start = content[:HEAD_BYTES].decode(errors="ignore")  # it may end inside a letter
    heads = {s: list(islice(_records(start, s), grid.HEAD_ROWS)) for s in SEPARATORS}
    separator = max(SEPARATORS, key=lambda s: _fit([r.cells for r in heads[s]], s, request.target))
    rows = [record.cells for record in heads[separator]]
    header = heads[separator][grid.find_header(str(path), rows, request.target, remarks)]
    content = _unpadded(content, separator.encode())
    table, lines = _body(path, content, separator, header, remarks)
    names = [grid.tidy(cell) for cell in header.cells]
    usual_mark = None if separator == ";" else "."
    return Grid(str(path), names, table.columns, lines, usual_mark=usual_mark)


def _utf8(path: Path, asked: str | None, remarks: Remarks) -> bytes:
    """The file in UTF-8, with its last line ended. Most are that already, and are not copied."""
    content = path.read_bytes()
    encoding = asked or encoding_of(content)
    if not asked and encoding in ("ascii", "utf-8") and content.endswith(b"\n"):
        return content
    try:
        text = content.decode(encoding).removeprefix("\ufeff")
    except LookupError as error:
        raise FeatdojoError(f"--encoding: {quoted(asked)} is unknown. Try cp1252.") from error
    except UnicodeError as error:
        raise FeatdojoError(f"Cannot read {path} as text: {error}. {ADVICE}") from error
    is_guess = not (asked or encoding.lower().startswith("utf"))
    if is_guess and (letter := re.search("[^\0-\x7f]", text)):
        around = text[max(0, letter.start() - 15) : letter.start() + 25]
        remarks.warnings.append(
            f"The file is not UTF-8, so its encoding is a guess. As {encoding} it has "
            f"{quoted(grid.tidy(around))}. If those letters are wrong, save it as CSV UTF-8, or "
            "name its --encoding, such as cp1252."
        )
    return (text if text.endswith(("\n", "\r")) else text + "\n").encode(errors="replace")


def _unpadded(content: bytes, separator: bytes) -> bytes:
    """Without the spaces that Arrow would take for cells, or that would hide a quote from it."""
    if separator == b" ":
        padding = b" +"
    elif b'"' in content and re.search(rb'"(?<=[\n %b] ")' % separator, content):
        padding = b' +(?=")'
    else:
        return content
    # No `(...)*+`, which Python 3.11.2 (Debian 12) gets wrong. Short runs bound the memory instead.
    cell = rb'(?:"(?>[^"]*+(?:""[^"]*+)*)")?[^\n%b]*+[\n%b]' % (separator, separator)
    clean_run = rb"(?:%b)?(%b(?:(?!%b)%b){0,1000})" % (padding, cell, padding, cell)
    return b"".join(re.findall(clean_run, content))


def _records(text: str, separator: str, strict: bool = False) -> Iterator[Record]:
    lines = io.StringIO(text, newline=None)
    reader = csv.reader(lines, delimiter=separator, skipinitialspace=True, strict=strict)
    return (Record(cells, reader.line_num) for cells in reader)


def _fit(rows: list[list[str]], separator: str, target: str | None) -> tuple[bool, int]:
    """How well a separator explains the first rows: it finds the target, and rows are as wide."""
    widths = Counter(len(row) for row in rows if len(row) > 1)
    alike = max(widths.values(), default=0)
    finds_target = any(2 * widths[len(r)] > alike and grid.names_target(r, target) for r in rows)
    if separator == " ":  # any title or sentence has spaces, so they must explain most of the rows
        return finds_target and 2 * alike > len(rows), -1
    return finds_target, alike


def _body(
    path: Path, content: bytes, separator: str, header: Record, remarks: Remarks
) -> tuple[Any, Array]:
    """The rows under the header as an Arrow table of text, and the line on which each starts."""
    count = content.count(b"\n") - header.last_line
    refuse_shape(path, count, len(header.cells))
    with reading_as(path, "a table of text"):
        table, uneven = _even_rows(content, separator, header)
    is_even = np.ones(len(table) + len(uneven), bool)
    is_even[list(uneven)] = False
    heights = np.ones(len(is_even), int)
    if len(heights) != count:  # some cells hold line breaks
        heights[is_even] += sum(
            np.asarray(pc.count_substring(column, "\n").fill_null(0)) for column in table.columns
        )
        heights[~is_even] = [1 + text.count("\n") for text in uneven.values()]
    lines = header.last_line + 1 + np.cumsum(heights) - heights
    _check_quotes(path, content, separator, lines[heights > 1], heights[heights > 1])
    if uneven:
        by_line = dict(zip(lines[~is_even].tolist(), uneven.values(), strict=True))
        evened = _evened(path, by_line, separator, header.cells, remarks)
        table = pa.concat_tables([table, pa.table(evened, table.schema)])
        table = table.take(np.argsort(np.r_[lines[is_even], lines[~is_even]], kind="stable"))
    return table, lines


def _even_rows(content: bytes, separator: str, header: Record) -> tuple[Any, dict[int, str]]:
    """The rows that are as wide as the header, and the text of the others by their position."""
    names, uneven = [str(at) for at in range(len(header.cells))], {}

    def set_aside(row: Any) -> str:
        uneven[row.number - header.last_line - 1] = row.text
        return "skip"

    layout = pyarrow.csv.ParseOptions(
        delimiter=separator, ignore_empty_lines=False, newlines_in_values=b'"' in content
    )
    as_text = pyarrow.csv.ConvertOptions(
        column_types=dict.fromkeys(names, pa.large_string()),
        strings_can_be_null=True,
        null_values=[""],
    )
    blocks = partial(pyarrow.csv.ReadOptions, column_names=names, skip_rows=header.last_line)
    try:
        parallel = blocks(block_size=max(1 << 22, len(names) << 12))
        return pyarrow.csv.read_csv(pa.py_buffer(content), parallel, layout, as_text), uneven
    except pa.ArrowInvalid:  # Arrow numbers the rows only when it reads them in one go
        layout.invalid_row_handler = set_aside
        at_once = blocks(use_threads=False, block_size=min(len(content) + 1, LARGEST_INT32))
        return pyarrow.csv.read_csv(pa.py_buffer(content), at_once, layout, as_text), uneven


def _evened(
    path: Path, rows: dict[int, str], separator: str, names: list[str], remarks: Remarks
) -> list[list[str]]:
    """The columns of these rows, which are given by line. Missing cells are empty."""
    width, values, short = len(names), [], []
    named = max(at for at, name in enumerate(names) if name.strip()) + 1
    for line, cells in zip(rows, csv.reader(rows.values(), delimiter=separator), strict=True):
        if "".join(cells[width:]).strip():
            raise FeatdojoError(
                f"{path}, line {line}: {len(cells)} values, but the header names {width} columns: "
                f"{quoted(rows[line].strip())}. A value that holds {quoted(separator)} "
                "needs quotes around it, and each column needs a name."
            )
        if len(cells) < named and grid.filled(cells) > 1:
            short.append(line)
        values += (cells + [""] * width)[:width]
    if short:
        remarks.warnings.append(
            f"{counted(len(short), 'row')} with fewer values than the header (first: line "
            f"{short[0]}). The last columns were taken as missing there."
        )
    return [values[at::width] for at in range(width)]


def _check_quotes(path: Path, content: bytes, separator: str, lines: Array, heights: Array) -> None:
    """A quote that is left open swallows the rows after it, and so makes one of several lines."""
    if not len(lines):
        return
    starts = np.r_[0, np.flatnonzero(np.frombuffer(content, np.uint8) == ord("\n")) + 1]
    for line, height in zip(lines, heights, strict=True):
        text = content[starts[line - 1] : starts[min(line - 1 + height, len(starts) - 1)]].decode()
        try:
            list(_records(text, separator, strict=True))
        except csv.Error as error:
            start = quoted(text.partition("\n")[0].strip())
            raise FeatdojoError(
                f"{path}, line {line}: a quote is opened and not closed: {start}."
            ) from error
