"""Four channels that swing and have one burst each, and a spare one that should be quiet."""

from itertools import combinations, permutations

import numpy as np

from featdojo.forge.entries import Array, Rng, disguise, quantity

PAIRS = list(combinations(range(4), 2))


def draw_samples(count: int, rng: Rng) -> Array:
    steps, each = np.arange(80), (count, 4, 1)
    angle = 2 * np.pi * (steps / rng.uniform(12, 20, (count, 1, 1)) + rng.random(each))
    size = rng.uniform(0.4, 0.7, each) * np.exp(rng.uniform(-0.7, 0.7, each) * (steps / 40 - 1))
    fade = (np.minimum(steps - 2, 77 - steps) / 5).clip(0, 1)
    bursts = np.exp(-0.5 * ((steps - rng.uniform(12, 68, each)) / 1.5) ** 2)
    X = rng.normal(0, 0.04, (count, 5, len(steps)))
    X[:, :4] += size * fade * np.sin(angle) + rng.uniform(2.8, 5.5, each) * bursts
    return X


def burst_times(X: Array) -> Array:
    """The step of the burst in each of the four working channels."""
    return X[:, :4].argmax(axis=2)


def swings(X: Array) -> Array:
    """The four working channels, with the steps around each burst set to zero."""
    near = np.abs(np.arange(X.shape[2]) - burst_times(X)[:, :, None]) <= 4
    return np.where(near, 0, X[:, :4])


@quantity(
    "channels",
    pair=PAIRS,
    clue="{Experts} keep an eye on two of the {probe}s, and count under their breath from one "
    "{burst} to the other.",
    hint="Find the time of each {probe}'s {burst}. Try the gap for every pair.",
    why="Either time alone says almost nothing, and nor does it matter which comes first.",
)
def burst_gap(X: Array, pair: tuple[int, int]) -> Array:
    """The number of steps between the {burst}s of channels {pair[0]} and {pair[1]}."""
    times = burst_times(X)
    return np.abs(times[:, pair[0]] - times[:, pair[1]])


@quantity(
    "channels",
    pair=list(permutations(range(4), 2)),
    clue="When the {burst} comes at one {probe}, {experts} look away from it, to see what another "
    "is doing at that very moment.",
    hint="Use the time of one channel's {burst} as an index into another channel. Try every pair.",
    why="One channel says when to look and the other what is there. No summary of a single channel "
    "can see that.",
)
def level_at_burst(X: Array, pair: tuple[int, int]) -> Array:
    """The reading of channel {pair[1]} at the step where channel {pair[0]} has its {burst}, clipped
    to ±1.5."""
    return X[np.arange(len(X)), pair[1], burst_times(X)[:, pair[0]]].clip(-1.5, 1.5)


@quantity(
    "channels",
    pair=PAIRS,
    clue="Never mind the {burst}s for once: two of the {probe}s may sway like dancers, or like the "
    "ends of a see-saw.",
    hint="Cut out or clip the {burst}s, which drown everything else. Then correlate every pair.",
    why="A correlation measures whether two waves keep in step, whatever their size and wherever "
    "they start.",
    middling=False,
)
def in_step(X: Array, pair: tuple[int, int]) -> Array:
    """The correlation of channels {pair[0]} and {pair[1]}, with their {burst}s cut out."""
    a, b = swings(X)[:, pair].swapaxes(0, 1)
    return (a * b).mean(axis=1) / (a.std(axis=1) * b.std(axis=1))


@quantity(
    "channels",
    pair=PAIRS,
    clue="In the gentle swaying of two of the {probe}s, one leads and the other follows. {Experts} "
    "want to know which.",
    hint="Cut out the {burst}s, and plot one channel against another. Which way round does the "
    "loop go? Or correlate one with the other a few steps later.",
    why="A plain correlation cannot tell a quarter of a turn ahead from a quarter behind. The "
    "signed area of the loop that the two channels draw can.",
    middling=False,
)
def lead(X: Array, pair: tuple[int, int]) -> Array:
    """Without the {burst}s, a[t] b[t + 1] − a[t + 1] b[t] for channels {pair[0]} and {pair[1]},
    averaged and divided by both standard deviations."""
    a, b = swings(X)[:, pair].swapaxes(0, 1)
    area = (a[:, :-1] * b[:, 1:] - a[:, 1:] * b[:, :-1]).mean(axis=1)
    return area / (a.std(axis=1) * b.std(axis=1))


@quantity(
    "channels",
    ranks={
        "first to the last": (0, 3),
        "first to the second": (0, 1),
        "second to the third": (1, 2),
        "third to the last": (2, 3),
    },
    clue="{Experts} can judge the four {burst}s with their eyes shut, without knowing which "
    "{probe} is which. They go by the pauses.",
    hint="Find the four times of the {burst}s, and sort them before you subtract.",
    why="Sorting the times makes all 24 orders of the {probe}s one case.",
)
def pause(X: Array, ranks: tuple[int, int]) -> Array:
    """With the four {burst}s in order of time, the number of steps from the {ranks}."""
    times = np.sort(burst_times(X), axis=1)
    return times[:, ranks[1]] - times[:, ranks[0]]


@quantity(
    "channels",
    rank={"second": 1, "last": 3},
    clue="Wherever the first {burst} comes, it sets the standard by which {experts} judge a later "
    "one.",
    hint="Put the four {burst}s in order of time, and compare their heights in that order.",
    why="The channel that matters changes from one {sample} to the next. `np.argsort` of the times "
    "finds it.",
)
def build_up(X: Array, rank: int) -> Array:
    """The height of the {rank} {burst} in time, divided by that of the first."""
    order = burst_times(X).argsort(axis=1, kind="stable")
    heights = np.take_along_axis(X[:, :4].max(axis=2), order, axis=1)
    return heights[:, rank] / (heights[:, 0] + 1e-6)


@quantity(
    "channels",
    channel=[0, 1, 2, 3],
    clue="At one {probe}, {experts} ignore the {burst} and ask whether the swaying is waking up or "
    "going to sleep.",
    hint="Cut out the {burst}s. For each channel, compare the size of the swing early and late.",
    why="The size of a wave is its standard deviation, and a ratio of two windows shows its trend.",
)
def growth(X: Array, channel: int) -> Array:
    """Without its {burst}, the log of channel {channel}'s standard deviation in the second half
    over that in the first."""
    early, late = np.split(swings(X)[:, channel], 2, axis=1)
    return np.log(late.std(axis=1) / early.std(axis=1))


@quantity(
    "channels",
    clue="Between the {burst}s, the four {probe}s may all pull together, or undo each other's "
    "work.",
    hint="Cut out the {burst}s and add the four channels up. How large is the sum, for its parts?",
    why="Waves in step add up and others cancel, so one sum does the work of six correlations.",
)
def unison(X: Array) -> Array:
    """Without the {burst}s, the standard deviation of the four channels' sum, divided by the sum
    of their standard deviations."""
    waves = swings(X)
    return waves.sum(axis=1).std(axis=1) / waves.std(axis=2).sum(axis=1)


def add_shared_wave(X: Array, rng: Rng, share: float) -> Array:
    each = (len(X), 3, 1)
    angle = 2 * np.pi * (np.arange(X.shape[2]) / rng.uniform(9, 50, each) + rng.random(each))
    wave = (rng.uniform(1, 2.5, each) * np.sin(angle)).sum(axis=1, keepdims=True)
    return X + wave * np.array([1, 1, 1, 1, share])[:, None]


@disguise(
    "channels",
    apply=add_shared_wave,
    tell="X[:, 4].std(axis=1)",
    share=(0.3, 0.7),
    clue="On some days a machine ran nearby, and every cable felt it.",
    hint="The spare channel should be quiet. Where it is not, plot the others against it.",
    why="The spare channel records the disturbance alone, though more weakly. The slope of any "
    "other channel against it says by how much.",
)
def remove_shared_wave(X: Array, share: float) -> Array:
    """Where the spare channel is not quiet, divide it by {share} and subtract it from the
    others."""
    spare = X[:, [4]]
    return X - np.where(spare.std(axis=2, keepdims=True) > 0.2, spare / share, 0)


def move_plugs(X: Array, rng: Rng) -> Array:
    order = (np.arange(5) + rng.integers(1, 5, (len(X), 1))) % 5
    return np.take_along_axis(X, order[:, :, None], axis=1)


@disguise(
    "channels",
    apply=move_plugs,
    tell="X.std(axis=2).argmin(axis=1)",
    clue="The five cables end in one round plug, which fits its socket in more than one way.",
    hint="Which channel is the quiet one in each {sample}? A round plug keeps its pins in order.",
    why="The channels were moved round and not shuffled, so finding the spare one finds them all.",
)
def put_plugs_back(X: Array) -> Array:
    """Roll the channels round until the quietest is the last."""
    order = (np.arange(5) + X.std(axis=2).argmin(axis=1)[:, None] + 1) % 5
    return np.take_along_axis(X, order[:, :, None], axis=1)
