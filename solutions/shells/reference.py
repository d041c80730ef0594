"""The tree now lacks only examples. Make up more shells, and let a smoother model name them."""

import numpy as np
from scipy.spatial import KDTree
from sklearn.svm import SVC


def vote(X: np.ndarray, y: np.ndarray, shells: np.ndarray) -> np.ndarray:
    """For each of `shells`, the commonest label among the 11 most similar rows of X."""
    nearest = KDTree(X[:, :3]).query(shells[:, :3], k=11)[1]
    return np.eye(3)[y[nearest]].sum(axis=1).argmax(axis=1)


def swapped_back(X: np.ndarray, y: np.ndarray) -> np.ndarray:
    """Swap the last two species for each volunteer who then agrees better with the others."""
    y, swap = y.copy(), np.array([0, 2, 1])
    for volunteer in np.unique(X[:, 3]):
        own = X[:, 3] == volunteer
        others = vote(X[~own], y[~own], X[own])
        if (swap[y[own]] == others).sum() > (y[own] == others).sum():
            y[own] = swap[y[own]]
    return y


def resample(X: np.ndarray, y: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    y = swapped_back(X, y)
    teacher = SVC(C=3, gamma=0.02).fit(X[:, :3], y)  # its borders are smooth curves
    made_up = np.repeat(X, 10, axis=0)
    made_up[:, :3] += np.random.default_rng(0).normal(0, 1.5, (len(made_up), 3))
    return made_up, teacher.predict(made_up[:, :3])


def features(X: np.ndarray) -> np.ndarray:
    return X[:, :3]
