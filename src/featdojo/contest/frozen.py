"""A task as a round holds it: a copy with fixed splits, which later edits of the task leave alone.

Its folder also holds the contestants' `workspace.zip` and, in `judge.npz`, the judge's own training
split if that differs from the one in `data/`.
"""

import sqlite3
from dataclasses import dataclass
from functools import cache, cached_property
from pathlib import Path
from typing import Literal

import msgspec

from featdojo.errors import FeatdojoError
from featdojo.evaluator.predictions import unpack
from featdojo.practice.hints import Hint, read_hints
from featdojo.tasks import Level, Task, load_task
from featdojo.tasks.folder import builtin_tasks
from featdojo.tasks.spec import Scale
from featdojo.tasks.splits import TaskData
from featdojo.tasks.storage import Array, read_groups, read_split

Part = Literal["public", "private"]
OWN_SAMPLE = "judge.npz"


@dataclass(frozen=True, eq=False)
class FrozenTask:
    task: Task
    fingerprint: str
    validation_rows: int
    public: Array  # a mask of the test rows
    y: Array  # the test labels

    @property
    def workspace(self) -> Path:
        return self.task.folder / "workspace.zip"

    @property
    def statement(self) -> Path:
        """As contestants get it: with the levels, limits and landmarks."""
        return self.task.folder / "full_statement.md"

    def rows(self, part: Part) -> Array:
        return self.public if part == "public" else ~self.public

    @cached_property
    def groups(self) -> Array | None:
        return read_groups(self.task.folder / "data" / "test.npz")

    @property
    def own_sample(self) -> bool:
        return (self.task.folder / OWN_SAMPLE).is_file()

    @cached_property
    def teaching(self) -> Task:
        """Where its hints and editorial are. A copy made before 0.4 has none."""
        has_own = any(read_hints(self.task))
        return self.task if has_own else published_original(self.task) or self.task

    @cached_property
    def hints(self) -> list[Hint]:
        return [hint for hint in read_hints(self.teaching) if not hint.is_editorial]

    def load_data(self) -> TaskData:
        """Splits are stored as they were shuffled, so no later NumPy can reorder them."""
        folder, names = self.task.folder, ("train", "validation", "test")
        train, validation, test = (read_split(folder / "data" / f"{name}.npz") for name in names)
        data = TaskData(train, validation, test)
        if not self.own_sample:
            return data
        return TaskData(read_split(folder / OWN_SAMPLE), validation, test, data.public)


class _Scoring(msgspec.Struct, array_like=True):
    """What must not change once results are stored. Limits may, followed by a rejudge."""

    metric: str
    classes: tuple[str, ...]
    targets: tuple[str, ...]
    levels: tuple[Level, ...]
    points: Scale | None = None


def scoring(task: Task) -> str:
    spec = task.spec
    fixed = _Scoring(spec.metric, spec.classes, spec.targets, spec.levels, spec.points)
    return msgspec.json.encode(fixed).decode()


def _is_scored_as(task: Task, stored: str) -> bool:
    """By meaning, not by text: a later release may add a field with a default."""
    then, now = (msgspec.json.decode(text, type=_Scoring) for text in (stored, scoring(task)))
    return then == now


def read_frozen(round_folder: Path, row: sqlite3.Row) -> FrozenTask:
    if not (folder := round_folder / "tasks" / row["name"]).is_dir():
        raise FeatdojoError(f"{folder} is missing. Copy it from a backup.")
    task = load_task(folder)
    if not _is_scored_as(task, row["scoring"]):
        raise FeatdojoError(
            f"The levels, metric, classes or points in {task.folder / 'task.toml'} were "
            "changed, so stored results no longer fit. Change them back; only limits "
            "and texts may differ."
        )
    labels, public = unpack(row["labels"]), unpack(row["public"])
    return FrozenTask(task, row["fingerprint"], row["validation_rows"], public, labels)


def published_original(task: Task) -> Task | None:
    """The built-in task that this is, or is a copy of. Anyone can read its solution."""
    return _builtin_by_title().get(task.spec.title)


@cache
def _builtin_by_title() -> dict[str, Task]:
    return {task.spec.title: task for task in builtin_tasks()}
