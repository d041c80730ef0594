"""The starter: each column as one number, and nothing more. The trees accept missing values."""

import pandas as pd

LARGEST = 1e30  # the trees refuse infinite and huge values
CATEGORIES: dict[str, pd.Index] = {}
FIRST_DATE: dict[str, pd.Timestamp] = {}


def fit(X: pd.DataFrame) -> None:
    """Learn from the training rows, so that a value gets the same number in every split."""
    for name, column in X.items():
        if column.dtype.kind == "M":
            FIRST_DATE[name] = column.min()
        elif column.dtype.kind == "O":
            CATEGORIES[name] = pd.Index(column.dropna().unique()).sort_values()


def as_number(name: str, column: pd.Series) -> pd.Series:
    if name in CATEGORIES:  # its place in the alphabet, or -1 if it is missing or new
        return pd.Series(CATEGORIES[name].get_indexer(column), index=column.index)
    if name in FIRST_DATE:
        column = column - FIRST_DATE[name]
    if column.dtype.kind == "m":
        return column.dt.total_seconds() / 86_400  # days
    return column.astype(float)


def features(X: pd.DataFrame) -> pd.DataFrame:
    numbers = pd.DataFrame({name: as_number(name, column) for name, column in X.items()})
    return numbers.clip(-LARGEST, LARGEST)
