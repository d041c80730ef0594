"""Noisy recordings of four species of frog, which have 2, 9, 1 and 8 calls of different pitch."""

import numpy as np
from numpy.typing import NDArray

RECORDINGS = {"train": 2000, "validation": 1000, "test": 2000}
BANDS = 24
CALLER = np.array([1, 3, 1, 3, 0, 1, 3, 1, 3, 1, 2, 3, 1, 3, 1, 0, 3, 1, 3, 1])  # by rising pitch
NOISE = 2.6


def generate(split: str, rng: np.random.Generator) -> tuple[NDArray[np.float64], NDArray[np.int64]]:
    y = rng.permutation(np.arange(RECORDINGS[split], dtype=np.int64) % 4)
    call = (rng.random((len(y), len(CALLER))) * (y[:, None] == CALLER)).argmax(axis=1)
    peak = 12 * np.exp(-((np.arange(BANDS) - 2 - call[:, None]) ** 2) / 2)
    return (30 + peak + rng.normal(0, NOISE, peak.shape)).round(1), y
