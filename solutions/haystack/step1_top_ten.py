"""Keep the ten dishes on which the ill guests differ most from the well ones."""

import numpy as np
import pandas as pd

suspects: np.ndarray


def fit(X: np.ndarray, y: np.ndarray) -> None:
    global suspects
    gap = X[y == 1].mean(axis=0) - X[y == 0].mean(axis=0)
    suspects = np.argsort(-np.abs(gap), kind="stable")[:10]


def features(X: np.ndarray) -> pd.DataFrame:
    return pd.DataFrame(X[:, suspects], columns=[f"dish {dish}" for dish in suspects])
