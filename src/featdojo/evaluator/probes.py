"""Extra calls on a few training rows: do the features repeat, and does each row stand alone?"""

from collections.abc import Callable

import numpy as np

from featdojo.evaluator.matrix import Matrix
from featdojo.evaluator.verdict import Rejected, invalid
from featdojo.tasks.storage import Array, Inputs, Split

PROBE_ROWS = 32

BATCH_ADVICE = (
    "a sample's value depends on the other rows in the same call, so train and test are measured "
    "by different rulers. Keep the rows in their order, and learn means, categories and the like "
    "once, in `fit`:\n"
    "    def fit(X):\n"
    "        global MEAN\n"
    "        MEAN = X.mean(axis=0)\n"
    "    def features(X):\n"
    "        return X - MEAN"
)


def probe(
    call: Callable[[Inputs], Matrix], split: Split, train: Matrix, *, allow_batch_dependence: bool
) -> list[str]:
    """Warnings, or a rejection. A probe that fails in any way proves nothing, and is ignored."""
    count = min(PROBE_ROWS, max(1, len(split) // 2))
    rows = np.sort(np.random.default_rng(0).choice(len(split), count, replace=False))
    inputs = split.take(rows).X
    try:
        first, second = call(inputs), call(inputs)
    except Rejected:
        return []
    if len(unsteady := _differing(first.values, second.values)):
        raise invalid(
            f"{train.mention(unsteady)}: two calls on the same rows gave different values, so the "
            "score would be luck. Create random generators inside features() with a fixed seed, "
            "as in `np.random.default_rng(0)`, and change no globals between calls."
        )
    if not len(dependent := _differing(train.values[rows], first.values)):
        return []
    finding = f"{train.mention(dependent)}: {BATCH_ADVICE}"
    if not allow_batch_dependence:
        raise invalid(f"This task wants each row on its own. {finding}")
    return [finding]


def _differing(expected: Array, actual: Array) -> Array:
    """The columns that differ by more than another order of float32 sums would explain."""
    expected = expected.astype(np.float64)
    spread = np.nan_to_num(np.fmax.reduce(expected) - np.fmin.reduce(expected))
    close = np.isclose(actual, expected, rtol=1e-5, atol=1e-4 * spread + 1e-6, equal_nan=True)
    return np.flatnonzero(~close.all(axis=0))
