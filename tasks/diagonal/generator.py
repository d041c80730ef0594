"""Generated points in the unit square, labelled by the side of the diagonal they lie on."""

import numpy as np

TEST_ROWS = 4000


def generate(split: str, rng: np.random.Generator) -> tuple[np.ndarray, np.ndarray]:
    X = rng.uniform(size=(TEST_ROWS, 2)) if split == "test" else textbook_half(split)
    return X, (X[:, 0] > X[:, 1]).astype(np.int64)


def textbook_half(split: str) -> np.ndarray:
    """The rows that `train_test_split(points, test_size=0.5, random_state=0)` gives each side.

    Nothing is rounded, so a student's own notebook gets the very same numbers.
    """
    points = np.random.default_rng(0).uniform(size=(2000, 2))
    validation, train = np.split(np.random.RandomState(0).permutation(len(points)), 2)
    return points[train if split == "train" else validation]
