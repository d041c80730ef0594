"""Similar shells are mostly of one species. Drop each shell whose label is outvoted."""

import numpy as np
from scipy.spatial import KDTree


def vote(X: np.ndarray, y: np.ndarray, shells: np.ndarray) -> np.ndarray:
    """For each of `shells`, the commonest label among the 11 most similar rows of X."""
    nearest = KDTree(X[:, :3]).query(shells[:, :3], k=11)[1]
    return np.eye(3)[y[nearest]].sum(axis=1).argmax(axis=1)


def resample(X: np.ndarray, y: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    agrees = vote(X, y, X) == y
    return X[agrees], y[agrees]


def features(X: np.ndarray) -> np.ndarray:
    return X[:, :3]
