"""A surging star looks different when played backwards: a few big steps up, many small down."""

import numpy as np
from numpy.polynomial import polynomial
from scipy.stats import kurtosis, skew


def features(X: np.ndarray) -> dict[str, np.ndarray]:
    time = np.linspace(-1, 1, X.shape[1])
    flicker = X - polynomial.polyval(time, polynomial.polyfit(time, X.T, 2))
    steps = flicker[:, 3:] - flicker[:, :-3]
    return {
        "roughness": steps.std(axis=1) / flicker.std(axis=1),
        "skew": skew(flicker, axis=1),
        "tails": kurtosis(flicker, axis=1),
        "skew_of_steps": skew(steps, axis=1),
    }
