"""Swapping axes changes no property, so every training crystal gives five more for free."""

from itertools import permutations

import numpy as np
from sklearn.decomposition import PCA

pcas = [PCA(n_components=35, svd_solver="full") for _ in range(6)]


def augment(X: np.ndarray) -> list[np.ndarray]:
    orders = list(permutations([1, 2, 3]))[1:]  # the first order is the original
    return [X.transpose(0, *order, 4) for order in orders]


def cells(X: np.ndarray, channel: int) -> np.ndarray:
    return X[..., channel].reshape(len(X), 125)


def fit(X: np.ndarray) -> None:
    for channel, pca in enumerate(pcas):
        pca.fit(cells(X, channel))


def features(X: np.ndarray) -> np.ndarray:
    return np.hstack([pca.transform(cells(X, channel)) for channel, pca in enumerate(pcas)])
