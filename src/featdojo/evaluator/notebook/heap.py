"""The picture that we keep of a notebook's state: which object a name may hold, and who set it."""

import ast
import itertools
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from typing import Any, NamedTuple

from featdojo.evaluator.notebook.cells import Cell, Unusable

MAX_STEPS = 1_000_000
next_serial = itertools.count().__next__


@dataclass(eq=False, slots=True)
class Statement:
    """One top-level statement: it comes along whole or not at all."""

    cell: Cell
    node: ast.stmt | None  # None for code that cannot be parsed, and for the judge's own calls
    line: int
    position: int  # among the notebook's statements
    reads: dict["Change", tuple[str, str]] = field(default_factory=dict)  # by which name, where
    missing: dict[str, str] = field(default_factory=dict)  # names that nothing had set, and where
    changes: dict["Thing", "Change | None"] = field(default_factory=dict)  # with the one before
    obstacle: str = ""  # why it cannot run at the judge

    @property
    def place(self) -> str:
        return self.cell.place(self.line)

    @property
    def is_import(self) -> bool:
        return isinstance(self.node, ast.Import | ast.ImportFrom)

    @property
    def is_future_import(self) -> bool:
        return isinstance(self.node, ast.ImportFrom) and self.node.module == "__future__"


class Need(NamedTuple):
    """Why a statement is wanted: `by` reads `name`, at `place`."""

    by: Statement
    name: str
    place: str


@dataclass(eq=False, slots=True)
class Change:
    """A link in the history of a variable or of an object."""

    statement: Statement
    previous: "Change | None"
    value: "Value" = frozenset()  # for a variable
    is_certain: bool = False  # if so, it wipes out what came before
    is_trial: bool = False  # made by fitting, or by calling the submission's functions by hand


@dataclass(eq=False, slots=True)
class Scope:
    parent: "Scope | None" = None
    variables: dict[str, Change] = field(default_factory=dict)
    shared: dict[str, "Scope"] = field(default_factory=dict)  # by `global` and `nonlocal`
    is_class: bool = False
    local_names: frozenset[str] = frozenset()  # of a function: local even before they are set


@dataclass(eq=False, slots=True)
class Thing:
    """An object that can change or be called. Numbers and strings need none."""

    holds: set["Thing"] = field(default_factory=set)
    latest: Change | None = None
    path: str = ""  # for a library's module or member: its dotted name
    is_callable: bool = False  # or a model
    is_wrapper: bool = False  # it only calls what it holds, so fitting does not reach into it
    method: str = ""  # for a library's method that was taken off what it holds
    is_container: bool = False  # a list, say: unlike an array's row, its item is no part of it
    is_stream: bool = False  # a random generator or an iterator
    is_external: bool = False  # the task, a file, or what was read from one
    function: "Function | None" = None
    members: dict[str, "Value"] | None = None  # for the notebook's own classes and their instances
    is_class: bool = False
    serial: int = field(default_factory=next_serial)  # tells which things are new

    @property
    def is_code(self) -> bool:
        return bool(self.path or self.function or self.is_class or self.is_wrapper)

    def has(self, member: str) -> bool:
        return member in (self.members or ())


@dataclass(frozen=True, eq=False)
class Function:
    node: ast.FunctionDef | ast.AsyncFunctionDef | ast.Lambda
    cell: Cell
    scope: Scope
    defaults: dict[str, "Value"]
    receiver: "Value | None" = None  # for a bound method


Value = frozenset[Thing]  # all that an expression may be
NOTHING: Value = frozenset()


def new(holds: Iterable[Thing] = (), **traits: Any) -> Value:
    """An object that nothing else refers to yet."""
    return frozenset([Thing(set(holds), **traits)])


@dataclass
class Arguments:
    positional: list[Value]
    named: dict[str, Value] = field(default_factory=dict)
    literals: dict[str, Any] = field(default_factory=dict)  # of the named ones, such as True
    is_spread: bool = False  # if so, any argument may land in any parameter
    is_discarded: bool = False  # the call is a statement of its own

    @property
    def values(self) -> list[Value]:
        return [*self.positional, *self.named.values()]

    @property
    def first(self) -> Value:
        return next(iter(self.values), NOTHING)

    def may_be(self, setting: bool, *keywords: str) -> bool:
        """Whether one of these keywords is given, as this setting or as a variable."""
        return any(k in self.named and self.literals.get(k, setting) == setting for k in keywords)


class Budget:
    """Keeps the work bounded, whatever a notebook holds. Each walk through the heap is paid for."""

    def __init__(self) -> None:
        self._left = MAX_STEPS

    def spend(self, steps: int = 1) -> None:
        self._left -= steps
        if self._left < 0:
            raise Unusable(
                "the notebook has too much code to follow. Copy your functions, and what they "
                "use, into a new notebook or a .py file."
            )

    def union(self, values: Iterable[Iterable[Thing]]) -> Value:
        things = [thing for value in values for thing in value]
        self.spend(len(things) >> 2)
        return frozenset(things)

    def history(self, change: Change | None) -> Iterator[Change]:
        """This change and those before it, the latest first."""
        while change:
            self.spend()
            yield change
            change = change.previous

    def parts(self, value: Value) -> Value:
        """What an item or attribute of the value may be."""
        views = (thing for thing in value if not thing.is_container)
        return self.union([views, *(thing.holds for thing in value)])

    def reachable(self, value: Value, *, through_code: bool = True) -> list[Thing]:
        found, seen = list(value), set(value)
        for thing in found:
            if thing.is_code and not through_code:
                continue
            self.spend(1 + (len(thing.holds) >> 2))
            found += (unseen := thing.holds - seen)
            seen |= unseen
        return found
