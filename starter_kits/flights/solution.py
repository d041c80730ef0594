"""The starter: keep the columns that are numbers already. The trees accept missing values."""

import pandas as pd


def features(X: pd.DataFrame) -> pd.DataFrame:
    return X.drop(columns=["carrier", "origin", "dest"])
