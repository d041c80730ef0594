"""A tree cannot compare two features either. With their ratio, one question is enough."""

import numpy as np


def features(X: np.ndarray) -> dict[str, np.ndarray]:
    first, second = X.reshape(-1, 2, 2).prod(axis=2).T
    return {"ratio of areas": second / first}
