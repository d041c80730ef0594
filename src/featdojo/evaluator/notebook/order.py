"""The judge reads cells from the top. The student may have run them otherwise, or not at all.

Where the execution counts show that this gave a needed name another value, nobody can tell which
value is meant, and the notebook is refused.
"""

import ast
from collections import Counter
from dataclasses import replace

from featdojo.evaluator.notebook.cells import Cell, Unusable
from featdojo.evaluator.notebook.heap import Change, Statement
from featdojo.evaluator.notebook.listing import source_lines
from featdojo.evaluator.notebook.state import State
from featdojo.evaluator.notebook.wording import RUN_ALL

_SKIPPED = "{why}. {which} would change what your functions do. Delete what you do not mean."
_UNDONE = (
    "{ours} changes `{name}`, but {theirs} stands above it, was run later, and set it again. "
    "Delete the change if you do not mean it."
)
_SET_ABOVE = (
    "{ours} sets `{name}`, and so does {theirs}, which stands above it but was run later. Delete "
    "the one that you do not mean."
)
_SET_BELOW = (
    "{reader} uses `{name}` from {ours}, but got it from {theirs} when you ran it. Delete the one "
    "that you do not mean."
)


def as_run(cells: list[Cell]) -> tuple[list[Cell], dict[ast.stmt, str]]:
    """The cells without the statements that the student went past, and what became of those."""
    last = max((number for number, cell in enumerate(cells) if cell.run), default=0)
    skipped = {
        node: f"{cell.place(node.lineno)} {_fate(cell, node)}"
        for cell in cells[:last]
        for node in cell.body
        if not cell.run or (node.end_lineno or 0) >= cell.failed_at
    }
    return [replace(c, body=[n for n in c.body if n not in skipped]) for c in cells], skipped


def _fate(cell: Cell, node: ast.stmt) -> str:
    if not cell.run:
        return "has not been run, though cells below it have"
    if node.lineno > cell.failed_at:
        return f"has not been run, since its cell failed at line {cell.failed_at}"
    return "failed when it was last run, perhaps because it had run before"


def check_nothing_skipped(
    ours: list[Statement], theirs: list[Statement], skipped: dict[ast.stmt, str]
) -> None:
    """`ours` are needed from all cells, and `theirs` from what the student has run."""
    if _gist(ours) != _gist(theirs):
        culprits = [skipped[statement.node] for statement in ours if statement.node in skipped]
        why = next(iter(culprits or skipped.values()))
        which = "It" if culprits else "It, or another such line,"
        raise Unusable(f"{_SKIPPED.format(why=why, which=which)} {RUN_ALL}")


def _gist(statements: list[Statement]) -> tuple[Counter[str], set[str]]:
    """Where a statement stands does not matter here, nor how often something is imported."""
    code = Counter(_code(statement) for statement in statements if not statement.is_import)
    return code, {_code(s) for s in statements if s.is_import and not s.is_future_import}


def check_run_order(reader: Statement, state: State) -> None:
    """Raises `Unusable` if what the statement reads was something else for the student."""
    replaced = set(reader.changes.values())
    for change, (name, _) in reader.reads.items():
        ours = theirs = change.statement
        if 0 < reader.cell.run < theirs.cell.run and (
            _sets_the_same_item(reader, theirs, state)
            if change in replaced
            else _changes_in_place(reader, change, state)
        ):
            ours, complaint = reader, _UNDONE
        elif rival := _rival(reader, name, change, state):
            theirs, complaint = rival, _SET_ABOVE if rival.position < ours.position else _SET_BELOW
        else:
            continue
        places = {"reader": reader.place, "ours": ours.place, "theirs": theirs.place}
        raise Unusable(f"{complaint.format(name=name, **places)} {RUN_ALL}")


def _rival(reader: Statement, name: str, change: Change, state: State) -> Statement | None:
    """Another definition of the variable, which was in force when the student ran `reader`."""
    history = list(state.budget.history(state.globals.variables.get(name)))
    ours = change.statement
    if change.is_trial or not ours.cell.run or change not in history:
        return None
    earlier = (c for c in history if not c.is_trial and _came_before(c.statement, reader))
    live = max(earlier, key=lambda other: _moment(other.statement), default=change)
    theirs = live.statement
    if theirs.cell.run <= ours.cell.run or (ours.is_import and live.value == change.value):
        return None
    state.budget.spend((ours.cell.size + theirs.cell.size) >> 6)
    return None if _code(ours) == _code(theirs) else theirs


def _moment(statement: Statement) -> tuple[int, int]:
    return statement.cell.run, statement.position


def _came_before(statement: Statement, reader: Statement) -> bool:
    if reader.cell.run:
        return _moment(statement) < _moment(reader)
    return statement.position < reader.position


def _changes_in_place(changer: Statement, variable: Change, state: State) -> bool:
    things = state.budget.reachable(variable.value)
    return any(t in changer.changes and not (t.path or t.is_stream) for t in things)


def _sets_the_same_item(one: Statement, other: Statement, state: State) -> bool:
    state.budget.spend((one.cell.size + other.cell.size) >> 3)
    return bool(_targets(one) & _targets(other))


def _targets(statement: Statement) -> set[str]:
    texts = map(statement.cell.text, getattr(statement.node, "targets", []))
    return {"".join(text).replace("'", '"').replace(" ", "") for text in texts}


def _code(statement: Statement) -> str:
    lines = source_lines(statement.cell, statement.node) if statement.node else []
    return "\n".join(line.text for line in lines)
