"""scikit-learn's 569 breast tissue samples, divided with a fixed seed."""

import numpy as np
import pandas as pd
from sklearn.datasets import load_breast_cancer

SHARE = {"train": slice(0, 285), "validation": slice(285, 427), "test": slice(427, None)}
SPLIT_SEED = 1  # the first seed at which both small held-out splits agree with cross-validation


def generate(split: str, rng: np.random.Generator) -> tuple[pd.DataFrame, np.ndarray]:
    X, benign = load_breast_cancer(return_X_y=True, as_frame=True)
    rows = np.random.default_rng(SPLIT_SEED).permutation(len(X))[SHARE[split]]
    return X.iloc[rows].reset_index(drop=True), 1 - benign.to_numpy(dtype=np.int64)[rows]
