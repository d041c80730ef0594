"""Generated lists of who ate what. Four dishes make guests ill, and the other columns are noise."""

import numpy as np

ROWS = {"train": 1500, "validation": 2000, "test": 4000}
DISHES = 200
SPOILED = [17, 58, 140, 183]
CHANCE_OF_ILLNESS = np.array([0.08, 0.12, 0.8, 0.88, 0.92])  # by spoiled dishes eaten


def generate(split: str, rng: np.random.Generator) -> tuple[np.ndarray, np.ndarray]:
    eaten = rng.integers(2, size=(ROWS[split], DISHES))
    chance = CHANCE_OF_ILLNESS[eaten[:, SPOILED].sum(axis=1)]
    ill = rng.uniform(size=len(eaten)) < chance
    return eaten.astype(np.float32), ill.astype(np.int64)
