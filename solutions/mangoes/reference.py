"""Records are all in one unit, so add them up: a good truck can make up for a bad farm."""

import numpy as np
import pandas as pd

ENOUGH_CRATES = 10
records: dict[str, pd.Series] = {}


def fit(X: pd.DataFrame, y: np.ndarray) -> None:
    # Measured from the overall share, so that 0 is a fair guess for a name we have never seen.
    extra_spoiled = pd.Series(y - y.mean(), index=X.index)
    for column in ["farm", "truck", "seal"]:
        crates = extra_spoiled.groupby(X[column])
        # The record of a name seen once is that crate's own label, and the tree would trust it.
        if crates.size().median() >= ENOUGH_CRATES:
            records[column] = crates.mean()


def features(X: pd.DataFrame) -> pd.DataFrame:
    table = pd.DataFrame(
        {f"{column}'s record": X[column].map(record) for column, record in records.items()}
    ).fillna(0)
    return table.assign(together=table.sum(axis=1), hours=X["hours"])
