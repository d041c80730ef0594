"""The statements that a submission's functions depend on, or the reason why there are none."""

import ast
import contextlib
import copy
import sys
from collections.abc import Iterator

from featdojo.evaluator.notebook import wording
from featdojo.evaluator.notebook.broken import seemingly_set
from featdojo.evaluator.notebook.cells import Cell, Unusable, was_restarted
from featdojo.evaluator.notebook.flow import Flow
from featdojo.evaluator.notebook.heap import (
    NOTHING,
    Arguments,
    Change,
    Need,
    Statement,
    Thing,
    Value,
    new,
)
from featdojo.evaluator.notebook.order import as_run, check_nothing_skipped, check_run_order

STATEMENT_STEPS = 5


def needed_statements(cells: list[Cell], entry: str) -> list[Statement]:
    """In the order in which they must run. Raises `Unusable` if one cannot come along."""
    notebook = Notebook(cells, entry)
    statements = notebook.needed()
    ran, skipped = as_run(cells)
    if skipped and (theirs := _as_it_worked(ran, entry, notebook.unknown_names)):
        check_nothing_skipped(statements, theirs, skipped)
    return statements


def _as_it_worked(ran: list[Cell], entry: str, unknown: set[str]) -> list[Statement]:
    """Nothing if these cells gave the student no score, from which the judge's could differ."""
    with contextlib.suppress(Unusable):
        notebook = Notebook(ran, entry)
        statements = notebook.needed()
        if notebook.unknown_names <= unknown:
            return statements
    return []


class Notebook:
    """Follows the cells from top to bottom, and then the judge's calls. It answers one question."""

    def __init__(self, cells: list[Cell], entry: str) -> None:
        self._entry = entry
        self._flow = Flow({entry, "fit", "augment"})
        self._statements: list[Statement] = []
        self._judge = _judge()
        self._needs: dict[Statement, Need] = {}
        self._passed_over: dict[Statement, str] = {}  # they put data into a function's name
        self._runs = [] if was_restarted(cells) else [cell.run for cell in cells if cell.run]
        for cell in cells:
            self._follow(cell)

    def needed(self) -> list[Statement]:
        if not self._function(self._entry):
            raise Unusable(wording.no_entry(self._entry, self._flow.globals.variables))
        for statement in self._trace():
            if statement.obstacle:
                raise Unusable(self._blocked(statement))
            if name := self._passed_over.get(statement):
                raise Unusable(wording.NAME_TAKEN.format(place=statement.place, name=name))
        readers = [self._judge, *self._needs]
        if self._runs != sorted(self._runs):
            for reader in readers:
                check_run_order(reader, self._flow)
        moved_up = [statement for reader in readers for statement in self._late_imports(reader)]
        first = [statement for statement in self._statements if statement.is_future_import]
        ordered = sorted(self._needs, key=lambda statement: statement.position)
        return list(dict.fromkeys([*first, *moved_up, *ordered]))

    @property
    def unknown_names(self) -> set[str]:
        """Those that the answer rests on, but that no cell had set."""
        return {name for reader in (self._judge, *self._needs) for name in reader.missing}

    def use_of_data(self) -> str:
        """The refusal that these cells would get for using data outside `fit`, if any."""
        for statement in self._trace():
            if statement.obstacle.startswith(wording.GETS_DATA):
                return self._blocked(statement)
        return ""

    def fit_is_a_training_helper(self) -> bool:
        """Whether `fit` is like `fit(model, X, y)`, and leaves nothing behind for `features`."""
        specs = [thing.function.node.args for thing in self._function("fit") if thing.function]
        if not specs or any(len(s.posonlyargs + s.args) - len(s.defaults) < 2 for s in specs):
            return False
        self._play_judge(["fit"])
        variables = self._flow.globals.variables.values()
        return not (self._judge.changes or any(c.statement is self._judge for c in variables))

    def _blocked(self, source: Statement) -> str:
        fits = [thing.function.node for thing in self._function("fit") if thing.function]
        return wording.blocked(source, self._needs, self._entry, fits)

    def _follow(self, cell: Cell) -> None:
        if cell.error:
            self._guess(self._begin(cell, None, cell.error[0]), cell.lines, cell.error[1])
        for node in (part for whole in cell.body for part in _separate(whole)):
            statement = self._begin(cell, node, node.lineno)
            try:
                self._flow.visit(node)
            except RecursionError:
                self._flow.begin(statement)
                self._guess(statement, cell.text(node), "it is nested too deeply")

    def _begin(self, cell: Cell, node: ast.stmt | None, line: int) -> Statement:
        self._flow.budget.spend(STATEMENT_STEPS)
        self._statements.append(statement := Statement(cell, node, line, len(self._statements)))
        self._flow.begin(statement)
        return statement

    def _guess(self, statement: Statement, lines: list[str], complaint: str) -> None:
        """Code that cannot be read may still be meant to set what it seems to set."""
        statement.node, statement.obstacle = None, complaint
        variables = self._flow.globals.variables
        for name, is_import in dict.fromkeys(seemingly_set(lines)):
            if not (is_import and name in variables and variables[name].statement.is_import):
                self._flow.bind(name, new(is_callable=True), is_certain=False)

    def _function(self, name: str) -> Value:
        """The last function of this name. Notebooks often reuse the name for its result."""
        variables = self._flow.globals.variables
        skipped: list[Statement] = []
        for change in self._flow.budget.history(variables.get(name)):
            takes_any = name == self._entry or change.statement.node is None
            if any(t.is_callable if takes_any else _is_own_function(t) for t in change.value):
                variables[name] = change
                self._passed_over.update(dict.fromkeys(skipped, name))
                return change.value
            skipped.append(change.statement)
        return NOTHING

    def _play_judge(self, names: list[str]) -> None:
        flow = self._flow
        if flow.statement is not self._judge:  # else it goes on from its call of `fit`
            flow.begin(self._judge)
            flow.entered.clear()
        try:
            for value in [flow.read(name) for name in names]:
                samples = Arguments([new()])
                functions = frozenset(t for t in value if t.is_code or t.has("__call__"))
                flow.call(functions, samples)
                flow.call_method(value - functions, "fit", samples)
            flow.call_the_rest()
        except RecursionError:
            raise Unusable("its functions are nested too deeply.") from None

    def _trace(self) -> Iterator[Statement]:
        """Each needed statement, nearest first. `_needs` is filled with the reasons."""
        names = [name for name in ("fit", "augment", self._entry) if self._function(name)]
        if self._entry != "fit" and self.fit_is_a_training_helper():
            names.remove("fit")
            self._judge = _judge()
        self._play_judge(names)
        queue = [self._judge]
        followed: set[Change] = set()
        for reader in queue:
            for latest, (name, place) in reader.reads.items():
                for change in self._leading_to(latest, reader, followed):
                    if change.statement not in self._needs:
                        self._needs[change.statement] = Need(reader, name, place)
                        queue.append(change.statement)
                        yield change.statement

    def _leading_to(
        self, latest: Change, reader: Statement, followed: set[Change]
    ) -> Iterator[Change]:
        """The changes that add up to `latest`, apart from those that have been followed."""
        # What the judge fits or sets again owes nothing to the student's own trial runs.
        is_redone = reader is self._judge and latest in self._flow.built_on
        for change in self._flow.budget.history(latest):
            if change in followed:
                return
            if is_redone and change.is_trial:
                continue
            if not is_redone:
                followed.add(change)
            yield change
            if change.is_certain:
                return

    def _late_imports(self, reader: Statement) -> Iterator[Statement]:
        """Imports that stand below their use. Anything else that does is refused."""
        for name, place in reader.missing.items():
            if name.endswith("()"):
                raise Unusable(wording.HIDDEN.format(place=place, name=name))
            later = self._flow.globals.variables.get(name)
            if reader is self._judge or later is None or self._flow.star_imports:
                continue
            if later.statement.is_import:
                yield later.statement
            elif later.statement.position > reader.position and not _may_catch(reader):
                below = later.statement.place
                raise Unusable(wording.SET_TOO_LATE.format(place=place, name=name, below=below))


def _judge() -> Statement:
    """The judge's calls, as a statement that comes after all others."""
    return Statement(Cell("", [], [], run=sys.maxsize), None, line=0, position=sys.maxsize)


def _is_own_function(thing: Thing) -> bool:
    """`fit = model.fit(F, y)` and `from scipy.stats import fit` are not meant for the judge."""
    if thing.members is not None:
        return thing.has("__call__")
    wraps_function = thing.is_callable and any(inner.function for inner in thing.holds)
    return bool(thing.function) or wraps_function


def _may_catch(statement: Statement) -> bool:
    """Whether it may do without a missing name, as in `try: cache` / `except NameError:`."""
    return not isinstance(statement.node, ast.Assign | ast.Expr | ast.FunctionDef | ast.ClassDef)


def _separate(node: ast.stmt) -> Iterator[ast.stmt]:
    """One import for each name, so that a missing library does not take the others with it."""
    if not isinstance(node, ast.Import | ast.ImportFrom):
        yield node
        return
    for alias in node.names:
        single = copy.copy(node)
        single.names = [alias]
        yield single
