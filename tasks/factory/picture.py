"""Three widgets of each class, as their scanners saw them."""

import numpy as np
from matplotlib.figure import Figure


def draw(X: np.ndarray, y: np.ndarray, figure: Figure) -> None:
    grid = figure.subplots(2, 3, sharex=True, sharey=True)
    for label, (name, colour) in enumerate([("runs", "tab:blue"), ("jams", "tab:orange")]):
        for axes, index in zip(grid[label], np.flatnonzero(y == label), strict=False):
            axes.plot(X[index], color=colour, linewidth=0.9)
            axes.set_title(f"widget {index}: {name}", fontsize="medium")
        grid[label, 0].set_ylabel("reading")
    grid[1, 1].set_xlabel("position")
