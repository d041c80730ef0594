"""Stacks of eight wavy rings, measured by scanners that disagree with each other.

The upper four rings spin over the lower four. A widget jams when the lowest dip of the fifth
ring comes too close to the highest bump of the fourth, for a stack of its height.
"""

import numpy as np
from numpy.typing import NDArray

WIDGETS = {"train": 4000, "validation": 2000, "test": 4000}
POSITIONS = 187
RINGS = 8
HARMONICS = np.arange(1, 5)
REST_HEIGHTS = np.array([0.0, 1.7, 3.4, 5.1, 9.0, 10.7, 12.4, 14.1])
OFF_CENTRE = np.array([0, 0.3, 0.8, 1.7, 1.7, 0.8, 0.3, 0])  # the halves may differ in height
SCANNER_SCALES = np.array([0.7, 0.91, 1.19, 1.55])
CLEARANCE = np.array([0.155, 0.075])  # typical share of the stack's height: runs, jams
CLEARANCE_SPREAD = 0.0175
WAVE = (0.15, 0.48)
DUSTY_SHARE = 0.14
SPECKS = 6


def generate(split: str, rng: np.random.Generator) -> tuple[NDArray[np.float32], NDArray[np.int64]]:
    count = WIDGETS[split]
    y = rng.permutation(np.arange(count, dtype=np.int64) % 2)
    rings = wavy_rings(count, rng)
    set_clearance(rings, rng.normal(CLEARANCE[y], CLEARANCE_SPREAD))
    add_dust(rings, rng)
    scan(rings, rng)
    return np.ascontiguousarray(rings.round(2).transpose(0, 2, 1), dtype=np.float32), y


def wavy_rings(count: int, rng: np.random.Generator) -> NDArray[np.float64]:
    """Heights by widget, ring and position. Random phases leave no position special."""
    angles = np.outer(HARMONICS, np.arange(POSITIONS) * 2 * np.pi / POSITIONS)
    waves = np.vstack([np.cos(angles), np.sin(angles)]) / np.tile(HARMONICS, 2)[:, None]
    strength = rng.uniform(*WAVE, size=(count, 1, 1))
    weights = rng.normal(size=(count, RINGS, len(waves))) * strength
    rings: NDArray[np.float64] = weights @ waves
    rest = REST_HEIGHTS + rng.normal(0, 0.15, size=(count, RINGS))
    rest += rng.uniform(-1, 1, size=(count, 1)) * OFF_CENTRE
    rings += rest[:, :, None]
    rings.sort(axis=1)  # rings may touch, but cannot pass through each other
    return rings


def set_clearance(rings: NDArray[np.float64], share: NDArray[np.float64]) -> None:
    """Lift the upper half until the clearance is `share` of the stack's mean height."""
    clearance = rings[:, 4].min(axis=1) - rings[:, 3].max(axis=1)
    height = (rings[:, -1] - rings[:, 0]).mean(axis=1)
    lift = (share * height - clearance) / (1 - share)
    rings[:, 4:] += lift[:, None, None]


def add_dust(rings: NDArray[np.float64], rng: np.random.Generator) -> None:
    """A speck of dust throws off one reading, up or down, whatever the widget's class."""
    dusty = np.flatnonzero(rng.random(len(rings)) < DUSTY_SHARE)
    shape = (len(dusty), SPECKS)
    ring, position = rng.integers(RINGS, size=shape), rng.integers(POSITIONS, size=shape)
    rings[dusty[:, None], ring, position] += rng.choice([-1, 1], shape) * rng.uniform(1, 3, shape)


def scan(rings: NDArray[np.float64], rng: np.random.Generator) -> None:
    """Each scanner has its own unit, and its zero drifts from one widget to the next."""
    shape = (len(rings), 1, 1)
    rings += rng.uniform(-0.03, 0.03, size=rings.shape)
    rings *= rng.choice(SCANNER_SCALES, size=shape)
    rings += rng.uniform(5, 11, size=shape)
