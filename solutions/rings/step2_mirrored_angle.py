"""Use polar coordinates, in which every patch is a box, and mirror the board into one quarter."""

import numpy as np


def features(X: np.ndarray) -> dict[str, np.ndarray]:
    # The board looks the same in a mirror, so left or right and up or down make no difference.
    sideways = np.abs(X[:, 0] - 120)
    upwards = np.abs(X[:, 1] - 173)
    return {
        "radius": np.hypot(sideways, upwards),
        "angle": np.degrees(np.arctan2(upwards, sideways)),
    }
