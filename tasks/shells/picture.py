"""The training shells of three bands of height, coloured by the volunteers' labels."""

import numpy as np
from matplotlib.figure import Figure


def draw(X: np.ndarray, y: np.ndarray, figure: Figure) -> None:
    figure.set_size_inches(7, 3.1)
    for low, axes in zip((10, 18, 26), figure.subplots(1, 3, sharey=True), strict=True):
        for label, name in enumerate(["cone", "spindle", "turban"]):
            shown = X[(y == label) & (X[:, 2] >= low) & (X[:, 2] < low + 4)]
            axes.scatter(shown[:, 0], shown[:, 1], s=12, marker="os^"[label], label=name)
        axes.set_title(f"height {low} to {low + 4} mm", fontsize="medium")
        axes.set(xlabel="length", ylabel="width" if low == 10 else "")
    figure.legend(*axes.get_legend_handles_labels(), loc="outside lower center", ncols=3)
