"""The starter: lay the 16 × 16 pixels of each page out in one long row."""

import numpy as np


def features(X: np.ndarray) -> np.ndarray:
    return X.reshape(len(X), -1)
