"""What a notebook gets in place of labels, plots, the kit and its workspace's files."""

import builtins
import contextlib
import io
import os
import pickle
import re
import sys
from collections.abc import Callable
from pathlib import Path
from typing import Any, NamedTuple, NoReturn

import numpy as np

import featdojo
from featdojo.evaluator.child.wire import SOURCE_NAME

DATA = ("X_train", "y_train", "X_val", "y_val")

_SHOWING = re.compile(
    r"(matplotlib\.pyplot|mpl_toolkits|seaborn|plotly|altair|bokeh|missingno|shap|yellowbrick"
    r"|graphviz|dtreeviz|wandb|IPython|ipywidgets)\b"
)
_DATA_FILE = re.compile(r"(?:^|[/\\])([Xy]_(?:train|val))\.(?:npy|parquet)$")
_OPERATORS = "add sub mul truediv floordiv mod pow matmul and or xor lshift rshift"
_USES = "bool len iter int float index round eq ne lt le gt ge neg pos abs invert contains fspath"
_USES += " reduce_ex hash call getitem setitem delitem repr format enter exit"


class Cause(NamedTuple):
    why: str  # follows "this line"
    line: int = 0  # of the listing; 0 for the statement that is running
    advice: str = "Mend or delete that line, or set the name afresh below it."


class Unavailable(BaseException):
    """A stand-in was used. No `except` can hide that, since the use is noted in `uses`."""

    uses: list[Cause] = []  # noqa: RUF012

    def __init__(self, cause: Cause) -> None:
        super().__init__(f"this line {cause.why}. {cause.advice}")
        self.uses.append(cause)


class Withheld:
    """It can be bound to a name and passed on, and nothing else."""

    def __init__(self, cause: Cause) -> None:
        vars(self)["_cause"] = cause

    def _fail(self, *_: Any, **__: Any) -> NoReturn:
        raise Unavailable(vars(self)["_cause"])

    def __getattr__(self, name: str) -> Any:
        if name.startswith("__") and not name.startswith("__array"):  # asked by tools, not by cells
            raise AttributeError(name)
        self._fail()


for _name in [*_USES.split(), *(side + name for name in _OPERATORS.split() for side in ("", "r"))]:
    setattr(Withheld, f"__{_name}__", Withheld._fail)


class Blank(Withheld):
    """A plot, a score or a magic's result. It can be called and printed, but is no value."""

    def _itself(self, /, *_: Any, **__: Any) -> Any:
        return self

    def _text(self, *_: Any) -> str:
        return "..."

    __call__ = __getitem__ = __setitem__ = __enter__ = _itself
    __repr__ = __format__ = _text

    def __exit__(self, *_: object) -> None:
        pass

    def __getattr__(self, name: str) -> Any:
        if name == "__name__":
            return "..."
        return super().__getattr__(name) if name.startswith("__") else self

    def subplots(self, nrows: int = 1, ncols: int = 1, *, squeeze: bool = True, **_: Any) -> Any:
        grid = np.frompyfunc(self._itself, 1, 1)(np.zeros((nrows, ncols)))
        return self, grid.squeeze()[()] if squeeze else grid


class _Score(Blank):
    def __float__(self) -> float:
        return float(self.score)


LABELS = Cause(
    "uses the labels, which the judge keeps to itself",
    advice="Work out what your features need from `X_train` alone, in a statement of its own. A "
    "split or table that is given the labels is lost as a whole, so make one without them.",
)
_PLOT = Cause("takes a value from a plot, and the judge draws none", advice="Use NumPy for it.")
_SCORED = Cause(
    "uses a score, and the judge works out none while the cells run",
    advice="Type in the setting that you chose, below the search.",
)


class Task(Blank):
    """Stands for a loaded task, and for a contest."""


class World:
    """`data` has the pupil's own inputs, and the training labels if the task gives them."""

    def __init__(self, data: Callable[[str], Any], hand_over: Callable[[Any], float | None]):
        self._data, self._hand_over, self._scratch = data, hand_over, Path.cwd()
        self.tasks: list[Task] = []
        self.line = 0  # of the statement that is running
        self.builtins = vars(builtins) | {
            "__import__": self._import,
            "display": lambda *shown, **_: print(*shown),  # noqa: T201
            "get_ipython": lambda: Blank(
                Cause("takes a value from a magic or the shell, which do nothing here", self.line)
            ),
        }

    def install(self) -> None:
        vars(featdojo).update(load=self.task, connect=self.task)
        sys.modules["pandas.plotting._matplotlib"] = Blank(_PLOT)  # type: ignore[assignment]
        vars(np)["load"] = self._reader(np.load)
        if is_table := hasattr(self._data("X_val"), "columns"):
            pandas = vars(sys.modules["pandas"])
            pandas["read_parquet"] = self._reader(pandas["read_parquet"])
        Path("data").mkdir()
        for name in DATA:  # for `open` and `exists`
            Path("data", f"{name}.{'parquet' if is_table and 'X' in name else 'npy'}").touch()

    def task(self, *_: Any, **__: Any) -> Task:
        """Whatever name or path the notebook gives, it gets the task that is being judged."""
        self.tasks.append(task := Task(_SCORED))
        vars(task).update(
            {name: self._data(name) for name in DATA},
            load=self.task,
            score=self._score,
            explain=self._score,
            submit=lambda task, features, **_: self._score(features),
        )
        return task

    def _score(self, features: Any, **_: Any) -> Blank:
        result, score = _Score(_SCORED), self._hand_over(features)
        vars(result).update({} if score is None else {"score": score, "ok": True})
        return result

    def _reader(self, read: Callable[..., Any]) -> Callable[..., Any]:
        """Knows the workspace's files in any folder, unless the notebook has written one itself."""

        def reader(*arguments: Any, **options: Any) -> Any:
            file = arguments[0] if arguments else options.get("file", options.get("path"))
            path = str(file if isinstance(file, os.PathLike) else getattr(file, "name", file))
            if not (found := _DATA_FILE.search(path)) or self._has_written(Path(path)):
                return read(*arguments, **options)
            columns = options.get("columns")
            return self._data(found[1]) if columns is None else self._data(found[1])[columns]

        return reader

    def remove_written_files(self) -> None:
        """A skipped statement might have replaced any of them."""
        for path in list(self._scratch.rglob("*")):
            if path.name != SOURCE_NAME and self._has_written(path):
                with contextlib.suppress(OSError):
                    path.unlink()

    def _has_written(self, path: Path) -> bool:
        is_inside = Path(os.path.abspath(path)).is_relative_to(self._scratch)
        return is_inside and os.path.isfile(path) and path.stat().st_size > 0

    def _import(self, name: str, *arguments: Any, **options: Any) -> Any:
        wanted = (arguments[2] if len(arguments) > 2 else None) or ()
        if _SHOWING.match(name) or (name, wanted) == ("matplotlib", ("pyplot",)):
            return Blank(_PLOT)
        if name == "tqdm.notebook" or "tqdm_notebook" in wanted:  # its bar needs a browser
            sys.modules["tqdm.notebook"] = __import__("tqdm.auto").auto
            vars(sys.modules["tqdm"])["notebook"] = sys.modules["tqdm.notebook"]
        return __import__(name, *arguments, **options)


def unpickled(pickled: bytes, data: Callable[[str], Any]) -> dict[str, Any]:
    """A live session's functions by name, with stand-ins where they held labels or the task."""
    world = World(data, lambda _: None)

    class Unpickler(pickle.Unpickler):
        def persistent_load(self, name: str) -> Any:
            return data(name) if name in DATA else world.task()

    vars(builtins)["display"] = world.builtins["display"]
    functions, transform_output = Unpickler(io.BytesIO(pickled)).load()
    if transform_output != "default":
        __import__("sklearn").set_config(transform_output=transform_output)
    return dict(functions)
