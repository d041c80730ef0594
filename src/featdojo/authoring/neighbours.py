"""Whether rows that stand next to each other are near twins, which a random split would part."""

import numpy as np
import pandas as pd

from featdojo.authoring.columns import RawColumns
from featdojo.tasks.storage import Array, Split

PAIRS = 2000
COLUMNS = 100
MIN_ROWS = 30
CLOSE = 0.45  # the step to the next row, as a share of the step to a random one


def neighbours_are_alike(whole: Split, has_classes: bool) -> bool:
    if len(whole) < MIN_ROWS:
        return False
    rng = np.random.default_rng(0)
    rows = rng.choice(len(whole) - 1, min(PAIRS, len(whole) - 1), replace=False)
    if has_classes:  # strangers come from one class, so that sorting by label raises no alarm
        rows = rows[np.argsort(whole.y[rows], kind="stable")]
    columns = RawColumns(whole.take(np.r_[rows, rows + 1]))
    spread = np.unique(np.linspace(0, len(columns) - 1, COLUMNS, dtype=int))
    closeness = [_closeness(columns.series(at), rows) for at in spread]
    telling = [ratio for ratio in closeness if ratio is not None]
    return bool(telling) and 3 * sum(ratio < CLOSE for ratio in telling) > len(telling)


def _closeness(column: pd.Series, rows: Array) -> float | None:
    """`column` holds the values of `rows`, and then those of the rows after them."""
    is_ordered = column.dtype.kind in "biufmM"
    values = column.rank().fillna(0).to_numpy() if is_ordered else pd.factorize(column)[0]
    own, following = np.split(values, 2)
    near, far = np.abs(following - own), np.abs(np.diff(own))
    if not is_ordered:
        near, far = near > 0, far > 0
    steps = np.diff(own[np.argsort(rows)])
    is_sort_key = (steps >= 0).all() or (steps <= 0).all()  # as an id is, or a constant
    return None if is_sort_key or not far.any() else float(near.mean() / far.mean())
