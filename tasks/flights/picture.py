"""When the training flights were meant to leave, and when they left."""

import numpy as np
import pandas as pd
from matplotlib.figure import Figure

SHOWN = 2500


def draw(X: pd.DataFrame, y: np.ndarray, figure: Figure) -> None:
    axes = figure.subplots()
    flights, labels = X.head(SHOWN), y[:SHOWN]
    for code, name, marker in [(1, "late", "x"), (0, "on time", ".")]:
        times = flights.loc[labels == code, ["sched_dep_time", "dep_time"]].to_numpy()
        axes.plot(*times.T, marker, color=f"C{code}", markersize=3, label=name)
    axes.set(xlabel="sched_dep_time", ylabel="dep_time")
    axes.legend(markerscale=2)
