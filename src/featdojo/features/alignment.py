"""Roll each sample so that its pattern lies in the same place as in all the others."""

from math import prod

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from featdojo.features import _reductions as reduce
from featdojo.features._inputs import Array, Data, floats, numbers_with_names, quietly, whole
from featdojo.features._lines import Axes, one_axis, sample_axes, samples


@quietly
def align(X: Data, *, by: Data = None, to: int = 0, axis: int | None = None) -> Array:
    """Roll each sample along `axis` until its highest point is at position `to`.

    A sample's channels move together, led by their sum. `by` gives another guide, with one row
    per sample: `by=-X` aligns the lowest point. Of equal highest points the first counts.

    Helps a tree when the pattern may start anywhere: afterwards a column means the same thing,
    such as "one step after the peak", in every sample.

    >>> from featdojo.features import align
    >>> align([[9, 4, 0, 1], [0, 1, 9, 4]], to=1)
    array([[1., 9., 4., 0.],
           [1., 9., 4., 0.]])
    """
    values, _ = samples(X)
    along = one_axis(values.shape, axis)
    target = whole(to, "to")
    guide = _profile(values, along) if by is None else _guide(by, values.shape, along)
    if values.size == 0:
        return floats(values).copy()
    start = reduce.position_of_largest(guide) - target
    return floats(_roll(values, start, along))


@quietly
def recenter(X: Data, axis: Axes = None) -> Array:
    """Roll each sample by whole steps until its centre of mass is in the middle of each axis.

    Helps a tree with a bright shape on a dark ground that may lie anywhere in a picture or
    signal: afterwards each pixel shows the same part of the shape. A constant sample stays put.

    >>> from featdojo.features import recenter
    >>> recenter([[1, 3, 1, 0, 0], [0, 0, 1, 3, 1]])
    array([[0., 1., 3., 1., 0.],
           [0., 1., 3., 1., 0.]])
    """
    values, _ = samples(X)
    axes = sample_axes(values.shape, axis)
    if values.size == 0:
        return floats(values).copy()
    for along in axes:
        profile = _profile(values, along)
        mass = np.fmax(np.subtract(profile, reduce.smallest(profile)[:, None], dtype=float), 0)
        length = values.shape[along]
        centre = reduce.dot(mass, np.arange(float(length))) / mass.sum(axis=1)
        # A symmetric shape can lie exactly between two steps. Rounding errors must not decide.
        values = _roll(values, np.floor(centre - (length - 1) / 2 + 0.5001), along)
    return floats(values)


def _profile(values: Array, axis: int) -> Array:
    """Each sample summed over all its other axes, NaN skipped."""
    if values.ndim == 2:
        return values
    shape = values.shape
    blocks = floats(values).reshape(
        shape[0], prod(shape[1:axis]), shape[axis], prod(shape[axis + 1 :])
    )
    profile: Array = np.einsum("nalb->nl", blocks)
    gaps = np.isnan(profile).any(axis=1)
    if gaps.any():
        # A missing value counts as its sample's lowest, so that it never looks like a peak.
        part = blocks[gaps]
        lowest = np.fmin.reduce(part, axis=(1, 2, 3), keepdims=True)
        profile[gaps] = np.einsum("nalb->nl", np.fmax(part, lowest))
    return profile


def _guide(by: Data, shape: tuple[int, ...], axis: int) -> Array:
    guide = np.empty(0) if np.isscalar(by) else numbers_with_names(by)[0]
    if guide.shape == shape:
        return _profile(guide, axis)
    if guide.shape != (shape[0], shape[axis]):
        raise ValueError(
            f"by must be an array of shape {(shape[0], shape[axis])}: for each sample, a signal "
            "whose highest point marks the place. To align the lowest point, pass by=-X."
        )
    return guide


def _roll(values: Array, start: Array, axis: int) -> Array:
    """Make each sample begin at its own `start` and wrap around. Where that is NaN, leave it."""
    length = values.shape[axis]
    start = np.where(np.isfinite(start), start, 0).astype(np.intp) % length
    # Each roll is a window on the sample laid twice end to end, which copies in whole blocks.
    twice = np.concatenate([values, values], axis=axis)
    windows = sliding_window_view(twice, length, axis=axis).swapaxes(axis, -1)
    result: Array = windows[np.arange(len(values)), ..., start]
    return result
