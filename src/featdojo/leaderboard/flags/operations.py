"""What a submission computes, in a form that survives disguise.

Each call, calculation or selection gets a fingerprint: a hash of what it does, what its operands
do, and what theirs do. A variable stands for the expression that it was last given, so names,
comments, the order of functions and the use of temporary variables all drop out.
"""

import ast
import builtins
from dataclasses import dataclass, field
from typing import Any, NamedTuple

from featdojo.leaderboard.flags.syntax import Block, Program

_LIBRARY = "featdojo"
# Every solution gathers its columns somehow. That says nothing about who wrote it.
_PLUMBING = {"array", "asarray", "column_stack", "hstack", "vstack", "stack", "concatenate"}
_PLUMBING |= {"concat", "DataFrame", "Series", "reshape", "ravel", "flatten", "astype", "copy"}
_PLUMBING |= {"to_numpy", "append", "extend", "update", "items", "zeros", "empty", "len", "range"}
_PLUMBING |= {"enumerate", "zip", "list", "dict", "tuple", "float", "int", "str", "print"}
_OPERATIONS = {ast.Call, ast.BinOp, ast.Compare, ast.Subscript}
_UNORDERED = {ast.List, ast.Dict, ast.Set, ast.Call}


class _Value(NamedTuple):
    own: int  # a hash of what the expression itself does
    deep: int  # and of that together with what its operands do
    is_computed: bool = False  # by the student's own operations, not just input or a constant
    word: str = ""  # the last part of a function's name
    module: str = ""  # the import behind it


_UNKNOWN = _Value(0, 0)
_TEXT = _Value(1, 1)


@dataclass
class Operations:
    """By fingerprint. An operation on the plain input, like `X.mean(axis=1)`, weighs a half."""

    weights: dict[int, float] = field(default_factory=dict)
    lines: dict[int, int] = field(default_factory=dict)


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

    def read(self, block: Block) -> None:
        self._scope = {} if block.is_definition else self._globals
        stack: list[_Value] = []
        for node, count in block.steps:
            if count:
                operands = stack[-count:]
                stack[-count:] = [self._branch(node, operands)]
            else:
                stack.append(self._leaf(node))

    def _leaf(self, node: Any) -> _Value:
        kind = type(node)
        if kind is ast.Name:
            return self._scope.get(node.id) or self._globals.get(node.id) or _UNKNOWN
        if kind is ast.Constant:
            code = hash((kind, node.value))
            return _Value(code, code)
        if kind is ast.arg:
            self._scope[node.arg] = _UNKNOWN
        return _UNKNOWN

    def _branch(self, node: Any, operands: list[_Value]) -> _Value:
        kind = type(node)
        if kind is ast.keyword:
            return operands[0]
        if kind is ast.Assign or kind is ast.AnnAssign:
            for target in node.targets if kind is ast.Assign else [node.target]:
                self._assign(target, operands[-1])
        if kind is ast.JoinedStr or isinstance(node, ast.stmt):
            return _TEXT
        if kind is ast.Attribute and operands[0].module:
            return _imported(f"{operands[0].module}.{node.attr}")
        if kind is ast.Dict:  # the keys are only the names of columns
            operands = operands[len(operands) - len(node.values) :]
        first = operands[0]
        if kind is ast.Attribute:  # a method passes on what it is called on
            own = hash(node.attr)
            return _Value(own, hash((own, first.own)), first.is_computed, node.attr)
        own = first.own if kind is ast.Call else hash((kind, type(getattr(node, "op", None))))
        is_computed = any([operand.is_computed for operand in operands])  # noqa: C419
        if kind in _UNORDERED:
            operands.sort()
        if kind in _OPERATIONS and not _is_plumbing(node, first):
            fingerprint = hash((own, *[operand.deep for operand in operands]))
            self.found.weights[fingerprint] = 1 if is_computed else 0.5
            self.found.lines.setdefault(fingerprint, node.lineno)
            is_computed = True
        return _Value(own, hash((own, *[operand.own for operand in operands])), is_computed)

    def _assign(self, target: ast.expr, value: _Value) -> None:
        for name in target.elts if isinstance(target, ast.Tuple) else [target]:
            if isinstance(name, ast.Name):
                self._scope[name.id] = value


def _imported(path: str) -> _Value:
    word = path.rpartition(".")[2]
    return _Value(hash(word), hash(word), False, word, path.partition(".")[0])


def _is_plumbing(node: Any, first: _Value) -> bool:
    if isinstance(node, ast.Call):
        return first.word in _PLUMBING or first.module == _LIBRARY
    if isinstance(node, ast.Subscript):
        return isinstance(node.ctx, ast.Store) or first.word in ("shape", "c_")
    return isinstance(node, ast.BinOp) and isinstance(node.op, ast.BitOr)  # merges columns


_BUILTINS = {name: _imported(f"builtins.{name}") for name in dir(builtins)}
