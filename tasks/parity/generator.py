"""Generated tilts of twelve light switches. The lamp is lit when an odd number of them are up."""

import numpy as np

ROWS = {"train": 4000, "validation": 2000, "test": 4000}
SWITCHES = 12


def generate(split: str, rng: np.random.Generator) -> tuple[np.ndarray, np.ndarray]:
    up = rng.integers(2, size=(ROWS[split], SWITCHES))
    tilt = (2 * up - 1) * rng.uniform(5, 40, size=up.shape)
    return tilt.round(1), up.sum(axis=1) % 2
