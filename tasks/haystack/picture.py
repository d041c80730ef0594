"""Who ate what, for some well guests and some ill ones."""

import numpy as np
from matplotlib.figure import Figure

SHOWN = 35


def draw(X: np.ndarray, y: np.ndarray, figure: Figure) -> None:
    panels = figure.subplots(2, sharex=True)
    for code, name in enumerate(["well", "ill"]):
        panels[code].imshow(X[y == code][:SHOWN], cmap="Greys", interpolation="nearest")
        panels[code].set(ylabel=f"{SHOWN} {name} guests", yticks=[])
    panels[1].set_xlabel("dish (black: the guest ate it)")
