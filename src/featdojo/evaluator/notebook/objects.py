"""What live objects hold and share."""

import gc
import random
from collections import deque
from collections.abc import Iterable, Iterator
from functools import partial
from types import FunctionType, MethodType, ModuleType
from typing import Any

import numpy as np

from featdojo.evaluator.child.wire import SOURCE_NAME
from featdojo.evaluator.notebook.listing import HOOKS
from featdojo.evaluator.notebook.stand_ins import Withheld

GLOBAL_GENERATORS = {"numpy": vars(np.random.mtrand)["_rand"], "random": vars(random)["_inst"]}

_PLAIN = (int, float, complex, str, bytes, range, type(None), np.generic, Withheld)
_GENERATORS = (np.random.Generator, np.random.RandomState, random.Random)


def can_matter(value: Any) -> bool:
    """Whether it can change, or hold something that can."""
    return not isinstance(value, _PLAIN)


def is_own(value: Any) -> bool:
    return isinstance(value, FunctionType) and value.__code__.co_filename == SOURCE_NAME


def is_estimator(value: Any) -> bool:
    return hasattr(type(value), "fit")


def is_function(value: Any, name: str) -> bool:
    """Whether the judge can call it by this name, which notebooks often give to something else.

    As in `features = features(X)`, `fit = model.fit(F, y)` or `def fit(model, X, y)`.
    """
    if isinstance(value, Withheld):
        return False
    if name not in HOOKS:
        return callable(value) or is_estimator(value)
    if isinstance(value, FunctionType):
        return value.__code__.co_argcount - len(value.__defaults__ or ()) <= 2 or name != "fit"
    is_wrapper = isinstance(value, partial | MethodType) or hasattr(value, "__wrapped__")
    return is_wrapper or (callable(value) and type(value).__module__ == "__main__")


def is_data(value: Any) -> bool:
    return hasattr(type(value), "shape")


def is_used_up(value: Any) -> bool:
    """Whether any use changes it."""
    return isinstance(value, _GENERATORS) or hasattr(type(value), "__next__")


def memory(value: Any) -> Any:
    """The array that this one is a view of. Any other value is its own memory."""
    while isinstance(value, np.ndarray) and can_matter(value.base):
        value = value.base
    return value


def items(value: Any) -> Iterable[Any]:
    if isinstance(value, dict):
        return [*value, *value.values()]
    return value if isinstance(value, list | tuple | set | frozenset | deque) else ()


def reachable(values: Iterable[Any]) -> Iterator[Any]:
    """These and all that they hold, short of modules, libraries' classes and the judge's parts."""
    waiting, seen = list(values), {id(generator) for generator in GLOBAL_GENERATORS.values()}
    for value in map(memory, waiting):
        if id(value) in seen or not can_matter(value):
            continue
        seen.add(id(value))
        yield value
        if isinstance(value, FunctionType):
            waiting += [value.__defaults__, value.__kwdefaults__, value.__closure__, vars(value)]
        elif isinstance(value, type):
            own = value.__module__ == "__main__"
            waiting += [*vars(value).values(), *value.__bases__] if own else []
        elif not (isinstance(value, ModuleType) or type(value).__module__.startswith(__package__)):
            held = gc.get_referents(value)
            waiting += (part for part in held if type(part) is not dict or "__name__" not in part)
