"""Different, plausible `factory` entries for the benchmarks: each preparation with each summary."""

import itertools
from pathlib import Path

PREPARATIONS = {
    "raw": "X",
    "centred": "X - X.mean(axis=(1, 2), keepdims=True)",
    "zscore": "(X - X.mean(axis=(1, 2), keepdims=True)) / X.std(axis=(1, 2), keepdims=True)",
    "gaps": "np.diff(X, axis=2)",
}
SUMMARIES = {
    "std": "Z.std(axis=2)",
    "extremes": "np.hstack([Z.min(axis=1), Z.max(axis=1)])",
    "moments": "np.c_[Z.mean(axis=1), Z.std(axis=1), np.abs(np.diff(Z, axis=1)).mean(axis=1)]",
    "quantiles": "np.hstack(list(np.quantile(Z, [0, 0.25, 0.5, 0.75, 1], axis=1)))",
    "spectrum": "np.abs(np.fft.rfft(Z, axis=1))[:, 1:9].reshape(len(Z), -1)",
    "sampled": "Z[:, ::16].reshape(len(Z), -1)",
}
TEMPLATE = """import numpy as np


def features(X):
    Z = {preparation}
    return {summary}{scale}
"""


def write_entries(folder: Path, count: int = 24) -> list[Path]:
    """Past 24, the entries repeat with another scale, so that no two share a cached result."""
    folder.mkdir(parents=True, exist_ok=True)
    kinds = list(itertools.product(SUMMARIES, PREPARATIONS))
    paths = []
    for number in range(count):
        lap, kind = divmod(number, len(kinds))
        summary, preparation = kinds[kind]
        code = TEMPLATE.format(
            preparation=PREPARATIONS[preparation],
            summary=SUMMARIES[summary],
            scale=f" * {lap + 1}" if lap else "",
        )
        paths.append(folder / f"{number:03}_{preparation}_{summary}.py")
        paths[-1].write_text(code, encoding="utf-8")
    return paths
