"""The rows and targets that a check looks at."""

from collections.abc import Iterable, Iterator

import numpy as np
import pandas as pd

from featdojo.tasks import Task
from featdojo.tasks.storage import Array, Split


def joined(splits: Iterable[Split]) -> Split:
    """The rows of these splits, one split after the other."""
    parts = list(splits)
    inputs = [part.X for part in parts]
    X = pd.concat(inputs, ignore_index=True) if parts[0].is_table else np.concatenate(inputs)
    # Each split numbers its own groups.
    groups = [p.groups * len(parts) + at for at, p in enumerate(parts) if p.groups is not None]
    y = np.concatenate([part.y for part in parts])
    return Split(X, y, np.concatenate(groups) if len(groups) == len(parts) else None)


def sampled(task: Task, split: Split, rows: int) -> Split:
    """At most about `rows` rows, shuffled. Large classes give way, so that rare ones stay."""
    order = np.random.default_rng(0).permutation(len(split))
    if task.spec.problem == "regression" or len(split) <= rows:
        return split.take(order[:rows])
    place_in_class = pd.Series(order).groupby(split.y[order]).cumcount().to_numpy()
    return split.take(order[place_in_class < max(10, rows // len(task.spec.classes))])


def targets(task: Task, y: Array) -> Iterator[tuple[str, Array]]:
    """How to mention each target, and its values."""
    if not task.spec.targets:
        yield "the target", y
    for position, name in enumerate(task.spec.targets):
        yield f'the target "{name}"', y[:, position]
