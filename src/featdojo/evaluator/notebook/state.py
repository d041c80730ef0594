"""Reading and changing variables and objects, with a note of which statement did it."""

import ast
import builtins
import contextlib
from collections.abc import Iterable, Iterator

from featdojo.evaluator.notebook.cells import OUTSIDE, Cell
from featdojo.evaluator.notebook.heap import (
    Budget,
    Change,
    Scope,
    Statement,
    Thing,
    Value,
    next_serial,
)


class State:
    def __init__(self) -> None:
        self.budget = Budget()
        self.globals = self.scope = Scope()
        self.cell = Cell("", [], [])  # of the code at hand, which may be a function's body
        self.statement = Statement(self.cell, None, 0, 0)
        self.line = 0
        self.in_trial = False
        self.may_be_skipped = False  # after a `return`, say
        self.star_imports: list[tuple[Change, str]] = []  # with the module; "" if it is unknown
        self.seen: set[Thing] = set()  # what the statement at hand has read,
        self.touched: set[Change] = set()  # and the ends of the histories that it has added to
        self._libraries: dict[str, Thing] = {}
        self._bound: list[Change] = []
        self._first_new = 0

    def begin(self, statement: Statement) -> None:
        self.statement, self.cell, self.line = statement, statement.cell, statement.line
        self.scope, self.in_trial, self.may_be_skipped = self.globals, False, False
        self.seen, self.touched, self._bound = set(), set(), []
        self._first_new = next_serial()

    def library(self, path: str) -> Thing:
        self.budget.spend(len(path) >> 5)
        if path not in self._libraries:
            self._libraries[path] = Thing(path=path, is_callable=True, serial=-1)
        return self._libraries[path]

    def block(self, obstacle: str) -> None:
        self.statement.obstacle = self.statement.obstacle or obstacle

    def read(self, name: str) -> Value:
        owner = self.scope.owner(name)
        change = owner.variables.get(name)
        if change is None and owner is not self.globals:
            return frozenset([Thing()])
        value = change.value if change else self._unbound(name)
        if change:
            self.depend(change, name)
        if owner is self.globals:
            self._depend_on_stars(name, change)
        self.observe(value, name)
        return value

    def _unbound(self, name: str) -> Value:
        if hasattr(builtins, name) or name in ("get_ipython", OUTSIDE):
            return frozenset([self.library(f"builtins.{name}")])
        self.statement.missing.setdefault(name, self.cell.place(self.line))
        modules = [module for _, module in self.star_imports]
        return frozenset(self.library(f"{module}.{name}") for module in modules) or frozenset(
            [Thing()]
        )

    def _depend_on_stars(self, name: str, change: Change | None) -> None:
        """Any name may have come from a later `import *`."""
        self.budget.spend(len(self.star_imports))
        since = change.statement.position if change else -1
        stars = [
            (star, known) for star, known in self.star_imports if star.statement.position > since
        ]
        if change:  # the student's own definition may have been replaced; an import hardly
            doubtful = not isinstance(change.statement.node, ast.Import | ast.ImportFrom)
        else:
            doubtful = not (hasattr(builtins, name) or name == OUTSIDE or any(k for _, k in stars))
        for star, known in stars:
            if known or doubtful:
                self.depend(star, name)

    def observe(self, value: Value, name: str) -> None:
        for thing in self.budget.reachable(value - self.seen):
            self.seen.add(thing)
            self.depend((self.package(thing) if thing.path else thing).latest, name)
            if thing.is_stream:
                self.change([thing])

    def package(self, thing: Thing) -> Thing:
        return self.library(thing.path.partition(".")[0])

    def depend(self, change: Change | None, name: str) -> None:
        while change and change.statement is self.statement:
            self.budget.spend()
            change = None if change.is_certain else change.previous
        if change and change not in self.statement.reads:
            self.statement.reads[change] = name, self.cell.place(self.line)

    def bind(self, name: str, value: Value, *, is_certain: bool = True) -> None:
        self.budget.spend()
        variables = self.scope.shared.get(name, self.scope).variables
        previous = variables.get(name)
        change = variables[name] = Change(self.statement, previous, value, True, self.in_trial)
        if previous:
            self.touched.add(previous)
        self._bound.append(change)
        if not is_certain or (self.may_be_skipped and name in self.scope.shared):
            self._doubt(change)

    def change(self, things: Iterable[Thing], *, wipes: bool = False) -> None:
        for changed in things:
            self.budget.spend()
            thing = self.package(changed) if changed.path else changed
            if (
                thing.serial > self._first_new
            ):  # whoever gets hold of it needs this statement anyway
                continue
            if thing.latest and thing.latest.statement is self.statement and not wipes:
                thing.latest.is_trial &= self.in_trial
                continue
            if thing.latest:
                self.touched.add(thing.latest)
            self.statement.changes.setdefault(thing, thing.latest)
            thing.latest = Change(self.statement, thing.latest, is_certain=wipes)
            thing.latest.is_trial = self.in_trial
            self._bound.append(thing.latest)

    def store_in(self, container: Value, value: Value) -> None:
        # Of all that an item of a dict may be, say, the functions and modules are not meant.
        container = frozenset(t for t in container if not (t.path or t.function)) or container
        self.change(container)
        for thing in container:
            self.budget.spend(len(value) >> 2)
            if not thing.is_external:  # arrays and tables copy what is put in
                thing.holds |= value

    @contextlib.contextmanager
    def branch(self) -> Iterator[None]:
        """For code that may not run: afterwards, each variable may still be what it was."""
        start = len(self._bound)
        yield
        for change in self._bound[start:]:
            self._doubt(change)
        del self._bound[start:]

    def _doubt(self, change: Change) -> None:
        change.is_certain = False
        if change.previous:
            change.value = self.budget.union([change.value, change.previous.value])
