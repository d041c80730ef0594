"""Reading and changing variables and objects, with a note of which statement did it."""

import ast
import builtins
import contextlib
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field

from featdojo.evaluator.notebook.cells import OUTSIDE, Cell
from featdojo.evaluator.notebook.heap import (
    Budget,
    Change,
    Scope,
    Statement,
    Thing,
    Value,
    new,
    next_serial,
)

GLOBALS = "globals()"  # the path of the dict of that name
MAX_PATH = 200  # no library has longer names


@dataclass(slots=True)
class Frame:
    """The code that is being walked: a cell's, or the body of a function that it calls."""

    scope: Scope
    cell: Cell
    line: int
    returned: list[Value] = field(default_factory=list)
    in_loop: bool = False
    may_be_skipped: bool = False  # after a `return`
    in_trial: bool = False  # in a call that the judge makes again itself, such as `fit(X)`
    is_switched: bool = False  # in one that the judge never makes: `features(X, train=True)`


class State:
    def __init__(self) -> None:
        self.budget = Budget()
        self.globals = Scope()
        self.star_imports: list[tuple[Change, str]] = []  # with the module; "" if it is unknown
        self._libraries: dict[str, Thing] = {}
        self._generators: dict[str, Thing] = {}  # those of `random` and `numpy.random`
        self.begin(Statement(Cell("", [], []), None, 0, 0))

    def begin(self, statement: Statement) -> None:
        self.statement = statement
        self.frame = Frame(self.globals, statement.cell, statement.line)
        self.seen: set[Thing] = set()  # what the statement has read
        self.built_on: set[Change] = set()  # the ends of the histories that it has added to
        self._recent: list[Change] = []  # its changes, for `branch` to doubt
        self._first_new = next_serial()

    @property
    def place(self) -> str:
        return self.frame.cell.place(self.frame.line)

    @property
    def in_judge(self) -> bool:
        return self.statement.node is None

    @property
    def is_at_top_level(self) -> bool:
        return self.frame.scope is self.globals

    def library(self, path: str) -> Thing:
        self.budget.spend(len(path) >> 5)
        path = path[:MAX_PATH]
        if path not in self._libraries:
            self._libraries[path] = Thing(path=path, is_callable=True, serial=-1)
        return self._libraries[path]

    def block(self, obstacle: str) -> None:
        self.statement.obstacle = self.statement.obstacle or obstacle

    def owner(self, name: str) -> Scope:
        """The scope in which the code at hand finds this name."""
        scope = self.frame.scope.shared.get(name, self.frame.scope)
        while name not in scope.variables and name not in scope.local_names and scope.parent:
            self.budget.spend()
            scope = scope.parent
        return scope

    def read(self, name: str) -> Value:
        owner = self.owner(name)
        change = owner.variables.get(name)
        if change is None and owner is not self.globals:
            return new()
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
        self.statement.missing.setdefault(name, self.place)
        members = (self.library(f"{module}.{name}") for _, module in self.star_imports)
        return frozenset(members) or new()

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
        """Depend on the present state of these objects, and of all that they hold."""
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
            self.statement.reads[change] = name, self.place

    def bind(self, name: str, value: Value, *, is_certain: bool = True) -> None:
        self.budget.spend()
        variables = self.frame.scope.shared.get(name, self.frame.scope).variables
        previous = variables.get(name)
        change = variables[name] = Change(
            self.statement, previous, value, True, self.frame.in_trial
        )
        if previous:
            self.built_on.add(previous)
        self._recent.append(change)
        if not is_certain or (self.frame.may_be_skipped and name in self.frame.scope.shared):
            self._doubt(change)

    def change(self, things: Iterable[Thing], *, wipes: bool = False) -> None:
        for changed in things:
            self.budget.spend()
            thing = self.package(changed) if changed.path else changed
            if thing.serial > self._first_new:  # whoever has it needs this statement anyway
                continue
            if thing.latest and thing.latest.statement is self.statement and not wipes:
                thing.latest.is_trial &= self.frame.in_trial
                continue
            if thing.latest:
                self.built_on.add(thing.latest)
            self.statement.changes.setdefault(thing, thing.latest)
            thing.latest = Change(self.statement, thing.latest, is_certain=wipes)
            thing.latest.is_trial = self.frame.in_trial
            self._recent.append(thing.latest)

    def store_in(self, container: Value, value: Value) -> None:
        if self.library(GLOBALS) in container:
            self.may_set_anything()
        # Of all that an item of a dict may be, say, the functions and modules are not meant.
        container = frozenset(t for t in container if not (t.path or t.function)) or container
        self.change(container)
        for thing in container:
            self.budget.spend(len(value) >> 2)
            if not thing.is_external:  # arrays and tables copy what is put in
                thing.holds |= value

    def may_set_anything(self) -> None:
        self.star_imports.append((Change(self.statement, None), "builtins"))

    def draw(self, module: str, *, wipes: bool = False) -> None:
        """Once a random generator is seeded, each draw depends on all the draws before it."""
        generator = self._generators.setdefault(module, Thing(serial=-1))
        if self.in_judge or not (wipes or generator.latest):  # the judge seeds each call
            return
        if not wipes:
            self.depend(generator.latest, module)
        self.change([generator], wipes=wipes)

    @contextlib.contextmanager
    def branch(self) -> Iterator[None]:
        """For code that may not run: afterwards, each variable may still be what it was."""
        start = len(self._recent)
        yield
        for change in self._recent[start:]:
            self._doubt(change)
        del self._recent[start:]

    def _doubt(self, change: Change) -> None:
        change.is_certain = False
        if change.previous:
            change.value = self.budget.union([change.value, change.previous.value])
