"""The packs that do not fit the usual order share another one. Count passes for both makers."""

import numpy as np

MAKERS: list[np.ndarray] = []  # for each maker: which card follows which in the box


def usual_next(X: np.ndarray) -> np.ndarray:
    follows = np.zeros((52, 52))
    np.add.at(follows, (X[:, :-1], X[:, 1:]), 1)
    return follows.argmax(axis=1)


def passes(X: np.ndarray, next_card: np.ndarray) -> np.ndarray:
    """How often one must go through the pack to pick out its cards in the order of the box."""
    place = X.argsort(axis=1)  # place[pack, card]
    return (place[:, next_card] < place).sum(axis=1)


def fit(X: np.ndarray) -> None:
    first = usual_next(X)
    looks_random = passes(X, first) > 22
    MAKERS[:] = [first, usual_next(X[looks_random])]


def features(X: np.ndarray) -> dict[str, np.ndarray]:
    return {"passes": np.min([passes(X, next_card) for next_card in MAKERS], axis=0)}
