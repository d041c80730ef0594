"""The brightness of five kinds of star over 150 hours, seen through a noisy, drifting camera.

Every kind gets the same range of brightness, drift and total flicker, so only the shape of the
flicker tells them apart.
"""

import numpy as np
from numpy.typing import NDArray

Floats = NDArray[np.float64]

STARS_PER_CLASS = {"train": 400, "validation": 300, "test": 600}
HOURS = np.arange(150)
PERIODS = (14, 30)
SIGNAL_TO_NOISE = (0.75, 2.1)


def generate(split: str, rng: np.random.Generator) -> tuple[NDArray[np.float32], NDArray[np.int64]]:
    count = STARS_PER_CLASS[split]
    kinds = (steady, pulsing, surging, flaring, eclipsed)
    shapes = np.vstack([kind(count, rng) for kind in kinds])
    y = np.repeat(np.arange(len(kinds), dtype=np.int64), count)
    order = rng.permutation(len(y))
    return observe(shapes[order], rng).round(2).astype(np.float32), y[order]


def steady(count: int, rng: np.random.Generator) -> Floats:
    return np.zeros((count, len(HOURS)))


def pulsing(count: int, rng: np.random.Generator) -> Floats:
    return standardised(np.sin(2 * np.pi * phases(count, rng)))


def surging(count: int, rng: np.random.Generator) -> Floats:
    """A quick rise and a slow fall, over and over."""
    phase, rise = phases(count, rng), rng.uniform(0.08, 0.25, (count, 1))
    return standardised(np.minimum(phase / rise, (1 - phase) / (1 - rise)))


def flaring(count: int, rng: np.random.Generator) -> Floats:
    """Four sudden flashes at random times, each of which fades away."""
    since = HOURS - rng.uniform(0, 140, (count, 4, 1))
    fading = np.exp(-np.abs(since) / rng.uniform(2, 6, (count, 1, 1))) * (since >= 0)
    return standardised((fading * rng.uniform(0.5, 1, (count, 4, 1))).sum(axis=1))


def eclipsed(count: int, rng: np.random.Generator) -> Floats:
    """A short dip once in every orbit."""
    distance = (phases(count, rng) - 0.5) / rng.uniform(0.07, 0.16, (count, 1))
    return standardised(-np.exp(-(distance**2)))


def phases(count: int, rng: np.random.Generator) -> Floats:
    """How far through its cycle each star is at each hour, from 0 to 1."""
    return (HOURS / rng.uniform(*PERIODS, (count, 1)) + rng.random((count, 1))) % 1


def standardised(curves: Floats) -> Floats:
    centred: Floats = curves - curves.mean(axis=1, keepdims=True)
    centred /= centred.std(axis=1, keepdims=True)
    return centred


def observe(shapes: Floats, rng: np.random.Generator) -> Floats:
    per_star = (len(shapes), 1)
    noise = rng.normal(size=shapes.shape)
    flicker = standardised(shapes * rng.uniform(*SIGNAL_TO_NOISE, per_star) + noise)
    time = np.linspace(-1, 1, len(HOURS))
    drift = rng.normal(0, 1.2, per_star) * time + rng.normal(0, 1.2, per_star) * time**2
    return rng.uniform(100, 200, per_star) + rng.uniform(1, 5, per_star) * (flicker + drift)
