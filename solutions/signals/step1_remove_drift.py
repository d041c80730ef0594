"""Take out the camera's drift and the star's size, then describe the values that are left."""

import numpy as np


def features(X: np.ndarray) -> dict[str, np.ndarray]:
    hours = np.arange(X.shape[1])
    a, b, c = np.polyfit(hours, X.T, deg=2)  # one parabola for each star
    flicker = X - (np.outer(a, hours**2) + np.outer(b, hours) + c[:, None])
    z = flicker / flicker.std(axis=1, keepdims=True)
    return {
        "dimmest": z.min(axis=1),
        "brightest": z.max(axis=1),
        "skew": (z**3).mean(axis=1),
        "tails": (z**4).mean(axis=1),
    }
