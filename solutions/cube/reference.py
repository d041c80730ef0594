"""A crystal cracks at its steepest step in temperature, which no weighted sum can find."""

from itertools import permutations

import numpy as np
from sklearn.decomposition import PCA

NAMES = ["temperature", "pressure", "iron", "copper", "salt", "water"]
NEEDS = {
    "density": ["iron", "water"],
    "glow": ["copper", "salt"],
    "strength": ["temperature", "pressure"],
}
SPACE = (1, 2, 3)
pca = {name: PCA(n_components=35, svd_solver="full") for name in NAMES}


def cells(X: np.ndarray, name: str) -> np.ndarray:
    return X[..., NAMES.index(name)].reshape(len(X), -1)


def steepest_step(field: np.ndarray) -> np.ndarray:
    """The largest difference between two cells that share a face."""
    along_each_axis = [np.abs(np.diff(field, axis=axis)).max(axis=SPACE) for axis in SPACE]
    return np.asarray(np.max(along_each_axis, axis=0))


def fit(X: np.ndarray) -> None:
    for name in NAMES:
        pca[name].fit(cells(X, name))


def augment(X: np.ndarray) -> list[np.ndarray]:
    return [X.transpose(0, *order, 4) for order in permutations(SPACE) if order != SPACE]


def features(X: np.ndarray, level: str) -> dict[str, np.ndarray]:
    columns = {}
    for name in NEEDS[level]:
        for number, amount in enumerate(pca[name].transform(cells(X, name)).T):
            columns[f"{name}_pattern{number}"] = amount
    if level == "strength":
        columns["steepest_step"] = steepest_step(X[..., 0])
    return columns
