"""All that a program spells out, and which of it only steers a calculation on the input."""

import ast
import re
from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import Any, Literal

from featdojo.leaderboard.flags.syntax import Program

MAX_SETTINGS = 8  # in one operation: more are a table
_COMMENT = re.compile(r"#+(.*)")
_READS_ITSELF = {"__doc__", "__file__", "__annotations__", "__dict__", "__code__", "__loader__"}
_READS_ITSELF |= {"inspect", "linecache", "pydoc", "traceback", "get_type_hints", "help", "open"}
_READS_ITSELF |= {"globals", "locals", "vars", "eval", "exec", "__import__", "import_module"}
_DISPLAYS = (ast.List, ast.Tuple, ast.Set)


@dataclass(slots=True)
class Piece:
    """A `setting` is an index, a factor or a column's name, in an operation on the input.

    A `remark` is a comment or docstring that the code can read, and a `name` an identifier.
    """

    line: int
    value: object
    role: Literal["data", "setting", "remark", "name"] = "data"


@dataclass(slots=True)
class _Expression:
    uses_input: bool = False
    pieces: list[Piece] = field(default_factory=list)  # that no operation on the input has taken
    names: list[str] = field(default_factory=list)  # likewise


def pieces_of(program: Program, code: str) -> list[Piece]:
    reader = _Reader(program)
    for block in program.blocks:
        reader.read(block.steps)
    remarks = _remarks(program, code, reader.docstrings) if _reads_itself(program) else ()
    return [*reader.pieces, *_names(program), *remarks]


class _Reader:
    """Follows the input from parameters and loop variables through assignments, top to bottom."""

    def __init__(self, program: Program) -> None:
        self.pieces: list[Piece] = []
        self.docstrings = {node.value for node in program.find(ast.Expr, live=False)}
        loops = program.find(ast.For, live=False) + program.find(ast.comprehension, live=False)
        self._inputs = {node.arg for node in program.find(ast.arg, live=False)} - {"self"}
        self._inputs.update(name for loop in loops for name in _assigned(loop.target))
        self._constants: dict[str, list[Piece]] = {}

    def read(self, steps: list[tuple[Any, int]]) -> None:
        stack: list[_Expression] = []
        for node, count in steps:
            parts = [stack.pop() for _ in range(count)]
            stack.append(self._step(node, parts))

    def _step(self, node: Any, parts: list[_Expression]) -> _Expression:
        kind = type(node)
        if kind is ast.Constant and node not in self.docstrings:
            self.pieces.append(Piece(node.lineno, node.value))
            return _Expression(pieces=self.pieces[-1:])
        if kind is ast.Name:
            is_read = type(node.ctx) is ast.Load
            return _Expression(is_read and node.id in self._inputs, names=[node.id] * is_read)
        if _is_size(node):
            return _Expression()
        whole = _Expression()
        for part in parts:
            whole.uses_input |= part.uses_input
            if not part.uses_input and len(whole.pieces) <= MAX_SETTINGS:
                whole.pieces += part.pieces
                whole.names += part.names[: MAX_SETTINGS - len(whole.names)]
        if kind in _DISPLAYS:  # [a, b, b, a] is a table too
            names = (n for n in node.elts if type(n) is ast.Name and n.id not in self._inputs)
            self.pieces += (Piece(name.lineno, name.id, "remark") for name in names)
        if kind is ast.Subscript and type(node.ctx) is ast.Store:
            whole.uses_input = False  # y[3] = 1 is data, whatever y is
        if kind in (ast.Assign, ast.AnnAssign, ast.AugAssign, ast.NamedExpr):
            self._assign(node.targets if kind is ast.Assign else [node.target], whole)
        if whole.uses_input and len(whole.pieces) <= MAX_SETTINGS:
            named = (piece for name in whole.names for piece in self._constants.pop(name, ()))
            for piece in (*whole.pieces, *named):
                piece.role = "setting"
        if isinstance(node, ast.stmt):
            return _Expression()
        return _Expression(uses_input=True) if whole.uses_input else whole

    def _assign(self, targets: list[ast.expr], value: _Expression) -> None:
        for name in (name for target in targets for name in _assigned(target)):
            if value.uses_input:
                self._inputs.add(name)
            elif len(value.pieces) <= MAX_SETTINGS:
                self._constants[name] = value.pieces


def _assigned(target: ast.expr) -> Iterator[str]:
    waiting = [target]
    for node in waiting:
        match node:
            case ast.Name(name):
                yield name
            case ast.Tuple(inside) | ast.List(inside):
                waiting += inside
            case ast.Subscript(inner) | ast.Starred(inner):
                waiting.append(inner)


def _is_size(node: ast.AST) -> bool:
    match node:
        case ast.Call(ast.Name("len")) | ast.Attribute(attr="shape" | "size"):
            return True
    return False


def _names(program: Program) -> Iterator[Piece]:
    fields = {ast.keyword: "arg", ast.arg: "arg", ast.Name: "id", ast.Attribute: "attr"}
    fields |= {ast.FunctionDef: "name", ast.ClassDef: "name"}
    lines = {
        getattr(node, name): node.lineno
        for kind, name in fields.items()
        for node in program.find(kind, live=False)
    }
    return (Piece(line, name, "name") for name, line in lines.items() if name)


def _reads_itself(program: Program) -> bool:
    words = {node.id for node in program.find(ast.Name)}
    words |= {node.attr for node in program.find(ast.Attribute)}
    words |= {node.value for node in program.find(ast.Constant)}
    words |= {path.partition(".")[0] for path in program.imports.values()}
    for call in program.find(ast.Call):
        match call:
            case ast.Call(ast.Name("getattr"), [_, ast.BinOp() | ast.Call() | ast.Subscript(), *_]):
                return True
    return not _READS_ITSELF.isdisjoint(words)


def _remarks(program: Program, code: str, docstrings: set[ast.expr]) -> Iterator[Piece]:
    for number, line in enumerate(code.split("\n"), 1):
        if comment := _COMMENT.search(line):
            yield Piece(number, comment[1].lstrip(), "remark")
    notes = [node.annotation for kind in (ast.arg, ast.AnnAssign) for node in program.find(kind)]
    notes += [node.returns for node in program.find(ast.FunctionDef)]
    inside = (node for note in notes if note for node in ast.walk(note))
    for node in (*docstrings, *inside):
        if isinstance(node, ast.Constant):
            yield Piece(node.lineno, node.value, "remark")
