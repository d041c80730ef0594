"""The share of each farm's training crates that spoiled, in the order of the farms' names."""

import numpy as np
import pandas as pd
from matplotlib.figure import Figure


def draw(X: pd.DataFrame, y: np.ndarray, figure: Figure) -> None:
    shown = (100 * pd.Series(y).groupby(X["farm"]).mean()).head(40)
    axes = figure.subplots()
    axes.bar(list(shown.index), shown.to_numpy())
    axes.tick_params(axis="x", labelrotation=90, labelsize=8)
    axes.set(xlabel=f"the first 40 of {X['farm'].nunique()} farms", ylabel="crates spoiled (%)")
    axes.margins(x=0.01)
