"""The tree now lacks only examples. Make up more shells, and let a smoother model name them."""

import numpy as np
from scipy.interpolate import RBFInterpolator


def teacher(sizes: np.ndarray, y: np.ndarray) -> RBFInterpolator:
    """For each species, a smooth function of the size that is near 1 where that species lives."""
    return RBFInterpolator(sizes, np.eye(3)[y], kernel="gaussian", epsilon=0.14, smoothing=0.5)


def resample(X: np.ndarray, y: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    sizes, volunteer = X[:, :3], X[:, 3].astype(int)
    belief, swapped = teacher(sizes, y)(sizes), np.where(y == 0, 0, 3 - y)
    rows = np.arange(len(y))
    is_confused = np.bincount(volunteer, belief[rows, swapped] - belief[rows, y]) > 0
    mended = np.where(is_confused[volunteer], swapped, y)
    made_up = np.repeat(X, 10, axis=0)
    made_up[:, :3] += np.random.default_rng(0).normal(0, 1.5, (len(made_up), 3))
    return made_up, teacher(sizes, mended)(made_up[:, :3]).argmax(axis=1)


def features(X: np.ndarray) -> np.ndarray:
    return X[:, :3]
