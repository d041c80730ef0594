"""Cells as one text, which is what is stored, shown, hashed and run. It is a submission too."""

import ast
import re
import warnings
from collections.abc import Iterable, Iterator
from typing import NamedTuple

HEADER = "# Notebook cells. featdojo runs them from the top, without the labels.\n"
SKIP = "skip-execution"
FILE_NAME = r"\w{1,100}\.py"
HOOKS = ("fit", "augment", "resample")

_MARK = re.compile(
    rf"^# %% (cell \[?\d{{1,9}}\]?|script|judged|{FILE_NAME})(?: # (.*))?$\n?", re.MULTILINE
)
_SKIP_COMMENT = re.compile(rf"^[ \t]*+#[ \t]*+{SKIP}\b", re.MULTILINE | re.IGNORECASE)
_STOP = re.compile(r"the call from line (\d{1,9}), after the scores:((?: -?\d++\.\d++| -)*+)")


class Cell(NamedTuple):
    label: str
    source: str
    note: str = ""  # "skip-execution", or "failed" if its saved outputs show an error
    start: int = 0  # the lines of the listing above its first

    @property
    def is_left_out(self) -> bool:
        return self.note == SKIP or bool(_SKIP_COMMENT.search(self.source))

    def statements(self) -> list[ast.stmt]:
        """Numbered by the listing's lines. Raises `SyntaxError`, numbered by the cell's."""
        try:
            with warnings.catch_warnings(action="ignore"):  # such as for "\d" in a string
                tree = ast.increment_lineno(ast.parse(self.source), self.start)
        except (ValueError, RecursionError, MemoryError) as error:
            raise SyntaxError(str(error) or "it is nested too deeply") from None
        return list(_separate(tree.body))


class Stop(NamedTuple):
    """Ends the cells of a live session at a call like `task.score(f)`. Then `f` is judged."""

    line: int  # of the last cell. Calls are counted from there on
    scores: tuple[float | None, ...]  # what the earlier calls gave, as in a loop over a setting

    def as_cell(self) -> Cell:
        scores = "".join(" -" if score is None else f" {score:.17f}" for score in self.scores)
        return Cell("judged", "", f"the call from line {self.line}, after the scores:{scores}")


def join(cells: Iterable[Cell]) -> str:
    parts = [HEADER]
    for cell in cells:
        source = _MARK.sub(lambda mark: f"# {mark[0][1:]}", cell.source).rstrip()
        parts += [f"# %% {cell.label}", f" # {cell.note}" * bool(cell.note), "\n"]
        parts.append(f"{source}\n\n" * bool(source))
    return "".join(parts)


def split(code: str) -> tuple[list[Cell], Stop | None]:
    top, *parts = _MARK.split(code)
    cells, start = [Cell("script", top)], top.count("\n") + 1
    for label, note, source in zip(parts[::3], parts[1::3], parts[2::3], strict=True):
        cells.append(Cell(label, source, note or "", start))
        start += source.count("\n") + 1
    if not (found := _STOP.fullmatch(cells[-1].note)):
        return cells, None
    scores = tuple(None if score == "-" else float(score) for score in found[2].split())
    return cells[:-1], Stop(int(found[1]), scores)


def place(cells: list[Cell], line: int) -> str:
    """Where a line of the listing stood."""
    cell = next((cell for cell in reversed(cells) if cell.start < line), cells[0])
    return f"{cell.label}, line {max(1, line - cell.start)}".removeprefix("script, ")


def _separate(body: list[ast.stmt]) -> Iterator[ast.stmt]:
    """One missing library must not fail its whole line, nor one use of labels a main guard."""
    for node in body:
        match node:
            case ast.Import(names):
                yield from (ast.copy_location(ast.Import([name]), node) for name in names)
            case ast.ImportFrom(module, names, level):
                parts = (ast.ImportFrom(module, [name], level) for name in names)
                yield from (ast.copy_location(part, node) for part in parts)
            case ast.If(ast.Compare(ast.Name("__name__"), [ast.Eq()], [ast.Constant("__main__")])):
                yield from _separate(node.body)
            case _:
                yield node
