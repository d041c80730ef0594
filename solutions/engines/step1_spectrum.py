"""The spectrum says how strong each tone is, wherever in its cycle the recording began."""

import numpy as np
import pandas as pd


def features(X: np.ndarray) -> pd.DataFrame:
    return pd.DataFrame(np.abs(np.fft.rfft(X, axis=1))).add_prefix("strength at ")
