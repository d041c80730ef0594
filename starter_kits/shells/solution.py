"""Believe every label."""

import numpy as np


def resample(X: np.ndarray, y: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    # Return the shells that the tree learns from, and a label for each.
    return X, y


def features(X: np.ndarray) -> np.ndarray:
    # The columns of X are length, width, height and volunteer.
    return X[:, :3]
