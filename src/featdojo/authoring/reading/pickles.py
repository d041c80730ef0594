"""Reading a pickle without running it.

Python's own unpickler calls what the file names, and even NumPy's constructors trust their
arguments. So the opcodes are followed here, by a machine that knows only plain containers, and that
builds arrays from their bytes.
"""

import io
import pickletools
from dataclasses import dataclass, field
from typing import Any

import numpy as np

from featdojo.authoring.request import quoted
from featdojo.errors import FeatdojoError

MAX_STEPS = 20_000_000
MAX_SWELLING = 4

_CONSTANTS = {"NONE": None, "NEWTRUE": True, "NEWFALSE": False, "EMPTY_TUPLE": ()}
_LITERALS = ("INT", "LONG", "LONG1", "BININT1", "BININT2", "FLOAT", "UNICODE", "STRING", "BYTES")
_ADDED = {"APPEND": 1, "APPENDS": None, "SETITEM": 2, "SETITEMS": None}
_NAMES = {
    "numpy": ("ndarray", "dtype", "_reconstruct", "_frombuffer", "scalar"),
    "collections": ("OrderedDict", "defaultdict"),
    "builtins": ("dict", "list", "bytes"),
    "__builtin__": ("dict", "list", "bytes"),
    "_codecs": ("encode",),
}


@dataclass(frozen=True)
class _Name:
    name: str


@dataclass
class _Pending:
    """An array or dtype, which a pickle creates first and fills later."""

    value: Any = None


class Pairs(list[Any]):
    """A dict as its keys and values in turn. Hashing a stranger's keys might never end."""


@dataclass
class _Machine:
    origin: str
    allowance: int  # how much text, and how many bytes and items, arrays may still be made from
    stack: list[Any] = field(default_factory=list)
    marks: list[int] = field(default_factory=list)
    memo: dict[int, Any] = field(default_factory=dict)

    def step(self, op: str, argument: Any) -> None:
        stack = self.stack
        if op == "MEMOIZE" or op.endswith("PUT"):
            self.memo[len(self.memo) if argument is None else argument] = stack[-1]
        elif op.endswith("GET"):
            stack.append(self.memo[argument])
        elif op in _CONSTANTS:
            stack.append(_CONSTANTS[op])
        elif op.endswith(_LITERALS) or op in ("BINBYTES8", "BYTEARRAY8"):
            stack.append(argument)
        elif op == "MARK":
            self.marks.append(len(stack))
        elif op.startswith("TUPLE"):
            stack.append(tuple(self._take(int(op[-1]) if op[-1].isdigit() else None)))
        elif op.endswith(("LIST", "DICT")):
            items = [] if op.startswith("EMPTY") else self._take(None)
            stack.append(Pairs(items) if op.endswith("DICT") else items)
        elif op in _ADDED:
            items = self._take(_ADDED[op])
            list.extend(stack[-1], items)
        elif op in ("GLOBAL", "STACK_GLOBAL"):
            stack.append(self._name(*(argument.split(" ") if argument else self._take(2))))
        elif op == "REDUCE":
            function, arguments = self._take(2)
            stack.append(_call(function, self._paid_for(arguments)))
        elif op == "BUILD":
            state = self._paid_for(stack.pop())
            _fill(stack[-1], state)
        elif op not in ("PROTO", "FRAME", "STOP"):
            raise self._refusal(f"the instruction {op}")

    def _take(self, count: int | None) -> list[Any]:
        start = self.marks.pop() if count is None else len(self.stack) - count
        items = self.stack[start:]
        del self.stack[start:]
        return items

    def _paid_for(self, parts: tuple[Any, ...]) -> tuple[Any, ...]:
        """An honest pickle spells out the content of each array, where a bomb repeats one."""
        sized = (part for part in parts if isinstance(part, str | bytes | bytearray | list))
        self.allowance -= len(parts) + sum(map(len, sized))
        if self.allowance < 0:
            raise ValueError("it unpacks to many times its size")
        return parts

    def _name(self, module: str, name: str) -> _Name:
        if name not in _NAMES.get(module.partition(".")[0], ()):
            raise self._refusal(quoted(".".join([module, name])))
        return _Name(name)

    def _refusal(self, what: str) -> FeatdojoError:
        return FeatdojoError(
            f"{self.origin} uses {what}. A pickle may hold only NumPy arrays, numbers, text, "
            "lists, tuples and dicts, because anything else could run code. Nothing was run."
        )


def load_plain(content: bytes, origin: str) -> Any:
    """What the pickle holds. Pass each part of it through `resolved` before use."""
    machine = _Machine(origin, MAX_SWELLING * len(content))
    for count, (op, argument, _) in enumerate(pickletools.genops(io.BytesIO(content))):
        if count > MAX_STEPS:
            raise FeatdojoError(f"{origin} has more than {MAX_STEPS:,} parts. Save it as .npz.")
        machine.step(op.name, argument)
    return resolved(machine.stack.pop())


def resolved(value: Any) -> Any:
    return value.value if isinstance(value, _Pending) else value


def _is_scalar(value: Any) -> bool:
    return value is None or isinstance(value, str | bytes | int | float | np.generic)


def _call(function: _Name, arguments: tuple[Any, ...]) -> Any:
    match function.name, arguments:
        case "dtype", (str(code), *_) if code[:1] in "biufcUSOMm" and code[1:].isdigit():
            return _Pending(np.dtype(code))
        case "_reconstruct", _:
            return _Pending()
        case "_frombuffer", (content, dtype, shape, order):
            return _array(content, dtype.value, shape, order == "F")
        case "scalar", (dtype, content):
            return _array(content, dtype.value, (), False)[()]
        case "encode", (str(text), "latin1"):
            return text.encode("latin-1")
        case "bytes", ():
            return b""
        case "OrderedDict" | "defaultdict", () | (_Name(),):
            return Pairs()
    raise ValueError(f"{function.name} is used in an unusual way")


def _fill(pending: _Pending, state: tuple[Any, ...]) -> None:
    if isinstance(pending.value, np.dtype):
        pending.value = pending.value.newbyteorder(state[1])
    else:
        _, shape, dtype, is_fortran, content = state
        pending.value = _array(content, dtype.value, shape, is_fortran)


def _array(content: Any, dtype: np.dtype[Any], shape: tuple[int, ...], is_fortran: bool) -> Any:
    if dtype.kind == "O":
        if not isinstance(content, list) or not all(map(_is_scalar, content)):
            raise ValueError("an array holds other things than numbers and text")
        return np.array(content, object).reshape(shape)
    values = np.frombuffer(
        content.encode("latin-1") if isinstance(content, str) else content, dtype
    )
    return values.reshape(shape, order="F" if is_fortran else "C")
