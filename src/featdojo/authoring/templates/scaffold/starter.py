"""The starter: show the trees the raw measurements."""

import numpy as np


def features(X: np.ndarray) -> np.ndarray:
    return X
