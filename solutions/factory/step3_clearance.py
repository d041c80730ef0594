"""A tree cannot subtract: hand it the room between ring 3's top and ring 4's bottom."""

import numpy as np


def features(X: np.ndarray) -> dict[str, np.ndarray]:
    below, above = X[:, :, 3], X[:, :, 4]
    size = X.std(axis=(1, 2))
    # The scanner's zero cancels in a difference, and its unit cancels in a ratio.
    return {
        "clearance": (above.min(axis=1) - below.max(axis=1)) / size,
        "mean_gap": (above - below).mean(axis=1) / size,
    }
