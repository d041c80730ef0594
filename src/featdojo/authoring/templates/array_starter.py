"""The starter: each raw value is a feature. The trees accept missing values."""

import numpy as np

LARGEST = 1e30  # the trees refuse infinite and huge values


def features(X: np.ndarray) -> np.ndarray:
    values = X.reshape(len(X), -1)
    if np.iscomplexobj(values):
        values = np.abs(values)
    return values.astype(float).clip(-LARGEST, LARGEST)
