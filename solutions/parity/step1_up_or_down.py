"""Keep only whether each switch is up, so that the deep tree can learn patterns by heart."""

import numpy as np
import pandas as pd


def features(X: np.ndarray) -> pd.DataFrame:
    return pd.DataFrame(X > 0).add_prefix("is up ")
