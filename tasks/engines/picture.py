"""Three training recordings of each class."""

import numpy as np
from matplotlib.figure import Figure


def draw(X: np.ndarray, y: np.ndarray, figure: Figure) -> None:
    panels = figure.subplots(3, 3, sharex=True, sharey=True)
    for code, name in enumerate(["healthy", "bent", "loose"]):
        for axes, recording in zip(panels[:, code], X[y == code], strict=False):
            axes.plot(recording, color=f"C{code}", linewidth=0.8)
        panels[0, code].set_title(name)
    panels[2, 1].set_xlabel("time step")
    panels[1, 0].set_ylabel("vibration")
