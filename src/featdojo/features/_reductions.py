"""Arithmetic along the last axis that skips NaN.

Lines without NaN take NumPy's plain route; only those whose result shows a NaN are done again.
"""

from collections.abc import Sequence

import numpy as np

from featdojo.features._inputs import Array, float_type, floats


def smallest(x: Array) -> Array:
    return floats(np.fmin.reduce(x, axis=-1))


def largest(x: Array) -> Array:
    return floats(np.fmax.reduce(x, axis=-1))


def count(x: Array) -> Array:
    result: Array = x.shape[-1] - np.isnan(x).sum(axis=-1)
    return result


def total(x: Array) -> Array:
    return _total_and_count(x)[0]


def mean(x: Array) -> Array:
    result, present = _total_and_count(x)
    result /= present
    return result


def _total_and_count(x: Array) -> tuple[Array, Array | int]:
    result: Array = np.add.reduce(x, axis=-1, dtype=float_type(x))
    gaps = np.isnan(result)
    if not gaps.any():
        return result, x.shape[-1]
    part = x[gaps]
    present = np.full_like(result, x.shape[-1])
    result[gaps], present[gaps] = np.nansum(part, axis=-1), count(part)
    return result, present


def position_of_largest(x: Array) -> Array:
    """The first position of each line's maximum, or NaN where the whole line is missing."""
    first = x.argmax(axis=-1)
    return _skip_missing_at(x, first, np.fmax)


def position_of_smallest(x: Array) -> Array:
    return _skip_missing_at(x, x.argmin(axis=-1), np.fmin)


def _skip_missing_at(x: Array, positions: Array, extreme: np.ufunc) -> Array:
    result = positions.astype(np.float64)
    gaps = np.isnan(_at(x, positions))  # argmax and argmin stop at the first NaN
    if gaps.any():
        part = x[gaps]
        hits = part == extreme.reduce(part, axis=-1, keepdims=True)
        result[gaps] = np.where(hits.any(axis=-1), hits.argmax(axis=-1), np.nan)
    return result


def _at(x: Array, positions: Array) -> Array:
    result: Array = x[(*np.indices(positions.shape, sparse=True), positions)]
    return result


def deviations(x: Array) -> tuple[Array, Array | int]:
    """Each value less its line's mean, with 0 for NaN; and the number of values in each line."""
    # The mean of equal values can be off by a rounding error, which dividing by the spread would
    # blow up to 1. Measured from one of its own values, a constant line is exactly 0.
    result: Array = np.subtract(x, x[..., :1], dtype=float_type(x))
    centre = np.einsum("...i->...", result) / x.shape[-1]
    result -= centre[..., None]
    gaps = np.isnan(centre)
    if not gaps.any():
        return result, x.shape[-1]
    part = x[gaps]
    missing = np.isnan(part)
    present = np.full_like(centre, x.shape[-1])
    present[gaps] -= missing.sum(axis=-1)
    part = np.where(missing, 0, part - largest(part)[:, None])
    result[gaps] = np.where(missing, 0, part - (part.sum(axis=-1) / present[gaps])[:, None])
    return result, present


def dot(a: Array, b: Array) -> Array:
    result: Array = np.einsum("...i,...i->...", a, b)
    return result


def spread(centred: Array, present: Array | int) -> Array:
    """The standard deviation, from what `deviations` returns."""
    result: Array = np.sqrt(dot(centred, centred) / present)
    return result


def divisor(scale: Array) -> Array:
    """`scale` with 1 for 0, so that a constant line comes out as 0."""
    return np.where(scale == 0, 1, scale)


def quantiles(x: Array, shares: Sequence[float]) -> Array:
    """What np.nanquantile gives, with the shares last. One sort is much quicker than that call."""
    ordered = np.sort(x, axis=-1)
    result = _interpolate(ordered, np.multiply(shares, x.shape[-1] - 1))
    gaps = np.isnan(ordered[..., -1])
    if gaps.any():
        part = ordered[gaps]
        result[gaps] = _interpolate(part, np.outer(np.maximum(count(part) - 1, 0), shares))
    return result


def _interpolate(ordered: Array, places: Array) -> Array:
    """The values at fractional `places`: one list for all lines, or one for each."""
    rows = ... if places.ndim == 1 else np.arange(len(places))[:, None]
    below = places.astype(np.intp)
    low = floats(ordered[rows, below])
    high = floats(ordered[rows, np.ceil(places).astype(np.intp)])
    return np.where(low == high, low, low + (high - low) * (places - below).astype(low.dtype))
