"""The submission contract: which of the contestant's functions are called, and with what."""

import contextlib
import inspect
import itertools
import operator
import random
import sys
import types
from collections import ChainMap
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import Any

import numpy as np

from featdojo.evaluator.child.convert import distinct_names, to_numbers, to_table, to_training
from featdojo.evaluator.child.wire import SOURCE_NAME
from featdojo.evaluator.notebook.advice import notes
from featdojo.evaluator.notebook.running import Notebook, needing_nothing_spoiled
from featdojo.evaluator.notebook.stand_ins import LABELS, Withheld, unpickled
from featdojo.evaluator.verdict import Frame, Rejected, invalid

SEED = 0
Reply = dict[str, Any]


class Contract:
    """Each public method answers the judge's request of the same name."""

    def __init__(self) -> None:
        self._module = sys.modules["solution"] = types.ModuleType("solution")
        self._names = ChainMap[str, Any]({}, vars(self._module))
        self._notebook: Notebook | None = None
        self._entry = ""
        self._copies: list[Any] = []

    def load(self, code: str, entry: str) -> Reply:
        """Run a script."""
        self._begin(code, entry)
        try:
            program = compile(code, SOURCE_NAME, "exec", dont_inherit=True)
        except (SyntaxError, ValueError, RecursionError, MemoryError) as error:
            if getattr(error, "lineno", None):
                raise
            raise invalid(f"Python cannot read this as code: {error}") from None
        _seeded(exec, program, vars(self._module))
        return {}

    def run_cells(self, code: str, entry: str, data: dict[str, Any]) -> Reply:
        self._begin("", entry)  # cells that flags pass over must not be there to read
        sys.modules["__main__"], copy = self._module, _copies_of(data)
        notebook = self._notebook = _seeded(Notebook, code, entry, vars(self._module), copy)
        notebook.run()
        self._names.maps[0] = notebook.chosen
        return notes(notebook, self._names, entry, copy)

    def unpickle(self, code: str, pickled: bytes, data: dict[str, Any]) -> Reply:
        """Take over the functions of the user's own Python session."""
        self._begin(code, "features")
        self._names.maps[0] = unpickled(pickled, _copies_of(data))
        return {}

    def prepare(self) -> Reply:
        """The flag says whether anything needs fitting."""
        if self._notebook:
            self._notebook.require_functions()
        return {"flag": bool(self._optional("fit")) or _is_transformer(self._find_features())}

    def fit(self, X: Any, y: Any) -> Reply:
        """Fit what needs it, and name the optional functions that are defined.

        The flag says whether `features` asks for `level`.
        """
        by_level, resample = self._fit(_batch(X), y), self._optional("resample")
        defined = [name for name in ("augment", "resample") if self._optional(name)]
        defined += ["resample(X, y)"] if resample and "y" in _parameters(resample) else []
        return {"flag": by_level, "defined": defined}

    def _fit(self, X: Any, y: Any) -> bool:
        if fit := self._optional("fit"):
            arguments = (X, y) if y is not None and _takes(fit, X, y) else (X,)
            if not _takes(fit, *arguments):
                form = "fit(X): this task gives it no labels" if y is None else "fit(X, y)"
                raise invalid(f"fit() must have the form {form}.", _definition(fit))
            _seeded(fit, *map(_own_copy, arguments))
        features = self._find_features()
        if _is_transformer(features):
            _seeded(features.fit, *((X,) if y is None else (X, y)))
            return False
        by_level = "level" in _parameters(features)
        if not _takes(features, X, **({"level": ""} if by_level else {})):
            raise invalid(
                f"{self._entry}() must take the samples X first, and may take `level`. "
                "Any other parameter needs a default value.",
                _definition(features),
            )
        return by_level

    def augment(self, X: Any, limit: int) -> Reply:
        X = _batch(X)
        augment, samples, shape = self._optional("augment"), len(X), X.shape
        with _pointing_at(augment):
            if not _takes(augment, X):
                raise invalid("augment() must have the form augment(X). It gets no labels.")
            copies = _seeded(augment, X)
            if copies is None:
                raise invalid("augment() returned nothing. Did you forget `return`?")
            if isinstance(copies, Iterator):
                copies = [_own_copy(copy) for copy in itertools.islice(copies, limit + 1)]
            if not isinstance(copies, list | tuple) and np.shape(copies)[1:] != shape:
                raise invalid(
                    "augment() must return a list of copies, as in `return [X[:, ::-1]]`."
                )
            self._copies = list(copies)
            for number, copy in enumerate(self._copies[:limit], start=1):
                if (rows := operator.length_hint(copy)) != samples:
                    raise invalid(
                        f"Copy {number} from augment() has {rows:,} rows. Each copy needs all "
                        f"{samples:,} training samples in their order, since it gets their labels."
                    )
        return {"count": len(self._copies)}

    def resample(self, X: Any, y: Any) -> Reply:
        """Keep the rows as copy 0, and send the labels. With the flag, the weights follow them."""
        X, resample = _batch(X), self._optional("resample")
        with _pointing_at(resample):
            if not _takes(resample, X, y):
                raise invalid("resample() must have the form resample(X, y).")
            rows, table = to_training(_seeded(resample, X, y), y.shape[1:])
        self._copies = [rows]
        return {"shape": table.shape, "flag": table.shape[1] > y[0].size, **_payload(table)}

    def features(self, X: Any, level: str | None, rows: int, max_columns: int) -> Reply:
        """The matrix. Of one that the judge will refuse, only the shape is worth sending."""
        features = self._find_features()
        # Augmented copies are often views of one array.
        X = _own_copy(self._copies[X]) if isinstance(X, int) else _batch(X)
        with _pointing_at(features):
            if _is_transformer(features):
                table, names = to_table(_seeded(features.transform, X))
                names = names or _output_names(features, table.shape[1])
            else:
                table, names = to_table(_seeded(features, X, **({"level": level} if level else {})))
            if table.shape[0] != rows or not 0 < table.shape[1] <= max_columns:
                return {"shape": table.shape}
            return {"shape": table.shape, "names": names, **_payload(to_numbers(table, names))}

    def answer(self, name: str, *arguments: Any) -> Reply:
        """Call one of the above. No use of a stand-in or a spoiled name goes unnoticed."""
        with needing_nothing_spoiled(self._notebook):
            reply: Reply = getattr(self, name)(*arguments)
        return reply

    def _begin(self, code: str, entry: str) -> None:
        self._entry = entry
        Path(SOURCE_NAME).write_bytes(code.encode(errors="replace"))  # for inspect and numba
        self._module.__file__ = str(Path(SOURCE_NAME).absolute())

    def _optional(self, name: str) -> Any:
        function = self._names.get(name)
        # `from scipy.stats import *` brings a `fit` that is not meant for the judge.
        home = str(function.__module__).partition(".")[0] if inspect.isfunction(function) else ""
        is_own = home in ("", "solution", "__main__", "featdojo") or _definition(function)
        return function if callable(function) and is_own else None

    def _find_features(self) -> Any:
        entry, defined = self._entry, self._names
        if "." in entry:
            owner, _, method = entry.rpartition(".")
            call = f"{owner}{'()' * isinstance(defined.get(owner), type)}.{method}(X)"
            raise invalid(f"the entry must be a plain name. Add `def features(X): return {call}`.")
        if entry not in defined:
            own = [f"{name}()" for name, value in defined.items() if _definition(value)][:8]
            found = f" The file defines {', '.join(own)}." if own else ""
            raise invalid(f"there is no function named `{entry}`. Add `def {entry}(X):`.{found}")
        features = defined[entry]
        if isinstance(features, type):
            raise invalid(
                f"`{entry}` is a class. Make one of it: `{entry} = {features.__name__}()`."
            )
        if not callable(features) and not _is_transformer(features):
            raise invalid(
                f"`{entry}` is a {type(features).__name__}, but must be a function or a "
                "scikit-learn transformer. Does a variable or an import have the same name?"
            )
        return features


def _payload(values: Any) -> Reply:
    order = "F" if abs(values.strides[0]) < abs(values.strides[1]) else "C"
    payload = values.ravel(order).view(np.uint8).data
    return {"dtype": values.dtype.name, "order": order, "payload": payload}


def _seeded(function: Callable[..., Any], *arguments: Any, **keywords: Any) -> Any:
    random.seed(SEED)
    np.random.seed(SEED)
    return function(*arguments, **keywords)


def _batch(X: Any) -> Any:
    """A batch may come as a file. Writing to a mapped array changes only this call's copy."""
    if not isinstance(X, str):
        return X
    batch = np.load(X, mmap_mode="c", allow_pickle=True)
    return np.asarray(batch) if isinstance(batch, np.ndarray) else batch


def _copies_of(data: dict[str, Any]) -> Callable[[str], Any]:
    def copy(name: str) -> Any:
        X = data.get(name)
        return Withheld(LABELS) if X is None else _batch(X) if isinstance(X, str) else X.copy()

    return copy


def _own_copy(X: Any) -> Any:
    return X.copy() if hasattr(X, "columns") else np.array(X)


def _is_transformer(features: Any) -> bool:
    return hasattr(features, "fit") and hasattr(features, "transform")


def _output_names(transformer: Any, width: int) -> list[str] | None:
    try:
        names = distinct_names(transformer.get_feature_names_out())
    except Exception:  # many transformers cannot name their output
        return None
    return names if len(names) == width else None


def _parameters(function: Any) -> list[str]:
    try:
        return list(inspect.signature(function).parameters)
    except (TypeError, ValueError):
        return []


def _takes(function: Any, *arguments: Any, **keywords: Any) -> bool:
    try:
        inspect.signature(function, follow_wrapped=False).bind(*arguments, **keywords)
    except TypeError:
        return False
    except ValueError:  # a built-in without a signature: the call will tell
        pass
    return True


def _definition(function: Any) -> list[Frame]:
    if inspect.isfunction(function) and function.__code__.co_filename == SOURCE_NAME:
        return [(function.__code__.co_firstlineno, "<module>")]
    return []


@contextlib.contextmanager
def _pointing_at(function: Any) -> Iterator[None]:
    """Complaints about a returned value point at the function that returned it."""
    try:
        yield
    except Rejected as rejection:
        rejection.frames = tuple(_definition(function))
        raise
