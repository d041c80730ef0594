"""Read the spectrum at multiples of the engine's own speed, so that speed no longer matters."""

import numpy as np

ZOOM = 8  # padding a recording with zeros gives a spectrum with this many times more points


def features(X: np.ndarray) -> dict[str, np.ndarray]:
    spectrum = np.abs(np.fft.rfft(X, n=ZOOM * X.shape[1], axis=1))
    speed = spectrum.argmax(axis=1)
    rows = np.arange(len(X))
    last = spectrum.shape[1] - 1
    return {
        f"overtone {k} / main tone": spectrum[rows, np.minimum(k * speed, last)]
        / spectrum[rows, speed]
        for k in (2, 3, 4)
    }
