"""The starter: a few statistics of each recording."""

import numpy as np


def features(X: np.ndarray) -> dict[str, np.ndarray]:
    return {
        "lowest": X.min(axis=1),
        "highest": X.max(axis=1),
        "spread": X.std(axis=1),
        "mean jump": np.abs(np.diff(X, axis=1)).mean(axis=1),
    }
