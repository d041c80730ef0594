"""Three stars of each kind, with their own vertical scales."""

import numpy as np
from matplotlib.figure import Figure

KINDS = ["steady", "pulsing", "surging", "flaring", "eclipsed"]


def draw(X: np.ndarray, y: np.ndarray, figure: Figure) -> None:
    figure.set_size_inches(9, 3.6)
    grid = figure.subplots(3, len(KINDS), sharex=True)
    for label, kind in enumerate(KINDS):
        grid[0, label].set_title(kind)
        for axes, curve in zip(grid[:, label], X[y == label], strict=False):
            axes.plot(curve, color=f"C{label}", linewidth=0.8)
            axes.tick_params(labelsize="x-small")
    figure.supxlabel("hour", fontsize="medium")
    figure.supylabel("brightness", fontsize="medium")
