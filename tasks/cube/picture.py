"""One crystal: each of its six channels, cut into five slices."""

import numpy as np
from matplotlib.figure import Figure

CHANNELS = ["temperature", "pressure", "iron", "copper", "salt", "water"]


def draw(X: np.ndarray, y: np.ndarray, figure: Figure) -> None:
    figure.set_size_inches(6.4, 5.4)
    grid = figure.subplots(5, len(CHANNELS), subplot_kw={"xticks": [], "yticks": []})
    for channel, name in enumerate(CHANNELS):
        field = X[0, ..., channel]
        grid[0, channel].set_title(name, fontsize="medium")
        for z in range(5):
            grid[z, channel].imshow(field[:, :, z], vmin=field.min(), vmax=field.max())
    for z in range(5):
        grid[z, 0].set_ylabel(f"z = {z}")
    density, glow, strength = y[0]
    figure.suptitle(f"Crystal 0: density {density:.1f}, glow {glow:.1f}, strength {strength:.1f}")
