"""Calls of the notebook's own functions and classes, which are followed into their bodies."""

import abc
import ast
from collections.abc import Iterator
from dataclasses import replace

from featdojo.evaluator.notebook import libraries, library_calls
from featdojo.evaluator.notebook.heap import NOTHING, Arguments, Function, Scope, Thing, Value, new
from featdojo.evaluator.notebook.state import State

CALL_STEPS = 6
BODY_STEPS = 15
MAX_DECORATORS = 8  # those that make a property or a static method come first


class Calls(State, abc.ABC):
    def __init__(self, for_the_judge: set[str]) -> None:
        """`for_the_judge` names the functions that the judge calls."""
        super().__init__()
        self.entered: set[ast.AST] = set()  # the functions whose bodies were walked
        self._for_the_judge = for_the_judge
        self._running: set[object] = set()  # recursion is not followed
        self._locals: dict[ast.AST, frozenset[str]] = {}

    @abc.abstractmethod
    def visit(self, node: ast.AST | None) -> Value: ...

    def attribute(self, value: Value, name: str) -> Value:
        if name in libraries.KNOWN_METHODS and not any(t.path or t.members for t in value):
            return new(value, is_callable=True, is_wrapper=True, method=name)
        found = [self.budget.parts(frozenset(t for t in value if not t.path))]
        for thing in value:
            if thing.path:
                found.append(frozenset([self.library(f"{thing.path}.{name}")]))
            elif thing.members:
                found.append(self._member(thing, name))
        return self.budget.union(found)

    def _member(self, owner: Thing, name: str) -> Value:
        members = (owner.members or {}).get(name, NOTHING)
        self.budget.spend(1 + 3 * len(members))
        return frozenset(
            replace(thing, function=replace(thing.function, receiver=frozenset([owner])))
            if thing.function and _takes_receiver(thing.function, owner)
            else thing
            for thing in members
        )

    def run_hidden_methods(self, value: Value) -> None:
        """Operators and properties of the notebook's own classes run without a visible call."""
        for thing in value:
            if thing.members and not thing.is_class and thing not in self._running:
                self._running.add(thing)
                for name, member in thing.members.items():
                    self.budget.spend(1 + 2 * len(member))
                    if _runs_unseen(name, member):
                        thing.holds |= self.call(self._member(thing, name), Arguments([]))
                self._running.discard(thing)

    def call(self, callee: Value, arguments: Arguments) -> Value:
        call = self._call if len(callee) == 1 else self._maybe_call
        return self.budget.union([call(thing, arguments) for thing in callee])

    def _maybe_call(self, callee: Thing, arguments: Arguments) -> Value:
        with self.branch():
            return self._call(callee, arguments)

    def _call(self, callee: Thing, arguments: Arguments) -> Value:
        self.budget.spend(CALL_STEPS + len(arguments.values))
        if callee.function:
            return self._enter(callee.function, arguments)
        if callee.is_class:
            return self._instantiate(callee, arguments)
        if callee.members is not None:
            return self.call(self._member(callee, "__call__"), arguments)
        if callee.path:
            return library_calls.call_function(self, callee.path, arguments)
        if callee.method in libraries.CHANGING_METHODS:
            return self.call_method(frozenset(callee.holds), callee.method, arguments)
        if callee.is_callable:  # a partial, say
            self.call_all(frozenset([callee]), arguments)
        wrapped = {thing for thing in self.budget.union(arguments.values) if thing.function}
        held = self.budget.union([callee.holds, wrapped])
        return new(held, is_callable=bool(wrapped), is_wrapper=bool(wrapped))

    def call_method(self, receiver: Value, name: str, arguments: Arguments) -> Value:
        known = frozenset(t for t in receiver if t.path or t.has(name))
        callees = [
            [self.library(f"{t.path}.{name}")] if t.path else self._member(t, name) for t in known
        ]
        frame, was_trial = self.frame, self.frame.in_trial
        frame.in_trial |= name in libraries.FITTING_METHODS and not frame.is_switched
        result = self.call(self.budget.union(callees), arguments)
        if (others := receiver - known) or not receiver:  # as in "a b".split()
            result |= library_calls.call_method(self, others, name, arguments)
        frame.in_trial = was_trial
        return result

    def call_all(self, value: Value, arguments: Arguments) -> None:
        """A library was handed these, so it may call any function or method that is in them."""
        things = self.budget.reachable(value)
        data = [thing for thing in things if not thing.is_callable]
        spread = Arguments([self.budget.union([*arguments.values, data])], is_spread=True)
        for thing in things:
            is_changing = thing.method in libraries.CHANGING_METHODS
            if thing.function or is_changing or libraries.changes_first_argument(thing.path):
                self._maybe_call(thing, spread)
            elif thing.members and thing not in self._running:
                self._running.add(thing)
                for method in self._methods(thing):
                    self._maybe_call(method, spread)
                self._running.discard(thing)

    def call_the_rest(self) -> None:
        """Whatever the statement has within reach may be called in a way that we did not follow."""
        done: set[Thing] = set()
        while waiting := self.seen - done:
            self.budget.spend(len(self.seen) >> 2)
            done |= waiting
            with self.branch():
                self.call_all(frozenset(filter(self._is_unvisited, waiting)), Arguments([]))

    def _is_unvisited(self, thing: Thing) -> bool:
        functions = (t.function for t in (thing, *self._methods(thing)) if t.function)
        return any(function.node not in self.entered for function in functions)

    def _methods(self, owner: Thing) -> Iterator[Thing]:
        for name in owner.members or ():
            if name != "__init__" or owner.is_class:
                yield from (member for member in self._member(owner, name) if member.function)

    def _instantiate(self, cls: Thing, arguments: Arguments) -> Value:
        held = self.budget.union([[cls], *arguments.values])
        instance = Thing(set(held), is_callable=True, members=cls.members)
        for name in ("__init__", "__post_init__"):
            self.call(self._member(instance, name), arguments)
        self.run_hidden_methods(frozenset([instance]))
        return frozenset([instance])

    def _enter(self, function: Function, arguments: Arguments) -> Value:
        node, outer = function.node, self.frame
        if node in self._running:
            return self.budget.union(arguments.values)
        if node not in self._locals:
            self._locals[node] = _local_names(node)
        self.budget.spend(BODY_STEPS)
        scope = Scope(function.scope, local_names=self._locals[node])
        frame = replace(outer, scope=scope, cell=function.cell, returned=[], in_loop=False)
        if self._is_for_the_judge(function):
            frame.is_switched |= not frame.in_trial and _has_switch(function, arguments)
            frame.in_trial = not frame.is_switched
        self.entered.add(node)
        self._running.add(node)
        self.frame = frame
        try:
            self.observe(self.budget.union(function.defaults.values()), "")
            for name, value in self._parameters(function, arguments).items():
                self.bind(name, value)
            if isinstance(node, ast.Lambda):
                return self.visit(node.body)
            for statement in node.body:
                self.visit(statement)
            return self.budget.union(frame.returned)
        finally:
            self._running.discard(node)
            self.frame = outer

    def _is_for_the_judge(self, function: Function) -> bool:
        changes = filter(None, map(self.globals.variables.get, self._for_the_judge))
        named = (thing for change in changes if len(change.value) == 1 for thing in change.value)
        is_named = any(thing.function is function for thing in named)
        return is_named or getattr(function.node, "name", "") in self._for_the_judge

    def _parameters(self, function: Function, arguments: Arguments) -> dict[str, Value]:
        spec = function.node.args
        names = [parameter.arg for parameter in (*spec.posonlyargs, *spec.args)]
        bound = {}
        if function.receiver is not None and names:
            bound[names.pop(0)] = function.receiver
        everything = self.budget.union(arguments.values)
        given = dict(zip(names, arguments.positional, strict=False)) | arguments.named
        for name in (*names, *(parameter.arg for parameter in spec.kwonlyargs)):
            self.budget.spend()
            default = function.defaults.get(name, NOTHING)
            if arguments.is_spread or "**" in given:
                bound[name] = self.budget.union(
                    [everything, self.budget.parts(everything), default]
                )
            else:
                bound[name] = given.get(name, default)
        for rest in filter(None, (spec.vararg, spec.kwarg)):
            bound[rest.arg] = new(everything)
        return bound


def _local_names(function: ast.AST) -> frozenset[str]:
    stored, shared, nodes = set(), set(), list(ast.iter_child_nodes(function))
    for node in nodes:
        if isinstance(node, ast.Global | ast.Nonlocal):
            shared.update(node.names)
        elif isinstance(node, ast.Name) and isinstance(node.ctx, ast.Store):
            stored.add(node.id)
        elif isinstance(node, ast.FunctionDef | ast.AsyncFunctionDef | ast.ClassDef):
            stored.add(node.name)
        elif not isinstance(node, ast.Lambda | ast.comprehension):
            nodes += ast.iter_child_nodes(node)
    return frozenset(stored - shared)


def _has_switch(function: Function, arguments: Arguments) -> bool:
    """As in `features(X, train=True)`, which may learn what the judge's own calls do not."""
    given = [p.arg for p in function.node.args.args[: len(arguments.positional)]]
    options = function.defaults.keys() & {*given, *arguments.named}
    return bool(options - {"level"}) and getattr(function.node, "name", "") != "fit"


def _decorators(function: Function) -> list[str]:
    decorators = getattr(function.node, "decorator_list", [])[:MAX_DECORATORS]
    return [getattr(d, "id", None) or getattr(d, "attr", "") for d in decorators]


def _takes_receiver(function: Function, owner: Thing) -> bool:
    decorators = _decorators(function)
    return "classmethod" in decorators or not (owner.is_class or "staticmethod" in decorators)


def _runs_unseen(name: str, member: Value) -> bool:
    if name.startswith("__"):
        return name not in ("__init__", "__post_init__", "__call__")
    decorators = [d for thing in member if thing.function for d in _decorators(thing.function)]
    return any(decorator.endswith(("property", "setter")) for decorator in decorators)
