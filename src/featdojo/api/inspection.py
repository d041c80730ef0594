"""Looking inside live functions and classes."""

import dis
import functools
import inspect
from collections.abc import Iterator
from typing import Any

import numpy as np

from featdojo.api.values import is_users


def is_users_function(value: Any) -> bool:
    return inspect.isfunction(value) and is_users(value)


def is_replaced(cls: type, member: Any) -> bool:
    """Whether a method was put in from outside, as by `Model.fit = other`."""
    inner = unwrapped(member)
    return is_users_function(inner) and inner not in methods_of(cls)


def is_setting(owner: Any, key: str, member: Any) -> bool:
    """Whether an attribute is the user's, and not one that Python or a library has added."""
    if key.startswith(("__", "_abc_", "_sklearn_")) or hasattr(owner, "__members__"):
        return False
    if hasattr(member, "__get__"):
        return is_users(member)
    return key not in ("_fields", "_field_defaults")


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
            if is_users_function(function):
                is_generated = function.__code__.co_filename == "<string>"  # as by @dataclass
                if f"{cls.__name__}." in function.__code__.co_qualname and not is_generated:
                    yield function


def inside_wrapper(value: Any) -> Any:
    """The user's function in a library's wrapper, such as `functools.cache` or `numba.njit`."""
    if isinstance(value, np.vectorize):
        return value.pyfunc
    while not is_users_function(value) and hasattr(value, "__wrapped__"):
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
    return is_users_function(inner)


def assigned_first(fit: Any) -> set[str]:
    """The globals that `fit` sets afresh. What a trial run left in them need not come along."""
    code = getattr(unwrapped(fit), "__code__", None)
    first: dict[str, str] = {}
    for step in dis.get_instructions(code) if code else ():
        if step.opname.endswith("_GLOBAL"):
            first.setdefault(step.argval, step.opname)
    return {name for name, operation in first.items() if operation == "STORE_GLOBAL"}
