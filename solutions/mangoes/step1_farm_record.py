"""Replace each farm's name by its record: the share of its training crates that spoiled."""

import numpy as np
import pandas as pd

record: pd.Series


def fit(X: pd.DataFrame, y: np.ndarray) -> None:
    global record
    record = X.assign(spoiled=y).groupby("farm")["spoiled"].mean()


def features(X: pd.DataFrame) -> pd.DataFrame:
    return pd.DataFrame({"farm's record": X["farm"].map(record), "hours": X["hours"]})
