"""A live function as a submission: its own source, and today's value of all that it uses.

Nothing is replayed from the session's history, so failed cells, cells that ran twice and loops
over a setting cannot make the judged function differ from the live one.
"""

import ast
import builtins
import functools
import inspect
import re
import sys
from collections import namedtuple
from types import FrameType, FunctionType, ModuleType
from typing import Any

import numpy as np

from featdojo.api import origins
from featdojo.api.inspection import (
    assigned_first,
    closure_of,
    indented,
    inside_wrapper,
    is_definition,
    is_replaced,
    is_setting,
    methods_of,
    unwrapped,
    used_at_definition,
)
from featdojo.api.sources import Session, Source, global_names, nested_code
from featdojo.api.values import (
    MAX_ARRAY_VALUES,
    Unportable,
    Writer,
    is_plain,
    is_users,
    public_home,
)
from featdojo.errors import FeatdojoError
from featdojo.evaluator.notebook.wording import fit_form
from featdojo.evaluator.submission import Submission
from featdojo.tasks import Limits

Namespace = dict[str, Any]


def capture(features: Any, caller: FrameType, limits: Limits) -> Submission:
    if isinstance(features, type) or not (callable(features) or hasattr(features, "transform")):
        raise FeatdojoError(
            f"Expected a function, a transformer or a file, but got a {type(features).__name__}. "
            "Write `task.score(features)`, not `task.score(features(X))`, and `PCA(3)`, not `PCA`. "
            "If a variable has taken your function's name, run the cell with its `def` again."
        )
    session = Session(caller)
    inner = unwrapped(features)
    home = inner.__globals__ if inspect.isfunction(inner) and is_users(inner) else caller.f_globals
    beside = {**home, **caller.f_locals} if home is caller.f_globals else home
    program = _Program(session, home)
    entry = problem = ""
    try:
        entry = program.write(features, beside)
    except Unportable as error:
        problem = program.complaint(error)
    except RecursionError:
        problem = "a value that the function uses contains itself."
    if home is session.globals:
        problem = _fault_in_history(session, features, program.variables) or problem
    if problem:
        return Submission(session.name, problem=problem)
    code = "\n".join(line for line, _ in program.lines) + "\n"
    if len(code.encode()) > limits.code_kib << 10:
        problem = f"the code and the values that it uses are larger than {limits.code_kib:,} KiB."
        return Submission(session.name, problem=f"{problem} {fit_form('')}")
    return Submission(session.name, code, entry, origins=tuple(at for _, at in program.lines))


def _fault_in_history(session: Session, features: Any, variables: list[str]) -> str:
    for name in ("fit", "augment"):
        if origins.lost_function(session, name):
            return (
                f"a variable has taken the name of your function `{name}`. Call the variable "
                f"something else, and run the cell with `def {name}` again."
            )
    entry = next((k for k, v in session.globals.items() if v is features and k[0] != "_"), None)
    return origins.use_of_data(session, entry, variables) if variables else ""


class _Program(Writer):
    """Grows definition by definition, each after those that it needs when it runs."""

    def __init__(self, session: Session, home: Namespace) -> None:
        super().__init__()
        self._session, self._home = session, home
        self._body: list[tuple[str, str]] = []
        self._recipes: list[tuple[str, str]] = []
        self.variables: list[str] = []  # the globals that hold data
        self._imports: dict[str, None] = {}
        self._bound: Namespace = {}
        self._names: dict[int, str] = {}
        self._later: list[tuple[str, Namespace, str]] = []  # globals that function bodies read
        self._learned: set[str] = set()
        self._needed: tuple[str, str] = ("", "")  # the global being written, and who reads it
        self._home_names = {id(v): k for k, v in reversed(home.items()) if not k.startswith("_")}

    @property
    def lines(self) -> list[tuple[str, str]]:
        """Each line, and where it stood."""
        return [*self._recipes, *((line, "") for line in sorted(self._imports)), *self._body]

    def write(self, features: Any, beside: Namespace) -> str:
        """Returns the name that `features` has in the program."""
        for name in ("fit", "augment"):
            self.will_be_fitted = name == "fit"
            if callable(function := beside.get(name)) and is_users(unwrapped(function)):
                self._learned.update(assigned_first(function) if name == "fit" else ())
                self._bind(name, function)
                self._finish()
        self.will_be_fitted = not callable(features)
        if is_definition(features) and id(features) not in self._home_names | self._names:
            self._bind(self._free_name("features"), features)
        expression = self.expression(features)
        self.will_be_fitted = False
        self._finish()
        entry = "features" if self._bound.get("features", features) is features else "scored"
        if expression != entry:
            entry = entry if entry not in self._bound else self._free_name(entry)
            self._add(f"{entry} = {expression}")
        if "sklearn" in sys.modules:
            output = sys.modules["sklearn"].get_config()["transform_output"]
            if output != "default":
                self._add(f"{self.module('sklearn')}.set_config(transform_output={output!r})")
        return entry

    def complaint(self, error: Unportable) -> str:
        name, place = self._needed
        what = f"{place}: `{name}`" if place else "the function"
        advice = f"\n{fit_form(name)}" if error.is_learned else ""
        return f"{what} cannot come along to the judge: {error}{advice}"

    def _finish(self) -> None:
        while self._later:
            name, namespace, place = self._later.pop(0)
            if name in namespace and name not in ("__file__", "__builtins__"):
                self._needed = name, place
                value = namespace[name]
                is_stale = name in self._learned and not is_plain(value)
                self._bind(name, None if is_stale else value)
        self._needed = "", ""

    def _bind(self, name: str, value: Any) -> None:
        if name in self._bound:
            if self._bound[name] is not value:
                raise Unportable(f"two different things are called `{name}`. Rename one.")
            return
        self._bound[name] = value
        if isinstance(value, ModuleType):
            alias = "" if name == value.__name__ else f" as {name}"
            self._imports[f"import {value.__name__}{alias}"] = None
        elif home := public_home(value):
            alias = "" if name == value.__name__ else f" as {name}"
            self._imports[f"from {home} import {value.__name__}{alias}"] = None
        elif id(value) in self._names:
            self._add(f"{name} = {self._names[id(value)]}")
        elif is_definition(value):
            self._define(name, value)
        else:
            self._assign(name, value)
        if not is_plain(value):
            self._names.setdefault(id(value), name)

    def _assign(self, name: str, value: Any) -> None:
        self.variables.append(name)
        is_large = isinstance(value, np.ndarray) and value.size > MAX_ARRAY_VALUES
        if is_large and (lines := origins.recipe(self._session, name, value)):
            kept = self._free_name(f"{name}_made")  # the next recipe may use the name too
            self._recipes += [*lines, (f"{kept} = {name}", ""), ("", "")]
            self._add(f"{name} = {kept}")
        else:
            self._add(f"{name} = {self.construction(value)}")

    def expression(self, value: Any) -> str:
        """By name where the value has one, so that what is one object stays one object."""
        if is_plain(value):
            return self.construction(value)
        if id(value) not in self._names:
            name = self._home_names.get(id(value))
            if name and name not in self._bound:
                self._bind(name, value)
            elif isinstance(value, ModuleType) or public_home(value) or is_definition(value):
                self._bind(self._free_name(getattr(value, "__name__", ""), value), value)
            else:
                return self.construction(value)
        return self._names[id(value)]

    def module(self, name: str) -> str:
        return self.expression(__import__(name))

    def _shared(self, wish: str, value: Any) -> str:
        """A name for an enclosed value, since another closure may hold the same object."""
        if not (is_plain(value) or id(value) in self._names or id(value) in self._home_names):
            self._bind(self._free_name(wish, value), value)
        return self.expression(value)

    def _free_name(self, wish: str, value: Any = None) -> str:
        name = wish if wish.isidentifier() else "function"
        while name in self._bound or self._home.get(name, value) is not value:
            name += "_"
        return name

    def _add(self, line: str) -> None:
        self._body.append((line, ""))

    def _define(self, name: str, value: Any) -> None:
        self._names[id(value)] = name
        is_class = isinstance(value, type)
        functions = list(methods_of(value)) if is_class else [inside_wrapper(value)]
        own_name = value.__name__ if is_class else functions[0].__code__.co_name
        source = self._session.find(own_name, functions, is_class=is_class)
        if source is None and hasattr(value, "_fields") and not functions:
            defaults = list(value._field_defaults.values())
            self._add(
                f"{name} = {self._call(namedtuple, own_name, value._fields, defaults=defaults)}"
            )
            return
        if source is None:
            raise Unportable(
                f"the source of `{own_name}` cannot be found, or has changed since it ran. Define "
                "it in a cell or a file, and run that again."
            )
        self._check_portable(value, functions, source)
        # Our own decorators are in the closures already. A library's must be applied again.
        decorated = not isinstance(value, FunctionType)
        if decorated and not is_class and not getattr(source.node, "decorator_list", None):
            self._add(f"{name} = {self.rewrapped(value, functions[0])}")
            return
        self._write_source(name, source, functions, decorated)
        for function in functions:
            self._note_globals(function, source)
        self._restore_state(name, value, source)

    def _check_portable(self, value: Any, functions: list[Any], source: Source) -> None:
        for function in functions:
            code = function.__code__
            if shared := set(global_names(code, "STORE_DEREF")) & set(code.co_freevars):
                raise Unportable(f"`{min(shared)}` is nonlocal. Make it a global, or a dict.")
        for base in getattr(source.node, "bases", ()):
            current = self._home.get(getattr(base, "id", ""))
            if isinstance(current, type) and is_users(current) and current not in value.__bases__:
                raise Unportable(
                    f"`{value.__name__}` is built on an older `{base.id}`. Run its cell again."
                )

    def _write_source(
        self, name: str, source: Source, functions: list[Any], decorated: bool
    ) -> None:
        node, cell = source.node, source.cell
        namespace = functions[0].__globals__ if functions else self._home
        decorators = getattr(node, "decorator_list", []) if decorated else []
        closure = {k: v for function in functions for k, v in closure_of(function).items()}
        for used in used_at_definition(node, decorators):
            if used in namespace and used not in closure:
                self._bind(used, namespace[used])
            elif not hasattr(builtins, used):
                closure.setdefault(used, None)  # a default value: it is restored afterwards
        own = getattr(node, "name", "")
        if closure.get(own) is self._bound[name]:  # it calls itself
            del closure[own]
        arguments = ", ".join(f"{k}={self._shared(k, v)}" for k, v in closure.items())
        text = [(f"@{ast.unparse(d)}", cell.place(d.lineno)) for d in decorators]
        heads = len(text) + 1
        text += [(line, cell.place(node.lineno + i)) for i, line in enumerate(cell.text(node))]
        if isinstance(node, ast.Lambda):
            text[0] = f"{name} = ({text[0][0]}", text[0][1]
            text[-1] = f"{text[-1][0]})", text[-1][1]
        self._add("")
        if not closure and (not own or (own == name and node.col_offset == 0)):
            self._body += [*text, ("", "")]
            return
        if own and node.col_offset == 0:  # it needs another name, so it must be indented
            indent, text = "    ", indented(node, text, heads)
        else:
            indent = cell.lines[node.lineno - 1][: node.col_offset] if own else "    "
            text[:heads] = [(indent + line, place) for line, place in text[:heads]]
        if any(own in global_names(function.__code__, "LOAD_GLOBAL") for function in functions):
            head, place = text[heads - 1]  # in the maker, its own name would hide that global
            text[heads - 1] = re.sub(rf"\b{own}\b", f"{own}_", head, count=1), place
            text.append((f"{indent}{own}_.__name__ = {own!r}", ""))
            own += "_"
        maker = self._free_name(f"make_{name}")
        self._add(f"def {maker}({', '.join(closure)}):")
        self._body += [*text, (f"{indent}return {own or name}", ""), ("", "")]
        self._add(f"{name} = {maker}({arguments})")

    def _note_globals(self, function: Any, source: Source) -> None:
        namespace, code = function.__globals__, function.__code__
        mentions = {n.id: n.lineno for n in ast.walk(source.node) if isinstance(n, ast.Name)}
        attributes = [name for part in nested_code(code) for name in part.co_names]
        for name in global_names(code, "LOAD_GLOBAL", "LOAD_NAME"):
            place = source.cell.place(mentions.get(name, source.node.lineno))
            self._later.append((name, namespace, place))
            if isinstance(module := namespace.get(name), ModuleType) and module.__name__ == name:
                parts = (f"{name}.{attribute}" for attribute in attributes)
                self._imports.update((f"import {p}", None) for p in parts if p in sys.modules)

    def _restore_state(self, name: str, value: Any, source: Source) -> None:
        """Defaults and attributes are as they are now, whatever the source would make of them."""
        if isinstance(value, FunctionType):
            self._restore_defaults(name, value, source.node)
        elif not isinstance(value, type):
            inner = f"{self.module('inspect')}.unwrap({name})"
            self._restore_defaults(inner, inside_wrapper(value), source.node)
            return
        written = {n.name: n for n in ast.walk(source.node) if isinstance(n, ast.FunctionDef)}
        for key, member in vars(value).items():
            if isinstance(value, type) and key in written and not is_replaced(value, member):
                if isinstance(member, FunctionType) and is_users(member):
                    self._restore_defaults(f"{name}.{key}", member, written[key])
            elif key == "__wrapped__":
                self._add(self._call(functools.update_wrapper, value, member))
            elif key in written or is_setting(value, key, member):
                self._add(f"{name}.{key} = {self.expression(member)}")

    def _restore_defaults(self, name: str, function: Any, node: Any) -> None:
        for key, written in (
            ("defaults", node.args.defaults),
            ("kwdefaults", node.args.kw_defaults),
        ):
            live = getattr(function, f"__{key}__")
            values = list(live.values() if isinstance(live, dict) else live or ())
            texts = [ast.unparse(default) for default in written if default]
            if not all(map(is_plain, values)) or texts != [repr(value) for value in values]:
                self._add(f"{name}.__{key}__ = {self.construction(live)}")
