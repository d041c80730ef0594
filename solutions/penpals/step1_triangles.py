"""Keep the letters that were answered, and ask how often two pals of a member are pals too."""

import numpy as np


def features(X: np.ndarray) -> dict[str, np.ndarray]:
    pals = X * X.transpose(0, 2, 1) * 1.0
    shared = pals @ pals  # [club, i, j]: the pals that i and j have in common
    return {"triangles": (shared * pals).sum(axis=(1, 2)) / 6}
