"""A set of points: two pegs, then in any order an oval ring with a gap and a huddle inside it."""

import numpy as np

from featdojo.forge.entries import Array, Rng, disguise, quantity


def draw_samples(count: int, rng: Rng) -> Array:
    tilt, side = np.exp(2j * np.pi * rng.random((2, count, 1)))
    turns = np.linspace(0, 1, 20) * rng.uniform(0.72, 0.87, (count, 1)) + rng.random((count, 1))
    angle = 2 * np.pi * (turns + rng.normal(0, 0.005, turns.shape))
    stretch = rng.uniform(1, 1.35, (count, 1))
    ring = (np.cos(angle) * stretch + 1j * np.sin(angle) / stretch) * tilt
    ring *= rng.normal(1, 0.03, ring.shape)
    scatter = rng.normal(size=(count, 5)) + 1j * rng.normal(size=(count, 5))
    huddle = rng.uniform(0.08, 0.45, (count, 1)) * side
    huddle = huddle + rng.uniform(0.02, 0.07, (count, 1)) * scatter
    points = rng.permuted(np.hstack([ring, huddle]), axis=1) * rng.uniform(7, 13, (count, 1))
    points = np.hstack([np.tile([0, 10j], (count, 1)), points])
    return np.stack([points.real, points.imag], axis=2)


def ring_and_huddle(X: Array) -> tuple[Array, Array]:
    """Both as complex numbers x + iy. The huddle is the five points that are closest together."""
    points = X[:, 2:, 0] + 1j * X[:, 2:, 1]
    apart = np.abs(points[:, :, None] - points[:, None, :])
    heart = np.sort(apart, axis=2)[:, :, 4].argmin(axis=1)
    order = apart[np.arange(len(X)), heart].argsort(axis=1)
    points = np.take_along_axis(points, order, axis=1)
    return points[:, 5:], points[:, :5]


def find_gap(ring: Array) -> tuple[Array, Array]:
    """The width and the direction of the ring's widest gap, as angles seen from (0, 0)."""
    angles = np.sort(np.angle(ring), axis=1)
    widths = np.diff(angles, axis=1, append=angles[:, :1] + 2 * np.pi)
    widest = np.arange(len(ring)), widths.argmax(axis=1)
    return widths[widest], angles[widest] + widths[widest] / 2


@quantity(
    "points",
    clue="Large or small, a ring may be a wheel or an egg, and {experts} see the difference at "
    "once.",
    hint="Set the huddle aside. How far from the middle peg are the nearest and the farthest "
    "{point}s of the ring?",
    why="A ratio of two lengths describes the shape, whatever the ring's size and direction.",
)
def ring_ovalness(X: Array) -> Array:
    """In the ring, the mean of the three largest distances from the middle, over that of the
    three smallest."""
    radii = np.sort(np.abs(ring_and_huddle(X)[0]), axis=1)
    return radii[:, -3:].mean(axis=1) / radii[:, :3].mean(axis=1)


@quantity(
    "points",
    angle=range(0, 180),
    clue="Few rings are quite round. {Experts} walk along the longest way across, compass in hand, "
    "and the more drawn out the ring, the more they make of it.",
    hint="Set the huddle aside. In which direction does the ring reach farthest from the middle, "
    "and by how much? Plot one against the other. Opposite directions are the same here.",
    why="An axis looks the same after half a turn, so its direction enters as twice the angle. A "
    "round ring then scores near zero, whichever way it lies.",
    middling=False,
)
def long_axis(X: Array, angle: int) -> Array:
    """How much the ring bulges along {angle}°, where east is 0° and north is 90°: divide each
    {point}'s distance from the middle by the ring's mean, subtract 1, multiply by the cosine of
    twice (its direction − {angle}°), and average."""
    ring = ring_and_huddle(X)[0]
    bulge = np.abs(ring) / np.abs(ring).mean(axis=1, keepdims=True) - 1
    return (bulge * np.cos(2 * (np.angle(ring) - np.radians(angle)))).mean(axis=1)


@quantity(
    "points",
    clue="Stand at the middle peg, say {experts}, and see how much of the horizon is open.",
    hint="Set the huddle aside, and sort the ring's {point}s by their angle from the middle. Do "
    "not forget the step from the last back to the first.",
    why="The {point}s come in no order. Sorting by angle makes neighbours of them, and the gap is "
    "then the largest difference.",
)
def opening(X: Array) -> Array:
    """The angle of the ring's widest gap, seen from the middle, in degrees."""
    return np.degrees(find_gap(ring_and_huddle(X)[0])[0])


@quantity(
    "points",
    angle=range(0, 180),
    clue="Every ring has a door, and as with a house it matters what the door looks out on.",
    hint="Sort the ring's {point}s by their angle from the middle, and find the widest gap. In "
    "which direction is it?",
    why="An angle jumps from 360° to 0°. Its cosine, taken from the right direction, does not.",
    middling=False,
)
def outlook(X: Array, angle: int) -> Array:
    """The cosine of the direction of the ring's gap, less {angle}°. East is 0° and north is 90°."""
    return np.cos(find_gap(ring_and_huddle(X)[0])[1] - np.radians(angle))


@quantity(
    "points",
    power=(0.6, 1.0),
    clue="The huddle may sit like the hub of a wheel, or wander off toward the rim.",
    hint="The huddle is the five {point}s that are closest together. How far is it from the middle "
    "peg, for a ring of that size?",
    why="Distances to neighbours pick out the huddle, in whatever order the {point}s come.",
)
def off_centre(X: Array, power: float) -> Array:
    """The huddle's distance from the middle, over the ring's mean radius to the power {power}."""
    ring, huddle = ring_and_huddle(X)
    return np.abs(huddle.mean(axis=1)) / np.abs(ring).mean(axis=1) ** power


@quantity(
    "points",
    clue="{Experts} hardly glance at the ring. They step inside, to see how much elbow room the "
    "huddle has.",
    hint="Work out the distance between every two {point}s. The five that are closest together are "
    "the huddle: how close?",
    why="The huddle is a small part of the whole, so overall spreads miss it. Distances between "
    "neighbours do not.",
)
def elbow_room(X: Array) -> Array:
    """The mean distance of the huddle's five {point}s from their own centre."""
    huddle = ring_and_huddle(X)[1]
    return np.abs(huddle - huddle.mean(axis=1, keepdims=True)).mean(axis=1)


@quantity(
    "points",
    angle=range(0, 180),
    clue="{Experts} need no compass. They come in by the gap, and look on which side of the middle "
    "the huddle lies.",
    hint="Find the direction of the gap and that of the huddle, both from the middle peg. Turn "
    "each {sample} so that the gap is always on the same side.",
    why="Each direction alone is random. Their difference stays the same when the whole is turned.",
    middling=False,
)
def seat(X: Array, angle: int) -> Array:
    """The cosine of the huddle's direction less the gap's direction less {angle}°."""
    ring, huddle = ring_and_huddle(X)
    return np.cos(np.angle(huddle.mean(axis=1)) - find_gap(ring)[1] - np.radians(angle))


def move_origin(X: Array, rng: Rng) -> Array:
    return X + rng.normal(0, 15, (len(X), 1, 2))


@disguise(
    "points",
    apply=move_origin,
    tell="np.hypot(X[:, 0, 0], X[:, 0, 1])",
    clue="Some teams measured from wherever they had put down their bags.",
    hint="Print the first peg of twenty {sample}s. Where should it be?",
    why="The mean of the {point}s is pulled about by the gap and the huddle. The peg is exact.",
)
def centre(X: Array) -> Array:
    """Subtract the first peg from every point."""
    return X - X[:, :1]


def zoom(X: Array, rng: Rng) -> Array:
    return X * rng.uniform(1.6, 5, (len(X), 1, 1)) ** rng.choice([-1, 1], (len(X), 1, 1))


@disguise(
    "points",
    apply=zoom,
    tell="np.abs(np.linalg.norm(X[:, 1] - X[:, 0], axis=1) - 10)",
    clue="Some {sample}s were traced from photographs, taken from who knows what height.",
    hint="How far apart are the two pegs in each {sample}?",
    why="Rings truly differ in size, so their own size is no ruler. The pegs are one.",
)
def rescale(X: Array) -> Array:
    """Scale each {sample} so that its pegs are 10 apart."""
    return X * 10 / np.linalg.norm(X[:, 1] - X[:, 0], axis=1)[:, None, None]


def turn(X: Array, rng: Rng) -> Array:
    points = (X[..., 0] + 1j * X[..., 1]) * np.exp(1j * rng.uniform(0.8, 5.5, (len(X), 1)))
    return np.stack([points.real, points.imag], axis=2)


@disguise(
    "points",
    apply=turn,
    tell="X[:, 1, 1] - X[:, 0, 1]",
    clue="Not every team remembered to bring a compass.",
    hint="In which direction does the second peg lie from the first?",
    why="The pegs show where north is. Multiplying by a complex number turns all points at once.",
)
def face_north(X: Array) -> Array:
    """Turn each {sample} so that its second peg is due north of the first."""
    points = X[..., 0] + 1j * X[..., 1]
    points = points * 1j * np.exp(-1j * np.angle(points[:, [1]] - points[:, [0]]))
    return np.stack([points.real, points.imag], axis=2)


def keep_adding(X: Array, rng: Rng) -> Array:
    return X.cumsum(axis=1)


@disguise(
    "points",
    apply=keep_adding,
    tell="np.abs(X).max(axis=(1, 2))",
    clue="One team's measuring wheel was never set back to zero between one point and the next.",
    hint="Some {sample}s look like a ramble and not like a ring. Plot the steps from each row to "
    "the next.",
    why="Those rows are running totals, and differences undo a running total.",
)
def undo_totals(X: Array) -> Array:
    """Take the differences between rows wherever that brings the farthest point closer in."""
    steps = np.diff(X, axis=1, prepend=0)
    reach, reach_of_steps = (np.linalg.norm(A, axis=2).max(axis=1) for A in (X, steps))
    return np.where((reach_of_steps < reach)[:, None, None], steps, X)


def write_as_polar(X: Array, rng: Rng, full_turn: int) -> Array:
    bearing = np.arctan2(X[..., 0], X[..., 1]) / (2 * np.pi) % 1 * full_turn
    return np.stack([np.hypot(X[..., 0], X[..., 1]), bearing], axis=2)


@disguise(
    "points",
    apply=write_as_polar,
    tell="X.min(axis=(1, 2))",
    full_turn=[360, 400, 640],
    clue="One team had no grid, only a long tape and a dial to sight along.",
    hint="Some {sample}s have no negative number. What range has each of their columns, and what "
    "do they say for the second peg?",
    why="Those are distances and bearings. The largest bearing shows what a full turn is.",
)
def to_grid(X: Array, full_turn: int) -> Array:
    """Read {sample}s without negative numbers as distance and bearing, clockwise from north, with
    {full_turn} to a full turn."""
    angle = X[..., 1] * 2 * np.pi / full_turn
    grid = X[..., :1] * np.stack([np.sin(angle), np.cos(angle)], axis=2)
    return np.where(X.min(axis=(1, 2), keepdims=True) >= 0, grid, X)
