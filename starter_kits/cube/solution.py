"""All 750 readings are too many, so start with the mean of each channel over the whole crystal."""

import numpy as np

CHANNELS = ["temperature", "pressure", "iron", "copper", "salt", "water"]


def features(X: np.ndarray) -> dict[str, np.ndarray]:
    # X[crystal, x, y, z, channel]. Return at most 300 numbers for each crystal.
    means = X.mean(axis=(1, 2, 3))
    return {f"mean_{name}": means[:, channel] for channel, name in enumerate(CHANNELS)}
