"""Generated darts on a board with gold rings and red and black slices, in centimetres."""

import numpy as np

ROWS = {"train": 1500, "validation": 1500, "test": 4000}
GOLD, RED, BLACK = range(3)
CENTRE = np.array([120.0, 173.0])
BOARD_RADIUS = 20
SLICES = 12
CAMERA_ERROR = 0.08


def generate(split: str, rng: np.random.Generator) -> tuple[np.ndarray, np.ndarray]:
    rows = ROWS[split]
    radius = BOARD_RADIUS * np.sqrt(rng.uniform(size=rows))  # the root spreads darts evenly
    turns = rng.uniform(size=rows)
    in_red_slice = (turns * SLICES + 0.5).astype(np.int64) % 2 == 0
    in_gold_ring = (radius < 5) | ((radius > 12) & (radius < 15))
    y = np.select([in_gold_ring, in_red_slice], [GOLD, RED], BLACK)

    angle = 2 * np.pi * turns
    position = CENTRE + radius[:, None] * np.column_stack([np.cos(angle), np.sin(angle)])
    return rng.normal(position, CAMERA_ERROR).round(4), y
