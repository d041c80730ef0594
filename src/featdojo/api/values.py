"""Live values, written as the Python expressions that make them again."""

import abc
import functools
import inspect
import io
import math
import pickle
import sys
import sysconfig
from pathlib import Path
from typing import Any

import numpy as np

import featdojo

MAX_ARRAY_VALUES = 5_000
_LIBRARY_FOLDERS = (sysconfig.get_path("stdlib"), str(Path(featdojo.__file__).parent), "<frozen")


class Unportable(Exception):
    """A value cannot be written down. `is_learned` if `fit` is the way to have it."""

    def __init__(self, reason: str, *, is_learned: bool = False) -> None:
        super().__init__(reason)
        self.is_learned = is_learned


def is_plain(value: Any) -> bool:
    return value is None or type(value) in (bool, int, float, complex, str, bytes, range)


def is_users(value: Any) -> bool:
    """Whether this function, class or instance was written by the user, not by a library."""
    if inspect.isfunction(value):
        file = value.__code__.co_filename
    else:
        module = (value if isinstance(value, type) else type(value)).__module__
        if module == "__main__" or module not in sys.modules:
            return True
        file = getattr(sys.modules[module], "__file__", None) or "<frozen>"
    return not (file.startswith(_LIBRARY_FOLDERS) or "-packages" in file)


def public_home(value: Any) -> str | None:
    """The shortest module path from which a library's function or class can be imported."""
    if not (callable(value) and hasattr(value, "__name__")) or is_users(inspect.unwrap(value)):
        return None
    parts = (getattr(value, "__module__", None) or "numpy").split(".")
    for module in (".".join(parts[: end + 1]) for end in range(len(parts))):
        if getattr(sys.modules.get(module), "__dict__", {}).get(value.__name__) is value:
            return module
    return None


def memory_of(value: Any) -> Any:
    """The small array that this one is a view of. Any other value is its own memory."""
    base: Any = value.base if type(value) is np.ndarray else None
    is_small = type(base) is np.ndarray and base.size <= MAX_ARRAY_VALUES
    return base if is_small and base.flags.c_contiguous and base.dtype.kind in "biuf" else value


class Writer(abc.ABC):
    def __init__(self) -> None:
        self.will_be_fitted = False  # if so, what an estimator has learned so far is of no use

    @abc.abstractmethod
    def expression(self, value: Any) -> str:
        """A name for the value, or else its construction."""

    def module(self, name: str) -> str:
        """Import a package, and return its name in the program."""
        return self.expression(__import__(name))

    def construction(self, value: Any) -> str:
        kind = type(value)
        if kind is float and not math.isfinite(value):
            return f"float('{value}')"
        if is_plain(value) or kind is slice:
            return repr(value)
        if kind is dict:
            pairs = (f"{self.expression(k)}: {self.expression(v)}" for k, v in value.items())
            return f"{{{', '.join(pairs)}}}"
        if kind in (list, tuple, set, frozenset):
            return self._collection(value)
        if (kind is np.ndarray or isinstance(value, np.generic)) and value.dtype.kind in "biufU":
            return self._array(value)
        if kind is functools.partial:
            return self.call(kind, value.func, *value.args, **value.keywords)
        if inspect.ismethod(value):
            return f"{self.expression(value.__self__)}.{value.__name__}"
        if hasattr(value, "get_params") and kind.__name__ != "FrozenEstimator":
            return self._estimator(value)
        if kind.__module__.startswith("featdojo.api"):
            raise Unportable("it is the task, with its data.", is_learned=True)
        if is_users(value) or kind.__module__ in ("collections", "types"):
            return self._instance(value)
        return self._pickled(value)

    def view(self, array: Any, memory: Any) -> str:
        offset = array.ctypes.data - memory.ctypes.data
        return self.call(np.ndarray, array.shape, array.dtype.str, memory, offset, array.strides)

    def rewrapped(self, wrapper: Any, function: Any) -> str:
        """For `fast = np.vectorize(f)` and its like, which were applied by a call."""
        if hasattr(wrapper, "cache_info"):
            return self.call(functools.cache, function)
        if isinstance(wrapper, np.vectorize):
            options = {key: getattr(wrapper, key) for key in ("otypes", "signature", "excluded")}
            return self.call(np.vectorize, function, **options)
        raise Unportable(f"write its {type(wrapper).__name__} as a decorator, with @.")

    def call(self, function: Any, /, *arguments: Any, **keywords: Any) -> str:
        named = (f"{key}={self.expression(value)}" for key, value in keywords.items())
        listed = ", ".join([*map(self.expression, arguments), *named])
        return f"{self.expression(function)}({listed})"

    def _collection(self, value: Any) -> str:
        items = [self.expression(item) for item in value]
        if isinstance(value, list):
            return f"[{', '.join(items)}]"
        if isinstance(value, tuple):
            return f"({', '.join(items)}{',' * (len(items) == 1)})"
        return f"{type(value).__name__}([{', '.join(sorted(items))}])"

    def _array(self, value: Any) -> str:
        if value.size > MAX_ARRAY_VALUES:
            reason = f"it holds {value.size:,} values, and its cells do not make them again."
            raise Unportable(reason, is_learned=True)
        numbers = self.construction(value.tolist())
        array = f"{self.module('numpy')}.array({numbers}, dtype={str(value.dtype)!r})"
        if isinstance(value, np.generic):
            return f"{array}[()]"
        return array if value.size else f"{array}.reshape({value.shape})"

    def _estimator(self, estimator: Any) -> str:
        learned = [key for key in vars(estimator) if key.endswith("_") and not key.startswith("_")]
        if learned and not self.will_be_fitted:
            reason = f"it is a {type(estimator).__name__} that was fitted outside `fit`."
            raise Unportable(reason, is_learned=True)
        parameters = inspect.signature(type(estimator)).parameters
        settings = {
            key: value
            for key, value in estimator.get_params(deep=False).items()
            if key not in parameters or value is not parameters[key].default
        }
        output = getattr(estimator, "_sklearn_output_config", {}).get("transform")
        call = self.call(type(estimator), **settings)
        return f"{call}.set_output(transform={output!r})" if output else call

    def _instance(self, value: Any) -> str:
        """By the recipe that `copy` uses, with each ingredient written out."""
        try:
            make, arguments, *rest = value.__reduce_ex__(2)
        except (TypeError, ValueError) as error:
            raise Unportable(f"{error}.") from None
        state, items, pairs = [*rest, None, None, None][:3]
        parts = (make, arguments, state, items and list(items), pairs and list(pairs))
        return f"{self.module('copy')}._reconstruct(None, None, *{self.construction(parts)})"

    def _pickled(self, value: Any) -> str:
        file = io.BytesIO()
        try:
            _LibraryPickler(file).dump(value)
        except (pickle.PicklingError, TypeError, AttributeError):
            kind = type(value).__name__
            raise Unportable(f"it is a {kind}. Create it inside your function.") from None
        return f"{self.module('pickle')}.loads({file.getvalue()!r})"


class _LibraryPickler(pickle.Pickler):
    def reducer_override(self, value: Any) -> Any:
        if is_users(value):  # it would be stored by a name that the judge does not have
            raise pickle.PicklingError
        return NotImplemented
