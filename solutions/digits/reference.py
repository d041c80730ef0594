"""Cut out a window around each digit's centre of ink, so that a pixel always means the same."""

import numpy as np
import pandas as pd

WINDOW = 8


def cut_out(page: np.ndarray) -> np.ndarray:
    rows, columns = np.indices(page.shape)
    middle = (WINDOW - 1) / 2
    top = round(np.average(rows, weights=page) - middle)
    left = round(np.average(columns, weights=page) - middle)
    # Rolling, unlike slicing, also works when the window hangs over the edge of the page.
    return np.roll(page, (-top, -left), axis=(0, 1))[:WINDOW, :WINDOW]


def features(X: np.ndarray) -> pd.DataFrame:
    names = [f"row {row}, column {column}" for row, column in np.ndindex(WINDOW, WINDOW)]
    return pd.DataFrame(np.array([cut_out(page).ravel() for page in X]), columns=names)
