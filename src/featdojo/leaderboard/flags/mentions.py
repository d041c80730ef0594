"""The global names that one statement of a notebook mentions, and how. Nothing here recurses."""

import ast
import re
from collections.abc import Container, Iterator
from dataclasses import dataclass, field
from typing import Any, Literal

from featdojo.evaluator.notebook.libraries import (
    CHANGING_FUNCTIONS,
    CHANGING_METHODS,
    FITTING,
    PICKING,
    VIEWS,
    called,
)

Use = Literal["reads", "shares", "changes"]  # to share is to let another name or function have it
_Scopes = tuple[frozenset[str], ...]
FILES = "the files"  # stands for all that a notebook writes and reads back
DEFINITIONS = (ast.FunctionDef, ast.AsyncFunctionDef, ast.ClassDef)

_FUNCTIONS = (ast.FunctionDef, ast.AsyncFunctionDef, ast.Lambda)
_COMPREHENSIONS = (ast.ListComp, ast.SetComp, ast.DictComp, ast.GeneratorExp)
_MAKES_A_NEW_VALUE = (ast.BinOp, ast.UnaryOp, ast.Compare, ast.FormattedValue, ast.Expr, ast.Slice)
_SHARING = VIEWS | PICKING | {"items", "copy", "list", "tuple", "dict", "map", "sorted", "partial"}
_SHARING |= CHANGING_METHODS - FITTING
_WRITES = re.compile(r"save\w*|dump|tofile|write\w*|open|to_(csv|json|parquet|pickle)")
_READS = re.compile(r"load\w*|read\w*|fromfile|genfromtxt|open")
_DATA = re.compile(r"(?:^|[/\\])([Xy])_(?:$|(?:train|val)\b)")  # also as in f"data/y_{name}.npy"
_BY_NAME = {"exec", "eval", "globals", "locals", "vars", "__builtins__", "__import__"}
_BY_NAME |= {"__doc__", "__annotations__"}
_ANY_NAME = {"__globals__", "f_globals", "builtins", "__main__", "solution"}


@dataclass
class Mentions:
    now: set[str] = field(default_factory=set)  # read when the statement runs
    later: set[str] = field(default_factory=set)  # read when one of its functions is called
    sets: set[str] = field(default_factory=set)
    changes: set[str] = field(default_factory=set)
    shares: set[str] = field(default_factory=set)
    calls: set[str] = field(default_factory=set)
    data: set[str] = field(default_factory=set)  # "X" and "y", if it names them or their files
    scores: bool = False
    reaches_any_name: bool = False


def mentions(statement: ast.AST, own: Container[str], imported: Container[str]) -> Mentions:
    """`own` are the names that the notebook gives, to variables, functions and methods."""
    found = Mentions()
    waiting: list[tuple[Any, Use, _Scopes, bool]] = [(statement, "shares", (), False)]
    while waiting:
        node, use, local, is_later = waiting.pop()
        if isinstance(node, ast.AugAssign) or type(getattr(node, "ctx", 0)) in (ast.Store, ast.Del):
            use = "changes"
        for name in _bound(node):
            if _is_global(name, local):
                (found.changes if is_later else found.sets).add(name)
        match node:
            case ast.Name(name, ast.Load()) | ast.AugAssign(ast.Name(name)) if _is_global(
                name, local
            ):
                (found.later if is_later else found.now).add(name)
                found.changes.update([name] * (use == "changes"))
                found.shares.update([name] * (use == "shares" and name not in imported))
                found.reaches_any_name |= name in _BY_NAME
            case ast.Attribute(attr=name) | ast.alias(name):
                found.data.update(_DATA.findall(name))
                found.scores |= name in ("score", "explain", "submit")
                found.reaches_any_name |= name in _ANY_NAME or (name, use) == ("modules", "shares")
            case ast.Constant(str(text)):
                found.data.update(_DATA.findall(text[-30:]))
            case ast.Call(function):
                found.calls.update([function.id] if isinstance(function, ast.Name) else [])
                found.shares.update([FILES] * bool(_WRITES.fullmatch(called(node))))
                is_task = getattr(getattr(function, "value", None), "id", "") == "featdojo"
                found.later.update([FILES] * bool(_READS.fullmatch(called(node)) and not is_task))
        inner = (*local, _locals(node)) if isinstance(node, _FUNCTIONS + _COMPREHENSIONS) else local
        for child, child_use in _children(node, use, own, imported):
            if isinstance(node, _FUNCTIONS):
                is_body = child is node.body or isinstance(child, ast.stmt)
                waiting.append((child, child_use, inner if is_body else local, is_later or is_body))
            elif isinstance(node, _COMPREHENSIONS) and child is node.generators[0].iter:
                waiting.append((child, child_use, local, is_later))
            else:
                waiting.append((child, child_use, inner, is_later))
    if isinstance(statement, ast.ClassDef):  # the rest are its members
        found.sets = {statement.name}
    return found


def _children(
    node: ast.AST, use: Use, own: Container[str], imported: Container[str]
) -> Iterator[tuple[Any, Use]]:
    match node:
        case ast.Call(function, arguments, keywords):
            name, is_library = called(node), getattr(_root(function), "id", "") in imported
            shares: Use = "shares" if name in _SHARING or name in own or not name else "reads"
            in_place = any(keyword.arg == "inplace" for keyword in keywords)
            is_method = isinstance(function, ast.Attribute) and not is_library
            if name == "seed" or in_place or (name in CHANGING_METHODS and is_method):
                yield function, "changes"
            else:
                yield function, "reads" if isinstance(function, ast.Name) else shares
            for position, argument in enumerate(arguments):
                yield argument, "changes" if name in CHANGING_FUNCTIONS and not position else shares
            yield from (
                (word.value, "changes" if word.arg == "out" else shares) for word in keywords
            )
        case ast.ListComp() | ast.SetComp() | ast.DictComp() | ast.GeneratorExp():
            for part in ast.iter_child_nodes(node):
                inside = ast.iter_child_nodes(part) if type(part) is ast.comprehension else [part]
                yield from ((child, "shares") for child in inside)
        case ast.Subscript(owner, index):
            yield from ((owner, use), (index, "reads"))
        case ast.Attribute(owner, name):
            yield owner, "reads" if name in ("shape", "columns") and use == "shares" else use
        case ast.AugAssign(target, _, value):
            yield from ((target, "changes"), (value, "reads"))
        case _:
            use = "reads" if isinstance(node, _MAKES_A_NEW_VALUE) else "shares"
            yield from ((child, use) for child in ast.iter_child_nodes(node))


def _is_global(name: str, scopes: _Scopes) -> bool:
    return not any(name in scope for scope in scopes)


def _root(node: Any) -> Any:
    while isinstance(node, ast.Attribute):
        node = node.value
    return node


def _bound(node: ast.AST) -> list[str]:
    match node:
        case ast.Name(name, ast.Store() | ast.Del()) | ast.MatchAs(name=str(name)):
            return [name]
        case ast.alias(name, alias):
            return [alias or name.partition(".")[0]]
    return [node.name] if isinstance(node, DEFINITIONS) else []


def _locals(scope: Any) -> frozenset[str]:
    if isinstance(scope, _COMPREHENSIONS):
        parts = (part for generator in scope.generators for part in ast.walk(generator.target))
        return frozenset(name for part in parts for name in _bound(part))
    names = {node.arg for node in ast.iter_child_nodes(scope.args) if isinstance(node, ast.arg)}
    declared, waiting = set[str](), list(scope.body) if isinstance(scope.body, list) else []
    for node in waiting:
        names.update(_bound(node))
        declared.update(node.names if isinstance(node, ast.Global) else ())
        if not isinstance(node, (*DEFINITIONS, ast.Lambda, *_COMPREHENSIONS)):
            waiting += ast.iter_child_nodes(node)
    return frozenset(names - declared)
