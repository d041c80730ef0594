"""A day's payments between twelve traders, some of whom pass money on and keep a small cut.

In a faked ledger, one sum is passed on until it is back with the trader who first paid it. In
ledgers of both kinds, some payments are made in two parts.
"""

from itertools import pairwise

import numpy as np
from numpy.typing import NDArray

LEDGERS = {"train": 2000, "validation": 1000, "test": 2000}
PAYMENTS = 30
TRADERS = 12
MINUTES = 600
AMOUNTS = (20, 2000)
PASSED_ON = (0.95, 0.97)
LONG_CHAIN = ((2, 6), (4, 6))  # its fewest and most payments: honest, faked
SHORT_CHAIN = (1, 3)
SPLIT_SHARE = 0.15

Payment = tuple[float, float, float, float]  # minute, payer, payee, amount


def generate(split: str, rng: np.random.Generator) -> tuple[NDArray[np.float64], NDArray[np.int64]]:
    y = rng.permutation(np.arange(LEDGERS[split], dtype=np.int64) % 2)
    return np.array([ledger(bool(faked), rng) for faked in y]).round(2), y


def ledger(faked: bool, rng: np.random.Generator) -> NDArray[np.float64]:
    long, short = (rng.integers(low, high + 1) for low, high in (LONG_CHAIN[faked], SHORT_CHAIN))
    whole = [*chain(long, faked, rng), *chain(short, False, rng), *unrelated(PAYMENTS, rng)]
    rows: list[Payment] = []
    for payment in whole:
        room = PAYMENTS - len(rows)
        if room:
            rows += in_parts(payment, rng) if room > 1 and rng.random() < SPLIT_SHARE else [payment]
    return np.array(sorted(rows))


def chain(length: int, comes_back: bool, rng: np.random.Generator) -> list[Payment]:
    traders = rng.permutation(TRADERS)[: length + 1]
    if comes_back:
        traders[-1] = traders[0]
    minutes = np.sort(rng.permutation(MINUTES // 10)[:length]) * 10 + rng.integers(10)
    amounts = sums(1, rng) * rng.uniform(*PASSED_ON, length).cumprod()
    return [(m, a, b, s) for m, (a, b), s in zip(minutes, pairwise(traders), amounts, strict=True)]


def unrelated(count: int, rng: np.random.Generator) -> list[Payment]:
    payers = rng.integers(TRADERS, size=count)
    payees = (payers + rng.integers(1, TRADERS, count)) % TRADERS
    return list(
        zip(rng.integers(MINUTES, size=count), payers, payees, sums(count, rng), strict=True)
    )


def sums(count: int, rng: np.random.Generator) -> NDArray[np.float64]:
    return np.exp(rng.uniform(*np.log(AMOUNTS), count))


def in_parts(payment: Payment, rng: np.random.Generator) -> list[Payment]:
    minute, payer, payee, amount = payment
    first = amount * rng.uniform(0.25, 0.75)
    later = minute + rng.integers(1, 6)
    return [(minute, payer, payee, first), (later, payer, payee, amount - first)]
