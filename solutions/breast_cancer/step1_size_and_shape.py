"""Pick two strong columns that say different things: how big the cells are, and how dented."""

import pandas as pd


def features(X: pd.DataFrame) -> dict[str, pd.Series]:
    return {"size": X["worst perimeter"], "dents": X["worst concave points"]}
