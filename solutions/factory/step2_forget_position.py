"""A widget lies on the turntable at any angle, so describe each ring without saying where."""

import numpy as np


def features(X: np.ndarray) -> dict[str, np.ndarray]:
    X = (X - X.mean(axis=(1, 2), keepdims=True)) / X.std(axis=(1, 2), keepdims=True)
    columns = {}
    for ring in range(8):
        heights = X[:, :, ring]
        columns[f"ring{ring}_lowest"] = heights.min(axis=1)
        columns[f"ring{ring}_mean"] = heights.mean(axis=1)
        columns[f"ring{ring}_highest"] = heights.max(axis=1)
    return columns
