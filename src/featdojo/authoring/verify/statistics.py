"""Generic statistics of any kind of sample: what one computes without reading the statement."""

from collections.abc import Iterator
from typing import Any

import numpy as np
import pandas as pd
from sklearn.utils.extmath import randomized_svd

import featdojo.features as ff
from featdojo.tasks.storage import Array, Inputs

STATISTICS = ("mean", "std", "min", "max", "range", "iqr", "skew", "kurtosis")
QUANTILES = (0.03, 0.1, 0.25, 0.5, 0.75, 0.9, 0.97)
MAX_NUMBERS = 4096  # of one sample
MAX_COLUMNS = 2000
MAX_PAIRED = 20
MAX_CHANNELS = 10
MAX_LINES = 32
COMMON_TEXTS = 12
WAVES = 6  # along each axis of an image


def thinned(X: Inputs) -> Inputs:
    """With every second row or column of each sample left out, until it is small enough."""
    while np.prod(X.shape[1:]) > MAX_NUMBERS:
        before = (slice(None),) * (1 + int(np.argmax(X.shape[1:])))
        X = X[(*before, slice(None, None, 2))] if isinstance(X, np.ndarray) else X.iloc[:, ::2]
    return X


def generic_statistics(X: Inputs, train_rows: int) -> Array:
    """Standardised columns, the plainest first. Only the first `train_rows` are learnt from."""
    values, marks = _numbers(X, train_rows)
    blocks = [*_blocks(values, train_rows), *marks]
    columns = np.hstack([np.reshape(block, (len(X), -1)) for block in blocks])[:, :MAX_COLUMNS]
    columns = np.nan_to_num(columns, copy=False, posinf=0, neginf=0)
    low, high = np.quantile(columns[: min(train_rows, 1000)], [0.01, 0.99], axis=0)
    room = np.where(high > low, high - low, np.inf)  # a wild ratio must not set its column's scale
    columns = _standardised(columns.clip(low - room, high + room, out=columns), train_rows)
    varies = columns[:train_rows].any(axis=0)
    return columns[:, varies] if varies.any() else np.zeros((len(X), 1))


def _standardised(columns: Array, train_rows: int) -> Array:
    train = columns[:train_rows]
    spread = np.where(np.ptp(train, axis=0) > 0, train.std(axis=0), np.inf)
    scaled: Array = (columns - train.mean(axis=0)) / spread
    return np.nan_to_num(scaled, copy=False, posinf=0, neginf=0)


def _numbers(X: Inputs, train_rows: int) -> tuple[Array, list[Array]]:
    """The samples as finite numbers, and columns that mark gaps and common texts."""
    marks: list[Array] = []
    if isinstance(X, np.ndarray) and X.dtype.kind in "biufc":
        X = np.stack([X.real, X.imag], axis=-1) if X.dtype.kind == "c" else X
        values = X.astype(np.float64).reshape(len(X), *(n for n in X.shape[1:] if n != 1))
    else:
        table = pd.DataFrame(X.reshape(len(X), -1)) if isinstance(X, np.ndarray) else X
        columns = [new for _, old in table.items() for new in _encoded(old, train_rows, marks)]
        values = np.array([c.to_numpy(np.float64, na_value=np.nan) for c in columns]).T
    if values.ndim == 1 or not values.size:
        values = values[:, None] if values.size else np.zeros((len(X), 1))
    if (gaps := ~np.isfinite(values)).any():
        usual = np.nanmedian(np.where(gaps, np.nan, values)[:train_rows], axis=0)
        values = np.where(gaps, np.nan_to_num(usual), values)
        gaps = gaps.reshape(len(X), -1)
        marks += [gaps.sum(axis=1), gaps[:, gaps.any(axis=0)][:, :MAX_LINES]]
    return values, marks


def _encoded(column: Any, train_rows: int, marks: list[Array]) -> list[Any]:
    """A table's column as columns of numbers. Text also adds to `marks`."""
    if column.dtype.kind in "biuf":
        return [column]
    if column.dtype.kind == "m":
        return [column.dt.total_seconds()]
    if column.dtype.kind == "M":
        when, age = column.dt, (column - column.min()).dt.total_seconds()
        return [when.hour + when.minute / 60, when.weekday, when.month, age]
    text = column.astype(object).map(str)
    counts = text.iloc[:train_rows].value_counts()
    if len(marks) < MAX_COLUMNS:
        marks += [text.str.len().to_numpy(), pd.factorize(text, sort=True)[0]]
        marks += [(text == common).to_numpy() for common in counts.index[:COMMON_TEXTS]]
    return [text.map(counts).fillna(0)]


def _blocks(X: Array, train_rows: int) -> Iterator[Any]:
    flat = X.reshape(len(X), -1)
    width, scaled = flat.shape[1], _standardised(flat, train_rows)
    if is_narrow := width <= 2 * MAX_LINES:
        yield flat
    yield _summary(flat)
    yield scaled @ randomized_svd(scaled[:train_rows], 10, n_iter=2, random_state=0)[2].T
    if width <= MAX_PAIRED:
        yield from _pairs(flat, scaled)
    if X.ndim > 2:
        yield from _grid(X)
    elif width > MAX_PAIRED:
        yield from _signal(X)
    if not is_narrow:
        yield flat[:, :: 1 + width // (1024 if X.ndim == 2 else 256)]


def _summary(X: Array) -> Array:
    return np.asarray(ff.stats(X, STATISTICS) | ff.quantiles(X, QUANTILES))


def _pairs(X: Array, scaled: Array) -> list[Array]:
    i, j = np.triu_indices(X.shape[1], 1)
    a, b = X[:, i], X[:, j]
    return [a - b, a / b, a * b, a + b, np.hypot(a, b), scaled[:, i] * scaled[:, j]]


def _signal(X: Array) -> Iterator[Any]:
    """Of samples with one axis: their shape without the trend, their steps, and their spectra."""
    Z, powers = ff.zscore(X), np.vander(np.linspace(-1, 1, X.shape[1]), 4)
    level = ff.zscore(Z - Z @ np.linalg.pinv(powers).T @ powers.T)
    yield ff.quantiles(Z, QUANTILES)
    for line in (level, np.diff(level), level[:, 2:] - level[:, :-2]):
        yield _summary(line)
        yield _summary(np.abs(np.fft.rfft(line)))
        yield ff.autocorrelation(line, [1, 2, 3, 5, 8])
    spectrum = np.abs(np.fft.rfft(Z))[:, :130]
    yield from (spectrum.argmax(axis=1), spectrum, spectrum * X.std(axis=1, keepdims=True))


def _grid(X: Array) -> Iterator[Any]:
    """Of samples with several axes: channels, images and point sets."""
    Z, axes = ff.zscore(X), range(1, X.ndim)
    yield ff.quantiles(Z, QUANTILES)
    for axis in axes:
        yield ff.stats(np.diff(Z, axis=axis), ("std", "skew", "kurtosis"))
        if X.shape[axis] <= MAX_LINES:
            others = tuple(other for other in axes if other != axis)
            yield ff.stats(Z, (*STATISTICS, "median"), axis=others)
            yield X.mean(axis=others)
    yield _slow_waves(X)
    for axis in axes:
        if X.shape[axis] <= MAX_CHANNELS:
            yield from _channels(np.moveaxis(Z, axis, 1).reshape(len(X), X.shape[axis], -1))


def _slow_waves(X: Array) -> Array:
    for axis in range(X.ndim - 1, 0, -1):
        X = np.fft.fft(X, axis=axis).take(range(min(WAVES, X.shape[axis])), axis=axis)
    return np.asarray(np.abs(X).reshape(len(X), -1)[:, : WAVES**3])


def _channels(X: Array) -> Iterator[Any]:
    """How a few channels, or the coordinates of points, lie to each other."""
    levels = np.asarray(ff.quantiles(X, (0.03, 0.5, 0.97), axis=2))
    i, j = np.triu_indices(levels.shape[1], 1)
    yield levels[:, i] - levels[:, j]
    i, j = np.triu_indices(X.shape[1], 1)
    Z = ff.zscore(X, axis=2)
    yield (Z @ Z.transpose(0, 2, 1))[:, i, j]
    yield _summary(np.linalg.norm(X - X.mean(axis=2, keepdims=True), axis=1))
