"""The starter: how far apart the columns lie, at each row of a sample."""

import numpy as np


def features(X: np.ndarray) -> np.ndarray:
    spread: np.ndarray = X.std(axis=2)
    return spread.clip(max=1e30)  # the trees refuse infinite and huge values
