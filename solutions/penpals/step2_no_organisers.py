"""An organiser makes triangles in any club. Count only those of the ordinary members."""

import numpy as np


def pen_pals(X: np.ndarray) -> np.ndarray:
    """Members who wrote to each other, neither of whom is an organiser."""
    answered = X * X.transpose(0, 2, 1)
    ordinary = answered.sum(axis=2) <= 11
    return answered * ordinary[:, :, None] * ordinary[:, None, :] * 1.0


def features(X: np.ndarray) -> dict[str, np.ndarray]:
    pals = pen_pals(X)
    shared = pals @ pals  # [club, i, j]: the pals that i and j have in common
    return {"triangles": (shared * pals).sum(axis=(1, 2)) / 6}
