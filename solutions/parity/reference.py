"""Flipping any switch flips the sign of the product of all signs, just as it flips the lamp."""

import numpy as np


def features(X: np.ndarray) -> dict[str, np.ndarray]:
    signs = np.sign(X)
    return {"product of signs": signs.prod(axis=1)}
