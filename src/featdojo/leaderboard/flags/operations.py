"""What a submission computes, in a form that survives disguise.

Each call, calculation or selection gets a fingerprint: a hash of what it does and of what its
operands do, constants included. It looks no further back, so one edit changes few fingerprints.
A variable stands for the expression that it was last given, so names, comments, the order of
functions and the use of temporary variables all drop out.
"""

import ast
import builtins
from dataclasses import dataclass, field
from typing import Any

from featdojo.leaderboard.flags.syntax import MAX_NAME, Block, Program

_LIBRARY = "featdojo"
# Every solution gathers its columns somehow. That says nothing about who wrote it.
_PLUMBING = {"array", "asarray", "column_stack", "hstack", "vstack", "stack", "concatenate"}
_PLUMBING |= {"concat", "DataFrame", "Series", "reshape", "ravel", "flatten", "astype", "copy"}
_PLUMBING |= {"to_numpy", "append", "extend", "update", "items", "zeros", "empty", "len", "range"}
_PLUMBING |= {"enumerate", "zip", "list", "dict", "tuple", "float", "int", "str", "print"}
_OPERATIONS = {ast.Call, ast.BinOp, ast.Compare, ast.Subscript}
_UNORDERED = {ast.List, ast.Dict, ast.Set, ast.Call}


# What is known of an expression; a plain tuple, since there is one for every node:
# a hash of its constants, a hash of what it does, whether the student's own operations made it,
# and the dotted path of the function or module that it names.
_Value = tuple[int, int, bool, str]
_UNKNOWN: _Value = (0, 0, False, "")


@dataclass
class Operations:
    """By fingerprint. An operation on the plain input, like `X.mean(axis=1)`, weighs a half."""

    weights: dict[int, float] = field(default_factory=dict)
    lines: dict[int, int] = field(default_factory=dict)
    # A hash for each top-level statement: its operations in order, plumbing and assignments too.
    layout: list[int] = field(default_factory=list)


def operations(program: Program) -> Operations:
    reader = _Reader(program.imports)
    for block in sorted(program.live, key=lambda block: block.is_definition):
        reader.read(block)
    return reader.found


class _Reader:
    def __init__(self, imports: dict[str, str]) -> None:
        self.found = Operations()
        self._globals = _BUILTINS | {name: _imported(path) for name, path in imports.items()}
        self._scope = self._globals
        self._trail: list[int] = []

    def read(self, block: Block) -> None:
        scope = self._scope = {} if block.is_definition else self._globals
        stack: list[_Value] = []
        for node, count in block.steps:
            kind = type(node)
            if count:
                stack[-count:] = [self._combine(node, stack[-count:])]
            elif kind is ast.Name:
                stack.append(scope.get(node.id) or self._globals.get(node.id, _UNKNOWN))
            elif kind is ast.Constant:
                stack.append((constant := hash(node.value) + 1, constant, False, ""))
            else:
                stack.append(_UNKNOWN)
                if kind is ast.arg:
                    scope[node.arg] = _UNKNOWN
        if self._trail:
            self.found.layout.append(hash(tuple(self._trail)))
            self._trail.clear()

    def _combine(self, node: Any, operands: list[_Value]) -> _Value:
        kind, first = type(node), operands[0]
        if kind is ast.keyword:
            return first
        if kind is ast.Attribute:
            return _attribute(first, node.attr[:MAX_NAME])
        if kind is ast.Assign or kind is ast.AnnAssign:
            for target in node.targets if kind is ast.Assign else [node.target]:
                self._assign(target, operands[-1])
            self._trail.append(0)
            return _UNKNOWN
        if kind is ast.JoinedStr:  # the name of a column, as are the keys of a dict
            return _UNKNOWN
        if kind is ast.Dict:
            operands = operands[len(operands) - len(node.values) :]
        if kind in _UNORDERED:
            operands.sort()
        constants, deeds, computed, _ = zip(*operands, strict=True)
        if kind not in _OPERATIONS:
            return hash(constants), hash(deeds), any(computed), ""
        label = type(node.op) if kind is ast.BinOp else kind
        is_own = not _is_plumbing(node, first[3])
        fingerprint = hash((label, deeds))
        if is_own or kind is ast.Call:
            self._trail.append(fingerprint)
        if is_own:
            self.found.weights[fingerprint] = 1 if any(computed) else 0.5
            self.found.lines.setdefault(fingerprint, node.lineno)
        return 0, hash((label, constants)), is_own or any(computed), ""

    def _assign(self, target: ast.expr, value: _Value) -> None:
        for name in target.elts if isinstance(target, ast.Tuple) else [target]:
            if isinstance(name, ast.Name):
                self._scope[name.id] = value


def _imported(path: str) -> _Value:
    word = hash(path.rpartition(".")[2])
    return word, word, False, path


def _attribute(owner: _Value, name: str) -> _Value:
    _, deed, is_computed, path = owner
    if path and not path.startswith("."):
        return _imported(f"{path.partition('.')[0]}.{name}")
    return hash(name), hash((name, deed)), is_computed, f".{name}"


def _is_plumbing(node: Any, path: str) -> bool:
    word = path.rpartition(".")[2]
    if isinstance(node, ast.Call):
        return word in _PLUMBING or path.startswith(_LIBRARY)
    if isinstance(node, ast.Subscript):
        return isinstance(node.ctx, ast.Store) or word in ("shape", "c_")
    return isinstance(node, ast.BinOp) and isinstance(node.op, ast.BitOr)  # merges columns


_BUILTINS = {name: _imported(f"builtins.{name}") for name in dir(builtins)}
