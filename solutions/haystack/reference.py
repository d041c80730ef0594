"""Keep only the dishes that beat luck, and measure luck by shuffling the labels."""

import numpy as np

SHUFFLES = 50
guilty: np.ndarray


def gaps(X: np.ndarray, y: np.ndarray) -> np.ndarray:
    """For each dish, how far apart the shares of ill and of well guests who ate it are."""
    gap: np.ndarray = np.abs(X[y == 1].mean(axis=0) - X[y == 0].mean(axis=0))
    return gap


def fit(X: np.ndarray, y: np.ndarray) -> None:
    global guilty
    rng = np.random.default_rng(0)
    # Shuffled labels have nothing to do with any dish, so every gap that they show is luck.
    best_by_luck = max(gaps(X, rng.permutation(y)).max() for _ in range(SHUFFLES))
    guilty = np.flatnonzero(gaps(X, y) > best_by_luck)


def features(X: np.ndarray) -> dict[str, np.ndarray]:
    return {f"dish {dish}": X[:, dish] for dish in guilty}
