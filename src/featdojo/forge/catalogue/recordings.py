"""Disguises for one signal and for several channels alike. Time is the last axis."""

import numpy as np
from scipy.ndimage import median_filter

from featdojo.forge.entries import Array, Rng, disguise


def add_hum(X: Array, rng: Rng, period: float) -> Array:
    each = (*X.shape[:-1], 1)
    angle = 2 * np.pi * (np.arange(X.shape[-1]) / period + rng.random(each))
    return X + rng.uniform(1.5, 3.5, each) * np.sin(angle)


@disguise(
    "signal channels",
    apply=add_hum,
    tell="np.median(np.abs(np.diff(X)), axis=-1)",
    period=(4.5, 8.5),
    clue="When the generator was running, you could hear it in the wires.",
    hint="Some {sample}s carry a fast, even wave. Average their spectra to find its period, as "
    "exactly as you can. Can you remove just that wave?",
    why="A sine and a cosine together match a wave of any phase, so a least-squares fit removes "
    "the hum and little else. Smoothing would blur the rest too.",
)
def remove_hum(X: Array, period: float) -> Array:
    """Fit a sine and a cosine of period {period} steps to each curve, and subtract them."""
    angle = 2 * np.pi * np.arange(X.shape[-1]) / period
    waves = np.stack([np.sin(angle), np.cos(angle)])
    return X - X @ np.linalg.pinv(waves) @ waves


def add_spikes(X: Array, rng: Rng, every: int) -> Array:
    steps = np.arange(X.shape[-1])
    may_spike = (steps % 3 == rng.integers(0, 3, (*X.shape[:-1], 1))) & (steps % steps[-1] > 0)
    return X + (may_spike & (rng.random(X.shape) < 3 / every)) * rng.uniform(5, 10, X.shape)


@disguise(
    "signal channels",
    apply=add_spikes,
    tell="np.abs(np.diff(X)).max(axis=-1)",
    every=range(16, 28),
    clue="In stormy weather the line crackles.",
    hint="Some readings are far from both of their neighbours. A mean would smear them out. What "
    "would a median do?",
    why="The median of three readings ignores one wild value. Using it only where a reading is far "
    "off leaves the true shapes as they are.",
)
def remove_spikes(X: Array) -> Array:
    """Where a reading is over 2 above the median of itself and its neighbours, use that median."""
    median = median_filter(X, size=3, axes=[-1])
    return np.where(X - median > 2, median, X)


def add_drift(X: Array, rng: Rng, bend: float) -> Array:
    each = (*X.shape[:-1], 1)
    rise = rng.uniform(5, 14, each) * rng.choice([-1, 1], each)
    return X + rise * np.linspace(0, 1, X.shape[-1]) ** bend


@disguise(
    "signal channels",
    apply=add_drift,
    tell="np.abs(X[..., -1])",
    bend=(1.0, 2.5),
    clue="On hot days the instruments slowly lose track of their zero.",
    hint="Every curve should end at rest. Divide those that do not by their last reading, and plot "
    "them together. Do they share a shape?",
    why="The drift always has the same shape, and the quiet end of the curve says how much of it "
    "there is.",
)
def remove_drift(X: Array, bend: float) -> Array:
    """Subtract t to the power {bend}, for t from 0 to 1, scaled to match the last readings."""
    shape = np.linspace(0, 1, X.shape[-1]) ** bend
    return X - shape * (X[..., -3:] / shape[-3:]).mean(axis=-1, keepdims=True)


def overflow(X: Array, rng: Rng, top: float, span: float) -> Array:
    return np.where(top < X, X - span, X)


@disguise(
    "signal channels",
    apply=overflow,
    tell="X.min(axis=-1)",
    top=(0.8, 1.4),
    span=(11.0, 16.0),
    clue="The older recorders have a short scale. What runs off one end of it is not lost.",
    hint="In some {sample}s the highest parts are missing, and something of their shape lies far "
    "below. How large is the jump?",
    why="A counter that overflows starts again from the bottom, so the jump is always the same.",
)
def unwrap(X: Array, span: float) -> Array:
    """Add {span} to the readings below −4."""
    return np.where(X < -4, X + span, X)
