"""Reading untrusted code without running it. Nothing here recurses, so depth cannot hide code."""

import ast
import contextlib
import warnings
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import Any

from featdojo import features
from featdojo.evaluator.notebook import listing
from featdojo.evaluator.notebook.listing import HOOKS
from featdojo.evaluator.parse_cost import too_costly
from featdojo.leaderboard.flags.needed import Dependencies

MAX_NAME = 200  # characters: what is longer names no library and no model
_DEFINITIONS = (ast.FunctionDef, ast.AsyncFunctionDef, ast.ClassDef)
_REACH_ANY_NAME = {"globals", "locals", "vars", "eval", "exec", "modules", "__import__"}
_IGNORED_FIELDS = {"ctx", "op", "ops", "annotation", "returns", "type_comment", "type_params"}
_IGNORED_FIELDS |= {"id", "attr", "arg", "name", "kind", "is_async", "simple", "conversion"}


def parse(code: str) -> ast.Module | None:
    """The syntax tree, or None for anything that Python cannot read, or not quickly."""
    try:
        with warnings.catch_warnings(action="ignore"):
            return None if too_costly(code) else ast.parse(code)
    except (SyntaxError, ValueError, RecursionError, MemoryError):
        return None


@dataclass
class Block:
    """A top-level statement, flattened."""

    statement: ast.stmt
    steps: list[tuple[Any, int]]  # each node after its children, with their number
    nodes: dict[type, list[Any]]  # by type

    @property
    def is_definition(self) -> bool:
        return isinstance(self.statement, _DEFINITIONS)


@dataclass
class Program:
    blocks: list[Block]
    live: list[Block]  # those that can run when the judge calls, in the file's order
    imports: dict[str, str] = field(default_factory=dict)  # a name, and the dotted path behind it

    def find(self, kind: type, *, live: bool = True) -> list[Any]:
        blocks = self.live if live else self.blocks
        return [node for block in blocks for node in block.nodes.get(kind, ())]


def read_program(code: str, entry: str) -> Program:
    """Of a notebook, only the statements that its features may depend on."""
    if code.startswith(listing.HEADER):
        blocks = list(map(_flatten, needed_statements(code, entry)))
        program = Program(blocks, blocks)
    else:
        blocks = [_flatten(statement) for statement in tree.body] if (tree := parse(code)) else []
        program = Program(blocks, _live(blocks, entry))
    program.imports = {name: path[:MAX_NAME] for name, path in _imports(program)}
    return program


def needed_statements(code: str, entry: str) -> list[ast.stmt]:
    cells, stop = listing.split(code)
    statements: list[ast.stmt] = []
    also: list[int] = []
    for cell in () if too_costly(code) else cells:
        with contextlib.suppress(SyntaxError):
            statements += [] if cell.is_left_out else cell.statements()
    if stop:  # the scores are data too, and the features may be made in any call
        start = cells[-1].start
        also = [
            at for at, node in enumerate(statements) if (node.end_lineno or 0) >= start + stop.line
        ]
        also.append(len(statements))
        statements += listing.Cell("", f"_ = {list(stop.scores)}", start=start).statements()
    _drop_experimenting_methods(statements)
    return [statements[at] for at in Dependencies(statements).needed(entry, also)]


def _drop_experimenting_methods(statements: list[ast.stmt]) -> None:
    """Those that name the labels, and that neither the judge nor another function calls."""
    inside = (node for s in statements if isinstance(s, _DEFINITIONS) for node in ast.walk(s))
    called = {node.attr for node in inside if isinstance(node, ast.Attribute)}
    called |= {"fit", "transform", "__init__", "__call__"}
    for owner in (statement for statement in statements if isinstance(statement, ast.ClassDef)):
        owner.body = [
            part
            for part in owner.body
            if not isinstance(part, ast.FunctionDef)
            or part.name in called
            or not any(_names_labels(node) for node in ast.walk(part))
        ]


def _names_labels(node: ast.AST) -> bool:
    return getattr(node, "id", getattr(node, "attr", "")) in ("y_train", "y_val")


def _imports(program: Program) -> Iterator[tuple[str, str]]:
    for node in program.find(ast.Import):
        for alias in node.names:
            package = alias.name.partition(".")[0]
            yield (alias.asname, alias.name) if alias.asname else (package, package)
    for node in program.find(ast.ImportFrom):
        if node.module == features.__name__ and node.names[0].name == "*":
            yield from ((name, f"{node.module}.{name}") for name in features.__all__)
        for alias in node.names:
            yield alias.asname or alias.name, f"{node.module!s:.{MAX_NAME}}.{alias.name}"


class _Fields(dict[type, tuple[str, ...]]):
    def __missing__(self, kind: type) -> tuple[str, ...]:
        names = () if kind is ast.Constant else getattr(kind, "_fields", ())
        self[kind] = tuple(name for name in names if name not in _IGNORED_FIELDS)
        return self[kind]


_FIELDS = _Fields()


def _flatten(statement: ast.stmt) -> Block:
    steps, nodes, waiting = [], defaultdict(list), list[ast.AST]([statement])
    while waiting:
        node = waiting.pop()
        kind, before = type(node), len(waiting)
        for name in _FIELDS[kind]:
            child = getattr(node, name)
            if type(child) is list:
                waiting += child  # a stray None or name in it becomes a node without fields
            elif child is not None:
                waiting.append(child)
        steps.append((node, len(waiting) - before))
        nodes[kind].append(node)
    return Block(statement, steps[::-1], dict(nodes))


def _live(blocks: list[Block], entry: str) -> list[Block]:
    """Without the main guard and unused functions, where students test with their own models."""
    blocks = [block for block in blocks if not _is_main_guard(block.statement)]
    unused, waiting = defaultdict(list), []
    for block in blocks:
        node = block.statement
        if isinstance(node, _DEFINITIONS) and node.name not in (entry, *HOOKS):
            unused[node.name].append(block)
        else:
            waiting.append(block)
    for block in waiting:
        names = {node.id for node in block.nodes.get(ast.Name, ())}
        attributes = {node.attr for node in block.nodes.get(ast.Attribute, ())}
        if (names | attributes) & _REACH_ANY_NAME:
            return blocks
        for name in names:
            waiting += unused.pop(name, ())
    reached = set(map(id, waiting))
    return [block for block in blocks if id(block) in reached]


def _is_main_guard(statement: ast.stmt) -> bool:
    match statement:
        case ast.If(
            ast.Compare(ast.Name("__name__"), [ast.Eq()], [ast.Constant("__main__")]), orelse=[]
        ):
            return True
    return False
