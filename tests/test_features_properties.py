"""What holds for every function of the feature library, on any input."""

import warnings
from functools import partial

import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from hypothesis.extra.numpy import array_shapes, arrays
from numpy.testing import assert_allclose, assert_array_equal
from scipy import signal, stats

import featdojo.features as ff

pytestmark = pytest.mark.filterwarnings("error::RuntimeWarning")
quick = settings(derandomize=True, database=None, deadline=None, max_examples=25)

STATISTICS = {
    "mean": np.nanmean,
    "std": np.nanstd,
    "min": np.nanmin,
    "max": np.nanmax,
    "range": lambda line: np.nanmax(line) - np.nanmin(line),
    "sum": np.nansum,
    "median": np.nanmedian,
    "iqr": partial(stats.iqr, nan_policy="omit"),
    "rms": lambda line: np.sqrt(np.nanmean(line**2)),
    "skew": lambda line: np.nanstd(line) and stats.skew(line[~np.isnan(line)]),
    "kurtosis": lambda line: np.nanstd(line) and stats.kurtosis(line[~np.isnan(line)]),
    "argmin": lambda line: np.nan if np.isnan(line).all() else np.nanargmin(line),
    "argmax": lambda line: np.nan if np.isnan(line).all() else np.nanargmax(line),
    "count": lambda line: np.sum(~np.isnan(line)),
}
ALONG_AN_AXIS = {
    "stats": partial(ff.stats, which=list(STATISTICS)),
    "largest": partial(ff.sorted_values, count=2, largest=True),
} | {
    name: getattr(ff, name)
    for name in (
        *("zscore", "minmax", "robust", "quantiles", "sorted_values", "spectrum"),
        *("autocorrelation", "peaks", "align", "recenter", "flips", "shifts"),
    )
}
ON_COLUMNS = {
    "rotate": partial(ff.rotate, columns=[0, 1]),
    "polar": partial(ff.polar, columns=[0, 1]),
    "cyclic": partial(ff.cyclic, period=24),
} | {
    name: getattr(ff, name)
    for name in ("differences", "sums", "products", "ratios", "hhmm_minutes")
}
CALLS = {name: partial(call, axis=1) for name, call in ALONG_AN_AXIS.items()} | ON_COLUMNS
every_call = pytest.mark.parametrize("call", CALLS.values(), ids=CALLS)

# Quarters add up exactly, so ties and flat tops are common, and no test hangs on a rounding error.
quarters = st.integers(-12, 12).map(lambda k: k / 4)
with_gaps = quarters | st.just(np.nan)


def batches(elements, dtype=float, max_dims=3):
    shapes = array_shapes(min_dims=2, max_dims=max_dims, min_side=2, max_side=7)
    return arrays(dtype, shapes, elements=elements, fill=st.nothing())


def by_sample(result):
    return np.stack(result, axis=1) if isinstance(result, list) else np.asarray(result)


def assert_close(ours, expected):
    assert_allclose(by_sample(ours), by_sample(expected), rtol=1e-9, atol=1e-9)


def line_by_line(reference, X, axis):
    with warnings.catch_warnings():
        warnings.simplefilter("ignore")
        return np.apply_along_axis(lambda line: np.asarray(reference(line), float), axis, X)


@every_call
@quick
@given(X=batches(with_gaps | st.sampled_from([np.inf, -np.inf])))
def test_a_sample_gets_the_same_result_alone_and_its_input_is_untouched(call, X):
    X.flags.writeable = False
    together = call(X)
    for i in range(len(X)):
        alone = call(X[i : i + 1])
        assert_close(alone, by_sample(together)[i : i + 1])
        assert not isinstance(alone, dict) or list(alone) == list(together)


@every_call
@quick
@given(X=batches(st.sampled_from([-32768, -1, 0, 5, 1430, 32767]), np.int16))
def test_integers_and_booleans_give_what_floats_give(call, X):
    for typed in (X, X.astype(np.uint8), X > 0):
        assert_close(call(typed), call(typed.astype(float)))


@every_call
@quick
@given(X=batches(with_gaps, max_dims=2))
def test_the_container_makes_no_difference(call, X):
    frame = pd.DataFrame(X, index=range(len(X), 0, -1)).add_prefix("c")
    for other in (X.tolist(), np.asfortranarray(X), frame, frame.astype("Float64"), dict(frame)):
        assert_close(call(other), call(X))


@every_call
def test_results_share_no_memory_with_the_input(call):
    X = np.arange(12.0).reshape(3, 4)
    result = call(X)
    parts = result.values() if isinstance(result, dict) else result
    assert not any(np.shares_memory(part, X) for part in parts)


@every_call
@pytest.mark.parametrize("shape", [(4,), (4, 3)])
def test_no_samples_give_no_rows(call, shape):
    expected = by_sample(call(np.ones((1, *shape)))).shape[1:]
    assert by_sample(call(np.ones((0, *shape)))).shape == (0, *expected)


@pytest.mark.parametrize("name", ALONG_AN_AXIS)
@pytest.mark.parametrize("shape", [(3, 0), (3, 1), (3, 0, 2), (3, 2, 0), (3, 1, 1)])
def test_empty_and_tiny_axes_give_a_result_for_each_sample(name, shape):
    result = CALLS[name](np.ones(shape))
    if isinstance(result, dict):
        assert all(column.shape == (3,) for column in result.values())
    else:
        assert np.shape(result)[-len(shape) :] == shape


@quick
@given(value=st.floats(-1e9, 1e9), length=st.integers(2, 200), gap=st.booleans())
def test_a_constant_sample_gives_exactly_zero(value, length, gap):
    for dtype in (np.float32, np.float64):
        X = np.array([[np.nan] * gap + [value] * length], dtype)
        for normalise in (ff.zscore, ff.minmax, ff.robust):
            assert_array_equal(normalise(X), X * 0)
        shape = ff.stats(X, ["std", "skew", "kurtosis"]) | ff.spectrum(X) | ff.autocorrelation(X)
        assert not np.asarray(shape).any()


@pytest.mark.parametrize("name", STATISTICS)
@quick
@given(X=batches(with_gaps), axis=st.sampled_from([1, -1]))
def test_statistics_agree_with_numpy_and_scipy(name, X, axis):
    expected = line_by_line(STATISTICS[name], X, axis)
    assert_close(ff.stats(X, name, axis=axis), expected.reshape(len(X), -1))


@quick
@given(X=batches(with_gaps, max_dims=2), q=st.lists(st.floats(0, 1), min_size=1, max_size=3))
def test_quantiles_agree_with_numpy(X, q):
    assert_close(ff.quantiles(X, q), line_by_line(partial(np.nanquantile, q=q), X, 1))


@quick
@given(X=batches(with_gaps), axis=st.sampled_from([1, -1]))
def test_normalisers_follow_their_formulas(X, axis):
    for normalise, centre, scale in [
        (ff.zscore, "mean", "std"),
        (ff.minmax, "min", "range"),
        (ff.robust, "median", "iqr"),
    ]:
        centres, scales = (
            np.expand_dims(line_by_line(STATISTICS[name], X, axis), axis)
            for name in (centre, scale)
        )
        assert_close(normalise(X, axis=axis), (X - centres) / np.where(scales == 0, 1, scales))


@quick
@given(X=batches(with_gaps, max_dims=2), height=st.none() | quarters, repeat=st.integers(1, 3))
def test_peaks_agree_with_scipy(X, height, repeat):
    def reference(line):
        places, _ = signal.find_peaks(line, height=height)
        return len(places), line[places].mean(), np.diff(places).mean() if len(places) > 1 else 0

    X = np.tile(X, 3).repeat(repeat, axis=1)
    assert_close(ff.peaks(X, height), line_by_line(reference, X, 1))


@quick
@given(X=batches(with_gaps, max_dims=2))
def test_autocorrelation_agrees_with_numpy(X):
    def reference(line):
        centred = np.pad(np.nan_to_num(line - np.nanmean(line)), (0, 4))
        sums = np.correlate(centred, centred, "full")[len(centred) - 1 :]
        return sums[1:4] / (np.nan if np.isnan(line).all() else sums[0] or 1)

    assert_close(ff.autocorrelation(X), line_by_line(reference, X, 1))


@quick
@given(X=batches(with_gaps), step=st.integers(1, 6))
def test_position_free_summaries_ignore_rolling(X, step):
    for summarise in (ff.spectrum, ff.quantiles, ff.sorted_values):
        assert_close(summarise(np.roll(X, step, axis=1), axis=1), summarise(X, axis=1))


@quick
@given(seed=st.integers(0, 999), axis=st.integers(1, 3), to=st.integers(-2, 3))
def test_align_undoes_any_roll(seed, axis, to):
    sample = np.random.default_rng(seed).normal(size=(4, 5, 6))
    sample[0, 0, 0] = np.nan
    aligned = ff.align([np.roll(sample, step, axis - 1) for step in range(6)], axis=axis, to=to)
    assert_array_equal(aligned, [aligned[0]] * 6)
    assert_array_equal(np.sort(aligned[0], axis=None), np.sort(sample, axis=None))


@quick
@given(shape=arrays(float, (3, 4), elements=st.integers(1, 9)), ground=quarters)
def test_recenter_undoes_any_displacement(shape, ground):
    X = [np.pad(shape, ((i, 4 - i), (j, 4 - j))) + ground for i in range(5) for j in range(5)]
    centred = ff.recenter(X)
    assert_array_equal(centred, [centred[0]] * 25)
    assert centred[0, 3, 3] > ground


@quick
@given(X=arrays(float, (4, 2), elements=quarters), degrees=st.floats(-720, 720))
def test_rotate_and_polar_agree_with_complex_numbers(X, degrees):
    points = X[:, 0] + 1j * X[:, 1]
    turned = points * np.exp(-1j * np.radians(degrees))
    assert_close(ff.rotate(X, degrees), [turned.real, turned.imag])
    radius, angle = ff.polar(X, center=(1, -2)).values()
    assert_close(radius * np.exp(1j * np.radians(angle)), points - (1 - 2j))


@quick
@given(st.lists(st.none() | st.datetimes(), min_size=1, max_size=5))
def test_clock_and_calendar_agree_with_the_standard_library(moments):
    def parts(m):
        day = m.timetuple()
        return [m.hour, m.minute, 60 * m.hour + m.minute, *day[:3], day.tm_wday, day.tm_yday]

    expected = np.array([parts(m) if m else [np.nan] * 8 for m in moments])
    text = [m.isoformat() if m else "" for m in moments]
    stamps = np.array(moments, "M8[us]")
    for X in (moments, text, stamps, pd.Series(stamps), pd.Series(text, dtype="category")):
        assert_array_equal(np.asarray(ff.clock(X) | ff.calendar(X)), expected)


@given(st.lists(st.datetimes(), min_size=1), st.sampled_from("T "), st.sampled_from([10, 16, 19]))
def test_plain_timestamps_are_read_alike_beside_any_other_row(moments, separator, length):
    texts = [moment.isoformat(separator, "seconds")[:length] for moment in moments]
    for function in (ff.clock, ff.calendar):
        plain, mixed = function(texts), function([*texts, "2024-03-01T08+02"])
        assert np.array_equal(plain, np.asarray(mixed)[:-1])
