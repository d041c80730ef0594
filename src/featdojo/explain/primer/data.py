"""The primer's data. All is made up or generated, apart from scikit-learn's tumours."""

import numpy as np
import pandas as pd
from sklearn.datasets import load_breast_cancer
from sklearn.model_selection import train_test_split

from featdojo.explain.rows import Rows
from featdojo.tasks.storage import Array

BROKEN = -999.0


def kites() -> pd.DataFrame:
    """Ten days: wind in km/h, rain in mm, and whether the kite flew."""
    wind, rain = [3, 6, 8, 10, 14, 17, 20, 23, 26, 30], [0, 7, 1, 2, 0, 8, 2, 1, 6, 3]
    return pd.DataFrame({"wind": wind, "rain": rain, "flies": [0, 0, 0, 0, 1, 0, 1, 1, 0, 1]})


def tumours() -> tuple[Rows, Rows, list[str]]:
    """Training rows, validation rows and column names. Class 0 is malignant, and 1 benign."""
    data = load_breast_cancer()
    train, validation = _split(data.data, data.target, test_size=0.3, stratify=data.target)
    return train, validation, data.feature_names.tolist()


def fevers() -> tuple[Array, Array]:
    """Readings of a thermometer that fails when it gets too hot, and who has a fever."""
    true = np.random.default_rng(0).uniform(36, 41, 200).round(1)
    return np.where(true > 40, BROKEN, true), true > 38


def fruits() -> pd.DataFrame:
    names = ["apple", "banana", "cherry", "grape", "kiwi", "mango"]
    return pd.DataFrame({"fruit": names, "peeled": [0, 1, 0, 0, 1, 1]})


def exams() -> tuple[Rows, Rows, list[str]]:
    """Who passes an exam. One of the columns has nothing to do with it."""
    rng = np.random.default_rng(0)
    X = np.column_stack([rng.integers(0, 2, 8000), rng.random(8000), rng.integers(0, 4, 8000)])
    passes = 1.5 * X[:, 0] + X[:, 2] + rng.normal(size=8000) > 2.25
    return *_split(X, passes, test_size=0.5), ["a", "b", "c"]


def diagonal() -> tuple[Rows, Rows]:
    X = np.random.default_rng(0).uniform(size=(2000, 2))
    return _split(X, X[:, 0] > X[:, 1], test_size=0.5)


def _split(X: Array, y: Array, **options: object) -> tuple[Rows, Rows]:
    X_train, X_validation, y_train, y_validation = train_test_split(X, y, random_state=0, **options)
    return Rows(X_train, y_train), Rows(X_validation, y_validation)
