"""Each property depends on two channels. The other four only give its model noise to fit."""

import numpy as np
from sklearn.decomposition import PCA

CHANNELS = {"density": [2, 5], "glow": [3, 4], "strength": [0, 1]}
SWAPS = [(1, 3, 2), (2, 1, 3), (2, 3, 1), (3, 1, 2), (3, 2, 1)]
learned: dict[int, PCA] = {}


def fit(X: np.ndarray) -> None:
    for channel in range(6):
        learned[channel] = PCA(35, svd_solver="full").fit(X[..., channel].reshape(-1, 125))


def augment(X: np.ndarray) -> list[np.ndarray]:
    return [X.transpose(0, a, b, c, 4) for a, b, c in SWAPS]


def features(X: np.ndarray, level: str) -> np.ndarray:
    flat = X.reshape(-1, 125, 6)
    return np.hstack([learned[c].transform(flat[:, :, c]) for c in CHANNELS[level]])
