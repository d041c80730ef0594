"""Three training pages for each of five digits."""

import numpy as np
from matplotlib.figure import Figure


def draw(X: np.ndarray, y: np.ndarray, figure: Figure) -> None:
    figure.set_size_inches(6, 3.8)
    panels = figure.subplots(3, 5, subplot_kw={"xticks": [], "yticks": []})
    for column, digit in zip(panels.T, [0, 2, 3, 4, 7], strict=True):
        column[0].set_title(str(digit))
        for axes, page in zip(column, X[y == digit], strict=False):
            axes.imshow(page, cmap="Greys", vmin=0, vmax=16, interpolation="nearest")
