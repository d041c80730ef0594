"""Generated crates of mangoes. Each farm and each truck has a hidden effect on spoiling."""

import numpy as np
import pandas as pd

ROWS = {"train": 6000, "validation": 3000, "test": 5000}
FARMS, TRUCKS, SEALS = 200, 120, 9000


def generate(split: str, rng: np.random.Generator) -> tuple[pd.DataFrame, np.ndarray]:
    # The same farms and trucks appear in every split, so their effects have a seed of their own.
    effects = np.random.default_rng(1)
    farm_effect, truck_effect = effects.normal(size=FARMS), effects.normal(size=TRUCKS)

    rows = ROWS[split]
    farm, truck = rng.integers(FARMS, size=rows), rng.integers(TRUCKS, size=rows)
    hours = rng.uniform(12, 84, rows).round(2)
    damage = farm_effect[farm] + truck_effect[truck] + (hours - 48) / 40
    crates = {
        "farm": [f"F{number:03}" for number in farm],
        "truck": [f"T{number:03}" for number in truck],
        "seal": [f"S{number:04}" for number in rng.integers(SEALS, size=rows)],
        "hours": hours,
    }
    return pd.DataFrame(crates), (rng.normal(damage, 0.25) > 0).astype(np.int64)
