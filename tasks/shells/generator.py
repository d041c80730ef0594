"""Shells of three species, whose training labels were written by volunteers.

Everybody slips now and then, and some volunteers always mix up the last two species. The labels
of validation and test are right.
"""

import numpy as np
from numpy.typing import NDArray

SHELLS = {"train": 1500, "validation": 1500, "test": 3000}
VOLUNTEERS = 20
CONFUSED = (1, 4, 6, 9, 13, 14, 18)
SLIP_SHARE = 0.15


def generate(split: str, rng: np.random.Generator) -> tuple[NDArray[np.float64], NDArray[np.int64]]:
    count = SHELLS[split]
    u, v, w = rng.uniform(-1, 1, (3, count))
    twist = np.arctan2(v, u) + 2.5 * np.hypot(u, v) + 1.2 * w
    y = (twist / (2 * np.pi) % 1 * 3).astype(np.int64)
    volunteer = rng.integers(VOLUNTEERS, size=count)
    if split == "train":
        y = np.where(np.isin(volunteer, CONFUSED), np.array([0, 2, 1])[y], y)
        y = np.where(rng.random(count) < SLIP_SHARE, (y + rng.integers(1, 3, count)) % 3, y)
    return np.column_stack([40 + 10 * u, 30 + 10 * v, 20 + 10 * w, volunteer]).round(2), y
