"""The cards of one pack of each class, from top to bottom."""

import numpy as np
from matplotlib.figure import Figure


def draw(X: np.ndarray, y: np.ndarray, figure: Figure) -> None:
    grid = figure.subplots(2, 2, sharex=True, sharey=True)
    for label, axes in enumerate(grid.flat):
        index = np.flatnonzero(y == label)[0]
        axes.plot(X[index], "o-", color=f"C{label}", markersize=3, linewidth=0.5)
        axes.set_title(f"pack {index}: riffled {label + 2} times", fontsize="medium")
    figure.supxlabel("place in the pack, from the top", fontsize="medium")
    figure.supylabel("card", fontsize="medium")
