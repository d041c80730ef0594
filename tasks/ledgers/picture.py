"""One ledger of each class. An arrow is a payment, and a thick one a large payment."""

import numpy as np
from matplotlib.figure import Figure


def draw(X: np.ndarray, y: np.ndarray, figure: Figure) -> None:
    for label, axes in enumerate(figure.subplots(2, 1, sharex=True)):
        index = np.flatnonzero(y == label)[0]
        for minute, payer, payee, amount in X[index]:
            style = {"arrowstyle": "->", "color": f"C{label}", "lw": 0.5 + amount**0.5 / 20}
            axes.annotate("", (minute, payee), (minute, payer), arrowprops=style)
        axes.set(xlim=(-5, 610), ylim=(-0.5, 11.5), ylabel="trader", yticks=range(0, 12, 2))
        axes.set_title(f"ledger {index}: {('honest', 'faked')[label]}", fontsize="medium")
    axes.set_xlabel("minutes since the market opened")
