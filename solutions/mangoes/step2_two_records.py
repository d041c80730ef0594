"""Keep a record of the trucks too, but not of the seals: most of them are seen only once."""

import numpy as np
import pandas as pd

spoiled_by_farm: pd.Series
spoiled_by_truck: pd.Series


def fit(X: pd.DataFrame, y: np.ndarray) -> None:
    global spoiled_by_farm, spoiled_by_truck
    spoiled = pd.Series(y, index=X.index)
    spoiled_by_farm = spoiled.groupby(X["farm"]).mean()
    spoiled_by_truck = spoiled.groupby(X["truck"]).mean()


def features(X: pd.DataFrame) -> dict[str, pd.Series]:
    return {
        "farm's record": X["farm"].map(spoiled_by_farm),
        "truck's record": X["truck"].map(spoiled_by_truck),
        "hours": X["hours"],
    }
