"""Fold the angle, so that all red slices lie on top of each other and one cut finds them."""

import numpy as np

CENTRE = np.array([120, 173])
RED_SLICES = 6


def features(X: np.ndarray) -> dict[str, np.ndarray]:
    right, above = (X - CENTRE).T
    angle = np.arctan2(above, right)
    # This wave is 1 in the middle of each red slice and -1 in the middle of each black one.
    redness = np.cos(RED_SLICES * angle)
    return {"radius": np.hypot(right, above), "folded angle": redness}
