"""The average of different calls sounds like none of them. Keep five centres per species."""

import numpy as np
from sklearn.cluster import KMeans


def resample(X: np.ndarray, y: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    clusters = [KMeans(5, n_init=3, random_state=0).fit(X[y == species]) for species in range(4)]
    return np.vstack([one.cluster_centers_ for one in clusters]), np.repeat(range(4), 5)


def features(X: np.ndarray) -> np.ndarray:
    return X
