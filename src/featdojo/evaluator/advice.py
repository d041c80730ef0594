"""Warnings about columns that are valid, but that the fixed model cannot use."""

import numpy as np

from featdojo.evaluator.matrix import Matrix
from featdojo.tasks.storage import Array

TREE_RESOLUTION = np.float32(1e-7)  # scikit-learn's trees never split between closer values
ROUNDING_NOISE = 1e-9  # as a share of a column's range
ENOUGH_VALUES = 1000
BLOCK_CELLS = 1 << 18


def column_warnings(train: Matrix, *, for_tree: bool) -> list[str]:
    step = max(1, BLOCK_CELLS // len(train.values))
    blocks = [_inspect(train.values[:, at : at + step]) for at in range(0, train.width, step)]
    constant, tiny, offset = (np.flatnonzero(flags) for flags in np.hstack(blocks))
    warnings = []
    if len(constant):
        warnings.append(
            f"{train.mention(constant)}: the same value in every training row, so the model "
            "learns nothing from it. Check the formula and its `axis=`, or leave it out."
        )
    if for_tree and len(tiny):
        warnings.append(
            f"{train.mention(tiny)}: the values lie so close together that the tree cannot tell "
            "them apart (it works in float32, and treats values within 1e-7 as equal). Multiply "
            "by a large number, or leave it out if the differences are only rounding noise."
        )
    if for_tree and len(offset):
        warnings.append(
            f"{train.mention(offset)}: the differences are small beside the values, and are lost "
            "when the tree casts to float32 (about 7 digits). Subtract a fixed typical value "
            "first, such as the start time from a timestamp."
        )
    return warnings


def _inspect(values: Array) -> Array:
    """Three flags per column: constant, flattened by being tiny, flattened by an offset."""
    columns = np.array(values.T, dtype=np.float64, order="C")
    columns.sort(axis=1)  # NaN goes last
    low, high = columns[:, 0], np.fmax.reduce(columns, axis=1)
    constant = (low == columns[:, -1]) | np.isnan(low)
    meant = 1 + (np.diff(columns) > (high - low)[:, None] * ROUNDING_NOISE).sum(axis=1)
    cast = columns.astype(np.float32)
    seen = 1 + (cast[:, 1:] > cast[:, :-1] + TREE_RESOLUTION).sum(axis=1)
    flattened = (2 * seen <= meant) & (seen < ENOUGH_VALUES)
    small = np.abs(low) < 0.5
    return np.array([constant, flattened & small, flattened & ~small])
