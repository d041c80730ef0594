"""A riffle parts old neighbours, but seldom swaps them: count the pairs that it did swap."""

import numpy as np

FOLLOWS = np.zeros((52, 52))  # how often the second card lies just under the first


def fit(X: np.ndarray) -> None:
    np.add.at(FOLLOWS, (X[:, :-1], X[:, 1:]), 1)


def features(X: np.ndarray) -> dict[str, np.ndarray]:
    usual_next = FOLLOWS.argmax(axis=1)
    place = X.argsort(axis=1)  # place[pack, card]
    return {"passes": (place[:, usual_next] < place).sum(axis=1)}
