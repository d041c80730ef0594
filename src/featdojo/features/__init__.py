"""Small functions that turn samples into columns which a tree can use.

Summaries return named columns, which `|` merges. Normalisers and aligners return their input's
shape, so they fit inside any other call. Axis 0 always holds the samples, and no sample's result
depends on another sample.

>>> import featdojo.features as ff
>>> X = [[1, 2, 6], [10, 20, 60]]
>>> ff.stats(X, "max") | ff.stats(ff.minmax(X), "median")
max(x)     [ 6. 60.]
median(x)  [0.2 0.2]
"""

from featdojo.features.alignment import align, recenter
from featdojo.features.augmentation import axis_swaps, flips, quarter_turns, shifts, symmetries
from featdojo.features.columns import Columns
from featdojo.features.geometry import cyclic, polar, rotate
from featdojo.features.normalisers import minmax, robust, zscore
from featdojo.features.pairs import differences, products, ratios, sums
from featdojo.features.signals import autocorrelation, peaks, spectrum
from featdojo.features.summaries import quantiles, sorted_values, stats
from featdojo.features.times import calendar, clock, hhmm_minutes

__all__ = [
    "Columns",
    "align",
    "autocorrelation",
    "axis_swaps",
    "calendar",
    "clock",
    "cyclic",
    "differences",
    "flips",
    "hhmm_minutes",
    "minmax",
    "peaks",
    "polar",
    "products",
    "quantiles",
    "quarter_turns",
    "ratios",
    "recenter",
    "robust",
    "rotate",
    "shifts",
    "sorted_values",
    "spectrum",
    "stats",
    "sums",
    "symmetries",
    "zscore",
]
