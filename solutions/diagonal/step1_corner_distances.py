"""Add the distances to two corners: a cut on a distance is an arc, and an arc can lean."""

import numpy as np


def features(X: np.ndarray) -> dict[str, np.ndarray]:
    x1, x2 = X.T
    return {
        "x1": x1,
        "x2": x2,
        "distance to bottom right": np.hypot(1 - x1, x2),
        "distance to top left": np.hypot(x1, 1 - x2),
    }
