"""Raw samples, shown in the way that their shape suggests: values, curves or a picture."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
from matplotlib.axes import Axes

from featdojo.explain.charts import ACCENT, Picture, chart
from featdojo.explain.wording import number, short
from featdojo.tasks.storage import Array, Split

FEW_VALUES = 16
MOST_FIELDS = 30
MOST_TILES = 36
MOST_STEPS = 2000


@dataclass(frozen=True)
class Fields:
    """Samples side by side, as a table with one line for each of their values."""

    lines: list[tuple[str, list[str]]]
    left_out: int


def has_picture(split: Split) -> bool:
    return not split.is_table and split.X.dtype.kind in "biuf" and split.X[0].size > FEW_VALUES


def fields(split: Split, rows: Sequence[int]) -> Fields:
    X: Any = split.X
    if split.is_table:
        width = X.shape[1]
        lines = [
            (str(name), values.tolist()) for name, values in X.iloc[rows, :MOST_FIELDS].items()
        ]
    else:
        width, flat = X[0].size, X[list(rows)].reshape(len(rows), -1)[:, :MOST_FIELDS]
        places = ("".join(f", {i}" for i in place) for place in np.ndindex(X.shape[1:]))
        lines = [(f"X[:{at}]", list(values)) for values, at in zip(flat.T, places, strict=False)]
    shown = [(short(name), [_value(value) for value in values]) for name, values in lines]
    return Fields(shown, width - len(shown))


def _value(value: Any) -> str:
    return number(float(value), 5) if isinstance(value, float | np.floating) else short(str(value))


@chart(2.8, 2.1)
def _sketch(axes: Axes, sample: Array) -> str:
    if sample.ndim == 1 or (sample.ndim == 2 and _are_curves(sample.shape)):
        curves = sample if len(sample) == max(sample.shape) else sample.T
        steps = np.arange(0, len(curves), 1 + len(curves) // MOST_STEPS)
        axes.plot(steps, curves[steps], linewidth=0.9, color=ACCENT if sample.ndim == 1 else None)
        axes.set_position((0.17, 0.14, 0.8, 0.78))
        return "The sample, as curves"
    if sample.ndim == 2:
        axes.imshow(sample, cmap="Greys", interpolation="nearest")
    elif sample.ndim == 3 and sample.shape[-1] == 3 and min(sample.shape[:2]) > 3:
        axes.imshow(_unit(sample), interpolation="nearest")
    else:
        axes.imshow(_tiles(sample), interpolation="nearest")
    axes.set(xticks=[], yticks=[], position=(0.02, 0.02, 0.96, 0.96))
    axes.spines[:].set_visible(True)
    return "The sample, as a picture"


def sketch(split: Split, row: int) -> Picture:
    sample = np.squeeze(split.X[row]).astype(np.float64)
    return _sketch(np.where(np.isfinite(sample), sample, np.nan))


def _are_curves(shape: tuple[int, ...]) -> bool:
    return min(shape) <= FEW_VALUES and max(shape) >= 4 * min(shape)


def _unit(values: Array) -> Array:
    low, high = np.fmin.reduce(values, axis=None), np.fmax.reduce(values, axis=None)
    return np.asarray((values - low) / (high - low or 1))


def _tiles(sample: Array) -> Array:
    """Slices along the last two axes beyond the picture's own, each on its own colour scale."""
    if sample.ndim == 3 and len(sample) < min(sample.shape[1:]):
        sample = np.moveaxis(sample, 0, -1)  # channels came first
    height, width = sample.shape[:2]
    slices = sample.reshape(height, width, -1)[..., :MOST_TILES]
    across = min(sample.shape[-1], 6)
    sheet = np.full((-(-slices.shape[2] // across), height + 1, across, width + 1), np.nan)
    for index in range(slices.shape[2]):
        sheet[index // across, :-1, index % across, :-1] = _unit(slices[..., index])
    return sheet.reshape(-1, across * (width + 1))[:-1, :-1]
