"""Live functions as bytes for the submission's process, without the labels."""

import functools
import io
import marshal
import sys
import sysconfig
from pathlib import Path
from types import CellType, CodeType, FunctionType, ModuleType
from typing import Any

import cloudpickle
import numpy as np

import featdojo
from featdojo.api.session import Session
from featdojo.evaluator.child.wire import SOURCE_NAME
from featdojo.evaluator.notebook import listing
from featdojo.tasks.splits import TaskData

_LIBRARY_FOLDERS = (sysconfig.get_path("stdlib"), str(Path(featdojo.__file__).parent), "<frozen")
_NOWHERE = 10**6  # the line of code whose text is not known


def is_users(filename: str) -> bool:
    return not (filename.startswith(_LIBRARY_FOLDERS) or "-packages" in filename)


class Pickler(cloudpickle.Pickler):  # type: ignore[misc]
    """Leaves out the labels and the task, and makes the user's code point into `sources`."""

    def __init__(self, session: Session, data: TaskData) -> None:
        self._file, self._session = io.BytesIO(), session
        super().__init__(self._file)
        self._labels = {"y_train": data.train.y, "y_val": data.validation.y}
        self._cells: dict[int, CellType] = {}
        self.sources: dict[str, listing.Cell] = {}
        self.uses_task = False
        self.has_data = False  # or anything else that the session's own code may not give

    def dumps(self, functions: dict[str, Any]) -> bytes:
        """The judge cannot import the user's modules, so they go along."""
        known = cloudpickle.list_registry_pickle_by_value()
        own = [m for name, m in list(sys.modules.items()) if name not in known and _is_own(name, m)]
        settings = sys.modules["sklearn"].get_config() if "sklearn" in sys.modules else {}
        try:
            for module in own:
                cloudpickle.register_pickle_by_value(module)
            self.dump((functions, settings.get("transform_output", "default")))
        finally:
            for module in own:
                cloudpickle.unregister_pickle_by_value(module)
        return self._file.getvalue()

    def persistent_id(self, value: Any) -> str | None:
        is_long = type(value) in (list, dict) and len(value) > 100
        self.has_data |= is_long or isinstance(value, np.ndarray | np.generic)
        found = "task" if str(type(value).__module__).startswith("featdojo.api") else None
        for name, y in self._labels.items() if isinstance(value, np.ndarray) else ():
            found = name if value.shape == y.shape and np.array_equal(value, y) else found
        self.uses_task |= bool(found)
        return found

    def reducer_override(self, value: Any) -> Any:
        if type(value) is CodeType and is_users(value.co_filename):
            return marshal.loads, (marshal.dumps(self._moved(value), 2),)
        if type(value) is type(functools.cache(len)):  # pickle would send only its name
            return functools.cache, (value.__wrapped__,)
        recipe = super().reducer_override(value)
        if type(value) is FunctionType and value.__closure__ and recipe is not NotImplemented:
            # cloudpickle gives each function cells of its own, which would undo `nonlocal`.
            make, (*parts, _), *rest = recipe
            shared = (self._cells.setdefault(id(cell), CellType()) for cell in value.__closure__)
            return make, (*parts, tuple(shared)), *rest
        return recipe

    def _moved(self, code: CodeType) -> CodeType:
        if code.co_filename not in self.sources:
            start = listing.join(self.sources.values()).count("\n") + 1
            cell = self._session.source_of(code.co_filename)
            self.sources[code.co_filename] = cell._replace(start=start)
            self.has_data |= cell.label.endswith(".py")
        cell = self.sources[code.co_filename]
        return code.replace(
            co_filename=SOURCE_NAME,
            co_firstlineno=cell.start + code.co_firstlineno if cell.source else _NOWHERE,
            co_consts=tuple(self._moved(c) if type(c) is CodeType else c for c in code.co_consts),
        )


def _is_own(name: str, module: Any) -> bool:
    file = vars(module).get("__file__") if type(module) is ModuleType else None
    return (
        isinstance(file, str)
        and file.endswith(".py")
        and module.__name__ == name
        and is_users(file)
    )
