"""The starter: only two features are allowed, so take the first two columns."""

import pandas as pd


def features(X: pd.DataFrame) -> pd.DataFrame:
    return X[["mean radius", "mean texture"]]
