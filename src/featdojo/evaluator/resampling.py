"""The judge's side of `resample(X, y)`: when it is called, and the checks on what it returns."""

from collections.abc import Container

import numpy as np

from featdojo.evaluator.sandbox.run import Run
from featdojo.evaluator.verdict import invalid
from featdojo.tasks import TaskSpec
from featdojo.tasks.estimators import ESTIMATORS
from featdojo.tasks.storage import Array, Split


def is_wanted(spec: TaskSpec, defined: Container[str], warnings: list[str]) -> bool:
    """Where the task does not allow it, `resample` may well be a helper for signals."""
    if not spec.allow_resample and "resample(X, y)" in defined:
        warnings.append("resample() is not used: this task does not let you choose the rows.")
    if not spec.allow_resample or "resample" not in defined:
        return False
    if "augment" in defined:
        raise invalid("define either augment() or resample(), which can add copies too.")
    return True


def check_rows(rows: int, spec: TaskSpec) -> None:
    if spec.limits.rows and rows > spec.limits.rows:
        advice = "Choose them in `resample(X, y)`." if spec.allow_resample else "Add fewer copies."
        raise invalid(
            f"the model would get {rows:,} training rows, and this task allows "
            f"{spec.limits.rows:,}. {advice}"
        )


def receive_labels(run: Run, spec: TaskSpec, train: Split) -> tuple[Array, Array | None]:
    """Call `resample`, and return its labels and weights. The child keeps the rows, as copy 0."""
    reply = run.call("resample", run.hand_over(train), train.y)
    (rows, columns), targets = reply.shape, max(1, len(spec.targets))
    check_rows(rows, spec)
    most = min(spec.limits.rows or spec.limits.cells, spec.limits.cells)
    if not rows or columns != targets + reply.flag or rows > most:
        raise invalid(f"resample() must return between 1 and {most:,} rows.")
    table = run.receive_values(reply).astype(np.float64)
    y = table[:, :targets].reshape(rows, *train.y.shape[1:])
    if spec.classes and not np.isin(y, range(len(spec.classes))).all():
        raise invalid(f"resample() returned labels other than 0 to {len(spec.classes) - 1}.")
    if not (np.abs(y) <= np.finfo(np.float32).max).all():
        raise invalid("resample() returned labels that are NaN, infinite or too large.")
    if spec.classes or train.y.dtype.kind == "f":
        y = y.astype(train.y.dtype)
    return np.ascontiguousarray(y), _checked(table[:, -1].copy(), spec) if reply.flag else None


def _checked(weights: Array, spec: TaskSpec) -> Array:
    for level in spec.levels:
        if not ESTIMATORS[level.estimator].takes_weights:
            raise invalid(f"{level.estimator} takes no weights. Return (X, y) from resample().")
    if not (np.isfinite(weights).all() and (weights >= 0).all() and weights.any()):
        raise invalid("the weights from resample() must be finite, not negative, and not all 0.")
    return weights
