"""Summaries of a signal that do not depend on where in the sample its pattern lies."""

from collections.abc import Iterable

import numpy as np

from featdojo.features import _reductions as reduce
from featdojo.features._inputs import Array, Data, floats, listed, quietly, real, whole
from featdojo.features._lines import lines, numbered
from featdojo.features.columns import Columns


@quietly
def spectrum(X: Data, count: int | None = None, *, axis: int | None = None) -> Columns:
    """The amplitude of the wave that repeats 1, 2, ... `count` times along each signal.

    Helps a tree when the rhythm matters but the starting point does not: rolling a signal leaves
    its spectrum as it was. n values have n // 2 amplitudes. NaN counts as the signal's mean.

    >>> from featdojo.features import spectrum
    >>> spectrum([[0, 3, 0, -3], [3, 0, -3, 0], [3, -3, 3, -3]])
    amplitude_1(x)  [3. 3. 0.]
    amplitude_2(x)  [0. 0. 3.]
    """
    cut = lines(X, axis, ordered=True)
    length = cut.values.shape[-1]
    kept = length // 2 if count is None else min(whole(count, "count", least=1), length // 2)
    amplitudes = _wave_sizes(floats(cut.values), kept)
    amplitudes *= 2 / length
    if 2 * kept == length:  # The fastest wave alone has no mirror image to share its amplitude.
        amplitudes[..., -1] /= 2
    return cut.columns(numbered("amplitude", kept), amplitudes)


@quietly
def autocorrelation(
    X: Data, lags: int | Iterable[int] = (1, 2, 3), *, axis: int | None = None
) -> Columns:
    """How much each signal resembles itself `lags` steps later, from -1 to 1.

    Helps a tree to tell smooth from jagged, or to find a period, at any offset and loudness.
    A constant signal, or a lag past the end, gives 0. NaN counts as the signal's mean.

    >>> from featdojo.features import autocorrelation
    >>> autocorrelation([[0, 0, 0, 0, 1, 1, 1, 1], [0, 1, 0, 1, 0, 1, 0, 1]], [1, 2])
    autocorr_1(x)  [ 0.625 -0.875]
    autocorr_2(x)  [0.25 0.75]
    """
    steps = [whole(lag, "lags", least=1) for lag in listed(lags)]
    cut = lines(X, axis, ordered=True)
    centred, present = reduce.deviations(cut.values)
    energy = np.where(present == 0, np.nan, reduce.divisor(reduce.dot(centred, centred)))
    result = np.empty((*energy.shape, len(steps)), centred.dtype)
    for i, lag in enumerate(steps):
        result[..., i] = reduce.dot(centred[..., lag:], centred[..., :-lag]) / energy
    return cut.columns([f"autocorr_{lag}" for lag in steps], result)


@quietly
def peaks(X: Data, height: float | None = None, *, axis: int | None = None) -> Columns:
    """The number of peaks that reach `height`, their mean height, and the mean gap between them.

    A peak is higher than both its neighbours, so the ends and values beside NaN are none; a flat
    top counts once. Without a peak the height is NaN, and with fewer than two the gap is 0.

    Helps a tree to count events such as beats, which it cannot do from the raw values. Pass
    `zscore(X)` to measure the height in standard deviations.

    >>> from featdojo.features import peaks
    >>> peaks([[0, 4, 0, 1, 0, 6, 0], [0, 0, 0, 7, 7, 0, 0]], height=2)
    peak_count(x)   [2. 1.]
    peak_height(x)  [5. 7.]
    peak_gap(x)     [4. 0.]
    """
    cut = lines(X, axis, ordered=True)
    x = np.ascontiguousarray(cut.values).reshape(-1, cut.values.shape[-1])
    tops = _tops(x)
    if height is not None:
        tops &= x >= real(height, "height")
    places = np.flatnonzero(tops)
    bounds = np.searchsorted(places, np.arange(len(x) + 1) * x.shape[1])
    counts = np.diff(bounds)
    result = np.full((len(x), 3), [0, np.nan, 0])
    some = np.flatnonzero(counts)
    first, found = bounds[some], counts[some]
    result[:, 0] = counts
    result[some, 1] = np.add.reduceat(x.ravel()[places], first, dtype=np.float64) / found
    result[some, 2] = (places[first + found - 1] - places[first]) / np.maximum(found - 1, 1)
    result = result.reshape(*cut.values.shape[:-1], 3)
    return cut.columns(["peak_count", "peak_height", "peak_gap"], result)


def _wave_sizes(x: Array, count: int) -> Array:
    waves = np.fft.rfft(x)
    sizes: Array = np.abs(waves[..., 1 : count + 1])
    # Redo, without their mean, the lines that hold NaN or may be nothing but rounding errors.
    doubtful = ~(sizes[..., :1] > 1e-4 * np.abs(waves[..., :1])).all(axis=-1)
    if doubtful.any():
        centred, present = reduce.deviations(x[doubtful])
        again = np.abs(np.fft.rfft(centred)[:, 1 : count + 1])
        sizes[doubtful] = np.where(np.reshape(present, (-1, 1)) == 0, np.nan, again)
    return sizes


def _tops(x: Array) -> Array:
    """Mark the local maxima of each row, and the middle of each flat top."""
    flat = x.ravel()
    # Entry i compares values i - 1 and i. One long pass is quicker than one for each row, once
    # the comparisons across the end of a row are struck out.
    rise, fall, level = steps = np.empty((3, flat.size + 1), bool)
    for compare, step in zip((np.greater, np.less, np.equal), steps, strict=True):
        compare(flat[1:], flat[:-1], out=step[1:-1])
    steps[:, :: x.shape[1]] = False
    tops: Array = rise[:-1] & fall[1:]
    start, end = np.flatnonzero(level[1:] != level[:-1]).reshape(-1, 2).T
    tops[((start + end) // 2)[rise[start] & fall[end + 1]]] = True
    return tops.reshape(x.shape)
