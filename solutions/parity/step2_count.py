"""All switches do the same job, so only the number that are up can matter."""

import numpy as np


def features(X: np.ndarray) -> dict[str, np.ndarray]:
    return {"switches up": np.count_nonzero(X > 0, axis=1)}
