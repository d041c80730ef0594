"""Two columns, each cut into low, middle and high: nine groups, all big enough to average."""

import numpy as np
import pandas as pd

edges: dict[str, np.ndarray] = {}


def fit(X: pd.DataFrame) -> None:
    for column in ["bmi", "triglycerides"]:
        edges[column] = np.quantile(X[column], [1 / 3, 2 / 3])


def features(X: pd.DataFrame) -> dict[str, np.ndarray]:
    return {f"{column} third": np.digitize(X[column], cuts) for column, cuts in edges.items()}
