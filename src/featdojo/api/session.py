"""The cells or script that made a live function, as a submission that makes it again."""

import ast
import contextlib
import functools
import inspect
import linecache
import re
import sys
import traceback
from collections.abc import Iterator
from pathlib import Path
from types import FrameType
from typing import Any, NamedTuple

from featdojo.evaluator.notebook import listing
from featdojo.evaluator.notebook.libraries import called
from featdojo.evaluator.notebook.listing import Cell, Stop
from featdojo.evaluator.notebook.magics import as_python
from featdojo.evaluator.submission import Submission
from featdojo.leaderboard.flags.needed import Dependencies

_failures: dict[int, int] = {}  # for each cell that raised an error: at which line
_scores: dict[object, list[float | None]] = {}  # those that the running statement has had


class Program(NamedTuple):
    submission: Submission
    is_plain: bool = False  # it is only definitions, imports and typed values
    uses_labels: bool = False
    is_whole: bool = False  # it has all that ran, and not only what the function depends on


def _shell() -> Any:
    return sys.modules["IPython"].get_ipython() if "IPython" in sys.modules else None


def note_failures() -> None:
    """From now on, keep track of the cells that did not run to their end."""
    if (shell := _shell()) and _note_failure not in shell.events.callbacks["post_run_cell"]:
        shell.events.register("post_run_cell", _note_failure)


def _note_failure(result: Any) -> None:
    if error := result.error_before_exec or result.error_in_exec:
        frames = traceback.walk_tb(error.__traceback__)
        lines = (line for frame, line in frames if frame.f_globals is _shell().user_global_ns)
        _failures[result.execution_count] = next(lines, 1)


class Session:
    """The code that has run up to a call: an IPython session's cells, or else the caller's file."""

    def __init__(self, caller: FrameType) -> None:
        self.caller, shell = caller, _shell()
        frames = [
            frame
            for frame, _ in traceback.walk_stack(caller)
            if frame.f_globals is caller.f_globals
        ]
        self._top = next((f for f in frames if not f.f_code.co_flags & inspect.CO_OPTIMIZED), None)
        self._line = self._top.f_lineno if self._top else sys.maxsize
        if shell and caller.f_globals is shell.user_global_ns:
            self.name, self._history = "your notebook", shell.history_manager.input_hist_parsed
            typed = enumerate(shell.history_manager.input_hist_raw)
            self.cells = [_as_run(count, text) for count, text in typed]
            is_timed = self._top and self._top.f_code.co_filename.startswith("<timed")
            if is_timed or self.cells[-1].source.startswith("# %%"):
                self._line = _last_call(self.cells[-1])
        else:
            self.name, self._history = Path(caller.f_code.co_filename).name, []
            self.cells = [Cell("script", _text(caller.f_code.co_filename))]
        running = [s for s in _statements(self.cells[-1]) if (s.end_lineno or 0) >= self._line]
        self._running = running[0] if running else None
        key = self.name, len(self.cells), getattr(self._running, "lineno", 0)
        self.scores = _scores.pop(key, [])
        _scores.clear()
        _scores[key] = self.scores

    def source_of(self, filename: str) -> Cell:
        """The text behind a code object, under the name that the user knows it by."""
        text, name = _text(filename), Path(filename).name
        counts = [count for count, cell in enumerate(self._history) if cell.strip() == text.strip()]
        is_other = name != self.name and re.fullmatch(listing.FILE_NAME, name)
        return Cell(f"cell [{counts[-1]}]" if counts else name if is_other else "script", text)

    def programs(self, features: Any) -> Iterator[Program]:
        """The ways to make this function again, the likeliest first."""
        name = next(
            (k for k, v in self.caller.f_globals.items() if v is features and k[0] != "_"), ""
        )
        *earlier, last = self.cells
        running, lines = self._running, last.source.split("\n")
        before = [*earlier, last._replace(source=_cut(last, self._line))]
        ways: list[tuple[list[Cell], str, Stop | None]] = []
        if argument := _argument(running) if self.caller is self._top else None:
            is_named = isinstance(argument, ast.Name)
            added = [] if is_named else [Cell("script", f"scored = {ast.unparse(argument)}")]
            ways.append((before + added, ast.unparse(argument) if is_named else "scored", None))
        elif running:
            whole = last._replace(source="\n".join(lines[: running.end_lineno]))
            ways.append(([*earlier, whole], "features", Stop(running.lineno, tuple(self.scores))))
        if name and not argument:
            ways.append((before, name, None))
        if inspect.isfunction(features):
            ways += self._from_its_file(features)
        for only_needed in (True, False):
            yield from (self._program(*way, only_needed=only_needed) for way in ways)

    def _from_its_file(self, function: Any) -> list[tuple[list[Cell], str, None]]:
        """For a function of another module, or one that was made inside a function."""
        cell, code = self.source_of(function.__code__.co_filename), function.__code__
        if function.__globals__.get(function.__name__) is function:
            return [([cell], function.__name__, None)] * (
                function.__globals__ is not self.caller.f_globals
            )
        nodes = (node for statement in _statements(cell) for node in ast.walk(statement))
        found = [
            n
            for n in nodes
            if isinstance(n, ast.FunctionDef | ast.Lambda) and n.lineno == code.co_firstlineno
        ]
        if self._top or len(found) != 1:
            return []
        text = "scored = " * isinstance(found[0], ast.Lambda) + ast.unparse(found[0])
        return [([cell, Cell("script", text)], getattr(found[0], "name", "scored"), None)]

    def _program(
        self, cells: list[Cell], entry: str, stop: Stop | None, *, only_needed: bool
    ) -> Program:
        parsed = [_statements(cell) for cell in cells]
        statements = [statement for some in parsed for statement in some]
        dependencies = Dependencies(statements)
        needed = dependencies.needed(entry, [len(statements) - 1] if stop else [])
        kept = {statements[at] for at in needed}
        if only_needed:
            cells = [_only(cell, some, kept) for cell, some in zip(cells, parsed, strict=True)]
        cells = [cell for cell in cells if cell.source.strip()] + ([stop.as_cell()] if stop else [])
        uses_labels = not dependencies.with_labels.isdisjoint(needed)
        is_plain = not uses_labels and all(map(_is_plain, kept)) and entry in _defined(kept)
        if not (stop or any(re.search(r"(?<![.\w])features\b", cell.source) for cell in cells)):
            cells.append(Cell("script", f"features = {entry}"))
            entry = "features"
        return Program(
            Submission(self.name, listing.join(cells), entry),
            is_plain,
            uses_labels and not stop,
            not only_needed,
        )


def renumbered(code: str) -> str:
    """Without the execution counts, so that running the same cells again gives the same text."""
    cells, stop = listing.split(code)
    counted = [c._replace(label=f"cell {n}") if "[" in c.label else c for n, c in enumerate(cells)]
    return listing.join(counted[1:] + ([stop.as_cell()] if stop else []))


def _text(filename: str) -> str:
    linecache.checkcache(filename)
    return "".join(linecache.getlines(filename))


@functools.lru_cache(maxsize=2000)
def _statements(cell: Cell) -> list[ast.stmt]:
    with contextlib.suppress(SyntaxError):
        return cell.statements()
    return []


def _as_run(count: int, text: str) -> Cell:
    cell = Cell(f"cell [{count}]", as_python(re.sub(r"\A\s*\n", "", text)))  # as IPython does
    return cell._replace(source=_cut(cell, _failures[count])) if count in _failures else cell


def _cut(cell: Cell, line: int) -> str:
    """The cell without the statement on this line, and all after it."""
    done = [statement for statement in _statements(cell) if (statement.end_lineno or 0) < line]
    return "\n".join(cell.source.split("\n")[: done[-1].end_lineno if done else 0])


def _handovers(statement: ast.AST) -> list[ast.Call]:
    calls = (node for node in ast.walk(statement) if isinstance(node, ast.Call))
    return [call for call in calls if called(call) in ("score", "explain", "submit")]


def _last_call(cell: Cell) -> int:
    """Code that a magic runs has no true line numbers."""
    return max((s.lineno for s in _statements(cell) if _handovers(s)), default=sys.maxsize)


def _argument(statement: ast.stmt | None) -> ast.expr | None:
    """What is handed over, if this statement does that just once."""
    if not isinstance(statement, ast.Expr | ast.Assign) or len(calls := _handovers(statement)) != 1:
        return None
    given = [*calls[0].args, *(word.value for word in calls[0].keywords if word.arg == "features")]
    repeats = (node for node in ast.walk(statement) if isinstance(node, ast.comprehension))
    inside = set(ast.walk(calls[0]))
    return given[-1] if given and inside.issuperset(repeats) else None


def _only(cell: Cell, statements: list[ast.stmt], kept: set[ast.stmt]) -> Cell:
    """The cell with its other statements blanked, so that each line keeps its number."""
    lines, end = cell.source.split("\n"), 0
    wanted = {line for statement in statements if statement in kept for line in _lines(statement)}
    for statement in statements:
        end = max(end, statement.end_lineno or 0) if statement in kept else end
        for line in set(_lines(statement)) - wanted:
            indent = lines[line - 1][: len(lines[line - 1]) - len(lines[line - 1].lstrip())]
            lines[line - 1] = f"{indent}pass" if indent and line == _lines(statement)[0] else ""
    return cell._replace(source="\n".join(lines[:end]))


def _lines(statement: ast.stmt) -> range:
    first = [*getattr(statement, "decorator_list", ()), statement][0]
    return range(first.lineno, (statement.end_lineno or 0) + 1)


def _is_plain(statement: ast.stmt) -> bool:
    if isinstance(statement, ast.Assign) and not isinstance(statement.value, ast.Lambda):
        return not any(isinstance(node, ast.Name) for node in ast.walk(statement.value))
    return isinstance(
        statement, ast.Assign | ast.FunctionDef | ast.ClassDef | ast.Import | ast.ImportFrom
    )


def _defined(statements: set[ast.stmt]) -> set[str]:
    nodes = (node for statement in statements for node in ast.iter_child_nodes(statement))
    return {getattr(node, "name", getattr(node, "id", "")) for node in (*statements, *nodes)}
