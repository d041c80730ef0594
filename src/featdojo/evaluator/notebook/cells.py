"""From a notebook file to parsed cells. IPython's extras are removed, and every line stays put."""

import ast
import contextlib
import re
import sys
import warnings
from dataclasses import dataclass, replace
from functools import cached_property
from typing import NamedTuple

import msgspec

from featdojo.evaluator.parse_cost import too_costly

MAX_CELLS = 10_000
BYTES_PER_TOKEN = 4  # as in ordinary code. The parser needs up to 1 KiB of memory for each token
OUTSIDE = "_from_ipython_"  # stands for a call to a magic or the shell that yields something

_CODE_CELL_MAGIC = re.compile(r"%%(time|prun|capture)\b")
_TIMED = re.compile(r"^(\s*+(?:[\w ,.]++=\s*+)?)%(?:time|prun)\s+(?:-\S+\s+)*")
_CAPTURED = re.compile(r"\s*+[\w ,.()\[\]]++=\s*+(?=[!%])")
_RESTORED = re.compile(r"%store\s+-r\s+(\w[\w ]*)")
_IMPORTING = re.compile(r"%(run|store\s+-r)\b")
_WORD_OR_SIGN = re.compile(r"\d++\.\d++|\w++|[#=*]++|\r?\n|\r|\S")
_HELP = re.compile(r"[\w.*]++\?\??\s*$")
_COLOUR = re.compile(r"\x1b\[[\d;]*+m")
_ARROW = re.compile(r"^-*+> *+(\d{1,7})\b(.*)", re.MULTILINE)  # in a traceback: "----> 3 K = f()"
_SCORE = re.compile(r"^Score (-?\d{1,30}\.\d{4}) \([^\n]{1,60} on validation", re.MULTILINE)
_QUOTE_OR_BRACKET = re.compile(r"""\\.?|'''|\"\"\"|['"#()\[\]{}]""")


class Unusable(Exception):
    """Why a notebook cannot be judged, in words for the student."""


class Line(NamedTuple):
    text: str
    place: str = ""  # where it stood, if the student wrote it


@dataclass(frozen=True)
class Cell:
    label: str
    lines: list[str]  # as Python
    body: list[ast.stmt]
    error: tuple[int, str] | None = None  # the line and the complaint, if it is no Python
    run: int = 0  # the execution count, or 0 if it has not been run
    failed_at: int = sys.maxsize  # the line at which an error ended that run
    score: str = ""  # the validation score that its outputs show, if they show just one

    def place(self, line: int) -> str:
        return f"{self.label}, line {line}" if self.label else f"line {line}"

    @cached_property
    def size(self) -> int:
        return sum(map(len, self.lines)) + len(self.lines)

    @cached_property
    def _encoded(self) -> list[bytes]:
        return [line.encode() for line in self.lines]  # the parser counts columns in bytes

    def text(self, node: ast.stmt | ast.expr) -> list[str]:
        """A node's lines, from its own first column, with a comment that ends the last one."""
        *lines, last = self._encoded[node.lineno - 1 : node.end_lineno]
        end = node.end_col_offset or 0
        is_comment = isinstance(node, ast.stmt) and last[end : end + 80].lstrip().startswith(b"#")
        if not lines:
            return [last[node.col_offset : None if is_comment else end].decode()]
        lines = [lines[0][node.col_offset :], *lines[1:], last if is_comment else last[:end]]
        return [line.decode() for line in lines]


class _StoredCell(msgspec.Struct):
    cell_type: str
    source: str | list[str] = ""
    execution_count: int | None = None
    outputs: msgspec.Raw = msgspec.Raw(b"[]")  # a damaged output is no reason to refuse the code


class _StoredData(msgspec.Struct):
    text: str | list[str] = msgspec.field(name="text/plain", default="")


class _StoredOutput(msgspec.Struct):
    output_type: str  # required, so that a file cannot hold millions of empty outputs
    traceback: tuple[str, ...] = ()
    text: str | list[str] = ""  # what was printed
    data: _StoredData | None = None


class _StoredNotebook(msgspec.Struct):
    cells: list[_StoredCell]


def read_cells(content: bytes, code_bytes: int) -> list[Cell]:
    """The code cells, numbered as editors do: from 1, and counting text cells too."""
    try:
        stored = msgspec.json.decode(content.decode("utf-8-sig"), type=_StoredNotebook).cells
    except (ValueError, RecursionError, msgspec.DecodeError) as error:
        raise Unusable(
            f"this is not a notebook, or it is damaged ({str(error)[:200]}). Open it in Jupyter or "
            "Colab and save it again as .ipynb."
        ) from None
    if len(stored) > MAX_CELLS:
        raise Unusable(f"the notebook has more than {MAX_CELLS:,} cells.")
    code = [
        (number, cell.source if isinstance(cell.source, str) else "".join(cell.source), cell)
        for number, cell in enumerate(stored, start=1)
        if cell.cell_type == "code"
    ]
    _check_size([source for _, source, _ in code], code_bytes)
    return [_as_run(parse_cell(f"cell {n}", source), cell) for n, source, cell in code]


def was_restarted(cells: list[Cell]) -> bool:
    """A kernel gives no count twice, and those of two kernels tell nothing about the order."""
    runs = [cell.run for cell in cells if cell.run]
    return len(set(runs)) < len(runs)


def _check_size(sources: list[str], code_bytes: int) -> None:
    """Python's parser runs in the judge's own process, so it gets nothing that costs it dearly."""
    size, tokens = sum(map(len, sources)), code_bytes // BYTES_PER_TOKEN
    if size > code_bytes:
        raise Unusable(f"its cells hold more than {code_bytes >> 10:,} KiB of code.")
    if size > tokens and sum(len(_WORD_OR_SIGN.findall(source)) for source in sources) > tokens:
        raise Unusable(f"its cells hold more than {tokens:,} words, signs and lines of code.")
    if cause := too_costly(*sources):
        raise Unusable(f"{cause}. Split it up.")


def _as_run(cell: Cell, stored: _StoredCell) -> Cell:
    cell = replace(cell, run=max(0, stored.execution_count or 0))
    with contextlib.suppress(ValueError, RecursionError, msgspec.DecodeError):
        outputs = msgspec.json.decode(stored.outputs, type=list[_StoredOutput])
        scores = _SCORE.findall("\n".join("".join((out.data or out).text) for out in outputs))
        cell = replace(cell, score=scores[0] if len(scores) == 1 else "")
        traceback = _COLOUR.sub("", "\n".join(line for out in outputs for line in out.traceback))
        # Of chained errors, the last is the one that starts in the cell.
        if arrow := _ARROW.search(traceback.rpartition("(most recent call last)")[2]):
            number, code = int(arrow[1]), arrow[2].strip()
            if 0 < number <= len(cell.lines) and cell.lines[number - 1].strip() == code:
                return replace(cell, failed_at=number)
    return cell  # it ran well, or has been edited since


def parse_cell(label: str, source: str) -> Cell:
    lines = _as_python(re.split(r"\r\n?|\n", source))
    try:
        with warnings.catch_warnings(action="ignore"):  # such as for "\d" in a string
            return Cell(label, lines, ast.parse("\n".join(lines)).body)
    except SyntaxError as error:
        complaint = error.lineno or 1, f"{type(error).__name__}: {error.msg}"
    except (RecursionError, MemoryError):
        complaint = 1, "it is nested too deeply"
    except ValueError as error:
        complaint = 1, str(error)
    return Cell(label, lines, [], complaint)


def _as_python(lines: list[str]) -> list[str]:
    for number, line in enumerate(lines):
        start = line.lstrip()
        if _CODE_CELL_MAGIC.match(start):
            lines[number] = ""
        elif start.startswith("%%"):  # the rest is for another program
            return [""] * len(lines)
        elif start and not start.startswith("#"):
            if indent := line[: len(line) - len(start)]:  # IPython forgives an indented cell
                lines = [other.removeprefix(indent) for other in lines]
            break
    scanner, python, in_magic = _Scanner(), [], False
    for line in lines:
        replacement = "" if in_magic else _replace_magic(line) if scanner.between else line
        in_magic = replacement != line and line.endswith("\\") and not replacement.endswith("\\")
        scanner.read(replacement)
        python.append(replacement)
    return python


def _replace_magic(line: str) -> str:
    line = _TIMED.sub(r"\1", line, count=1)
    start = line.lstrip()
    indent = line[: len(line) - len(start)]
    if captured := _CAPTURED.match(line):
        return f"{captured[0]}{OUTSIDE}()"
    if restored := _RESTORED.match(start):
        return f"{indent}{' = '.join(restored[1].split())} = {OUTSIDE}()"
    if _IMPORTING.match(start) and not indent:
        return f"from {OUTSIDE} import *"
    if start.startswith("%pylab") and not indent:
        return "import numpy; import numpy as np; from pylab import *"
    return f"{indent}pass" if start.startswith(("%", "!", "?")) or _HELP.match(start) else line


class _Scanner:
    """Follows strings and brackets: inside them, a line that starts with % is no magic."""

    def __init__(self) -> None:
        self._quote, self._depth = "", 0
        self.between = True  # whether the next line starts a statement

    def read(self, line: str) -> None:
        continued = False
        for token in _QUOTE_OR_BRACKET.findall(line):
            continued = token == "\\"
            if self._quote:
                self._quote = "" if token.startswith(self._quote) else self._quote
            elif token == "#":
                break
            elif token[0] in "'\"":
                self._quote = token
            elif token[0] != "\\":
                self._depth = max(0, self._depth + (1 if token in "([{" else -1))
        if len(self._quote) == 1 and not continued:
            self._quote = ""
        self.between = not (self._quote or self._depth or continued)
