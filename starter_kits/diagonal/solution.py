"""The starter: give the tree both coordinates, just as they are."""

import numpy as np


def features(X: np.ndarray) -> np.ndarray:
    # X has one row per point: X[:, 0] is x1 and X[:, 1] is x2.
    return X
