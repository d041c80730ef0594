"""Two pairs of columns: one that repeats itself and one that does not."""

import numpy as np
import pandas as pd
from matplotlib.figure import Figure


def draw(X: pd.DataFrame, y: np.ndarray, figure: Figure) -> None:
    panels = figure.subplots(1, 2)
    for axes, other in zip(panels, ["mean texture", "mean perimeter"], strict=True):
        for code, (name, marker) in enumerate([("benign", "o"), ("malignant", "x")]):
            samples = X[y == code]
            axes.plot(samples["mean radius"], samples[other], marker, markersize=3, label=name)
        axes.set(xlabel="mean radius", ylabel=other)
    panels[1].legend(markerscale=2)
