"""Add the distance from the centre, which turns the edge of a ring into a single cut."""

import numpy as np

CENTRE = (120, 173)  # read off the picture


def features(X: np.ndarray) -> dict[str, np.ndarray]:
    radius = np.linalg.norm(X - CENTRE, axis=1)
    return {"across": X[:, 0], "up": X[:, 1], "radius": radius}
