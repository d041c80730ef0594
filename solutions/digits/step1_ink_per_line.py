"""Sum each line of the page and start at the first inked one: both ignore where the digit is."""

import numpy as np


def features(X: np.ndarray) -> dict[str, np.ndarray]:
    ink = X.sum(axis=2)
    top = (ink > 0).argmax(axis=1)
    pages = np.arange(len(X))
    return {f"ink in line {line}": ink[pages, top + line] for line in range(8)}
