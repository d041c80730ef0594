"""The starter: a tree needs numbers, so drop the letter from each name ("F017" becomes 17)."""

import numpy as np
import pandas as pd


def fit(X: pd.DataFrame, y: np.ndarray) -> None:
    """Runs once, before features(), with the training crates and their labels.

    Keep what you learn here in a global variable. The starter learns nothing.
    """


def features(X: pd.DataFrame) -> pd.DataFrame:
    for column in ["farm", "truck", "seal"]:
        X[column] = X[column].str[1:].astype(int)
    return X
