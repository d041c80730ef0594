"""The starter: the tilt of each switch, as measured."""

import numpy as np


def features(X: np.ndarray) -> dict[str, np.ndarray]:
    return {f"tilt {switch}": X[:, switch] for switch in range(X.shape[1])}
