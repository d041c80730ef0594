"""One signal: a test dip at step 6, then three peaks, each of its own height and shape."""

import numpy as np
from scipy.ndimage import maximum_filter1d

from featdojo.forge.entries import Array, Rng, disguise, quantity

PEAKS = ["first", "middle", "last", "tallest", "lowest"]


def draw_samples(count: int, rng: Rng) -> Array:
    steps = np.arange(128)
    times = rng.integers((20, 18, 18), (35, 39, 39), (count, 3)).cumsum(axis=1)
    heights = rng.permuted(rng.uniform((1.2, 2.1, 3.2), (1.9, 3.0, 4.2), (count, 3)), axis=1)
    rise, fall = rng.uniform(2, 6, (2, count, 3, 1))
    since = steps - times[:, :, None]
    # The tops are pointed, so that every sensible way to find them agrees.
    bells = np.exp(-(np.abs(since / np.where(since < 0, rise, fall)) ** 1.2))
    curves = (heights[:, :, None] * bells).sum(axis=1) * rng.uniform(0.8, 1.25, (count, 1))
    dip = -3 * np.exp(-0.5 * ((steps - 6) / 1.2) ** 2)
    return curves + dip + rng.normal(0, 0.025, curves.shape)


def peak_time(X: Array, which: str) -> Array:
    """The step at which one of the three peaks has its top."""
    X = X - np.arange(X.shape[1]) * 1e-5  # so that two equal readings do not both count as a top
    tops = np.where(maximum_filter1d(X, 15, axis=1) == X, X, -np.inf)
    by_height = np.argsort(-tops, axis=1)[:, :3]
    if which in ("tallest", "lowest"):
        return by_height[:, 0 if which == "tallest" else 2]
    return np.sort(by_height, axis=1)[:, ["first", "middle", "last"].index(which)]


def around_peak(X: Array, which: str) -> Array:
    """The 19 readings around one peak. Its top is in column 9."""
    steps = peak_time(X, which)[:, None] + np.arange(-9, 10)
    return np.take_along_axis(X, steps.clip(0, X.shape[1] - 1), axis=1)


@quantity(
    "signal",
    other=["lowest", "first", "last"],
    clue="It is the wait that {experts} notice: the one between the strongest {peak} and one of "
    "the others.",
    hint="Find when each {peak} has its top. Sort the three by time and also by height, and try "
    "the gaps between them.",
    why="The {peak}s move about, so no single reading means the same in two {sample}s. A "
    "difference of two times does.",
)
def wait(X: Array, other: str) -> Array:
    """The number of steps between the tallest {peak} and the {other} one."""
    return np.abs(peak_time(X, "tallest") - peak_time(X, other))


@quantity(
    "signal",
    clue="{Experts} tap out the three {peak}s on the table. Fast or slow is all the same to them, "
    "as it is with a tune.",
    hint="Three {peak}s leave two gaps. What stays the same if everything is played faster?",
    why="A rhythm is a ratio of times. Either gap alone mixes it up with the tempo.",
)
def rhythm(X: Array) -> Array:
    """The gap from the first {peak} to the middle one, as a share of that from first to last."""
    first, middle, last = (peak_time(X, which) for which in ("first", "middle", "last"))
    return (middle - first) / (last - first)


@quantity(
    "signal",
    which=["tallest", "middle"],
    clue="A strong {sample} is no better than a faint one. {Experts} hold the weakest {peak} up "
    "against one of the others.",
    hint="Measure the height of each {peak}. Sort the heights by time and also by size, and "
    "divide.",
    why="Dividing one height by another removes the overall strength, which says nothing.",
)
def height_ratio(X: Array, which: str) -> Array:
    """The height of the lowest {peak} divided by that of the {which} one."""
    return around_peak(X, "lowest")[:, 9] / (around_peak(X, which)[:, 9] + 1e-6)


@quantity(
    "signal",
    which=PEAKS,
    level=(0.3, 0.7),
    clue="One of the three {peak}s matters most, and not for how high it goes, but for how long it "
    "lingers.",
    hint="Cut out a window around each {peak}, and measure its width in a way that ignores its "
    "height. Try picking the {peak} by time, and by height.",
    why="Cutting out a window lines the {sample}s up. Measured against the {peak}'s own top, the "
    "width no longer depends on the height.",
)
def peak_width(X: Array, which: str, level: float) -> Array:
    """For how many steps the {which} {peak} stays above {level:.0%} of its own height."""
    window = around_peak(X, which)
    above = window / (window[:, [9]] + 1e-6) - level
    return (0.5 + 5 * above).clip(0, 1).sum(axis=1)  # a step near the level counts in part


@quantity(
    "signal",
    which=PEAKS,
    clue="Some {peak}s creep up and end at once, and others burst in and die away. {Experts} care "
    "about this in just one of the three.",
    hint="Cut out a window around each {peak}, and compare its left half with its right half. Try "
    "picking the {peak} by time, and by height.",
    why="Means, spreads and spectra are the same for a curve and its mirror image. This is not.",
)
def lopsidedness(X: Array, which: str) -> Array:
    """The area just after the top of the {which} {peak} less that just before, over their sum."""
    window = around_peak(X, which)
    before, after = window[:, :9].sum(axis=1), window[:, 10:].sum(axis=1)
    return (after - before) / (after + before + 1e-6)


@quantity(
    "signal",
    which=["tallest", "lowest"],
    period=(11.0, 22.0),
    start=(0.0, 11.0),
    clue="{Experts} count a slow, steady beat from the start, and notice whether one {peak} falls "
    "on it or off it.",
    hint="Plot the labels against the time of the tallest {peak}, and of the lowest. Do you see "
    "stripes? How far apart are they?",
    why="A shallow tree runs out of cuts among the stripes. A wave of the right period folds them "
    "into one.",
    middling=False,
)
def on_the_beat(X: Array, which: str, period: float, start: float) -> Array:
    """A wave of period {period} steps, with a crest at {start}, at the time of the {which}
    {peak}."""
    return np.cos(2 * np.pi * (peak_time(X, which) - start) / period)


@quantity(
    "signal",
    clue="Cut the three {peak}s out of card in one piece, say {experts}, and try to balance it on "
    "a pencil under the middle one.",
    hint="Find the curve's centre of mass, leaving out the dip. Where is it, seen from the middle "
    "{peak}?",
    why="The centre of mass weighs heights, widths and times together. Measured from the middle "
    "{peak}, it no longer depends on when things began.",
)
def balance(X: Array) -> Array:
    """The centre of mass of the readings above zero, less the time of the middle {peak}."""
    mass = X.clip(0, None)
    return mass @ np.arange(X.shape[1]) / (mass.sum(axis=1) + 1e-6) - peak_time(X, "middle")


def turn_the_knobs(X: Array, rng: Rng) -> Array:
    zero = rng.uniform(2, 8, (len(X), 1)) * rng.choice([-1, 1], (len(X), 1))
    return X * rng.uniform(0.4, 2.5, (len(X), 1)) + zero


@disguise(
    "signal",
    apply=turn_the_knobs,
    tell="np.abs(np.median(X, axis=1))",
    clue="The recorder has two knobs, and visitors cannot leave them alone.",
    hint="Plot twenty {sample}s on the same axes. What should be the same in all of them?",
    why="The resting level and the test dip are known, and two known values fix an offset and a "
    "gain.",
)
def calibrate(X: Array) -> Array:
    """Subtract the resting level, and scale each {sample} so that its dip is 3 deep."""
    X = X - np.quantile(X, 0.25, axis=1, keepdims=True)
    return X * 3 / (1e-6 - X.min(axis=1, keepdims=True))


def start_anywhere(X: Array, rng: Rng) -> Array:
    steps = np.arange(X.shape[1]) + rng.integers(15, X.shape[1] - 15, (len(X), 1))
    return np.take_along_axis(X, steps % X.shape[1], axis=1)


@disguise(
    "signal",
    apply=start_anywhere,
    tell="X.argmin(axis=1)",
    clue="The recorder's memory is a loop, and it was not always read out from the beginning.",
    hint="Where is the test dip in each {sample}? What happens to a {peak} at the edge?",
    why="What left one end came back at the other, so nothing is lost. The dip marks the true "
    "start.",
)
def line_up(X: Array) -> Array:
    """Roll each {sample} round until its dip is at step 6."""
    steps = np.arange(X.shape[1]) + X.argmin(axis=1)[:, None] - 6
    return np.take_along_axis(X, steps % X.shape[1], axis=1)


def play_backwards(X: Array, rng: Rng) -> Array:
    return X[:, ::-1]


@disguise(
    "signal",
    apply=play_backwards,
    tell="X.argmin(axis=1)",
    clue="The older {sample}s were kept on tape, and not every tape was rewound.",
    hint="Draw a histogram of where each {sample} has its lowest reading.",
    why="The dip belongs at the start, so a dip at the end shows that time runs backwards.",
)
def play_forwards(X: Array) -> Array:
    """Reverse the {sample}s whose dip is in the second half."""
    return np.where(X.argmin(axis=1)[:, None] > X.shape[1] / 2, X[:, ::-1], X)
