"""Honest traders pass money on too. Follow each sum, and see whether it comes back."""

import numpy as np

MINUTE, PAYER, PAYEE, AMOUNT = range(4)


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
    return {"loop": longest_loop(X), "passed_on": passes_on(X).sum(axis=(1, 2))}
