"""Shuffling the hours changes no statistic of the values. Ask how each hour relates to the next."""

import numpy as np
from scipy.stats import kurtosis, skew, zscore


def without_drift(X: np.ndarray) -> np.ndarray:
    powers = np.vander(np.linspace(-1, 1, X.shape[1]), 3)
    parabolas = powers @ np.linalg.lstsq(powers, X.T, rcond=None)[0]
    return np.asarray(X - parabolas.T)


def features(X: np.ndarray) -> dict[str, np.ndarray]:
    z = zscore(without_drift(X), axis=1)
    return {
        "like_next_hour": (z[:, 1:] * z[:, :-1]).mean(axis=1),
        "like_5_hours_on": (z[:, 5:] * z[:, :-5]).mean(axis=1),
        "skew": skew(z, axis=1),
        "tails": kurtosis(z, axis=1),
    }
