"""How much money changed hands?"""

import numpy as np


def features(X: np.ndarray) -> dict[str, np.ndarray]:
    # X[ledger, payment] holds minute, payer, payee and amount. Return at most three numbers.
    amount = X[:, :, 3]
    return {"total": amount.sum(axis=1), "largest": amount.max(axis=1)}
