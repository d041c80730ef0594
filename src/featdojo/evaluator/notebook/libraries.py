"""What a call to a library does to its arguments, told by its name. Most calls do nothing."""

import ast
import inspect
from types import ModuleType, SimpleNamespace
from typing import Any, NamedTuple

import numpy as np

from featdojo.evaluator.notebook.objects import (
    GLOBAL_GENERATORS,
    can_matter,
    is_data,
    is_estimator,
    is_used_up,
    reachable,
)

Values = list[Any]
Named = dict[str, Values]


def _words(text: str) -> frozenset[str]:
    return frozenset(text.split())


FITTING = _words("fit fit_transform fit_predict")
CHANGING_METHODS = FITTING | _words(
    "append extend insert remove pop popitem popleft appendleft extendleft clear sort reverse "
    "update setdefault add discard subtract rotate move_to_end difference_update write "
    "intersection_update symmetric_difference_update fill put resize partition itemset setflags "
    "setfield byteswap isetitem setdiag eliminate_zeros set_params set_output partial_fit "
    "__setitem__ __delitem__ __setattr__ __iadd__ __isub__ __imul__ __itruediv__ __ior__"
)
CHANGING_FUNCTIONS = _words(  # they change their first argument
    "shuffle fill_diagonal put put_along_axis putmask place copyto at setattr delattr setitem "
    "delitem iadd isub imul itruediv ifloordiv imod ipow iand ior ixor iconcat "
    "heappush heappop heappushpop heapify heapreplace insort insort_left insort_right"
)
VIEWS = _words(  # the result may share memory with the receiver or an argument
    "asarray asanyarray ascontiguousarray require atleast_1d atleast_2d atleast_3d reshape ravel "
    "view transpose swapaxes moveaxis rollaxis squeeze expand_dims flip fliplr flipud rot90 "
    "diagonal real imag split array_split hsplit vsplit nditer to_numpy T mT flat values loc iloc "
    "at iat zip enumerate iter reversed tqdm vars"
)
WRITING = _words("save savez savez_compressed savetxt dump tofile write write_text write_bytes")
WRITING |= _words("to_csv to_json to_parquet to_pickle")
PICKING = _words("get getattr getitem setdefault pop popitem popleft next max min choice")
_CASTS = _words("array asarray astype to_numpy")  # with `copy=False`, they change nothing
_IN_PLACE = SimpleNamespace(copy=False)


class Method(NamedTuple):
    owner: Any
    name: str


def called(node: ast.AST | None) -> str:
    """The last name of the function in a call."""
    function = getattr(node, "func", None)
    return str(getattr(function, "attr", getattr(function, "id", "")))


class LibraryCall:
    def __init__(self, node: Any, callee: Any, given: list[Values], named: Named) -> None:
        owner, self.name = getattr(callee, "__self__", None), called(node)
        if isinstance(callee, Method):
            owner, self.name = callee
        elif inspect.isroutine(callee):
            self.name = getattr(callee, "__name__", self.name)
        self._callee, self._given, self._out = callee, given, named.get("out", [])
        self._first = given[0] if given else next(iter(named.values()), [])
        self._options = {str(k.arg): ast.unparse(k.value) for k in getattr(node, "keywords", ())}
        self._copies = self._options.get("copy", "True") == "True"
        owners = self._first if isinstance(owner, type) else [owner]  # as in `list.sort(names)`
        self.owners = [v for v in owners if can_matter(v) and not isinstance(v, ModuleType)]
        self.passed = [value for values in (*given, *named.values()) for value in values]
        self.picks = self.name in PICKING and not any(map(is_data, self.owners + self._first))
        self.copies_deeply = self.name in ("clone", "deepcopy") or self.name.endswith("SearchCV")

    def changed(self, parts: Values) -> Values:
        """`parts` are what its receiver holds."""
        name, changed = self.name, list(filter(is_used_up, self.owners + self.passed)) + self._out
        models = (
            list(filter(is_estimator, reachable(self.owners + parts))) if name in FITTING else []
        )
        is_sum = name in ("add", "subtract") and any(map(is_data, self.owners))
        if self._options.get("inplace", "False") != "False" or (
            name in CHANGING_METHODS and not is_sum
        ):
            changed += self.owners + models
        overwrites = any(option.startswith("overwrite") for option in self._options)
        settings = [getattr(v, "__dict__", {}) for v in self.owners + parts + models]
        if "transform" in name and any(each.get("copy") is False for each in settings):
            overwrites = True
        is_function = name in CHANGING_FUNCTIONS and not (self.owners and name in CHANGING_METHODS)
        if is_function or overwrites or not (self._copies or name in _CASTS):
            changed += self._first
        if isinstance(self._callee, np.ufunc) or name == "clip":  # `out` may come without its name
            inputs = getattr(self._callee, "nin", 2 if self.owners else 3)
            changed += [value for values in self._given[inputs:] for value in values]
        is_unseeded = name in FITTING and any(
            each.get("random_state", 0) is None for each in settings
        )
        if "random_state" not in self._options and (is_unseeded or self._draws()):
            changed.append(GLOBAL_GENERATORS["numpy"])
        return changed

    def shared(self) -> Values:
        """What its result may be, or be a view of."""
        if self.name in ("fit", "set_params", "set_output"):
            return self.owners
        return self.owners + self.passed if self.name in VIEWS or not self._copies else []

    def kept(self) -> Values:
        """What a new dict, model or pipeline keeps."""
        if isinstance(self._callee, type) and issubclass(self._callee, dict):
            return self.passed
        models = [] if self.name in FITTING else list(filter(is_estimator, self.passed))
        return models + [_IN_PLACE] * (not self._copies)

    def _draws(self) -> bool:
        try:
            is_known = self.name in ("seed", "sample", "rvs") and not any(
                map(is_used_up, self.owners)
            )
            takes = inspect.signature(self._callee).parameters if callable(self._callee) else {}
            return is_known or "random_state" in takes
        except (TypeError, ValueError):
            return False
