"""Packs of cards that were riffled two to five times, and cut.

A new pack comes in its maker's own order, and there are two makers. Each riffle at most doubles
the number of runs into which that order falls.
"""

import numpy as np
from numpy.typing import NDArray

PACKS = {"train": 2000, "validation": 1000, "test": 2000}
CARDS = 52
RIFFLES = np.array([2, 3, 4, 5])
MAKERS = np.random.default_rng(52).random((2, CARDS)).argsort(axis=1)
SECOND_MAKER_SHARE = 0.3


def generate(split: str, rng: np.random.Generator) -> tuple[NDArray[np.int64], NDArray[np.int64]]:
    count = PACKS[split]
    y = rng.permutation(np.arange(count, dtype=np.int64) % len(RIFFLES))
    packs = MAKERS[(rng.random(count) < SECOND_MAKER_SHARE).astype(int)]
    packs = cut(packs, rng)
    for done in range(RIFFLES.max()):
        goes_on = RIFFLES[y] > done
        packs[goes_on] = riffle(packs[goes_on], rng)
    return cut(packs, rng).astype(np.int64), y


def riffle(packs: NDArray[np.int64], rng: np.random.Generator) -> NDArray[np.int64]:
    """A coin says for each place whether it is filled from the top part or the bottom part."""
    places = rng.integers(2, size=packs.shape).argsort(axis=1, kind="stable")
    return np.take_along_axis(packs, places.argsort(axis=1), axis=1)


def cut(packs: NDArray[np.int64], rng: np.random.Generator) -> NDArray[np.int64]:
    places = (np.arange(CARDS) + rng.integers(CARDS, size=(len(packs), 1))) % CARDS
    return np.take_along_axis(packs, places, axis=1)
