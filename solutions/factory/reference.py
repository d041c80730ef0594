"""One speck of dust ruins a minimum or a maximum: wipe it off, then measure the clearance."""

import numpy as np


def without_dust(ring: np.ndarray) -> np.ndarray:
    """The median of each reading and its four neighbours. A ring has no ends, hence np.roll."""
    neighbours = np.stack([np.roll(ring, shift, axis=1) for shift in range(-2, 3)], axis=2)
    return np.sort(neighbours, axis=2)[:, :, 2]


def features(X: np.ndarray) -> dict[str, np.ndarray]:
    highest_bump = without_dust(X[:, :, 3]).max(axis=1)
    lowest_dip = without_dust(X[:, :, 4]).min(axis=1)
    stack_height = (X[:, :, 7] - X[:, :, 0]).mean(axis=1)
    return {"clearance": (lowest_dip - highest_bump) / stack_height}
