"""Who wrote to whom in clubs of 32, where each member was given a pen pal five times.

The members of two kinds of club fall into two hidden halves. Pen pals are mostly from the same
half in one kind, and from opposite halves in the other. Postcards that get no answer, and
organisers who are in touch with many members, hide that.
"""

import numpy as np
from numpy.typing import NDArray

CLUBS = {"train": 1200, "validation": 900, "test": 1500}
MEMBERS = 32
ROUNDS = 5
LOTTERY, LOCAL, EXCHANGE = range(3)
STRAY_SHARE = 0.04  # of the members of a round, who count for either half
POSTCARDS = (0.05, 0.2)  # the chance that one member sends another a card
ORGANISERS = (0, 0, 1, 2, 3)
ORGANISER_REACH = 0.6


def generate(split: str, rng: np.random.Generator) -> tuple[NDArray[np.int64], NDArray[np.int64]]:
    y = rng.permutation(np.arange(CLUBS[split], dtype=np.int64) % 3)
    wrote = pen_pals(y, rng) | organisers(len(y), rng)
    wrote |= wrote.transpose(0, 2, 1)
    cards = rng.random(wrote.shape) < rng.uniform(*POSTCARDS, (len(y), 1, 1))
    wrote |= cards & ~cards.transpose(0, 2, 1)
    wrote &= ~np.eye(MEMBERS, dtype=bool)
    return wrote.astype(np.int64), y


def pen_pals(y: NDArray[np.int64], rng: np.random.Generator) -> NDArray[np.bool_]:
    """Each round lines the members up, half by half, and pairs neighbours or opposite ends."""
    shape, clubs = (len(y), MEMBERS), np.arange(len(y))[:, None]
    half = rng.random(shape).argsort(axis=1) % 2
    pals = np.zeros((*shape, MEMBERS), bool)
    for _ in range(ROUNDS):
        strays = (rng.random(shape) < STRAY_SHARE) | (y[clubs] == LOTTERY)
        line = (np.where(strays, rng.integers(2, size=shape), half) + rng.random(shape)).argsort(1)
        across = y[clubs] == EXCHANGE
        first = np.where(across, line[:, : MEMBERS // 2], line[:, ::2])
        second = np.where(across, line[:, MEMBERS // 2 :], line[:, 1::2])
        pals[clubs, first, second] = True
    return pals


def organisers(count: int, rng: np.random.Generator) -> NDArray[np.bool_]:
    organises = rng.random((count, MEMBERS)).argsort(axis=1) < rng.choice(ORGANISERS, (count, 1))
    return organises[:, :, None] & (rng.random((count, MEMBERS, MEMBERS)) < ORGANISER_REACH)
