"""Cut out a window around each digit's centre of ink, so that a pixel always means the same."""

import numpy as np
import pandas as pd

HEIGHT, WIDTH = 8, 6


def cut_out(page: np.ndarray) -> np.ndarray:
    rows, columns = np.indices(page.shape)
    top = round(np.average(rows, weights=page) - (HEIGHT - 1) / 2)
    left = round(np.average(columns, weights=page) - (WIDTH - 1) / 2)
    # Rolling, unlike slicing, also works when the window hangs over the edge of the page.
    return np.roll(page, (-top, -left), axis=(0, 1))[:HEIGHT, :WIDTH]


def features(X: np.ndarray) -> pd.DataFrame:
    names = [f"row {row}, column {column}" for row, column in np.ndindex(HEIGHT, WIDTH)]
    return pd.DataFrame(np.array([cut_out(page).ravel() for page in X]), columns=names)
