"""A tree cannot multiply, so work out each field's area for it."""

import numpy as np


def features(X: np.ndarray) -> dict[str, np.ndarray]:
    return {"first area": X[:, 0] * X[:, 1], "second area": X[:, 2] * X[:, 3]}
