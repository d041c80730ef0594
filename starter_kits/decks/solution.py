"""How much does the number change from one card to the next?"""

import numpy as np


def features(X: np.ndarray) -> dict[str, np.ndarray]:
    # X[pack, place] is the card at that place. Return at most two numbers for each pack.
    steps = np.diff(X, axis=1)
    return {"mean_step": np.abs(steps).mean(axis=1), "steps_up": (steps > 0).sum(axis=1)}
