"""What a call reads, changes and returns: by its body if the notebook has it, else by its name."""

import abc
import ast
from dataclasses import dataclass, field, replace
from typing import Any

from featdojo.evaluator.notebook import libraries
from featdojo.evaluator.notebook.cells import OUTSIDE
from featdojo.evaluator.notebook.heap import NOTHING, Change, Function, Scope, Thing, Value
from featdojo.evaluator.notebook.state import State

CALL_STEPS = 20
MAX_DECORATORS = 8  # those that make a property or a static method come first
UNPICKLERS = ("pickle.load", "joblib.load", "dill.load")


@dataclass
class Arguments:
    positional: list[Value]
    named: dict[str, Value] = field(default_factory=dict)
    is_spread: bool = False  # if so, any argument may land in any parameter
    switches: dict[str | None, Any] = field(default_factory=dict)  # such as inplace=True

    @property
    def values(self) -> list[Value]:
        return [*self.positional, *self.named.values()]


class Calls(State, abc.ABC):
    def __init__(self, own_functions: set[str]) -> None:
        """`own_functions` are the names of those that the judge calls."""
        super().__init__()
        self.returned: list[Value] = []
        self.entered: set[ast.AST] = set()  # the functions whose bodies were walked
        self._own_functions = own_functions
        self._running: set[object] = set()
        self._switched = False  # inside a call of `features` that the judge never makes
        self._locals: dict[ast.AST, frozenset[str]] = {}
        self._generators: dict[str, Thing] = {}  # those of `random` and `numpy.random`

    @abc.abstractmethod
    def visit(self, node: ast.AST | None) -> Value: ...

    @property
    def in_judge(self) -> bool:
        return self.statement.node is None

    def attribute(self, value: Value, name: str) -> Value:
        if name in libraries.KNOWN_METHODS and not any(t.path or t.members for t in value):
            return frozenset([Thing(set(value), is_callable=True, is_wrapper=True, method=name)])
        found = [self.budget.parts(frozenset(t for t in value if not t.path))]
        for thing in value:
            if thing.path:
                found.append(frozenset([self.library(f"{thing.path}.{name}")]))
            found.append(self._member(thing, name))
        return self.budget.union(found)

    def _member(self, owner: Thing, name: str) -> Value:
        members = (owner.members or {}).get(name, NOTHING)
        self.budget.spend(len(members))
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
                    self.budget.spend()
                    if _runs_unseen(name, member):
                        self.call(self._member(thing, name), Arguments([]))
                self._running.discard(thing)

    def call(self, callee: Value, arguments: Arguments) -> Value:
        call = self._call if len(callee) == 1 else self._maybe_call
        return self.budget.union([call(thing, arguments) for thing in callee])

    def _maybe_call(self, callee: Thing, arguments: Arguments) -> Value:
        with self.branch():
            return self._call(callee, arguments)

    def _call(self, callee: Thing, arguments: Arguments) -> Value:
        self.budget.spend(1 + len(arguments.values))
        if callee.function:
            return self._enter(callee.function, arguments)
        if callee.is_class:
            return self._instantiate(callee, arguments)
        if callee.members is not None:
            return self.call(self._member(callee, "__call__"), arguments)
        if callee.path:
            return self._call_library(callee.path, arguments)
        if callee.method in libraries.CHANGING_METHODS:
            return self.call_method(frozenset(callee.holds), callee.method, arguments)
        if callee.is_callable:  # a partial, say
            self.call_all(frozenset([callee]), arguments)
        wrapped = {thing for thing in self.budget.union(arguments.values) if thing.function}
        held = self.budget.union([callee.holds, wrapped])
        return frozenset([Thing(set(held), is_callable=bool(wrapped), is_wrapper=bool(wrapped))])

    def call_method(self, receiver: Value, name: str, arguments: Arguments) -> Value:
        known = frozenset(t for t in receiver if t.path or name in (t.members or ()))
        callees = [
            [self.library(f"{t.path}.{name}")] if t.path else self._member(t, name) for t in known
        ]
        was_trial = self.in_trial
        self.in_trial |= name in libraries.FITTING_METHODS and not self._switched
        result = self.call(self.budget.union(callees), arguments)
        if (others := receiver - known) or not receiver:  # as in "a b".split()
            result |= self._call_library_method(others, name, arguments)
        self.in_trial = was_trial
        return result

    def call_all(self, value: Value, arguments: Arguments) -> None:
        """A library was handed these, so it may call any function or method that is in them."""
        things = self.budget.reachable(value)
        data = [thing for thing in things if not thing.is_callable]
        spread = Arguments([self.budget.union([*arguments.values, data])], is_spread=True)
        for thing in things:
            if thing.function or thing.method in libraries.CHANGING_METHODS:
                self._maybe_call(thing, spread)
            elif thing.members and thing not in self._running:
                self._running.add(thing)
                for name in thing.members:
                    if name != "__init__" or thing.is_class:
                        for method in self._member(thing, name):
                            if method.function:
                                self._maybe_call(method, spread)
                self._running.discard(thing)

    def _instantiate(self, cls: Thing, arguments: Arguments) -> Value:
        held = self.budget.union([[cls], *arguments.values])
        instance = Thing(set(held), is_callable=True, members=cls.members)
        for name in ("__init__", "__post_init__"):
            self.call(self._member(instance, name), arguments)
        return frozenset([instance])

    def _enter(self, function: Function, arguments: Arguments) -> Value:
        node = function.node
        if node in self._running:
            return self.budget.union(arguments.values)
        self.budget.spend(CALL_STEPS)
        self._running.add(node)
        self.entered.add(node)
        outer = self.scope, self.cell, self.line, self.returned, self.in_trial, self.may_be_skipped
        was_switched = self._switched
        try:
            self.scope = Scope(function.scope, local_names=self._local_names(node))
            self.cell, self.returned = function.cell, []
            if self._is_for_the_judge(function):
                self._switched |= not self.in_trial and _has_switch(function, arguments)
                self.in_trial = not self._switched
            self.observe(self.budget.union(function.defaults.values()), "")
            for name, value in self._parameters(function, arguments).items():
                self.bind(name, value)
            if isinstance(node, ast.Lambda):
                return self.visit(node.body)
            for statement in node.body:
                self.visit(statement)
            return self.budget.union(self.returned)
        finally:
            self._running.discard(node)
            self.scope, self.cell, self.line, self.returned = outer[:4]
            self.in_trial, self.may_be_skipped = outer[4:]
            self._switched = was_switched

    def _local_names(self, function: ast.AST) -> frozenset[str]:
        if function not in self._locals:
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
            self._locals[function] = frozenset(stored - shared)
        return self._locals[function]

    def _is_for_the_judge(self, function: Function) -> bool:
        changes = filter(None, map(self.globals.variables.get, self._own_functions))
        named = (thing for change in changes if len(change.value) == 1 for thing in change.value)
        is_named = any(thing.function is function for thing in named)
        return is_named or getattr(function.node, "name", "") in self._own_functions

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
            bound[rest.arg] = frozenset([Thing(set(everything))])
        return bound

    def _call_library(self, path: str, arguments: Arguments) -> Value:
        name = path.rpartition(".")[2]
        first = arguments.positional[0] if arguments.positional else NOTHING
        if libraries.reaches_outside(path):
            what = (
                "a magic or the shell" if name == OUTSIDE else f"`{path.removeprefix('builtins.')}`"
            )
            self.block(f"gets data from {what}")
            return frozenset([Thing(is_external=True, is_callable=path.endswith(UNPICKLERS))])
        if path in ("builtins.exec", "builtins.eval", "builtins.globals", "builtins.locals"):
            return self._lose_track(name)
        if name in libraries.SETTINGS:
            self.change([self.library(path)])
        if name in libraries.CHANGES_FIRST_ARGUMENT:
            self.store_in(first, self.budget.union(arguments.positional[1:]))
        if path.startswith(("numpy.random.", "random.")) and name not in libraries.STREAMS:
            self._draw(path.rpartition(".")[0], wipes=name == "seed")
        result = self._library_result(name, first, arguments)
        if not libraries.is_installed(path):  # for all we know, it makes a function
            result |= {Thing(is_callable=True, is_wrapper=True)}
        return result

    def _call_library_method(self, receiver: Value, name: str, arguments: Arguments) -> Value:
        is_external = bool(receiver) and all(thing.is_external for thing in receiver)
        if is_external and name in ("score", "explain", "copy"):  # the task runs code elsewhere
            return frozenset([Thing(is_external=True)])
        if name in libraries.FITTING_METHODS or name in ("set_params", "set_output"):
            inside = self.budget.reachable(receiver, through_code=False)
            self.change(receiver | {t for t in inside if t.is_callable and not t.is_code})
        if name in libraries.CHANGING_METHODS or arguments.switches.get("inplace"):
            stored = self.budget.union(arguments.values)
            if name in ("extend", "update"):  # they take the items, which may be pairs
                items = self.budget.parts(stored)
                stored = items | self.budget.parts(items)
                stored |= self.budget.union(arguments.named.values())
            self.store_in(receiver, stored)
        elif name not in libraries.ONLY_STORING:
            self.call_all(frozenset(t for t in receiver if t.is_callable), arguments)
        is_reduction = name in ("min", "max")
        return self._library_result("" if is_reduction else name, receiver, arguments)

    def _library_result(self, name: str, first: Value, arguments: Arguments) -> Value:
        given = self.budget.union(arguments.values)
        self.change(arguments.named.get("out", NOTHING))
        if arguments.switches.get("copy") is False:
            self.change(first)
        if name in libraries.HIDDEN_DRAWS and "random_state" not in arguments.named:
            self._draw("numpy.random")
        if libraries.makes_a_callable(name):
            is_wrapper = name in libraries.WRAPPERS
            return frozenset([Thing(set(given), is_callable=True, is_wrapper=is_wrapper)])
        if name == "deepcopy" and any(thing.is_callable for thing in first):
            return frozenset([Thing(set(first), is_callable=True)])
        if name in libraries.PLAIN_RESULTS:
            return NOTHING
        if name not in libraries.ONLY_STORING:
            data = [thing for thing in first | given if not thing.is_callable]
            self.call_all(
                frozenset(t for t in given if t.is_callable), Arguments([frozenset(data)])
            )
        return self._shared_result(name, first, given, arguments)

    def _shared_result(self, name: str, first: Value, given: Value, arguments: Arguments) -> Value:
        """A library's result, with all that it may have in common with its arguments."""
        if name in libraries.RETURNING_SELF:
            return first
        if name in libraries.VIEWS or "out" in arguments.named:
            shared = arguments.named.get("out") or self.budget.parts(first)
            fallback = given if name in ("get", "setdefault", "getattr") else NOTHING
            return shared | fallback | {Thing()}
        items = NOTHING
        if name in libraries.CONTAINERS:
            items = self.budget.union(
                [*(t.holds for t in first | given), *arguments.named.values()]
            )
        if name in ("dict", "OrderedDict", "chain"):  # they unpack one level more
            items |= self.budget.parts(items)
        if name in libraries.ROW_BY_ROW:
            items |= self.budget.parts(first | given)
        return frozenset([Thing(set(items), is_stream=name in libraries.STREAMS)])

    def _draw(self, module: str, *, wipes: bool = False) -> None:
        """Once a generator is seeded, each draw depends on all the draws before it."""
        generator = self._generators.setdefault(module, Thing(serial=-1))
        if self.in_judge or not (wipes or generator.latest):  # the judge seeds each call
            return
        if not wipes:
            self.depend(generator.latest, module)
        self.change([generator], wipes=wipes)

    def _lose_track(self, name: str) -> Value:
        self.block(f"uses `{name}()`, so there is no telling what it needs or sets")
        if self.in_judge:
            self.statement.missing[f"{name}()"] = self.cell.place(self.line)
        if name == "exec":
            self.may_set_anything()
        return frozenset([self.library("globals()" if name == "globals" else "builtins.object")])

    def may_set_anything(self) -> None:
        self.star_imports.append((Change(self.statement, None), "builtins"))

    def store_in(self, container: Value, value: Value) -> None:
        if self.library("globals()") in container:
            self.may_set_anything()
        super().store_in(container, value)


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
