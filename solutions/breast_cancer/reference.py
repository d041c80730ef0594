"""Squeeze all ten "worst" columns into two with PCA, instead of throwing eight of them away."""

import pandas as pd
from sklearn.decomposition import PCA
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler

# Without the scaler, PCA would see little but the area, whose numbers are by far the largest.
squeeze = make_pipeline(StandardScaler(), PCA(n_components=2, svd_solver="full"))


def fit(X: pd.DataFrame) -> None:
    squeeze.fit(X.filter(like="worst"))


def features(X: pd.DataFrame) -> pd.DataFrame:
    blends = squeeze.transform(X.filter(like="worst"))
    return pd.DataFrame(blends, columns=["everything together", "size against roughness"])
