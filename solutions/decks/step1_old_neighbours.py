"""Cards that were neighbours in the box often still are. Learn those pairs, and count them."""

import numpy as np

FOLLOWS = np.zeros((52, 52))  # how often the second card lies just under the first


def fit(X: np.ndarray) -> None:
    np.add.at(FOLLOWS, (X[:, :-1], X[:, 1:]), 1)


def features(X: np.ndarray) -> dict[str, np.ndarray]:
    usual_next = FOLLOWS.argmax(axis=1)
    return {"old_neighbours": (usual_next[X[:, :-1]] == X[:, 1:]).sum(axis=1)}
