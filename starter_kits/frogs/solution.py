"""Remember the average recording of each species. That uses 4 of the 20 rows."""

import numpy as np


def resample(X: np.ndarray, y: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    # Return at most 20 rows of 24 numbers, and a label for each.
    averages = [X[y == species].mean(axis=0) for species in range(4)]
    return np.array(averages), np.arange(4)


def features(X: np.ndarray) -> np.ndarray:
    return X
