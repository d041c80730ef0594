"""How far apart are the eight rings at each of the 187 positions?"""

import numpy as np


def features(X: np.ndarray) -> np.ndarray:
    # X[widget, position, ring]. Return one row of numbers for each widget.
    spread: np.ndarray = X.std(axis=2)
    return spread
