"""Neighbouring cells are alike, so PCA can pack the 750 readings into 210 with little loss."""

import numpy as np
from sklearn.decomposition import PCA
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler

# Without the scaler, PCA would care most for the channel with the largest numbers.
packer = make_pipeline(StandardScaler(), PCA(n_components=210, svd_solver="full"))


def fit(X: np.ndarray) -> None:
    packer.fit(X.reshape(len(X), -1))


def features(X: np.ndarray) -> np.ndarray:
    return np.asarray(packer.transform(X.reshape(len(X), -1)))
