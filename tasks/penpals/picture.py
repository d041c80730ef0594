"""Two clubs of each kind. A coloured square means that the row's member wrote to the column's."""

import numpy as np
from matplotlib.colors import ListedColormap
from matplotlib.figure import Figure

COLOURS = {"amber": "darkgoldenrod", "blue": "tab:blue", "coral": "orangered"}


def draw(X: np.ndarray, y: np.ndarray, figure: Figure) -> None:
    figure.set_size_inches(7, 4.8)
    grid = figure.subplots(2, 3, sharex=True, sharey=True)
    is_busy = X.sum(axis=2).max(axis=1) > 16  # so that no kind seems to own that look
    for label, (name, colour) in enumerate(COLOURS.items()):
        for axes, among in zip(grid[:, label], (~is_busy, is_busy), strict=True):
            index = np.flatnonzero((y == label) & among)[0]
            axes.imshow(X[index], cmap=ListedColormap(["white", colour]))
            axes.set_title(f"club {index}: {name}", fontsize="medium")
    figure.supxlabel("receiver", fontsize="medium")
    figure.supylabel("writer", fontsize="medium")
