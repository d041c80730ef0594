"""Four recordings of each species."""

import numpy as np
from matplotlib.figure import Figure


def draw(X: np.ndarray, y: np.ndarray, figure: Figure) -> None:
    grid = figure.subplots(2, 2, sharex=True, sharey=True)
    for label, name in enumerate(["reed", "marsh", "tree", "pond"]):
        grid.flat[label].plot(X[y == label][:4].T, linewidth=1)
        grid.flat[label].set_title(f"{name} frog", fontsize="medium")
    figure.supxlabel("band, from low pitch to high", fontsize="medium")
    figure.supylabel("loudness", fontsize="medium")
