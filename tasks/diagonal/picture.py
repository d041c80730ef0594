"""The training points, coloured by class."""

import numpy as np
from matplotlib.figure import Figure


def draw(X: np.ndarray, y: np.ndarray, figure: Figure) -> None:
    figure.set_size_inches(5, 3.8)
    axes = figure.subplots()
    for code, (name, marker) in enumerate([("above", "o"), ("below", "x")]):
        axes.plot(*X[y == code].T, marker, markersize=3, label=name)
    axes.set(xlabel="x1", ylabel="x2", aspect="equal")
    figure.legend(loc="outside right center", markerscale=2)
