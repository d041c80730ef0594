"""The starter: one feature per pixel, leaving out those that are blank on every training page."""

import numpy as np

ever_inked: np.ndarray


def fit(X: np.ndarray) -> None:
    """Runs once, before features(), with the training pages."""
    global ever_inked
    ever_inked = X.max(axis=0) > 0


def features(X: np.ndarray) -> np.ndarray:
    return X[:, ever_inked]
