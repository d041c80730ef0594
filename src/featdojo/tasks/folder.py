"""Finding a task by name or path, and the files that belong to it."""

import contextlib
import os
import re
import tomllib
import zipfile
from dataclasses import dataclass
from pathlib import Path

import msgspec

from featdojo.errors import FeatdojoError, did_you_mean
from featdojo.tasks.metrics import METRICS, Metric
from featdojo.tasks.spec import DIFFICULTIES, Level, Limits, TaskSpec, parse_spec

HANDOUT_SUFFIX = ".featdojo"


@dataclass(frozen=True)
class Task:
    name: str
    spec: TaskSpec
    folder: Path
    starter: Path  # the starter solution, which is also the baseline
    solutions: Path  # a folder, which need not exist
    handout: Path | None = None  # the file that `folder` was unpacked from

    @property
    def is_builtin(self) -> bool:
        return self.folder.parent == content_root() / "tasks"

    @property
    def is_handout(self) -> bool:
        """If so, it has no test split, hints or solutions, and its starter is a stranger's code."""
        return self.handout is not None

    @property
    def levels(self) -> tuple[Level, ...]:
        return self.spec.levels

    @property
    def limits(self) -> Limits:
        return self.spec.limits

    @property
    def metric(self) -> Metric:
        return METRICS[self.spec.metric]

    @property
    def statement(self) -> Path:
        return self.folder / "statement.md"

    @property
    def reference(self) -> Path | None:
        path = self.solutions / "reference.py"
        return path if path.is_file() else None

    @property
    def ladder(self) -> list[Path]:
        """The worked solutions in rising order: step1…, step2…, and last the reference."""
        steps = sorted(self.solutions.glob("step*.py"), key=_numbers_in_name)
        return [*steps, self.reference] if self.reference else steps


def _numbers_in_name(path: Path) -> tuple[list[int], str]:
    return [int(number) for number in re.findall(r"\d+", path.name)], path.name


def content_root() -> Path:
    """The folder that holds `tasks`, `starter_kits` and `solutions`, in a wheel or a checkout."""
    package = Path(__file__).resolve().parents[1]
    return package / "_content" if (package / "_content").is_dir() else package.parents[1]


def builtin_tasks() -> list[Task]:
    """The built-in tasks, easiest first."""
    tasks = [_builtin(name) for name in _builtin_names()]
    return sorted(tasks, key=lambda task: DIFFICULTIES.index(task.spec.difficulty))


def load_task(name_or_path: str | Path) -> Task:
    """A built-in task by its name, or any other by the path of its folder or handout."""
    name, path = str(name_or_path), Path(os.path.expanduser(name_or_path))
    if path.name == "task.toml":
        path = path.parent
    builtin = name.casefold().replace("-", "_")
    is_folder = _holds_task(path)
    if isinstance(name_or_path, str) and builtin in _builtin_names():
        task = _builtin(builtin)
        if is_folder and not path.samefile(task.folder):
            raise FeatdojoError(
                f'"{name}" is both a built-in task and a task folder here. Write ./{name} for the '
                "folder, or run from another place for the built-in task."
            )
        return task
    if path.is_file() and path.suffix.lower() in (HANDOUT_SUFFIX, ".zip"):
        return _open_handout(path)
    if not is_folder:
        handouts = [file.name for file in Path().glob(f"*{HANDOUT_SUFFIX}")]
        meant = name + HANDOUT_SUFFIX if name + HANDOUT_SUFFIX in handouts else name
        close = did_you_mean(meant, [*_builtin_names(), *handouts])
        if path.suffix.lower() == HANDOUT_SUFFIX:
            raise FeatdojoError(f'There is no file "{name}" here.{close} Check your folder.')
        raise FeatdojoError(
            f'"{name}" is neither a built-in task nor a folder with a task.toml, nor a '
            f"{HANDOUT_SUFFIX} file.{close} "
            "`featdojo tasks` lists the built-in tasks."
        )
    folder = path.resolve()
    if folder.parent == content_root() / "tasks":
        return _builtin(folder.name)
    return _read(folder, folder / "starter" / "solution.py", folder / "solutions")


def _open_handout(path: Path) -> Task:
    from featdojo.tasks.unpack import unpack_handout

    try:
        folder = unpack_handout(path)
        spec = parse_spec((folder / "task.toml").read_bytes(), f"{path}, task.toml")
    except OSError as error:
        raise FeatdojoError(f"Cannot read {path}: {error.strerror}.") from error
    if spec.landmarks is None:  # to find them, its starter would have to be run
        raise FeatdojoError(
            f"{path} is not a handout: it does not give the baseline's score. "
            "A coach makes one with `featdojo task export`."
        )
    name = path.stem.removesuffix(HANDOUT_SUFFIX).strip(". ") or "task"
    starter = folder / "starter" / "solution.py"
    return Task(name, spec, folder, starter, folder / "solutions", path.resolve())


def _holds_task(path: Path) -> bool:
    try:
        return (path / "task.toml").is_file()
    except OSError as error:
        raise FeatdojoError(f"Cannot open {path}: {error.strerror}.") from error


def _builtin_names() -> list[str]:
    return sorted(path.parent.name for path in content_root().glob("tasks/*/task.toml"))


def _builtin(name: str) -> Task:
    root = content_root()
    starter = root / "starter_kits" / name / "solution.py"
    return _read(root / "tasks" / name, starter, root / "solutions" / name)


def _read(folder: Path, starter: Path, solutions: Path) -> Task:
    path = folder / "task.toml"
    try:
        content = path.read_bytes()
    except OSError as error:
        raise FeatdojoError(f"Cannot read {path}: {error.strerror}.") from error
    spec = parse_spec(content, str(path))
    is_set = "allow_batch_dependence" in tomllib.loads(content.decode("utf-8-sig"))
    if not is_set and _has_times(folder):  # later rows would give the answer away
        spec = msgspec.structs.replace(spec, allow_batch_dependence=False)
    return Task(folder.name, spec, folder, starter, solutions)


def _has_times(folder: Path) -> bool:
    """Whether a stored split has them. One that cannot be read is reported when it is loaded."""
    for path in folder.glob("data/*.npz"):
        with contextlib.suppress(Exception), zipfile.ZipFile(path) as split:
            if "times.npy" in split.namelist():
                return True
    return False
