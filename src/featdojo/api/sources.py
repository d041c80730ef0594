"""The text from which a live function or class was made, proved by compiling it again."""

import ast
import dataclasses
import dis
import functools
import inspect
import linecache
import sys
import traceback
import warnings
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path
from types import CodeType, FrameType
from typing import Any

from featdojo.evaluator.notebook.cells import Cell, parse_cell

Definition = ast.FunctionDef | ast.Lambda | ast.ClassDef
# Python picks these by what else the file imports, so they differ between equal functions.
_INCIDENTAL = ("PUSH_NULL", "EXTENDED_ARG", "NOP")
_parsed = functools.lru_cache(maxsize=2000)(parse_cell)


@dataclass(frozen=True)
class Source:
    node: Definition
    cell: Cell


class Session:
    """The code that has run so far: an IPython session's cells, or else the calling script."""

    def __init__(self, caller: FrameType) -> None:
        shell = sys.modules["IPython"].get_ipython() if "IPython" in sys.modules else None
        if shell and caller.f_globals is shell.user_global_ns:
            history = enumerate(shell.history_manager.input_hist_raw)
            self.name = "your notebook"
            self.cells = [_parsed(f"cell [{count}]", text) for count, text in history if text]
            failed = getattr(shell.history_manager, "exceptions", ())  # from IPython 9 on
            self._failed = {f"cell [{count}]" for count in failed}
        else:
            self.name = Path(caller.f_code.co_filename).name
            self.cells = [_file(caller.f_code.co_filename, "", caller.f_globals)]
            self._failed = set()
        self.globals = caller.f_globals
        frames = traceback.walk_stack(caller)
        lines = (line for frame, line in frames if frame.f_locals is self.globals)
        self._line = next(lines, 0)

    @functools.cached_property
    def past(self) -> list[Cell]:
        """What ran to its end. A loop that scores is left out: it would seem to mix in the data."""
        cells = [cell for cell in self.cells if not cell.error and cell.label not in self._failed]
        return [
            dataclasses.replace(cell, body=[s for s in cell.body if self._is_past(s, cell)])
            for cell in cells
        ]

    def _is_past(self, statement: ast.stmt, cell: Cell) -> bool:
        if cell is self.cells[-1] and (statement.end_lineno or 0) >= self._line:
            return False
        text = "".join(cell.text(statement))
        return not (hasattr(statement, "body") and (".score(" in text or ".explain(" in text))

    def find(self, name: str, functions: list[Any], *, is_class: bool = False) -> Source | None:
        """The latest definition of this name that compiles to exactly these functions."""
        codes = [function.__code__ for function in functions]
        wanted = {_fingerprint(code) for code in codes}
        free = {name for code in codes for name in code.co_freevars} - {"__class__"}
        for cell in self._candidates(functions):
            for node in _definitions(cell, name, codes[0].co_firstlineno if codes else sys.maxsize):
                if isinstance(node, ast.ClassDef) != is_class:
                    continue
                made = _compile(node, free)
                if wanted <= set(map(_fingerprint, nested_code(made) if is_class else [made])):
                    return Source(node, cell)
        return None

    def _candidates(self, functions: list[Any]) -> Iterator[Cell]:
        yield from reversed(self.cells)
        for function in functions[:1]:
            filename = function.__code__.co_filename
            yield _file(filename, Path(filename).name, function.__globals__)


def _file(filename: str, label: str, namespace: dict[str, Any]) -> Cell:
    linecache.checkcache(filename)
    return _parsed(label, "".join(linecache.getlines(filename, namespace)))


def _definitions(cell: Cell, name: str, near_line: int) -> list[Definition]:
    if not any(name.strip("<>") in line for line in cell.lines):
        return []
    nodes = (node for statement in cell.body for node in ast.walk(statement))
    found = [
        n for n in nodes if isinstance(n, Definition) and getattr(n, "name", "<lambda>") == name
    ]
    return sorted(found, key=lambda node: abs(node.lineno - near_line))


def _compile(node: Definition, free: set[str]) -> CodeType:
    """The code of a definition, inside a function that supplies its free variables."""
    module: Any = ast.parse(f"def outer({', '.join(free)}):\n global {_own_name(node, free)}")
    statement = ast.copy_location(ast.Expr(node), node) if isinstance(node, ast.Lambda) else node
    module.body[0].body.append(statement)
    with warnings.catch_warnings(action="ignore"):
        code = compile(module, "<definition>", "exec", dont_inherit=True)
    for _ in range(2):
        code = [constant for constant in code.co_consts if isinstance(constant, CodeType)][-1]
    return code


def _own_name(node: Definition, free: set[str]) -> str:
    """The name by which a definition calls itself, if that is a global."""
    return "_no_name" if isinstance(node, ast.Lambda) or node.name in free else node.name


def _fingerprint(code: CodeType) -> tuple[Any, ...]:
    steps = [step for step in dis.get_instructions(code) if step.opname not in _INCIDENTAL]

    def argument(step: dis.Instruction) -> Any:
        if step.opcode in dis.hasjrel:
            return sum(other.offset < step.argval for other in steps)
        if step.opname == "KW_NAMES":
            return code.co_consts[step.arg or 0]
        if isinstance(step.argval, frozenset):
            return step.argval
        if isinstance(step.argval, CodeType):
            return _fingerprint(step.argval)
        return repr(step.argval).rpartition("<locals>.")[2]

    body = [(step.opname.replace("LOAD_METHOD", "LOAD_ATTR"), argument(step)) for step in steps]
    stars = code.co_flags & (inspect.CO_VARARGS | inspect.CO_VARKEYWORDS)
    return code.co_varnames, code.co_argcount, code.co_kwonlyargcount, stars, *body


def nested_code(code: CodeType) -> Iterator[CodeType]:
    yield code
    for constant in code.co_consts:
        if isinstance(constant, CodeType):
            yield from nested_code(constant)


def global_names(code: CodeType, *operations: str) -> list[str]:
    """The names on which the code, or code inside it, performs one of these operations."""
    steps = (step for part in nested_code(code) for step in dis.get_instructions(part))
    return list(dict.fromkeys(step.argval for step in steps if step.opname in operations))
