"""What is to be predicted: classes or quantities, and the labels as the judge wants them."""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from featdojo.authoring.reading.grid import tidy
from featdojo.authoring.reading.samples import Samples
from featdojo.authoring.request import Remarks, counted, quoted, some
from featdojo.errors import FeatdojoError
from featdojo.tasks.metrics import Problem
from featdojo.tasks.splits import Splits
from featdojo.tasks.storage import Array, Split

MAX_GUESSED_CLASSES = 20  # whole numbers with more values than this are taken for a quantity
MAX_CLASSES = 1000
MAX_CLASS_NAME = 200
MAX_TARGETS = 50
LARGEST = 1e100  # the squares of errors must stay finite


@dataclass(frozen=True)
class Target:
    name: str
    classes: tuple[str, ...] = ()  # none for regression
    columns: tuple[str, ...] = ()  # the names of several regression targets

    @property
    def problem(self) -> Problem:
        return "classification" if self.classes else "regression"


def encode_labels(
    samples: Samples, problem: Problem | None, remarks: Remarks
) -> tuple[Target, Splits]:
    name, parts = samples.target, samples.parts
    labels = _plain(name, np.concatenate([part.y for part in parts.values()]), remarks)
    if all((part == labels[0]).all() for part in (labels[:1000], labels)):
        raise FeatdojoError(
            f"The target {quoted(name)} is {quoted(labels[0])} in every row: a single class. "
            "A task needs at least two different values to tell apart."
        )
    if (problem or _guess(labels, remarks)) == "classification":
        target, y = _classes(name, labels, remarks)
    else:
        target, y = _quantities(name, labels)
    encoded = {}
    for split, part in parts.items():
        own, y = y[: len(part)], y[len(part) :]
        is_unchanged = part.y.dtype.kind in "iuf" and np.array_equal(own, part.y)
        encoded[split] = Split(part.X, part.y if is_unchanged else own)
    return target, encoded


def _plain(name: str, labels: Array, remarks: Remarks) -> Array:
    """Numbers, truth values or text; one per sample unless there are several targets."""
    if labels.dtype.kind not in "biufUSO":
        raise FeatdojoError(f"The labels are of type {labels.dtype}. They must be numbers or text.")
    if len(missing := np.argwhere(pd.isna(labels))):
        raise FeatdojoError(f"The target {quoted(name)} is missing for sample {missing[0, 0]}.")
    if labels.dtype.kind == "O" and not any(isinstance(v, str | bytes) for v in labels.flat):
        labels = np.array(labels.tolist())
    if labels.ndim == 1 or labels.shape[1] == 1:
        return labels.reshape(-1)
    if np.isin(labels, (0, 1)).all() and (labels.sum(axis=1) == 1).all():
        remarks.notes.append("Read the labels as one-hot: a column for each class.")
        return np.asarray(labels.argmax(axis=1))
    return labels


def _guess(labels: Array, remarks: Remarks) -> Problem:
    if labels.ndim > 1:
        return "regression"
    if labels.dtype.kind not in "iuf":
        return "classification"
    values = pd.unique(labels)
    if len(values) == 2:
        return "classification"
    if (values != np.round(values)).any():
        return "regression"
    if len(values) <= min(MAX_GUESSED_CLASSES, len(labels) / 3):
        remarks.notes.append(
            f"Took the target's {len(values)} whole numbers for classes. If they measure "
            "something, use --problem regression."
        )
        return "classification"
    remarks.notes.append(
        f"Took the target's {len(values):,} whole numbers for a quantity. If they are classes, "
        "use --problem classification."
    )
    return "regression"


def _classes(name: str, labels: Array, remarks: Remarks) -> tuple[Target, Array]:
    if labels.ndim > 1:
        raise FeatdojoError(f"Classification needs one label per sample, not {labels.shape[1]}.")
    is_text = labels.dtype.kind in "USO"
    codes, values = pd.factorize(labels, sort=not is_text)
    if len(values) > min(MAX_CLASSES, max(2, len(labels) // 2)):
        raise FeatdojoError(
            f"The target {quoted(name)} has {len(values):,} different values in "
            f"{counted(len(labels), 'row')}, such as {some(values[:3])}. That is too many classes "
            f"to learn (at most {MAX_CLASSES:,}, with several rows each). Is it the right column?"
        )
    if not is_text:
        names = [str(value).lower().removesuffix(".0") for value in values]
        return Target(name, tuple(names)), codes
    words = [v.decode(errors="replace") if isinstance(v, bytes) else str(v) for v in values]
    names = _one_spelling(list(map(tidy, words)), np.bincount(codes), remarks)
    classes = sorted(set(names), key=lambda word: (word.casefold(), word))
    if len(classes) < 2:
        raise FeatdojoError(f"The target {quoted(name)} has a single class, {quoted(classes[0])}.")
    if len(longest := max(classes, key=len)) > MAX_CLASS_NAME:
        raise FeatdojoError(f"The class {quoted(longest)} has over {MAX_CLASS_NAME} characters.")
    return Target(name, tuple(classes)), np.array([classes.index(word) for word in names])[codes]


def _one_spelling(names: list[str], counts: Array, remarks: Remarks) -> list[str]:
    """Yes and yes are one class. In an alphabet, A and a are two."""
    if len({name.casefold() for name in names if len(name) == 1}) > 5:
        return names
    usual: dict[str, str] = {}
    for at in np.argsort(-counts, kind="stable"):
        usual.setdefault(names[at].casefold(), names[at])
    for name in names:
        if name != usual[name.casefold()]:
            remarks.notes.append(f"Counted {quoted(name)} as {quoted(usual[name.casefold()])}.")
    return [usual[name.casefold()] for name in names]


def _quantities(name: str, labels: Array) -> tuple[Target, Array]:
    if labels.dtype.kind not in "biuf":
        raise FeatdojoError(
            f"Regression needs numbers, but the target {quoted(name)} holds text such as "
            f"{quoted(labels.flat[0])}."
        )
    y = labels.astype(np.float64)
    if len(huge := np.argwhere(np.abs(y) > LARGEST)):
        raise FeatdojoError(f"The target {quoted(name)} is too large for sample {huge[0, 0]}.")
    if y.ndim == 1:
        return Target(name), y
    if y.shape[1] > MAX_TARGETS:
        raise FeatdojoError(f"There are {y.shape[1]:,} targets, and the limit is {MAX_TARGETS}.")
    return Target(name, columns=tuple(f"y{at}" for at in range(y.shape[1]))), y
