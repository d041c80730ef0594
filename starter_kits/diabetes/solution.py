"""The starter: all ten measurements of each patient, unchanged."""

import pandas as pd


def features(X: pd.DataFrame) -> pd.DataFrame:
    return X
