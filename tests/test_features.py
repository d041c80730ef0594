"""Names, merging, times, augmentation and messages of the feature library."""

import datetime
import re

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from scipy import sparse
from sklearn.decomposition import PCA
from sklearn.tree import DecisionTreeClassifier

import featdojo.features as ff

pytestmark = pytest.mark.filterwarnings("error")

ROWS = np.array([[1.0, 2, 4], [3, 9, 5]])
GRIDS = np.arange(24.0).reshape(2, 3, 4)
TABLE = pd.DataFrame({"width": [1, 2], "height": [3.0, 5.0], "city": ["Oslo", "Lima"]})


def test_one_split_on_a_difference_finds_the_diagonal():
    X = np.random.default_rng(0).uniform(size=(500, 2))
    y = X[:, 0] > X[:, 1]
    stump = DecisionTreeClassifier(max_depth=1)
    assert stump.fit(X, y).score(X, y) < 0.85
    assert stump.fit(ff.differences(X), y).score(ff.differences(X), y) == 1


def test_names_say_which_line_each_column_summarises():
    X = np.random.default_rng(0).normal(size=(2, 3, 4, 5))
    assert_allclose(ff.stats(X, "std", axis=2)["std(x[1,:,4])"], X[:, 1, :, 4].std(axis=1))
    assert_allclose(ff.quantiles(X, axis=(3, 1))["q50(x[:,2,:])"], np.median(X[:, :, 2], (1, 2)))
    assert_allclose(
        ff.differences(X, [6, -1])["x[0,1,1] - x[2,3,4]"], X[:, 0, 1, 1] - X[:, 2, 3, 4]
    )


def test_names_carry_through_composed_calls():
    sizes = ff.zscore(TABLE[["width", "height"]])
    assert list(ff.stats(sizes, "max")) == ["max(width, height)"]
    assert list(ff.stats(pd.DataFrame(np.ones((2, 30))), "max")) == ["max(x0..x29)"]
    assert list(ff.ratios(ff.differences(ROWS), [0, 2])) == ["(x0 - x1) / (x1 - x2)"]
    assert list(ff.cyclic(TABLE["width"], 7)) == ["sin_7(width)", "cos_7(width)"]


def test_normalising_along_several_axes_keeps_every_value_in_its_place():
    X = np.random.default_rng(0).normal(size=(2, 3, 4, 5))
    expected = (X - X.mean((1, 3), keepdims=True)) / X.std((1, 3), keepdims=True)
    assert_allclose(ff.zscore(X, axis=(3, 1)), expected)


def test_small_changes_on_a_large_offset_are_not_taken_for_constant():
    assert_allclose(ff.zscore([[1.7e9, 1.7e9 + 0.001]]), [[-1, 1]])


def test_merging_keeps_every_column():
    first, second = ff.stats(ROWS, "max"), ff.stats(-ROWS, "max")
    in_place, updated = first.copy(), first.copy()
    in_place |= second
    updated.update(second)
    for merged in (first | second, dict(first) | second, first | dict(second), in_place, updated):
        assert list(merged) == ["max(x)", "max(x) #2"]
        assert_array_equal(np.asarray(merged), [[4, -1], [9, -3]])
    assert len((first | first) | (first | first)) == 4
    assert len(first) == 1


def test_arrays_and_tables_merge_from_either_side():
    peak = ff.stats(ROWS, "max")
    assert list(ROWS | peak) == ["x0", "x1", "x2", "max(x)"]
    assert list(TABLE[["width"]] | peak | TABLE["height"]) == ["width", "max(x)", "height"]
    assert list(TABLE["height"] | peak) == ["height", "max(x)"]


def test_equal_names_within_one_call_are_kept():
    twins = pd.DataFrame(ROWS, columns=["a", "b", "b"])
    assert list(ff.sums(twins)) == ["a + b", "a + b #2", "b + b"]
    assert len(ff.quantiles(ROWS, [0.5, 0.5])) == 2


def test_other_libraries_take_columns():
    columns = ff.stats(ROWS)
    assert list(pd.DataFrame(columns)) == list(columns)
    assert np.hstack([ROWS, columns]).shape == (2, 7)
    assert PCA(1).fit_transform(columns).shape == (2, 1)


def test_adding_columns_points_to_the_right_operator():
    with pytest.raises(TypeError, match=r"with \|"):
        ff.stats(ROWS) + ff.quantiles(ROWS)


def test_a_wrong_name_lists_the_right_ones():
    with pytest.raises(KeyError, match=re.escape("mean(x), std(x)")):
        ff.stats(ROWS)["mean"]


def test_missing_values_are_sorted_last_in_both_directions():
    X = [[2, np.nan, 1, 3]]
    assert_array_equal(np.asarray(ff.sorted_values(X)), [[1, 2, 3, np.nan]])
    assert_array_equal(np.asarray(ff.sorted_values(X, largest=True)), [[3, 2, 1, np.nan]])


def test_dividing_by_zero_gives_nan():
    assert_array_equal(ff.ratios([[1, 0], [0, 0], [-1, 0], [0, 2]])["x0 / x1"], [np.nan] * 3 + [0])


def test_negative_zero_does_not_turn_an_angle():
    assert_array_equal(ff.polar([[-0.0, -0.0], [-1, -0.0]])["angle(x0, x1)"], [0, 180])


@pytest.mark.parametrize("length", [16, 17])
def test_the_spectrum_shows_each_wave_at_its_amplitude(length):
    phase = np.arange(length) * 2 * np.pi / length
    X = [100 + 2 * np.sin(3 * phase + 1) + 5 * np.cos(8 * phase)]
    assert_allclose(np.asarray(ff.spectrum(X)), [[0, 0, 2, 0, 0, 0, 0, 5]], atol=1e-9)


def test_align_follows_a_guide_and_skips_missing_values():
    X = np.array([[5, np.nan, 1, 9]])
    assert_array_equal(ff.align(X), [[9, 5, np.nan, 1]])
    assert_array_equal(ff.align(X, by=-X), [[1, 9, 5, np.nan]])
    assert_array_equal(ff.align(GRIDS, by=GRIDS[:, :, 0], axis=1), np.roll(GRIDS, 1, axis=1))


def test_times_are_read_from_the_local_clock():
    zoned = pd.Series(pd.to_datetime(["2024-03-31 23:30", None])).dt.tz_localize("America/Lima")
    text = [" 2024-03-31T23:30:00-05:00", None]
    for X in (zoned, zoned.to_frame(), pd.DatetimeIndex(zoned), zoned.tolist(), text):
        parts = np.asarray(ff.clock(X) | ff.calendar(X))
        assert_array_equal(parts, [[23, 30, 1410, 2024, 3, 31, 6, 91], [np.nan] * 8])


def test_clock_reads_times_without_a_date():
    X = ["9:05", "09:05:59", datetime.time(9, 5), pd.NA]
    assert_array_equal(ff.clock(X)["minute_of_day(x)"], [545, 545, 545, np.nan])


def test_numbers_that_are_no_time_give_nan():
    minutes = ff.hhmm_minutes([0, 59, 100, 2400, 60, 1275, 2401, -41, np.nan])["minutes(x)"]
    assert_array_equal(minutes, [0, 59, 60, 1440] + [np.nan] * 5)


@pytest.mark.parametrize(
    ("augment", "axis", "count"),
    [
        (ff.flips, (1, 2, 3), 7),
        (ff.axis_swaps, (1, 2, 3), 5),
        (ff.symmetries, (1, 2, 3), 47),
        (ff.symmetries, (3, 1), 7),
        (ff.quarter_turns, (2, 3), 3),
        (ff.shifts, (1, 2), 4),
    ],
)
def test_copies_are_all_different_and_keep_samples_and_channels_apart(augment, axis, count):
    X = np.arange(2 * 27 * 2, dtype=np.int16).reshape(2, 3, 3, 3, 2)
    copies = augment(X, axis=axis)
    assert len(copies) == count
    assert len({array.tobytes() for array in [X, *copies]}) == count + 1
    for copy in copies:
        assert (copy.shape, copy.dtype) == (X.shape, X.dtype)
        assert not np.shares_memory(copy, X)
        assert_array_equal(copy.sum(axis=axis), X.sum(axis=axis))


def test_copies_of_a_table_are_tables():
    (copy,) = ff.flips(TABLE[["width", "height"]])
    assert copy.to_dict("list") == {"width": [3, 5], "height": [1, 2]}


@pytest.mark.parametrize(
    ("call", "advice"),
    [
        (lambda: ff.zscore(ROWS, axis=0), "use fit(X)"),
        (lambda: ff.stats(ROWS, axis=-2), "across the samples"),
        (lambda: ff.stats(ROWS, axis=2), "choose axis=1 (3 values)"),
        (lambda: ff.stats(GRIDS, axis=(2, -1)), "each only once"),
        (lambda: ff.stats(ROWS, axis="columns"), "axis takes whole numbers"),
        (lambda: ff.stats(ROWS, "Mean"), "Did you mean 'mean'?"),
        (lambda: ff.stats(ROWS, 1), "axis=1"),
        (lambda: ff.stats(ROWS[0]), "X[:1]"),
        (lambda: ff.stats(None), "NoneType"),
        (lambda: ff.stats(sparse.csr_matrix(ROWS)), ".toarray()"),
        (lambda: ff.stats([[1, 2], [3]]), "differ in length"),
        (lambda: ff.stats(ROWS * 1j), "np.abs()"),
        (lambda: ff.stats(TABLE), 'Column "city" holds text'),
        (lambda: ff.stats(pd.DataFrame({"t": pd.to_datetime(["2024"]), "a": 1})), "calendar()"),
        (lambda: ff.cyclic(pd.Series(pd.to_datetime(["2024"], utc=True)), 7), "calendar()"),
        (lambda: ff.stats({"a": [1, 2], "b": [1]}), 'Column "b" has 1 values'),
        (lambda: ff.stats({"a": ROWS}), "shape (2, 3)"),
        (lambda: ff.stats(ROWS) | ff.flips(ROWS), "one value per sample"),
        (lambda: ff.spectrum(GRIDS), "axis=1 (3 values) or axis=2 (4 values)"),
        (lambda: ff.quantiles(ROWS, 25), "write 0.25"),
        (lambda: ff.sorted_values(ROWS, 0), "from 1 up"),
        (lambda: ff.autocorrelation(ROWS, [0.5]), "lags takes whole numbers"),
        (lambda: ff.peaks(ROWS, "high"), "height takes"),
        (lambda: ff.align(ROWS, by="min"), "by=-X"),
        (lambda: ff.differences(TABLE, ["Widht", "height"]), "Did you mean 'width'?"),
        (lambda: ff.differences(ROWS, [0, 3]), "from 0 to 2"),
        (lambda: ff.differences(ROWS[:, 0], ROWS[:, 1]), '{"a": a, "b": b}'),
        (lambda: ff.differences(TABLE, "width"), "two columns"),
        (lambda: ff.products(np.ones((2, 187, 8))), "1,118,260 pairs"),
        (lambda: ff.polar(ROWS), "columns=[0, 1]"),
        (lambda: ff.polar(ROWS, [0, 1], center=0.5), "two numbers"),
        (lambda: ff.rotate(TABLE, ["width", "height"]), "degrees takes"),
        (lambda: ff.cyclic(ROWS, 0), "above 0"),
        (lambda: ff.symmetries(GRIDS), "equal length"),
        (lambda: ff.quarter_turns(ROWS), "reshape"),
        (lambda: ff.quarter_turns(np.ones((1, 2, 2, 2))), "two axes"),
        (lambda: ff.flips(np.ones((1, 2, 2, 2, 2, 2))), "too many copies"),
        (lambda: ff.clock([1430]), "hhmm_minutes()"),
        (lambda: ff.calendar(["03/04/2024"]), "format="),
        (lambda: ff.calendar(["2024-02-30"]), "'2024-02-30', which is not a date"),
        (lambda: ff.calendar(["14:30"]), "not a date"),
        (lambda: ff.calendar(TABLE), 'Column "width"'),
    ],
)
def test_a_wrong_call_says_what_to_do(call, advice):
    with pytest.raises(ValueError, match=re.escape(advice)):
        call()
