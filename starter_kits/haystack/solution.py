"""The starter: every dish, in the hope that the tree will sort them out."""

import numpy as np

dishes: list[int] = []


def fit(X: np.ndarray, y: np.ndarray) -> None:
    """Runs once, before features(), with the training guests and their labels."""
    dishes[:] = range(X.shape[1])


def features(X: np.ndarray) -> dict[str, np.ndarray]:
    return {f"dish {dish}": X[:, dish] for dish in dishes}
