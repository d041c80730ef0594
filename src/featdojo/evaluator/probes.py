"""Do the features repeat, and does each row stand alone?"""

import weakref
from collections.abc import Callable

import numpy as np

from featdojo.evaluator.matrix import Matrix
from featdojo.evaluator.verdict import Rejected, invalid
from featdojo.tasks import TaskSpec
from featdojo.tasks.splits import TaskData
from featdojo.tasks.storage import Array, Split

PROBE_ROWS = 32
FEW = slice(5, None, 10)  # three of them, which are unlikely to hold every category
STRICT = "This task wants each row on its own."
# Another order of sums can move a value across a split of a tree, in about this share of the rows.
ROUNDED_SHARE = 0.002

BATCH_ADVICE = (
    "a sample's value depends on the other rows in the same call, so train and test are measured "
    "by different rulers. Keep the rows in their order, and learn means, categories and the "
    "like once, in `fit`.\nFor example:\n"
    "    def fit(X):\n"
    "        global MEAN\n"
    "        MEAN = X.mean(axis=0)\n"
    "    def features(X):\n"
    "        return X - MEAN"
)

_samples: weakref.WeakKeyDictionary[Split, tuple[Array, Split]] = weakref.WeakKeyDictionary()


def probe(
    call: Callable[[Split], Matrix], split: Split, train: Matrix, *, allow_batch_dependence: bool
) -> list[str]:
    """Compute a few training rows again. If they differ, a second call tells why."""
    if split not in _samples:
        count = min(PROBE_ROWS, max(1, len(split) // 2))
        rows = np.sort(np.random.default_rng(0).choice(len(split), count, replace=False))
        _samples[split] = rows, split.take(rows)
    rows, sample = _samples[split]
    try:
        first = call(sample)
        dependent = _differing(train.values[rows], first.values)
        if not (len(dependent) or allow_batch_dependence) and len(few := np.arange(len(rows))[FEW]):
            sample, expected = sample.take(few), first.values
            first, mixed = call(sample), expected.astype(np.float64)
            mixed[few] = first.values
            dependent = _differing(expected, mixed)
        if not len(dependent):
            return []
        second = call(sample)
    except Rejected as rejection:
        if not (allow_batch_dependence and rejection.verdict.is_repeatable):
            return []  # a limit proves nothing, and a strict task has a better test
        return [f"features() fails on {len(rows)} training rows: it seems that {BATCH_ADVICE}"]
    if len(unsteady := _differing(first.values, second.values)):
        raise invalid(
            f"{train.mention(unsteady)}: two calls on the same rows gave different values, so the "
            "score would be luck. Create random generators inside features() with a fixed seed, "
            "as in `np.random.default_rng(0)`, and change no globals between calls."
        )
    finding = f"{train.mention(dependent)}: {BATCH_ADVICE}"
    if not allow_batch_dependence:
        raise invalid(f"{STRICT} {finding}")
    return [finding]


def secret_half(data: TaskData, code: str) -> Array:
    """Half of the scored rows, shuffled. The seed takes in the labels, which no submission has.

    It takes in the digest of the code too, so that a verdict tells nothing about the next half.
    """
    rng, rows = np.random.default_rng(int(data.scored.digest + code, 16)), len(data.scored)
    return rng.permutation(rows)[: (rows + 1) // 2]


def fails_on_half(rejection: Rejected) -> Rejected:
    failure = invalid(
        f"{STRICT} Your code must work on any choice of rows, but when it was run again on half "
        f"of them, this happened: {rejection.reason}",
        rejection.frames,
    )
    failure.transient = rejection.transient or not rejection.verdict.is_repeatable
    return failure


def require_same_values(first: Matrix, rows: Array, again: Matrix) -> None:
    if len(columns := _differing(first.values[rows], again.values)):
        raise invalid(f"{STRICT} {first.mention(columns)}: {BATCH_ADVICE}")


def require_same_predictions(spec: TaskSpec, first: Array, again: Array) -> None:
    """Values that pass for rounding can still carry an answer, so the model is asked as well."""
    tolerance = 0.0 if spec.classes else 1e-3 * float(np.std(first))
    changed = np.count_nonzero(~np.isclose(first, again, rtol=1e-6, atol=tolerance))
    if changed > 1 + ROUNDED_SHARE * len(first):
        raise invalid(f"{STRICT} The predictions show that {BATCH_ADVICE}")


def _differing(expected: Array, actual: Array) -> Array:
    """The columns that differ by more than another order of float32 sums would explain."""
    expected = expected.astype(np.float64)
    spread = np.nan_to_num(np.fmax.reduce(expected) - np.fmin.reduce(expected))
    close = np.isclose(actual, expected, rtol=1e-5, atol=1e-4 * spread + 1e-6, equal_nan=True)
    return np.flatnonzero(~close.all(axis=0))
