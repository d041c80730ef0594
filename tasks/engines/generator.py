"""Generated engine vibrations: a main tone, one overtone that names the class, and noise."""

import numpy as np

ROWS = {"train": 1200, "validation": 1200, "test": 3000}
STEPS = 128
OVERTONE = np.array([4, 2, 3])  # by class, as a multiple of the engine's speed
NOISE = 0.6


def generate(split: str, rng: np.random.Generator) -> tuple[np.ndarray, np.ndarray]:
    y = rng.integers(len(OVERTONE), size=ROWS[split])
    column = (len(y), 1)
    speed = rng.uniform(6, 11, column)  # turns per recording
    overtone = rng.uniform(0.3, 0.6, column) * tone(speed * OVERTONE[y, None], rng)
    signal = rng.normal(tone(speed, rng) + overtone, NOISE)
    loudness = rng.uniform(0.5, 2, column)
    return (loudness * signal).round(3).astype(np.float32), y


def tone(cycles: np.ndarray, rng: np.random.Generator) -> np.ndarray:
    """One sine wave per row, each starting at a random point of its cycle."""
    phase = rng.uniform(size=cycles.shape)
    wave: np.ndarray = np.sin(2 * np.pi * (cycles * np.arange(STEPS) / STEPS + phase))
    return wave
