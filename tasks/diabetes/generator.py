"""scikit-learn's 442 diabetes patients, in their original units, divided with a fixed seed."""

import numpy as np
import pandas as pd
from sklearn.datasets import load_diabetes

SHARE = {"train": slice(0, 222), "validation": slice(222, 332), "test": slice(332, None)}
SPLIT_SEED = 0
BLOOD_TESTS = {
    "s1": "cholesterol",
    "s2": "ldl",
    "s3": "hdl",
    "s4": "cholesterol_per_hdl",
    "s5": "triglycerides",
    "s6": "glucose",
}


def generate(split: str, rng: np.random.Generator) -> tuple[pd.DataFrame, np.ndarray]:
    X, progression = load_diabetes(return_X_y=True, as_frame=True, scaled=False)
    rows = np.random.default_rng(SPLIT_SEED).permutation(len(X))[SHARE[split]]
    patients = X.iloc[rows].rename(columns=BLOOD_TESTS).reset_index(drop=True)
    return patients, progression.to_numpy(dtype=np.float64)[rows]
