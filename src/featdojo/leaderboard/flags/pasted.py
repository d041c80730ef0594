"""Data that was pasted into the code, as weights or labels from home would be."""

import ast
import re
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Literal

from featdojo.leaderboard.flags.syntax import Program

Unit = Literal["values", "characters"]
# Pieces add up over the file, so cutting a table into parts does not hide it.
ENOUGH: dict[Unit, int] = {"values": 200, "characters": 500}
MIN_TABLE = 10
MIN_BLOB = 30
_MIN_DIGITS = 7  # characters of a number that nobody would have made up, such as 0.73105
_TABLES = {ast.List, ast.Tuple, ast.Set, ast.Dict}
_READS_ITSELF = re.compile(r"__doc__|__file__|getsource|getdoc")


@dataclass(frozen=True)
class Paste:
    line: int
    size: int
    unit: Unit
    content: int  # a hash, by which the starter's own tables are known


def pastes(program: Program, code: str) -> list[Paste]:
    has_room = len(program.find(ast.Constant, live=False)) >= ENOUGH["values"]
    found = [*(_tables(program) if has_room else ()), *_blobs(program, code)]
    return sorted(found, key=lambda paste: paste.line)


def _tables(program: Program) -> Iterator[Paste]:
    seen: set[ast.AST] = set()
    for block in program.blocks:
        for node, _ in reversed(block.steps):  # outermost first
            is_new = type(node) in _TABLES and node not in seen
            if is_new and len(cells := _cells(node, seen)) >= MIN_TABLE:
                yield Paste(node.lineno, len(cells), "values", hash(tuple(cells)))
    # A model can also be written out as a formula, or as a tree of `if`s.
    constants = program.find(ast.Constant, live=False)
    loose = {n.value: n for n in constants if isinstance(n.value, float) and n not in seen}
    for value, node in loose.items():
        if len(repr(value)) >= _MIN_DIGITS:
            yield Paste(node.lineno, 1, "values", hash(value))


def _cells(table: ast.AST, seen: set[ast.AST]) -> list[object]:
    """The constants of a table and of the tables inside it, which join `seen`."""
    constants, waiting = [], [table]
    for node in waiting:
        match node:
            case ast.List(inside) | ast.Tuple(inside) | ast.Set(inside) | ast.Dict(values=inside):
                seen.add(node)
                waiting += inside
            case ast.UnaryOp(operand=inner) | ast.Call(args=[inner]):  # -0.3, np.float64(0.3)
                waiting.append(inner)
            case ast.Constant():
                constants.append(node)
    words = [node.value for node in constants if isinstance(node.value, str)]
    if len(set(words)) > len(words) / 2:  # column names differ, where labels repeat
        constants = [node for node in constants if not isinstance(node.value, str)]
    if len(constants) >= MIN_TABLE:
        seen.update(constants)
    return [node.value for node in constants]


def _blobs(program: Program, code: str) -> Iterator[Paste]:
    texts: list[tuple[int, str]] = []
    if _READS_ITSELF.search(code):  # then comments and docstrings can carry data too
        remarks = set()
        lines = (line.strip() for line in code.split("\n"))
        texts += [(number, line) for number, line in enumerate(lines, 1) if line.startswith("#")]
    else:
        remarks = {node.value for node in program.find(ast.Expr, live=False)}
    for node in program.find(ast.Constant, live=False):
        match node.value:
            case int(number):
                if number >> 4 * MIN_BLOB:
                    texts.append((node.lineno, f"{number:x}"))
            case str(text) if len(text) >= MIN_BLOB and node not in remarks:
                texts.append((node.lineno, text))
            case bytes(content):
                texts.append((node.lineno, content.hex()))
    for line, text in texts:
        if len(text) >= MIN_BLOB and _is_data(text):
            yield Paste(line, len(text), "characters", hash(text))


def _is_data(text: str) -> bool:
    """Neither prose, nor a list of names, nor a ruler of dashes."""
    words = re.findall(r"[^\W_]+", text)
    if not words:
        return len(set(text)) > 8
    is_numbers = sum(map(str.isdigit, text)) > len(text) / 4
    is_repetitive = len(set(words)) < len(words) / 10
    # Sentences in Chinese or Thai have no spaces either, but they are not ASCII.
    is_unbroken = text.isascii() and len(text.replace("_", " ").split()) < len(text) / 25
    return is_numbers or is_repetitive or is_unbroken
