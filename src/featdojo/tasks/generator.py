"""Running a task's generator. It is the task author's code, and is trusted."""

import contextlib
import hashlib
import io
import re
import sys
import sysconfig
import traceback
import types
from collections.abc import Iterator
from pathlib import Path

import numpy as np
from numpy.typing import ArrayLike

from featdojo import home
from featdojo.errors import FeatdojoError
from featdojo.tasks.checks import split_fault
from featdojo.tasks.folder import Task
from featdojo.tasks.storage import Array, Split, read_split, write_split


def generated(task: Task, name: str, seed: list[int]) -> Split:
    """Only built-in tasks' splits are cached: any other generator may read any file."""
    path = _cache_file(task, name, seed) if task.is_builtin else None
    if path:
        with contextlib.suppress(FeatdojoError):
            return read_split(path)
    # Read back from a file, a table has the types that it will have in a handout or a contest.
    file = io.BytesIO()
    with _faults(task):
        write_split(file, _run(task, name, seed))
    if path:
        home.write_to_cache(path, file.getvalue())
    file.seek(0)
    return read_split(file)


def _cache_file(task: Task, name: str, seed: list[int]) -> Path:
    key = hashlib.sha256(f"{task.name} {name} {seed} {np.__version__}".encode())
    for path in sorted(task.folder.iterdir()):
        if path.is_file() and path.suffix not in (".md", ".png", ".toml"):
            key.update(path.read_bytes())
    return home.cache_dir() / "data" / f"{key.hexdigest()}.npz"


def _run(task: Task, name: str, seed: list[int]) -> Split:
    path = task.folder / "generator.py"
    module = sys.modules["task_generator"] = types.ModuleType("task_generator")
    module.__file__ = str(path)
    # What a generator prints must not land in the JSON on standard output.
    with contextlib.redirect_stdout(sys.stderr), _own_modules_afresh():
        exec(compile(path.read_bytes(), path, "exec"), vars(module))
        returned = module.generate(name, np.random.default_rng(seed))
    if not isinstance(returned, tuple | list) or len(returned) not in (2, 3):
        raise FeatdojoError(f"{path}: generate() must return X and y, or X, y and the groups.")
    X, y, *groups = returned
    X = X.reset_index(drop=True) if hasattr(X, "columns") else np.asarray(X)
    split = Split(X, np.asarray(y), _numbered(groups[0], path) if groups else None)
    if fault := split_fault(task, split):
        raise FeatdojoError(f"{path}, {name} split: {fault}")
    return split


def _numbered(groups: ArrayLike, path: Path) -> Array:
    import pandas as pd

    if np.ndim(groups) != 1 or pd.isna(groups).any():
        raise FeatdojoError(f"{path}: the groups must be one name or number for each sample.")
    return np.asarray(pd.factorize(np.asarray(groups))[0], np.int64)


@contextlib.contextmanager
def _own_modules_afresh() -> Iterator[None]:
    """The author's modules may change between two runs, so Python must keep no copy of them."""
    known, search, no_bytecode = set(sys.modules), sys.path[:], sys.dont_write_bytecode
    sys.dont_write_bytecode = True
    try:
        yield
    finally:
        for name in [name for name in sys.modules.keys() - known if _is_own(sys.modules[name])]:
            del sys.modules[name]
        sys.path[:], sys.dont_write_bytecode = search, no_bytecode


def _is_own(module: object) -> bool:
    """Python source, or a folder of it, that is neither installed nor the kit's."""
    spec = getattr(module, "__dict__", {}).get("__spec__")
    if not spec or (spec.origin and not spec.origin.endswith(".py")):
        return False
    place = spec.origin or next(iter(spec.submodule_search_locations or ()), "")
    libraries = (sysconfig.get_path("stdlib"), str(Path(home.__file__).parent))
    is_installed = place.startswith(libraries) or re.search("(site|dist)-packages", place)
    return bool(place) and not is_installed


@contextlib.contextmanager
def _faults(task: Task) -> Iterator[None]:
    path = task.folder / "generator.py"
    try:
        yield
    except FeatdojoError:
        raise
    except (Exception, SystemExit) as error:
        frames = traceback.extract_tb(error.__traceback__)
        lines = [f", line {frame.lineno}" for frame in frames if Path(frame.filename) == path]
        where = lines[-1] if lines else ""
        raise FeatdojoError(f"{path}{where}: {type(error).__name__}: {error}") from error
