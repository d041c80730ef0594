"""Add four warning signs into one risk index, then cut that into bands: few groups, well sorted."""

import numpy as np
import pandas as pd

# HDL is the "good" cholesterol, so it counts against the risk.
WEIGHTS = pd.Series({"bmi": 1, "triglycerides": 1, "bp": 0.5, "hdl": -0.5})
BANDS = 8
spread: pd.Series
edges: np.ndarray


def risk(X: pd.DataFrame) -> pd.Series:
    """Dividing each column by its spread lets us add things that have different units."""
    return (X[WEIGHTS.index] / spread * WEIGHTS).sum(axis=1)


def fit(X: pd.DataFrame) -> None:
    global spread, edges
    spread = X[WEIGHTS.index].std()
    edges = np.quantile(risk(X), np.arange(1, BANDS) / BANDS)


def features(X: pd.DataFrame) -> dict[str, np.ndarray]:
    return {"risk band": np.digitize(risk(X), edges)}
