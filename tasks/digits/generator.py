"""scikit-learn's 8 × 8 handwritten digits, each put at a random place on a blank page.

The source images are divided with a fixed seed and each is used once, so none is in two splits.
"""

import numpy as np
from sklearn.datasets import load_digits

PAGE, DIGIT = 16, 8
SHARE = {"train": slice(0, 900), "validation": slice(900, 1350), "test": slice(1350, None)}


def generate(split: str, rng: np.random.Generator) -> tuple[np.ndarray, np.ndarray]:
    digits = load_digits()
    chosen = np.random.default_rng(0).permutation(len(digits.target))[SHARE[split]]
    corners = rng.integers(PAGE - DIGIT + 1, size=(len(chosen), 2))
    pages = np.zeros((len(chosen), PAGE, PAGE), dtype=np.float32)
    for page, image, (top, left) in zip(pages, digits.images[chosen], corners, strict=True):
        page[top : top + DIGIT, left : left + DIGIT] = image
    return pages, digits.target[chosen].astype(np.int64)
