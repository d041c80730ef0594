"""The target against three of the measurements."""

import numpy as np
import pandas as pd
from matplotlib.figure import Figure


def draw(X: pd.DataFrame, y: np.ndarray, figure: Figure) -> None:
    figure.set_size_inches(7, 3)
    panels = figure.subplots(1, 3, sharey=True)
    for axes, column in zip(panels, ["age", "bmi", "hdl"], strict=True):
        axes.plot(X[column], y, "o", markersize=3)
        axes.set_xlabel(column)
    panels[0].set_ylabel("progression after one year")
