"""A task's splits: read from its data files or drawn from its generator, and checked."""

import hashlib
import hmac
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Literal

import numpy as np

from featdojo.errors import FeatdojoError
from featdojo.tasks.checks import split_fault
from featdojo.tasks.folder import Task
from featdojo.tasks.generator import generated
from featdojo.tasks.storage import Split, read_split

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
        digests = [split.digest for split in self.splits.values()]
        return _joined([*digests, self.published.digest] if self.published else digests)

    def known_digests(self) -> Iterator[str]:
        """Today's, and then those that releases up to 0.2.0 may have stored for these tables."""
        yield self.digest
        if self.train.is_table and not self.published:
            earlier = (split.earlier_digests() for split in self.splits.values())
            yield from map(_joined, zip(*earlier, strict=True))


def _joined(digests: Iterable[str]) -> str:
    return hashlib.sha256("".join(digests).encode()).hexdigest()


def load_data(task: Task, secret: bytes | None = None) -> TaskData:
    """What contestants hold or, given a secret, what the judge scores on test with."""
    test = None if secret is None else load_test(task, secret)
    data = TaskData(load_split(task, "train"), load_split(task, "validation"), test)
    for name, split in data.splits.items():
        require_same_layout(task, name, split, {"train": data.train})
    return data if secret is None else with_own_sample(task, data, secret)


def with_own_sample(task: Task, data: TaskData, secret: bytes) -> TaskData:
    """With a training split drawn from the secret, if a generator draws it.

    Contestants know their own samples' labels, and could train a model on them in their features.
    It is shuffled, since a generator may give the same labels in the same order whatever it draws.
    """
    if _stored(task, "train").is_file():
        return data
    drawn = _load(task, "train", _secret_seed(task, "train", secret))
    if np.array_equal(drawn.y, data.train.y) and drawn.digest == data.train.digest:
        return data
    require_same_layout(task, "train", drawn, {"train": data.train})
    train = _shuffled(drawn, derive_seed(secret, f"order of train {task.spec.title}"))
    return replace(data, train=train, published=data.public)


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
    split = _load(task, "test", _secret_seed(task, "test", secret))
    return _shuffled(split, derive_seed(secret, f"shuffle {task.spec.title}"))


def _shuffled(split: Split, seed: list[int]) -> Split:
    return split.take(np.random.default_rng(seed).permutation(len(split)))


def _secret_seed(task: Task, name: SplitName, secret: bytes) -> list[int]:
    return derive_seed(secret, f"{name} {task.spec.seed} {task.spec.title}")


def public_seed(task: Task, name: Literal["train", "validation"]) -> list[int]:
    return [task.spec.seed, ("train", "validation").index(name)]


def derive_seed(secret: bytes, purpose: str) -> list[int]:
    """A seed that tells nothing about the secret, or about its seeds for other purposes."""
    return [int.from_bytes(hmac.digest(secret, purpose.encode(), "sha256"))]


def _stored(task: Task, name: SplitName) -> Path:
    return task.folder / "data" / f"{name}.npz"


def _load(task: Task, name: SplitName, seed: list[int]) -> Split:
    if _stored(task, name).is_file():
        split = read_split(_stored(task, name))
    elif (task.folder / "generator.py").is_file():
        split = generated(task, name, seed)
    else:
        raise FeatdojoError(
            f"Task {task.name} has no {name} split: neither data/{name}.npz nor a generator.py."
        )
    if fault := split_fault(task, split):
        raise FeatdojoError(f"Task {task.name}, {name} split: {fault}")
    return split


def _layout(split: Split) -> str:
    return f"the columns {list(split.X)}" if split.is_table else f"the shape {split.X.shape[1:]}"
