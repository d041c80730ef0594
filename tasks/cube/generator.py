"""Crystals of 5 x 5 x 5 cells with six readings each, and three properties to predict.

Each channel is a smooth random field. Each property is a noisy weighted sum over two channels,
with weights that treat the three axes alike. Strength also suffers from the steepest step in
temperature between neighbouring cells, which no weighted sum can express.
"""

from itertools import permutations

import numpy as np
from numpy.typing import NDArray

Floats = NDArray[np.float64]

CRYSTALS = {"train": 400, "validation": 1000, "test": 2000}
SIDE = 5
SPACE = (1, 2, 3)
# The channels: temperature, pressure, iron, copper, salt, water.
CHANNEL_MEANS = np.array([300.0, 100.0, 20.0, 10.0, 8.0, 40.0])
CHANNEL_SPREADS = np.array([20.0, 8.0, 2.0, 1.0, 0.8, 4.0])
SENSOR_NOISE = 0.06
# The targets: density, glow, strength.
TARGET_CHANNELS = ([2, 5], [3, 4], [0, 1])
TARGET_MEANS = np.array([30.0, 50.0, 150.0])
TARGET_SPREADS = np.array([2.0, 3.0, 6.0])
TARGET_NOISE = 0.3
CRACK_COST = 1.2


def generate(split: str, rng: np.random.Generator) -> tuple[Floats, Floats]:
    fields = smooth_fields(CRYSTALS[split], rng)
    y = np.tensordot(fields, recipes(), axes=4) + rng.normal(0, TARGET_NOISE, (len(fields), 3))
    y[:, 2] -= CRACK_COST * steepest_step(fields[..., 0])
    X = (fields + rng.normal(0, SENSOR_NOISE, fields.shape)) * CHANNEL_SPREADS + CHANNEL_MEANS
    return X.round(2), (y * TARGET_SPREADS + TARGET_MEANS).round(3)


def patterns() -> Floats:
    """The 35 smoothest cosine patterns in a cube, each with a mean square of 1."""
    waves = np.cos(np.outer(np.arange(SIDE), np.arange(SIDE) + 0.5) * np.pi / SIDE)
    waves[1:] *= np.sqrt(2)
    orders = [order for order in np.ndindex(SIDE, SIDE, SIDE) if sum(order) < SIDE]
    return np.array([np.einsum("x,y,z->xyz", *waves[list(order)]) for order in orders])


def smooth_fields(count: int, rng: np.random.Generator) -> Floats:
    """Values by crystal, x, y, z and channel, with mean 0 and variance 1."""
    basis = patterns()
    amounts = rng.normal(size=(count, len(CHANNEL_MEANS), len(basis))) / np.sqrt(len(basis))
    return np.ascontiguousarray(np.moveaxis(np.tensordot(amounts, basis, axes=1), 1, -1))


def recipes() -> Floats:
    """Weights by x, y, z, channel and target: the laws of nature, the same in every split."""
    fields = smooth_fields(len(TARGET_CHANNELS), np.random.default_rng(1))
    swapped = [fields.transpose(0, *axes, 4) for axes in permutations(SPACE)]
    symmetric = np.mean(swapped, axis=0)
    symmetric -= symmetric.mean(axis=SPACE, keepdims=True)
    # A share of every weight is flat, so that channel means reveal which channels matter.
    symmetric = symmetric / symmetric.std(axis=SPACE, keepdims=True) + 0.7
    weights = np.zeros((*fields.shape[1:], len(TARGET_CHANNELS)))
    for target, channels in enumerate(TARGET_CHANNELS):
        weights[..., channels, target] = symmetric[target][..., channels] * [1, -1]
    return weights * 3.5 / SIDE**3


def steepest_step(field: Floats) -> Floats:
    steps = [np.abs(np.diff(field, axis=axis)).max(axis=SPACE) for axis in SPACE]
    steepest: Floats = np.max(steps, axis=0)
    return steepest
