"""Do some members write to many more people than others do?"""

import numpy as np


def features(X: np.ndarray) -> dict[str, np.ndarray]:
    # X[club, i, j] is 1 if member i wrote to member j. Return one number for each club.
    sent = X.sum(axis=2)
    return {"spread": sent.std(axis=1)}
