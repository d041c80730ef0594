"""Statements written out as one program, in which each line knows where it stood."""

import ast
from collections.abc import Iterable

from featdojo.evaluator.notebook.cells import Cell, Line
from featdojo.evaluator.notebook.heap import Statement

BLANK = Line("")
GIVEN_BY_IPYTHON = {
    name: Line(f"{name} = {value}  # as in a notebook")
    for name, value in (
        ("__name__", '"__main__"'),
        ("display", "lambda *shown, **_: print(*shown)"),
    )
}


def listing(statements: list[Statement]) -> list[Line]:
    names = {name for statement in statements for name in _names(statement.node)}
    given = [line for name, line in GIVEN_BY_IPYTHON.items() if name in names]
    lines: list[Line] = []
    cell = None
    for statement in statements:
        if given and not statement.is_future_import:
            lines, given = lines + given, []
        if statement.cell is not cell:
            lines += [BLANK] * bool(lines) + [Line(f"# {statement.cell.label}")]
        cell = statement.cell
        lines += source_lines(cell, statement.node) if statement.node else []
    return lines


def source_lines(cell: Cell, node: ast.stmt | ast.expr, *, decorated: bool = True) -> list[Line]:
    if isinstance(node, ast.Import | ast.ImportFrom):  # it may be one of several on its line
        return [Line(ast.unparse(node), cell.place(node.lineno))]
    lines = []
    for decorator in getattr(node, "decorator_list", []) if decorated else []:
        first, *rest = cell.text(decorator)
        texts = [f"@({first}", *rest[:-1], f"{rest[-1]})"] if rest else [f"@{first}"]
        lines += _placed(cell, texts, decorator.lineno)
    return lines + _placed(cell, cell.text(node), node.lineno)


def _placed(cell: Cell, texts: list[str], first: int) -> list[Line]:
    return [Line(text, cell.place(number)) for number, text in enumerate(texts, start=first)]


def _names(node: ast.AST | None) -> Iterable[str]:
    return (part.id for part in ast.walk(node) if isinstance(part, ast.Name)) if node else ()
