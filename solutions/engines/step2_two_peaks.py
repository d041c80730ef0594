"""Say where the two strongest tones are, instead of how strong every tone is."""

import numpy as np


def features(X: np.ndarray) -> dict[str, np.ndarray]:
    spectrum = np.abs(np.fft.rfft(X, axis=1))
    main = spectrum.argmax(axis=1)
    # A peak spills into its neighbours, so look for the second one well above the first.
    above_main = np.arange(spectrum.shape[1]) > main[:, None] + 2
    return {"main tone": main, "second tone": (spectrum * above_main).argmax(axis=1)}
