"""The training darts, coloured by what they hit."""

import numpy as np
from matplotlib.figure import Figure

LOOKS = [("gold", "goldenrod", "o"), ("red", "red", "x"), ("black", "black", "s")]


def draw(X: np.ndarray, y: np.ndarray, figure: Figure) -> None:
    figure.set_size_inches(5.6, 4.4)
    axes = figure.subplots()
    for code, (name, colour, marker) in enumerate(LOOKS):
        axes.plot(*X[y == code].T, marker, color=colour, markersize=3, label=name)
    axes.set(xlabel="across (cm)", ylabel="up (cm)", aspect="equal")
    figure.legend(loc="outside right center", markerscale=2)
