"""Species differ in how many calls they have. Give each row to the one that gains most by it."""

import numpy as np
from sklearn.cluster import KMeans


def clustered(X: np.ndarray, count: int) -> KMeans:
    return KMeans(count, n_init=5, random_state=0).fit(X)


def resample(X: np.ndarray, y: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    now = [clustered(X[y == species], 1) for species in range(4)]
    one_more = [clustered(X[y == species], 2) for species in range(4)]
    for _ in range(20 - 4):
        # Inertia is the sum of the squared distances from the recordings to their centres.
        gains = [old.inertia_ - new.inertia_ for old, new in zip(now, one_more, strict=True)]
        best = np.argmax(gains)
        now[best] = one_more[best]
        one_more[best] = clustered(X[y == best], now[best].n_clusters + 1)
    labels = np.repeat(range(4), [one.n_clusters for one in now])
    return np.vstack([one.cluster_centers_ for one in now]), labels


def features(X: np.ndarray) -> np.ndarray:
    return X
