"""Four everyday statistics of each star's brightness. Which of them earn their place?"""

import numpy as np


def features(X: np.ndarray) -> dict[str, np.ndarray]:
    # X[star, hour]. Return at most four numbers for each star.
    return {
        "mean": X.mean(axis=1),
        "std": X.std(axis=1),
        "dimmest": X.min(axis=1),
        "brightest": X.max(axis=1),
    }
