"""An open contest.

contest.toml      the settings
secret            draws the judge's splits, and keys the access codes' hashes
contest.sqlite    contestants, submissions, results, announcements, audit log
tasks/NAME/       the task as it was at `init`, with its splits and the contestants' workspace.zip
  judge.npz       the judge's own training split, if it differs from the one in data/
"""

import contextlib
import hmac
import time
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import Literal, Self

import msgspec

from featdojo.contest.database import RESTORE, Database
from featdojo.contest.errors import NotFound
from featdojo.contest.settings import Settings, read_settings
from featdojo.errors import FeatdojoError, did_you_mean
from featdojo.evaluator.predictions import unpack
from featdojo.home import SECRET_BYTES
from featdojo.tasks import Level, Task, load_task
from featdojo.tasks.spec import Scale
from featdojo.tasks.splits import TaskData
from featdojo.tasks.storage import Array, read_groups, read_split
from featdojo.text import name_key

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


class Contest:
    def __init__(self, folder: Path) -> None:
        self.folder = folder.resolve()
        self.settings: Settings = read_settings(folder)
        self._secret = (folder / "secret").read_bytes()
        if len(self._secret) != SECRET_BYTES:
            raise FeatdojoError(f"{folder / 'secret'} is damaged. {RESTORE}")
        self.db = Database(self.folder)
        self.tasks = {name: self._frozen(name) for name in self.settings.tasks}

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.db.close()

    def reread_end(self) -> None:
        """The one setting that a running server follows. A file that is half edited is ignored."""
        with contextlib.suppress(FeatdojoError, OSError):
            end = read_settings(self.folder).end
            if end != self.settings.end and end > self.settings.start:
                self.settings = msgspec.structs.replace(self.settings, end=end)

    def _frozen(self, name: str) -> FrozenTask:
        rows = self.db.rows("SELECT * FROM tasks WHERE name = ?", name)
        if not rows:
            raise FeatdojoError(f'contest.toml lists "{name}", but tasks are added only by `init`.')
        task, row = load_task(self.folder / "tasks" / name), rows[0]
        if not _is_scored_as(task, row["scoring"]):
            raise FeatdojoError(
                f"The levels, metric, classes or points in {task.folder / 'task.toml'} were "
                "changed, so stored results no longer fit. Change them back; only limits "
                "and texts may differ."
            )
        labels, public = unpack(row["labels"]), unpack(row["public"])
        return FrozenTask(task, row["fingerprint"], row["validation_rows"], public, labels)

    def task(self, name: str) -> FrozenTask:
        """By its name in the contest. A path or handout of that name will do."""
        spellings = {name_key(known): frozen for known, frozen in self.tasks.items()}
        meant = name_key(Path(name).name).removesuffix(" featdojo")
        if found := self.tasks.get(name) or spellings.get(meant):
            return found
        raise NotFound(
            f'This contest has no task "{name}".{did_you_mean(name, self.tasks)} '
            f"Its tasks: {', '.join(self.tasks)}."
        )

    def keyed_hash(self, purpose: str, text: str = "") -> str:
        return hmac.new(self._secret, f"{purpose}\0{text!a}".encode(), "sha256").hexdigest()

    @property
    def revision(self) -> int:
        return int(self.db.value("SELECT revision FROM contest"))

    @property
    def published(self) -> bool:
        return self.db.value("SELECT published FROM contest") is not None

    @property
    def started(self) -> bool:
        return time.time() >= self.settings.start.timestamp()

    @property
    def frozen(self) -> bool:
        freeze = self.settings.freeze
        return freeze is not None and time.time() >= freeze.timestamp() and not self.published
