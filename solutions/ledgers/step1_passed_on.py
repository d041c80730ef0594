"""Join the payments in pairs: who received a sum, and later paid out a little less?"""

import numpy as np

MINUTE, PAYER, PAYEE, AMOUNT = range(4)


def passes_on(X: np.ndarray) -> np.ndarray:
    """[ledger, i, j] says whether payment j passes on the money of payment i."""
    i, j = X[:, :, None], X[:, None, :]
    is_next = (i[..., PAYEE] == j[..., PAYER]) & (i[..., MINUTE] < j[..., MINUTE])
    share = j[..., AMOUNT] / i[..., AMOUNT]
    return is_next & (share > 0.949) & (share < 0.971)


def features(X: np.ndarray) -> dict[str, np.ndarray]:
    return {"passed_on": passes_on(X).sum(axis=(1, 2))}
