"""Cubing a number magnifies its noise, so smooth each curve before measuring its shape."""

import numpy as np
from numpy.polynomial import polynomial
from scipy.ndimage import gaussian_filter1d
from scipy.stats import skew


def remove_drift(X: np.ndarray) -> np.ndarray:
    hours = np.arange(X.shape[1])
    drift = polynomial.polyval(hours, polynomial.polyfit(hours, X.T, deg=2))
    return np.asarray(X - drift)


def strongest_rhythm(curves: np.ndarray) -> np.ndarray:
    """The share of a curve's power at its strongest frequency."""
    # Padding to 1,024 hours also finds periods that do not divide 150.
    power = np.abs(np.fft.rfft(curves, n=1024, axis=1)) ** 2
    return np.asarray(power.max(axis=1) / power.sum(axis=1))


def features(X: np.ndarray) -> dict[str, np.ndarray]:
    flicker = remove_drift(X)
    smooth = gaussian_filter1d(flicker, sigma=1.2, axis=1)
    return {
        "survives_smoothing": smooth.std(axis=1) / flicker.std(axis=1),
        "peaks_or_dips": skew(smooth, axis=1),
        "rises_faster": skew(np.diff(smooth, axis=1), axis=1),
        "rhythm": strongest_rhythm(smooth),
    }
