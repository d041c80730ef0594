"""The user's live functions and classes, written into a program from their source."""

import ast
import builtins
import functools
import re
import sys
from collections import namedtuple
from types import FunctionType, ModuleType
from typing import TYPE_CHECKING, Any

from featdojo.api.inspection import (
    closure_of,
    inside_wrapper,
    is_replaced,
    is_setting,
    is_users_function,
    methods_of,
)
from featdojo.api.sources import Source, global_names, nested_code
from featdojo.api.values import Unportable, is_plain, is_users
from featdojo.evaluator.notebook.cells import Line
from featdojo.evaluator.notebook.listing import BLANK, source_lines

if TYPE_CHECKING:
    from featdojo.api.program import Program


def define(program: "Program", name: str, value: Any) -> None:
    is_class = isinstance(value, type)
    functions = list(methods_of(value)) if is_class else [inside_wrapper(value)]
    own_name = value.__name__ if is_class else functions[0].__code__.co_name
    source = program.session.find(own_name, functions, is_class=is_class)
    if source is None and hasattr(value, "_fields") and not functions:
        defaults = list(value._field_defaults.values())
        program.add(
            f"{name} = {program.call(namedtuple, own_name, value._fields, defaults=defaults)}"
        )
        return
    if source is None:
        raise Unportable(
            f"the source of `{own_name}` cannot be found, or has changed since it ran. Define "
            "it in a cell or a file, and run that again."
        )
    _check_portable(program, value, functions, source)
    is_wrapped = not (is_class or isinstance(value, FunctionType))
    if is_wrapped and not getattr(source.node, "decorator_list", None):
        program.add(f"{name} = {program.rewrapped(value, functions[0])}")
        return
    _write_source(program, name, value, source, functions)
    for function in functions:
        _note_globals(program, function, source)
    if is_wrapped:
        inner = f"{program.module('inspect')}.unwrap({name})"
        _restore_defaults(program, inner, functions[0], source.node)
    else:
        _restore_attributes(program, name, value, source)


def _check_portable(program: "Program", value: Any, functions: list[Any], source: Source) -> None:
    for function in functions:
        code = function.__code__
        if shared := set(global_names(code, "STORE_DEREF")) & set(code.co_freevars):
            raise Unportable(f"`{min(shared)}` is nonlocal. Make it a global, or a dict.")
    for base in getattr(source.node, "bases", ()):
        current = program.home.get(getattr(base, "id", ""))
        if isinstance(current, type) and is_users(current) and current not in value.__bases__:
            raise Unportable(
                f"`{value.__name__}` is built on an older `{base.id}`. Run its cell again."
            )


def _write_source(
    program: "Program", name: str, value: Any, source: Source, functions: list[Any]
) -> None:
    """As it stood if possible. Else in a maker, `def make_f(k): ...`, that encloses its values."""
    node, own = source.node, getattr(source.node, "name", "")
    # The user's own decorators are in the closures already. A library's must be applied again.
    decorators = [] if isinstance(value, FunctionType) else getattr(node, "decorator_list", [])
    namespace = functions[0].__globals__ if functions else program.home
    closure = {k: v for function in functions for k, v in closure_of(function).items()}
    for used in _used_at_definition(node, decorators):
        if used in namespace and used not in closure:
            program.bind(used, namespace[used])
        elif not hasattr(builtins, used):
            closure.setdefault(used, None)  # a default value: it is restored afterwards
    if closure.get(own) is value:  # it calls itself
        del closure[own]
    arguments = ", ".join(f"{k}={program.enclosed(k, v)}" for k, v in closure.items())
    heads = [Line(f"@{ast.unparse(d)}", source.cell.place(d.lineno)) for d in decorators]
    lines = source_lines(source.cell, node, decorated=False)
    if isinstance(node, ast.Lambda):
        lines[0] = lines[0]._replace(text=f"{name} = ({lines[0].text}")
        lines[-1] = lines[-1]._replace(text=f"{lines[-1].text})")
    if not closure and (not own or (own == name and node.col_offset == 0)):
        program.body += [BLANK, *heads, *lines, BLANK]
        return
    body = _maker_body(name, source, heads, lines, functions)
    maker = program.free_name(f"make_{name}")
    program.body += [BLANK, Line(f"def {maker}({', '.join(closure)}):"), *body, BLANK]
    program.add(f"{name} = {maker}({arguments})")


def _maker_body(
    name: str, source: Source, heads: list[Line], lines: list[Line], functions: list[Any]
) -> list[Line]:
    node, own = source.node, getattr(source.node, "name", "")
    (first, *rest), indent, tail = lines, "    ", []
    if own and node.col_offset:  # the rest is indented already
        indent = source.cell.lines[node.lineno - 1][: node.col_offset]
    elif own:
        strings = (n for n in ast.walk(node) if isinstance(n, ast.Constant | ast.JoinedStr))
        in_string = {line for n in strings for line in range(n.lineno + 1, (n.end_lineno or 0) + 1)}
        numbered = enumerate(rest, start=node.lineno + 1)
        rest = [
            line if number in in_string else _indented(line, indent) for number, line in numbered
        ]
    if any(own in global_names(function.__code__, "LOAD_GLOBAL") for function in functions):
        # In the maker, its own name would hide the global of that name.
        first = first._replace(text=re.sub(rf"\b{own}\b", f"{own}_", first.text, count=1))
        tail, own = [Line(f"{indent}{own}_.__name__ = {own!r}")], f"{own}_"
    top = [_indented(line, indent) for line in (*heads, first)]
    return [*top, *rest, *tail, Line(f"{indent}return {own or name}")]


def _indented(line: Line, indent: str) -> Line:
    return Line(indent + line.text, line.place)


def _used_at_definition(node: ast.AST, decorators: list[ast.expr]) -> list[str]:
    """The names that the `def` or `class` statement itself reads."""
    parts: list[ast.AST] = [*decorators]
    own: set[str] = set()
    if isinstance(node, ast.ClassDef):
        parts += [*node.bases, *node.keywords]
        for member in node.body:
            if isinstance(member, ast.FunctionDef):
                own.add(member.name)
                parts += [*member.decorator_list, member.args, *filter(None, [member.returns])]
            else:
                parts.append(member)
    else:
        parts += filter(None, [vars(node)["args"], vars(node).get("returns")])
    names = (n for part in parts for n in ast.walk(part) if isinstance(n, ast.Name))
    read = dict.fromkeys(name.id for name in names if isinstance(name.ctx, ast.Load))
    return [name for name in read if name not in own]


def _note_globals(program: "Program", function: Any, source: Source) -> None:
    namespace, code = function.__globals__, function.__code__
    mentions = {n.id: n.lineno for n in ast.walk(source.node) if isinstance(n, ast.Name)}
    attributes = [name for part in nested_code(code) for name in part.co_names]
    for name in global_names(code, "LOAD_GLOBAL", "LOAD_NAME"):
        place = source.cell.place(mentions.get(name, source.node.lineno))
        program.waiting.append((name, namespace, place))
        if isinstance(module := namespace.get(name), ModuleType) and module.__name__ == name:
            parts = (f"{name}.{attribute}" for attribute in attributes)  # such as scipy.signal
            program.imports.update(f"import {part}" for part in parts if part in sys.modules)


def _restore_attributes(program: "Program", name: str, value: Any, source: Source) -> None:
    """Defaults and attributes are as they are now, whatever the source would make of them."""
    if isinstance(value, FunctionType):
        _restore_defaults(program, name, value, source.node)
    written = {n.name: n for n in ast.walk(source.node) if isinstance(n, ast.FunctionDef)}
    for key, member in vars(value).items():
        if isinstance(value, type) and key in written and not is_replaced(value, member):
            if is_users_function(member):
                _restore_defaults(program, f"{name}.{key}", member, written[key])
        elif key == "__wrapped__":
            program.add(program.call(functools.update_wrapper, value, member))
        elif key in written or is_setting(value, key, member):
            program.add(f"{name}.{key} = {program.expression(member)}")


def _restore_defaults(program: "Program", name: str, function: Any, node: Any) -> None:
    for key, written in (("defaults", node.args.defaults), ("kwdefaults", node.args.kw_defaults)):
        live = getattr(function, f"__{key}__")
        values = list(live.values() if isinstance(live, dict) else live or ())
        texts = [ast.unparse(default) for default in written if default]
        if not all(map(is_plain, values)) or texts != [repr(value) for value in values]:
            program.add(f"{name}.__{key}__ = {program.construction(live)}")
