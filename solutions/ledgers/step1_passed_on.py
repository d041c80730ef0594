"""Join the payments in pairs: who received a sum, and later paid out a little less?"""

import numpy as np


def features(X: np.ndarray) -> dict[str, np.ndarray]:
    minute, payer, payee, amount = X.transpose(2, 0, 1)
    count = np.zeros(len(X))
    for first in range(30):
        for second in range(30):
            goes_on = (payer[:, second] == payee[:, first]) & (minute[:, second] > minute[:, first])
            kept = 1 - amount[:, second] / amount[:, first]
            count += goes_on & (np.abs(kept - 0.04) < 0.011)
    return {"passed_on": count}
