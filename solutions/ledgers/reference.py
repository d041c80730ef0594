"""A payment in two parts breaks the trail. Put the parts together, then look for loops."""

import numpy as np

MINUTE, PAYER, PAYEE, AMOUNT = range(4)


def in_one_piece(X: np.ndarray) -> np.ndarray:
    """Each amount, plus what the same payer sent the same payee within five minutes of it."""
    i, j = X[:, :, None], X[:, None, :]
    same_traders = (i[..., PAYER] == j[..., PAYER]) & (i[..., PAYEE] == j[..., PAYEE])
    together = same_traders & (np.abs(i[..., MINUTE] - j[..., MINUTE]) <= 5)
    whole = X.copy()
    whole[..., AMOUNT] = (together * j[..., AMOUNT]).sum(axis=2)
    return whole


def passes_on(X: np.ndarray) -> np.ndarray:
    """[ledger, i, j] says whether payment j passes on the money of payment i."""
    i, j = X[:, :, None], X[:, None, :]
    is_next = (i[..., PAYEE] == j[..., PAYER]) & (i[..., MINUTE] < j[..., MINUTE])
    share = j[..., AMOUNT] / i[..., AMOUNT]
    return is_next & (share > 0.949) & (share < 0.971)


def longest_loop(X: np.ndarray) -> np.ndarray:
    """The most payments in a chain that ends with the trader who began it, or 0."""
    link = passes_on(X).astype(np.float32)
    is_back = X[:, :, None, PAYER] == X[:, None, :, PAYEE]
    reach, longest = link, np.zeros(len(X))
    for payments in range(2, 8):
        longest[(reach * is_back).any(axis=(1, 2))] = payments
        reach = reach @ link  # chains that are one payment longer
    return longest


def features(X: np.ndarray) -> dict[str, np.ndarray]:
    return {"loop": longest_loop(in_one_piece(X))}
