"""A task's splits: read from its data files or drawn from its generator, and checked."""

import contextlib
import hashlib
import hmac
import io
import sys
import traceback
import types
from collections.abc import Hashable, Iterator
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Literal

import numpy as np

from featdojo import home
from featdojo.errors import FeatdojoError
from featdojo.tasks.folder import Task
from featdojo.tasks.storage import Inputs, Split, read_split, write_split

SplitName = Literal["train", "validation", "test"]
Splits = dict[SplitName, Split]


@dataclass(frozen=True)
class TaskData:
    """The splits that one judge works with. A contestant's own judge has no `test`."""

    train: Split
    validation: Split
    test: Split | None = None
    published: "TaskData | None" = None  # what contestants hold, if the judge drew its own sample

    @property
    def public(self) -> "TaskData":
        """The train and validation splits that contestants hold."""
        return self.published or TaskData(self.train, self.validation)

    @property
    def without_test(self) -> "TaskData":
        return replace(self, test=None)

    @property
    def splits(self) -> Splits:
        public: Splits = {"train": self.train, "validation": self.validation}
        return public if self.test is None else {**public, "test": self.test}

    @property
    def scored(self) -> Split:
        """The split on which the score is taken."""
        return self.validation if self.test is None else self.test

    @property
    def digest(self) -> str:
        digests = "".join(split.digest for split in self.splits.values())
        return hashlib.sha256(digests.encode()).hexdigest()


def load_data(task: Task, secret: bytes | None = None) -> TaskData:
    """Train and validation and, given a secret, the test split that it draws and shuffles."""
    test = None if secret is None else load_test(task, secret)
    data = TaskData(load_split(task, "train"), load_split(task, "validation"), test)
    for name, split in data.splits.items():
        require_same_layout(task, name, split, {"train": data.train})
    return data


def require_same_layout(task: Task, name: SplitName, split: Split, others: Splits) -> None:
    for other_name, other in others.items():
        if _layout(split) != _layout(other):
            raise FeatdojoError(
                f"Task {task.name}: {name} samples have {_layout(split)}, "
                f"but {other_name} samples have {_layout(other)}."
            )


def load_split(task: Task, name: Literal["train", "validation"]) -> Split:
    return _load(task, name, public_seed(task, name))


def load_test(task: Task, secret: bytes) -> Split:
    if task.is_handout:
        raise FeatdojoError(
            f"{task.handout} is a handout for students: it has no test split. Use `featdojo score` "
            "with it, or give the folder of the task that it was exported from."
        )
    split = _load(task, "test", derive_seed(secret, f"test {task.spec.seed} {task.spec.title}"))
    shuffle = np.random.default_rng(derive_seed(secret, f"shuffle {task.spec.title}"))
    return split.take(shuffle.permutation(len(split)))


def public_seed(task: Task, name: Literal["train", "validation"]) -> list[int]:
    return [task.spec.seed, ("train", "validation").index(name)]


def derive_seed(secret: bytes, purpose: str) -> list[int]:
    """A seed that tells nothing about the secret, or about its seeds for other purposes."""
    return [int.from_bytes(hmac.digest(secret, purpose.encode(), "sha256"))]


def _load(task: Task, name: SplitName, seed: list[int]) -> Split:
    stored = task.folder / "data" / f"{name}.npz"
    if stored.is_file():
        split = read_split(stored)
    elif (task.folder / "generator.py").is_file():
        split = _generate_once(task, name, seed)
    else:
        raise FeatdojoError(
            f"Task {task.name} has no {name} split: neither data/{name}.npz nor a generator.py."
        )
    if fault := _split_fault(task, split):
        raise FeatdojoError(f"Task {task.name}, {name} split: {fault}")
    return split


def _generate_once(task: Task, name: SplitName, seed: list[int]) -> Split:
    key = hashlib.sha256(f"{_folder_digest(task.folder)} {name} {seed} {np.__version__}".encode())
    path = home.cache_dir() / "data" / f"{key.hexdigest()}.npz"
    with contextlib.suppress(FeatdojoError):
        return read_split(path)
    # The first run reads what later runs will read, so that a table's types cannot differ.
    file = io.BytesIO()
    with _generator_faults(task):
        write_split(file, generate(task, name, seed))
    home.write_to_cache(path, file.getvalue())
    file.seek(0)
    return read_split(file)


def _folder_digest(folder: Path) -> str:
    """A hash of the generator and of the files that it may read; prose and solutions aside."""
    digest = hashlib.sha256()
    for path in sorted(folder.rglob("*")):
        parts = path.relative_to(folder).parts
        aside = parts[0] in ("solutions", "starter", "task.toml") or path.suffix in (".md", ".pyc")
        if path.is_file() and not aside and not any(part.startswith(".") for part in parts):
            digest.update(repr(parts).encode() + hashlib.sha256(path.read_bytes()).digest())
    return digest.hexdigest()


def generate(task: Task, name: SplitName, seed: list[int]) -> Split:
    """Run the task's generator, with no cache. It is the task author's code, and is trusted."""
    path = task.folder / "generator.py"
    module = sys.modules["task_generator"] = types.ModuleType("task_generator")
    module.__file__ = str(path)
    # What a generator prints must not land in the JSON on standard output.
    with _generator_faults(task), contextlib.redirect_stdout(sys.stderr):
        exec(compile(path.read_bytes(), path, "exec"), vars(module))
        X, y = module.generate(name, np.random.default_rng(seed))
        X = X.reset_index(drop=True) if hasattr(X, "columns") else np.asarray(X)
        split = Split(X, np.asarray(y))
    if fault := _split_fault(task, split):
        raise FeatdojoError(f"{path}, {name} split: {fault}")
    return split


@contextlib.contextmanager
def _generator_faults(task: Task) -> Iterator[None]:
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


def _layout(split: Split) -> str:
    return f"the columns {list(split.X)}" if split.is_table else f"the shape {split.X.shape[1:]}"


def _nested_column(table: Inputs) -> str | None:
    for name, column in table.loc[:, table.dtypes == np.dtype(object)].items():
        first = column.iloc[:1000].dropna()
        if not isinstance(next(iter(first if len(first) else column.dropna()), None), Hashable):
            return str(name)
    return None


def _split_fault(task: Task, split: Split) -> str:
    spec, y = task.spec, split.y
    if not split.is_table and (split.X.ndim == 0 or split.X.dtype.kind == "O"):
        return "X must be a DataFrame, or an array whose samples all have one shape and type."
    if split.is_table and (name := _nested_column(split.X)) is not None:
        return f'column "{name}" holds lists or dicts. Give each of their values its own column.'
    shape = (len(split.X), len(spec.targets)) if spec.targets else (len(split.X),)
    if y.shape != shape or not y.size:
        return f"there are {len(split.X):,} samples, but the labels have the shape {y.shape}."
    if spec.classes and isinstance(y.flat[0], str | bytes):
        first, second, *others = (f'{at} for "{name}"' for at, name in enumerate(spec.classes))
        codes = f"{first}, {second} and so on" if others else f"{first} and {second}"
        return f"the labels are text. Return each label's position in `classes`: {codes}."
    if y.dtype.kind not in "biuf" or not np.isfinite(y).all():
        return "the labels must be finite numbers."
    if spec.problem == "classification":
        if not np.isin(y, range(len(spec.classes))).all():
            return f"the labels must be 0 to {len(spec.classes) - 1}, one for each of `classes`."
        if (y == y[0]).all():
            return f'every sample is "{spec.classes[int(y[0])]}". A score needs two classes.'
    return ""
