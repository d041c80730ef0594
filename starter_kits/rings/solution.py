"""The starter: where the dart is on the wall."""

import numpy as np


def features(X: np.ndarray) -> dict[str, np.ndarray]:
    return {"across": X[:, 0], "up": X[:, 1]}
