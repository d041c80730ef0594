"""Draws the task's data. Keep this file from contestants: it gives the answer away."""

import numpy as np

ROWS = {"train": 2000, "validation": 2000, "test": 4000}


def generate(split: str, rng: np.random.Generator) -> tuple[np.ndarray, np.ndarray]:
    """The inputs (an array with the samples first, or a DataFrame) and their labels.

    Take all randomness from `rng`: in a ranking, it comes from a secret that only the judge has.
    A label is a position in `classes` of task.toml, or any number for regression.
    """
    sides = rng.uniform(10, 100, size=(ROWS[split], 4))
    second_is_larger = sides[:, 2] * sides[:, 3] > sides[:, 0] * sides[:, 1]
    measured = sides + rng.normal(scale=0.5, size=sides.shape)
    return measured.round(2), second_is_larger.astype(int)  # rounded, so all machines agree
