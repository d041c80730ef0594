"""Looking inside live functions and classes, and their definitions."""

import ast
import dis
import functools
import inspect
from collections.abc import Iterator
from typing import Any

import numpy as np

from featdojo.api.values import is_users


def is_replaced(cls: type, member: Any) -> bool:
    inner = unwrapped(member)
    return inspect.isfunction(inner) and is_users(inner) and inner not in methods_of(cls)


def is_setting(owner: Any, key: str, member: Any) -> bool:
    if key.startswith(("__", "_abc_", "_sklearn_")) or hasattr(owner, "__members__"):
        return False
    return (
        is_users(member)
        if hasattr(member, "__get__")
        else key not in ("_fields", "_field_defaults")
    )


def indented(node: ast.AST, text: list[tuple[str, str]], heads: int) -> list[tuple[str, str]]:
    """One level deeper, apart from the lines that continue a string."""
    strings = (n for n in ast.walk(node) if isinstance(n, ast.Constant | ast.JoinedStr))
    inside = {line for n in strings for line in range(n.lineno + 1, (n.end_lineno or 0) + 1)}
    first = vars(node)["lineno"] - heads + 1
    return [(t if n in inside else f"    {t}", at) for n, (t, at) in enumerate(text, start=first)]


def used_at_definition(node: ast.AST, decorators: list[ast.expr]) -> list[str]:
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
    names = [n for part in parts for n in ast.walk(part) if isinstance(n, ast.Name)]
    return list(
        dict.fromkeys(n.id for n in names if isinstance(n.ctx, ast.Load) and n.id not in own)
    )


def closure_of(function: Any) -> dict[str, Any]:
    cells = zip(function.__code__.co_freevars, function.__closure__ or (), strict=True)
    return {name: _contents(cell) for name, cell in cells if name != "__class__"}


def _contents(cell: Any) -> Any:
    try:
        return cell.cell_contents
    except ValueError:  # not assigned yet
        return None


def methods_of(cls: type) -> Iterator[Any]:
    """The functions that were written in the class's body."""
    for member in vars(cls).values():
        parts = (member.fget, member.fset) if isinstance(member, property) else (member,)
        for part in map(unwrapped, parts):
            function = getattr(part, "func", part)
            if inspect.isfunction(function) and is_users(function):
                is_generated = function.__code__.co_filename == "<string>"  # as by @dataclass
                if f"{cls.__name__}." in function.__code__.co_qualname and not is_generated:
                    yield function


def inside_wrapper(value: Any) -> Any:
    """The user's function in a library's wrapper, such as `functools.cache` or `numba.njit`."""
    if isinstance(value, np.vectorize):
        return value.pyfunc
    while not (inspect.isfunction(value) and is_users(value)) and hasattr(value, "__wrapped__"):
        value = value.__wrapped__
    return value


def unwrapped(value: Any) -> Any:
    while isinstance(value, functools.partial):
        value = value.func
    return inspect.unwrap(value) if callable(value) or hasattr(value, "__func__") else value


def is_definition(value: Any) -> bool:
    if isinstance(value, type):
        return is_users(value)
    inner = inside_wrapper(value) if callable(value) and not inspect.ismethod(value) else None
    return inspect.isfunction(inner) and is_users(inner)


def assigned_first(fit: Any) -> set[str]:
    """The globals that `fit` sets afresh. What a trial run left in them need not come along."""
    code = getattr(unwrapped(fit), "__code__", None)
    first: dict[str, str] = {}
    for step in dis.get_instructions(code) if code else ():
        if step.opname.endswith("_GLOBAL"):
            first.setdefault(step.argval, step.opname)
    return {name for name, operation in first.items() if operation == "STORE_GLOBAL"}
