"""Ten training samples, drawn as rows of tilted switches beside their lamp."""

import numpy as np
from matplotlib.figure import Figure

SHOWN = 10


def draw(X: np.ndarray, y: np.ndarray, figure: Figure) -> None:
    axes = figure.subplots()
    tilts = axes.imshow(X[:SHOWN], cmap="RdBu", vmin=-40, vmax=40, aspect="auto")
    for (row, switch), tilt in np.ndenumerate(X[:SHOWN]):
        colour = "white" if abs(tilt) > 25 else "black"
        axes.text(switch, row, f"{tilt:+.0f}", ha="center", va="center", color=colour, size=8)
    axes.set_yticks(range(SHOWN), ["lit" if lit else "dark" for lit in y[:SHOWN]])
    axes.set(xticks=range(X.shape[1]), xlabel="switch", ylabel="the lamp")
    figure.colorbar(tilts, label="tilt in degrees")
