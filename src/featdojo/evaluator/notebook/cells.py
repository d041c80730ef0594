"""From a notebook file to parsed cells. IPython's extras are removed, and every line stays put."""

import ast
import re
import warnings
from dataclasses import dataclass
from functools import cached_property

import msgspec

MAX_CELLS = 10_000
MAX_F_STRING_WORK = 10**9  # Python 3.11 reads an f-string in time of fields × length
OUTSIDE = "_from_ipython_"  # stands for a call to a magic or the shell that yields something

_CODE_CELL_MAGIC = re.compile(r"%%(time|prun|capture)\b")
_TIMED = re.compile(r"^(\s*+(?:[\w ,.]++=\s*+)?)%(?:time|prun)\s+(?:-\S+\s+)*")
_CAPTURED = re.compile(r"\s*+[\w ,.()\[\]]++=\s*+(?=[!%])")
_RESTORED = re.compile(r"%store\s+-r\s+(\w[\w ]*)")
_IMPORTING = re.compile(r"%(run|store\s+-r)\b")
_F_STRING = re.compile(r"""\b(?:f|fr|rf)['"]""", re.IGNORECASE)
_HELP = re.compile(r"[\w.*]++\?\??\s*$")
_TOKEN = re.compile(r"""\\.?|'''|\"\"\"|['"#()\[\]{}]""")


class Unusable(Exception):
    """Why a notebook cannot be judged, in words for the student."""


@dataclass(frozen=True)
class Cell:
    label: str
    lines: list[str]  # as Python
    body: list[ast.stmt]
    error: tuple[int, str] | None = None  # the line and the complaint, if it is no Python
    run: int | None = None  # the execution count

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
    if sum(len(source) for _, source, _ in code) > code_bytes:
        raise Unusable(f"its cells hold more than {code_bytes >> 10:,} KiB of code.")
    formatted = (source for _, source, _ in code if _F_STRING.search(source))
    if sum(source.count("{") * len(source) for source in formatted) > MAX_F_STRING_WORK:
        raise Unusable("a cell is too long, with too many braces and f-strings. Split it up.")
    return [parse_cell(f"cell {n}", source, cell.execution_count) for n, source, cell in code]


def parse_cell(label: str, source: str, run: int | None = None) -> Cell:
    lines = _as_python(re.split(r"\r\n?|\n", source))
    try:
        with warnings.catch_warnings(action="ignore"):  # such as for "\d" in a string
            return Cell(label, lines, ast.parse("\n".join(lines)).body, run=run)
    except SyntaxError as error:
        complaint = error.lineno or 1, f"{type(error).__name__}: {error.msg}"
    except (RecursionError, MemoryError):
        complaint = 1, "it is nested too deeply"
    except ValueError as error:
        complaint = 1, str(error)
    return Cell(label, lines, [], complaint, run)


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
        for token in _TOKEN.findall(line):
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
