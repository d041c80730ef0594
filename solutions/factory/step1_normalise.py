"""Undo the scanner: give every widget the same zero and the same unit."""

import numpy as np


def features(X: np.ndarray) -> np.ndarray:
    zero = X.mean(axis=(1, 2), keepdims=True)
    unit = X.std(axis=(1, 2), keepdims=True)
    normalised: np.ndarray = (X - zero) / unit
    # Neighbouring positions are almost equal, so every 17th of them is enough.
    return normalised[:, ::17].reshape(len(X), -1)
