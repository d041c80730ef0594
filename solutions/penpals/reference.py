"""A triangle sees three members. A parcel that is passed on eleven times sees the whole club."""

import numpy as np


def pen_pals(X: np.ndarray) -> np.ndarray:
    """Members who wrote to each other, neither of whom is an organiser."""
    answered = X * X.transpose(0, 2, 1)
    ordinary = answered.sum(axis=2) <= 11
    return answered * ordinary[:, :, None] * ordinary[:, None, :] * 1.0


def features(X: np.ndarray) -> dict[str, np.ndarray]:
    pals = pen_pals(X)
    # [club, i, j]: the chance that i, who picks one pal at random, passes a parcel to j.
    step = pals / pals.sum(axis=2, keepdims=True).clip(1)
    journey = np.linalg.matrix_power(step, 11)
    return {"parcels_back": np.trace(journey, axis1=1, axis2=2)}
