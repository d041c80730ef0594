"""x1 > x2 means x1 - x2 > 0, so one cut on the difference draws the whole border."""

import numpy as np


def features(X: np.ndarray) -> dict[str, np.ndarray]:
    return {"x1 - x2": X[:, 0] - X[:, 1]}
