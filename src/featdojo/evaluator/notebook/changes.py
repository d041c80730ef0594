"""What a statement that failed would have set or changed.

Its code is followed with the live objects in hand, so aliases that exist already are known exactly.
Each expression stands for the list of objects that it may be.
"""

import ast
import contextlib
import inspect
import sys
from collections import ChainMap, defaultdict
from collections.abc import Callable, Iterable, Sequence
from types import MethodType, ModuleType
from typing import Any, NamedTuple

import numpy as np

from featdojo.evaluator.notebook import objects
from featdojo.evaluator.notebook.libraries import (
    FITTING,
    VIEWS,
    WRITING,
    LibraryCall,
    Method,
    Named,
    Values,
    called,
)
from featdojo.evaluator.notebook.objects import is_data, is_own, is_used_up

Scope = ChainMap[str, Values | None]  # of a function: None marks a name declared global
Definition = ast.FunctionDef | ast.AsyncFunctionDef | ast.Lambda
MAX_WORK = 2_000_000  # objects looked at for one statement, after which it may change anything
UNKNOWN = object()  # stands for what a missing library or file would have defined
_MASK = np.zeros(0)  # stands for the result of a comparison


class _Closure(NamedTuple):
    node: Definition
    scope: Scope


class Changes:
    """`look_up` gives a global's values, and `definitions` the functions that start on a line.

    `held` is what earlier failures would have put into each object.
    """

    def __init__(
        self,
        look_up: Callable[[str], Values],
        definitions: dict[int, list[Definition]],
        held: dict[int, Values],
    ) -> None:
        self._look_up, self._definitions, self.held = look_up, definitions, defaultdict(list, held)
        self.names: dict[str, Values] = {}  # the globals that it sets, and to what
        self.objects: dict[int, Any] = {}
        self.beyond_fitting: set[int] = set()  # those that are changed other than by a `fit`
        self.reaches_any_name = self.writes_files = False
        self.beyond_seeding: set[int] = set()  # those that a call other than `seed` changes
        self._made: dict[object, Any] = {}  # a stand-in for each container that it makes
        self._results: dict[object, Values] = {}
        self._fitting, self._work = False, 0

    @property
    def changes_a_live_object(self) -> bool:
        return bool(self.objects.keys() - set(map(id, self._made.values())))

    def follow(self, body: Sequence[ast.AST], scope: Scope | None = None) -> Values:
        """Returns what the statements may return or yield."""
        scope = ChainMap() if scope is None else scope
        for node in body:
            self._step(node, scope)
        return scope.maps[0].get("return") or []

    def _step(self, node: Any, scope: Scope) -> None:
        match node:
            case ast.Assign(targets, value):
                for target in targets:
                    self._assign(target, self._value(value, scope), scope)
            case ast.AnnAssign(target, _, value) if value:
                self._assign(target, self._value(value, scope), scope)
            case ast.AugAssign(target, _, value):
                old = self._value(target, scope)
                self._change(old, self._inside(self._value(value, scope), rows=False))
                self._assign(target, old, scope)
            case ast.Delete(targets):
                for target in targets:  # a name that was never set is not spoiled by going
                    if not any(value is UNKNOWN for value in self._value(target, scope)):
                        self._assign(target, [], scope)
            case ast.Import([*names]) | ast.ImportFrom(names=[*names]):
                for alias in names:
                    self._import(getattr(node, "module", None), alias, scope)
            case ast.FunctionDef(name) | ast.AsyncFunctionDef(name) | ast.ClassDef(name):
                made = [] if isinstance(node, ast.ClassDef) else self._value(node, scope)
                self.follow(node.body if isinstance(node, ast.ClassDef) else [], scope.new_child())
                for decorator in node.decorator_list:
                    made = made + self._call(decorator, self._value(decorator, scope), [made], {})
                self._bind(name, made, scope)
            case ast.Global(names):
                scope.update(dict.fromkeys(names) if len(scope.maps) > 1 else {})
            case ast.Nonlocal(names):
                self._change(cell for name in names for cell in scope.get(f"cell {name}") or ())
            case ast.Return(value):
                scope["return"] = self.follow([], scope) + self._value(value, scope)
            case ast.Expr(ast.Call(function, arguments) as call):
                self._value(call, scope)
                if any(value is UNKNOWN for value in self._value(function, scope)):
                    self._change(v for given in arguments for v in self._value(given, scope))
            case ast.For(target, source) | ast.comprehension(target, source):
                self._assign(target, self._inside(self._value(source, scope)), scope)
                self._branches(node, scope)
            case ast.withitem(source, target) if target:
                self._assign(target, self._value(source, scope), scope)
            case ast.Match(subject):
                scope["subject of match"] = self._value(subject, scope)
                self._branches(node, scope)
            case ast.MatchAs(name=str(name)) | ast.MatchStar(str(name)):
                whole = scope.get("subject of match") or []
                self._bind(name, whole + self._inside(whole), scope)
            case ast.expr():
                self._value(node, scope)
            case _:
                self._branches(node, scope)

    def _branches(self, node: ast.AST, scope: Scope) -> None:
        """Each part may run or not, and a loop's may run again."""
        for _, part in list(ast.iter_fields(node)) * (1 + isinstance(node, ast.For | ast.While)):
            before, parts = dict(scope.maps[0]), part if isinstance(part, list) else [part]
            self.follow([child for child in parts if isinstance(child, ast.AST)], scope)
            for name, values in before.items():
                if values and values is not scope[name]:
                    scope[name] = _distinct(values + (scope[name] or []))

    def _import(self, source: str | None, alias: ast.alias, scope: Scope) -> None:
        name = alias.asname or alias.name.partition(".")[0]
        module = sys.modules.get(source or (alias.name if alias.asname else name))
        value = getattr(module, alias.name, UNKNOWN) if source else module or UNKNOWN
        is_set = value is not UNKNOWN and any(value is old for old in self._look_up(name))
        if len(scope.maps) > 1 or not is_set:
            self._bind(name, [value], scope)

    def _bind(self, name: str, values: Values, scope: Scope) -> None:
        if len(scope.maps) > 1 and scope.maps[0].get(name, ()) is not None:
            scope[name] = values
        else:
            self.names[name] = _distinct(self.names.get(name, []) + values)

    def _assign(self, target: ast.expr, values: Values, scope: Scope) -> None:
        match target:
            case ast.Name(name):
                self._bind(name, values, scope)
            case ast.Tuple(parts) | ast.List(parts):
                for part in parts:
                    self._assign(part, self._inside(values), scope)
            case ast.Starred(part):
                self._assign(part, self._container(target, values), scope)
            case ast.Subscript(owner) | ast.Attribute(owner):
                index = getattr(target, "slice", None)
                spread = self._inside(values, rows=False) if isinstance(index, ast.Slice) else []
                self._value(index, scope)
                self._change(self._value(owner, scope), values + spread)

    def _change(self, values: Iterable[Any], held: Sequence[Any] = ()) -> None:
        for value in map(objects.memory, values):
            if objects.can_matter(value) and not isinstance(value, tuple) and value is not UNKNOWN:
                self.objects[id(value)] = value
                self.beyond_fitting.update(() if self._fitting else [id(value)])
                if not is_data(value):  # which takes a copy
                    self.held[id(value)] = _distinct([*self.held[id(value)], *held])

    def _container(self, node: object, values: Values) -> Values:
        made = self._made.setdefault(node, [])
        self.held[id(made)] = _distinct(self.held[id(made)] + values)
        return [made]

    def _inside(self, values: Values, *, rows: bool = True) -> Values:
        """The items of containers and, with `rows`, those of arrays. It uses iterators up."""
        found: Values = []
        for value in values:
            found += [
                *filter(objects.can_matter, objects.items(value)),
                *self.held.get(id(value), ()),
            ]
            if is_used_up(value):
                self._change([value])
                found += objects.reachable([value])
            elif rows and isinstance(value, np.ndarray) and value.ndim and value.size:
                found.append(self._made.setdefault(id(value), (value, value[0]))[1])
        self._work += 1 + len(found)
        if self._work > MAX_WORK:
            raise RecursionError
        return _distinct(found)

    def _value(self, node: Any, scope: Scope) -> Values:
        match node:
            case None | ast.Constant():
                return []
            case ast.Call(ast.Name("globals")):
                return self._look_up("globals()")
            case ast.Call(ast.Name("eval"), [ast.Name()]):  # it looks a name up
                return self._inside(self._look_up("globals()"), rows=False)
            case ast.Name(name):
                local = scope.get(name)
                self.reaches_any_name |= local is None and name in ("exec", "eval")
                return self.names.get(name, []) + self._look_up(name) if local is None else local
            case ast.Attribute(owner, name) | ast.Call(
                ast.Name("getattr"), [owner, ast.Constant(str(name))]
            ):
                owners = self._value(owner, scope)
                return _distinct(part for each in owners for part in self._attribute(each, name))
            case ast.Subscript(owner, index):
                return self._subscript(self._value(owner, scope), index, scope)
            case ast.Call(function, arguments, keywords):
                given = [self._value(argument, scope) for argument in arguments]
                named = {word.arg or "**": self._value(word.value, scope) for word in keywords}
                return self._call(node, self._value(function, scope), given, named)
            case ast.Lambda(spec) | ast.FunctionDef(args=spec) | ast.AsyncFunctionDef(args=spec):
                defaults = [self._value(default, scope) for default in spec.defaults]
                names = [parameter.arg for parameter in spec.posonlyargs + spec.args]
                bound: dict[str, Any] = dict(zip(names[::-1], defaults[::-1], strict=False))
                closure = _Closure(node, scope.new_child(bound))
                return [self._made.setdefault((node, id(scope.maps[0])), closure)]
            case ast.NamedExpr(target, value):
                values = self._value(value, scope)
                self._assign(
                    target, values, scope.parents if "a comprehension" in scope.maps[0] else scope
                )
                return values
            case ast.Starred(value):
                return self._inside(self._value(value, scope))
            case ast.ListComp() | ast.SetComp() | ast.DictComp() | ast.GeneratorExp():
                scope = scope.new_child({"a comprehension": []})
                self.follow(node.generators, scope)
        children = (child for child in ast.iter_child_nodes(node) if isinstance(child, ast.expr))
        values = [value for child in children for value in self._value(child, scope)]
        match node:
            case ast.IfExp() | ast.BoolOp() | ast.Await():
                return values
            case ast.Compare():
                return [_MASK]
            case ast.Yield() | ast.YieldFrom():
                scope["return"] = self._container(node, values + self._inside(values))
            case ast.BinOp() | ast.UnaryOp():
                values = self._inside(values, rows=False) or [v for v in values if v is _MASK]
            case ast.Dict(keys) if None in keys:
                values += self._inside(values, rows=False)
        return self._container(node, values)

    def _subscript(self, owners: Values, index: ast.expr, scope: Scope) -> Values:
        parts = index.elts if isinstance(index, ast.Tuple) else [index]
        keys = [key for part in parts for key in self._value(part, scope)]
        is_slice = any(isinstance(part, ast.Slice) for part in parts)
        found: Values = []
        for owner in owners:
            if isinstance(owner, dict) and isinstance(index, ast.Constant) and index.value in owner:
                found += [owner[index.value], *self.held.get(id(owner), ())]
            elif not is_data(owner):
                found += self._inside([owner]) + [owner] * isinstance(owner, defaultdict)
                found += self._container(index, found) if is_slice else []
            elif not any(map(is_data, keys + self._inside(keys))):  # else the result is a copy
                rows = [owner]
                for _ in () if is_slice else parts:
                    rows = self._inside(rows)
                found += rows
        return _distinct(found)

    def _attribute(self, owner: Any, name: str) -> Values:
        held = [] if type(owner) is list else self.held.get(id(owner), [])
        if isinstance(owner, ModuleType):
            return [getattr(owner, name, None)]
        found = inspect.getattr_static(owner, name, UNKNOWN)
        function = found.__func__ if isinstance(found, staticmethod | classmethod) else found
        if isinstance(found, property) and is_own(found.fget):
            return self._call(found, [found.fget], [[owner]], {})
        if is_own(function) and hasattr(type(owner), name) and not isinstance(found, staticmethod):
            return [MethodType(function, owner)]
        if is_own(function):
            return [MethodType(function, owner) if isinstance(found, classmethod) else function]
        if found is not UNKNOWN and not hasattr(type(found), "__get__"):
            return [found, *held]
        if owner is UNKNOWN or (is_data(owner) and name in VIEWS and not callable(found)):
            return [owner]
        is_part = found is not UNKNOWN and not callable(found) and not is_data(owner)
        return [Method(owner, name), *held, *[owner] * is_part]

    def _call(self, node: Any, callees: Values, given: list[Values], named: Named) -> Values:
        was_fitting, fits, results = self._fitting, called(node) in FITTING, list[Any]()
        self._fitting |= fits
        for callee in callees:
            if isinstance(callee, MethodType) and is_own(callee.__func__):
                self._change([callee.__self__] if fits else [])
                results += self._call(None, [callee.__func__], [[callee.__self__], *given], named)
            elif isinstance(callee, _Closure) or is_own(callee):
                for closure in [callee] if isinstance(callee, _Closure) else self._closures(callee):
                    results += self._enter(closure, given, named, node)
            elif is_own(inspect.getattr_static(callee, "__init__", None)) and isinstance(
                callee, type
            ):
                with contextlib.suppress(TypeError):
                    made = self._made.setdefault((node, callee), object.__new__(callee))
                    self._call(
                        None, [inspect.getattr_static(callee, "__init__")], [[made], *given], named
                    )
                    results.append(made)
            else:
                results += self._library_call(node, callee, given, named)
        self._fitting = was_fitting
        return _distinct(results)

    def _closures(self, function: Any) -> list[_Closure]:
        code, bound = function.__code__, dict[str, Any]()
        for name, cell in zip(code.co_freevars, function.__closure__ or (), strict=True):
            with contextlib.suppress(ValueError):  # it has not been assigned yet
                bound |= {f"cell {name}": [cell], name: [cell.cell_contents]}
        names = code.co_varnames[: code.co_argcount][::-1]
        defaults = dict(zip(names, (function.__defaults__ or ())[::-1], strict=False))
        bound |= {name: [v] for name, v in (defaults | (function.__kwdefaults__ or {})).items()}
        nodes = self._definitions.get(code.co_firstlineno, [])
        found = [node for node in nodes if getattr(node, "name", "<lambda>") == code.co_name]
        return [self._made.setdefault((n, function), _Closure(n, ChainMap(bound))) for n in found]

    def _enter(self, closure: _Closure, given: list[Values], named: Named, call: Any) -> Values:
        node, spec = closure.node, closure.node.args
        everything = [value for values in (*given, *named.values()) for value in values]
        identities = (frozenset(map(_identity, values)) for values in (*given, *named.values()))
        key = id(closure), self._fitting, *named, *identities
        if key not in self._results:
            self._results[key] = []  # for a call from within
            names = [parameter.arg for parameter in spec.posonlyargs + spec.args]
            bound: dict[str, Any] = dict(zip(names, given, strict=False)) | named
            is_spread = "**" in named or any(
                type(a) is ast.Starred for a in getattr(call, "args", ())
            )
            spread = everything + self._inside(named.get("**", [])) if is_spread else []
            for name in names + [parameter.arg for parameter in spec.kwonlyargs]:
                bound[name] = bound.get(name, closure.scope.maps[0].get(name) or []) + spread
            for star in filter(None, (spec.vararg, spec.kwarg)):
                bound[star.arg] = self._container(star, everything)
            body = node.body if isinstance(node.body, list) else [ast.Return(node.body)]
            self._results[key] = self.follow(body, closure.scope.new_child(bound))
        return self._results[key]

    def _library_call(self, node: Any, callee: Any, given: list[Values], named: Named) -> Values:
        call = LibraryCall(node, callee, given, named)
        passed, held = call.passed, self._inside(call.owners + call.passed, rows=False)
        # A function that it is given, or that it wraps, may be called with any of the rest.
        wrapped = [] if isinstance(callee, type | Method) else list(objects.reachable([callee]))
        callbacks = [value for value in passed + wrapped if _is_callback(value)]
        others = self._container((node, "**"), passed + self._inside(passed) + wrapped)
        returned = self._call(None, callbacks, [], {"**": others})
        changed = call.changed(self._inside(call.owners, rows=False))
        self._change(changed, [] if self._fitting else passed + held)
        self.beyond_seeding.update(map(id, changed) if call.name != "seed" else ())
        self.writes_files |= call.name in WRITING
        if call.copies_deeply:
            return []
        shared = call.shared()
        kept = held + returned + callbacks + call.kept() + self._inside(shared)
        made = self._container(node, kept)
        if call.name in ("zip", "enumerate", "items"):  # its items are tuples of those
            self._container(node, made)
        return made + shared + returned + (held + passed if call.picks else [])


def _is_callback(value: Any) -> bool:
    return isinstance(value, _Closure) or is_own(getattr(value, "__func__", value))


def _identity(value: Any) -> object:
    if isinstance(value, Method):
        return id(value.owner), value.name
    return (id(value.__func__), id(value.__self__)) if isinstance(value, MethodType) else id(value)


def _distinct(values: Iterable[Any]) -> Values:
    return list({_identity(v): v for v in values if objects.can_matter(v)}.values())
