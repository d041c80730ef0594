"""The names that failed statements have spoiled. They are taken away, so that any use fails."""

import ast
import pickle
import random
from collections.abc import Callable, Container
from typing import Any, NamedTuple

import numpy as np

from featdojo.evaluator.notebook.changes import UNKNOWN, Changes, Definition
from featdojo.evaluator.notebook.libraries import Values
from featdojo.evaluator.notebook.objects import GLOBAL_GENERATORS, can_matter, is_data, reachable
from featdojo.evaluator.notebook.stand_ins import Cause, Unavailable, Withheld, World


class Failure(NamedTuple):
    line: int  # of the statement that was skipped
    root: Cause  # what went wrong first, there or further up


class _Spoiled(NamedTuple):
    failure: Failure
    values: Values  # what it may have held
    was_changed: bool  # its object was, where the name itself was not set


class Spoils:
    def __init__(self, names: dict[str, Any], world: World) -> None:
        self._names, self._world = names, world
        self.definitions: dict[int, list[Definition]] = {}
        self._spoiled: dict[str, _Spoiled] = {}
        self._history: list[Changes] = []  # it keeps alive all that is known by its id
        self._objects: dict[int, Any] = {}
        self._beyond_fitting: set[int] = set()  # those that no new fit can mend
        self._seeded: dict[str, int] = {}  # by generator: the line of the statement that last did
        self._lost_draws: dict[str, Cause] = {}
        self._states: dict[str, bytes] = {}
        for module, kind in ((np.random, "numpy"), (random, "random")):
            vars(module)["seed"] = self._noting(module.seed, kind)

    def of(self, name: str | None) -> Failure | None:
        spoiled = self._spoiled.get(name or "")
        return spoiled.failure if spoiled and name not in self._names else None

    def changes(self, *statements: ast.AST) -> Changes:
        changes = Changes(
            self._look_up, self.definitions, self._history[-1].held if self._history else {}
        )
        try:
            changes.follow(statements)
        except (RecursionError, Unavailable):
            changes.reaches_any_name = True
        changes.reaches_any_name |= id(self._names) in changes.objects
        return changes

    def is_known(self, name: str) -> bool:
        return name in self._names or name in self._spoiled

    def spoil(self, changes: Changes, failure: Failure, *, is_certain: bool, is_call: bool) -> None:
        """`is_certain` if its names would surely have been set, as by a plain assignment.

        A call such as `seed_everything(0)` may fail after it has seeded, and lose no draws.
        """
        for kind, generator in GLOBAL_GENERATORS.items():
            moved: Container[int] = changes.objects if kind in self._seeded else set()
            if is_call and self._seeded.get(kind) == failure.line:
                moved = changes.beyond_seeding
            if kind in self._lost_draws or id(generator) in moved:
                self._lost_draws.setdefault(kind, failure.root)
                self._states[kind] = pickle.dumps(generator)
        if changes.writes_files:
            self._world.remove_written_files()
        self._history.append(changes)
        self._objects |= changes.objects
        self._beyond_fitting |= changes.beyond_fitting

        must_look = changes.changes_a_live_object

        def is_changed(value: Any) -> bool:
            parts = reachable([value]) if must_look else ()
            return any(id(part) in changes.objects for part in parts)

        for name, value in list(self._names.items()):
            is_lost = changes.reaches_any_name and not isinstance(value, type(np) | Withheld)
            if not name.startswith("__") and (is_lost or is_changed(value)):
                why = _in_place(failure, name) if is_data(value) and not is_lost else failure
                self._spoiled[name] = _Spoiled(why, [self._names.pop(name)], not is_lost)
        for held in map(vars, self._world.tasks):
            held |= {
                name: Withheld(failure.root)
                for name in held
                if name[0] == "X" and is_changed(held[name])
            }
        for name, values in changes.names.items():
            before = [] if is_certain else self._look_up(name, [])
            self._spoiled[name] = _Spoiled(failure, values + before, False)
            self._names.pop(name, None)
            self._world.builtins.pop(name, None)

    def mend(self, fit: ast.AST) -> None:
        """Give back what only lacks a fit that this statement is about to do again."""
        waiting = {n: s for n, s in self._spoiled.items() if s.was_changed and self.of(n)}
        for key in self.changes(fit).objects.keys() - self._beyond_fitting if waiting else ():
            self._objects.pop(key, None)
        for name, spoiled in waiting.items():
            if not any(id(part) in self._objects for part in reachable(spoiled.values)):
                self._names[name] = self._spoiled.pop(name).values[0]

    def check_draws(self) -> None:
        """After a statement that would have drawn, a seeded generator gives other numbers."""
        for kind, cause in self._lost_draws.items():
            if self._states[kind] != pickle.dumps(GLOBAL_GENERATORS[kind]):
                why = f"{cause.why}, and would have moved the random numbers on"
                raise Unavailable(Cause(why, cause.line, "Set the seed again, below that line."))

    def start_judging(self) -> None:
        self._lost_draws.clear()  # the judge seeds each of its calls

    def _noting(self, seed: Callable[..., None], kind: str) -> Callable[..., None]:
        def noted(*arguments: Any, **options: Any) -> None:
            self.check_draws()
            self._lost_draws.pop(kind, None)
            self._seeded[kind] = self._world.line
            seed(*arguments, **options)

        vars(noted)["__self__"], noted.__name__ = GLOBAL_GENERATORS[kind], "seed"
        return noted

    def _look_up(self, name: str, otherwise: Values = [UNKNOWN]) -> Values:  # noqa: B006
        if name == "globals()":
            return [self._names]
        if name in self._names:
            return list(filter(can_matter, [self._names[name]]))
        if name in self._spoiled:
            return self._spoiled[name].values
        return [self._world.builtins[name]] if name in self._world.builtins else otherwise


def _in_place(failure: Failure, name: str) -> Failure:
    advice = (
        f"A statement that was skipped changes `{name}` in place. Let it work on a copy, as with "
        "`X = X.copy()` at the top of your function."
    )
    return failure._replace(root=failure.root._replace(advice=advice))
