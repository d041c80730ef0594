"""A payment in two parts breaks the trail. Put the parts together, then look for loops."""

import numpy as np


def whole_payments(ledger: np.ndarray) -> list[list[float]]:
    """What a payer sends the same payee within five minutes counts as one payment."""
    payments: list[list[float]] = []
    latest: dict[tuple[float, float], list[float]] = {}
    for minute, payer, payee, amount in ledger.tolist():
        begun = latest.get((payer, payee))
        if begun and minute - begun[0] <= 5:
            begun[3] += amount
        else:
            latest[payer, payee] = [minute, payer, payee, amount]
            payments.append(latest[payer, payee])
    return payments


def longest_loop(payments: list[list[float]]) -> int:
    """Go through the day, and note for each trader the sums that have reached them."""
    received: dict[float, list[tuple[float, float, int]]] = {trader: [] for trader in range(12)}
    longest = 0
    for _, payer, payee, amount in payments:
        received[payee].append((amount, payer, 1))
        for earlier, origin, length in received[payer]:
            if 0.949 * earlier < amount < 0.971 * earlier:
                received[payee].append((amount, origin, length + 1))
                if origin == payee:
                    longest = max(longest, length + 1)
    return longest


def features(X: np.ndarray) -> dict[str, list[int]]:
    return {"loop": [longest_loop(whole_payments(ledger)) for ledger in X]}
