"""The program that makes a live function again: each part named, and after those that it needs."""

import sys
from collections import deque
from types import ModuleType
from typing import Any

import numpy as np

from featdojo.api import origins
from featdojo.api.definitions import define
from featdojo.api.inspection import assigned_first, is_definition
from featdojo.api.sources import Session
from featdojo.api.values import (
    MAX_ARRAY_VALUES,
    Unportable,
    Writer,
    is_plain,
    memory_of,
    public_home,
)
from featdojo.evaluator.notebook.cells import Line
from featdojo.evaluator.notebook.listing import BLANK, GIVEN_BY_IPYTHON
from featdojo.evaluator.notebook.wording import fit_form

Namespace = dict[str, Any]


class Program(Writer):
    def __init__(self, session: Session, home: Namespace, shared: dict[int, Any]) -> None:
        """`home` holds the scored function's globals. `shared` is an earlier try's `repeated`."""
        super().__init__()
        self.session, self.home = session, home
        self.imports: set[str] = set()
        self.body: list[Line] = []
        self.variables: list[str] = []  # the globals that hold data
        self.waiting: deque[tuple[str, Namespace, str]] = deque()  # globals that bodies read, where
        self.repeated: dict[int, Any] = {}  # objects that were written twice, and so came apart
        self._written: dict[int, Any] = {}
        self._shared = shared
        self._recipes: list[Line] = []  # the cells that make large arrays
        self._bound: Namespace = {}
        self._names: dict[int, str] = {}  # by each object's id
        self._home_names = {id(v): k for k, v in reversed(home.items()) if not k.startswith("_")}
        self._learned: set[str] = set()  # the globals that `fit` sets
        self._at_hand = "", ""  # the global being written, and where it is read

    @property
    def lines(self) -> list[Line]:
        return [*self._recipes, *map(Line, sorted(self.imports)), *self.body]

    def write(self, features: Any, optional: Namespace) -> str:
        """Write `fit` and `augment`, then `features`. Returns the name that this has here."""
        self._learned = assigned_first(optional.get("fit"))
        for name, function in optional.items():
            self.will_be_fitted = name == "fit"
            self.bind(name, function)
            self._bind_waiting()
        self.will_be_fitted = not callable(features)
        if is_definition(features) and not self._has_name(features):
            self.bind(self.free_name("features"), features)
        expression = self.expression(features)
        self.will_be_fitted = False
        self._bind_waiting()
        entry = "features" if self._bound.get("features", features) is features else "scored"
        if expression != entry:
            entry = entry if entry not in self._bound else self.free_name(entry)
            self.add(f"{entry} = {expression}")
        if "sklearn" in sys.modules:
            output = sys.modules["sklearn"].get_config()["transform_output"]
            if output != "default":
                self.add(f"{self.module('sklearn')}.set_config(transform_output={output!r})")
        return entry

    def complaint(self, error: Unportable) -> str:
        name, place = self._at_hand
        what = f"{place}: `{name}`" if place else "the function"
        advice = f"\n{fit_form(name)}" if error.is_learned else ""
        return f"{what} cannot come along to the judge: {error}{advice}"

    def add(self, line: str) -> None:
        self.body.append(Line(line))

    def bind(self, name: str, value: Any) -> None:
        """Write the statement that gives this name this value, unless there is one."""
        if name in self._bound:
            if self._bound[name] is not value:
                raise Unportable(f"two different things are called `{name}`. Rename one.")
            return
        self._bound[name] = value
        if isinstance(value, ModuleType) or public_home(value):
            origin = "" if isinstance(value, ModuleType) else f"from {public_home(value)} "
            alias = "" if name == value.__name__ else f" as {name}"
            self.imports.add(f"{origin}import {value.__name__}{alias}")
        elif id(value) in self._names:
            self.add(f"{name} = {self._names[id(value)]}")
        elif is_definition(value):
            self._names[id(value)] = name  # it may refer to itself
            define(self, name, value)
        else:
            self.variables.append(name)
            self.add(f"{name} = {self._from_recipe(name, value) or self.construction(value)}")
        if not is_plain(value):
            self._names.setdefault(id(value), name)

    def expression(self, value: Any) -> str:
        """By name where the value has one, so that what is one object stays one object."""
        if is_plain(value):
            return self.construction(value)
        if id(value) not in self._names:
            name = self._home_names.get(id(value))
            if name and name not in self._bound:
                self.bind(name, value)
            elif id(value) in self._shared:
                self.bind(self.free_name("shared"), value)
            elif isinstance(value, ModuleType) or public_home(value) or is_definition(value):
                self.bind(self.free_name(getattr(value, "__name__", ""), value), value)
            else:
                return self.construction(value)
        return self._names[id(value)]

    def construction(self, value: Any) -> str:
        if not (is_plain(value) or isinstance(value, tuple | frozenset | np.generic)):
            memory = memory_of(value)
            if memory is not value and id(memory) in self._shared:
                return self.view(value, memory)
            (self.repeated if id(memory) in self._written else self._written)[id(memory)] = memory
        return super().construction(value)

    def enclosed(self, wish: str, value: Any) -> str:
        """A name for an enclosed value, since another closure may hold the same object."""
        if not (is_plain(value) or self._has_name(value)):
            self.bind(self.free_name(wish, value), value)
        return self.expression(value)

    def free_name(self, wish: str, value: Any = None) -> str:
        name = wish if wish.isidentifier() else "function"
        while name in self._bound or self.home.get(name, value) is not value:
            name += "_"
        return name

    def _has_name(self, value: Any) -> bool:
        return id(value) in self._names or id(value) in self._home_names

    def _bind_waiting(self) -> None:
        while self.waiting:
            name, namespace, place = self.waiting.popleft()
            if name in namespace and name not in ("__file__", "__builtins__"):
                self._at_hand, value = (name, place), namespace[name]
                is_stale = name in self._learned and not is_plain(value)
                self.bind(name, None if is_stale else value)
            elif name in GIVEN_BY_IPYTHON:
                self.imports.add(GIVEN_BY_IPYTHON[name].text)
        self._at_hand = "", ""

    def _from_recipe(self, name: str, value: Any) -> str:
        """A name for an array that is too large to write out, if its cells make it again."""
        is_large = isinstance(value, np.ndarray) and value.size > MAX_ARRAY_VALUES
        if not (is_large and (lines := origins.recipe(self.session, name, value))):
            return ""
        kept = self.free_name(f"{name}_made")  # the next recipe may use the name too
        self._recipes += [*lines, Line(f"{kept} = {name}"), BLANK]
        return kept
