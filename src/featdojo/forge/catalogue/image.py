"""A small image: three oval spots on a grey ground, and a black mark in the top left corner."""

import numpy as np
from scipy.ndimage import maximum_filter, median_filter

from featdojo.forge.entries import Array, Rng, disguise, quantity

SPOTS = {"brightest": 0, "second brightest": 1, "faintest": 2}
PAIRS = {
    "brightest to the second brightest": (0, 1),
    "brightest to the faintest": (0, 2),
    "second brightest to the faintest": (1, 2),
}


def draw_samples(count: int, rng: Rng) -> Array:
    tries = rng.uniform(3.5, 15.5, (count, 40, 3, 2))
    is_clear = np.linalg.norm(tries - np.roll(tries, 1, axis=2), axis=3).min(axis=2) > 5.5
    places = tries[np.arange(count), is_clear.argmax(axis=1)]
    down = np.arange(20)[:, None] - places[:, :, 0, None, None]
    right = np.arange(20) - places[:, :, 1, None, None]
    tilt, stretch = rng.uniform(0, np.pi, (count, 3, 1, 1)), rng.uniform(1, 1.5, (count, 3, 1, 1))
    along = (right * np.cos(tilt) + down * np.sin(tilt)) / stretch
    across = (down * np.cos(tilt) - right * np.sin(tilt)) * stretch
    heights = rng.uniform((68, 46, 28), (78, 54, 35), (count, 3))[:, :, None, None]
    X = 20 + (heights * np.exp(-(along**2 + across**2) / 2.9)).sum(axis=1)
    X[:, :2, :2] = 0
    return (X + rng.normal(0, 0.6, X.shape)).round()


def find_spots(X: Array) -> tuple[Array, Array]:
    """The rows and the columns of the three spots, the brightest first."""
    pixels = np.arange(X[0].size).reshape(X[0].shape)
    X = X - pixels * 1e-4  # so that two equal pixels do not both count as a top
    tops = np.where(maximum_filter(X, size=(1, 5, 5)) == X, X, -np.inf).reshape(len(X), -1)
    return np.divmod(np.argsort(-tops, axis=1)[:, :3], X.shape[2])


def stretch_of(X: Array, which: int) -> tuple[Array, Array]:
    """How far one spot is drawn out: across rather than down, and along the falling diagonal."""
    rows, columns = (place[:, which, None, None] for place in find_spots(X))
    down, right = np.mgrid[-2:3, -2:3]
    patch = X[np.arange(len(X))[:, None, None], (rows + down) % 20, (columns + right) % 20]
    light = patch - np.median(X, axis=(1, 2), keepdims=True)
    light = light / (light.sum(axis=(1, 2), keepdims=True) + 1e-6)
    down = down - (light * down).sum(axis=(1, 2), keepdims=True)
    right = right - (light * right).sum(axis=(1, 2), keepdims=True)
    across = (light * (right**2 - down**2)).sum(axis=(1, 2))
    return across, (light * 2 * right * down).sum(axis=(1, 2))


@quantity(
    "image",
    pair=PAIRS,
    clue="Two of the {spot}s keep company, or keep out of each other's way. {Experts} can tell "
    "however the picture is held.",
    hint="Find the three {spot}s as local maxima, and put them in order of brightness. Then take a "
    "ruler to them.",
    why="A distance stays the same wherever the pair lies and however it is turned. No pixel does.",
)
def spot_distance(X: Array, pair: tuple[int, int]) -> Array:
    """The distance from the {pair} {spot}."""
    rows, columns = (place[:, pair[1]] - place[:, pair[0]] for place in find_spots(X))
    return np.hypot(rows, columns)


@quantity(
    "image",
    clue="{Experts} think of the three {spot}s as fence posts, and ask how many sheep would fit.",
    hint="Find the three {spot}s as local maxima. What do three points enclose?",
    why="The cross product of two sides is twice the triangle's area, whichever corner comes "
    "first.",
)
def enclosed_area(X: Array) -> Array:
    """The area of the triangle between the three {spot}s."""
    down, right = (place[:, 1:] - place[:, :1] for place in find_spots(X))
    return np.abs(down[:, 0] * right[:, 1] - down[:, 1] * right[:, 0]) / 2


@quantity(
    "image",
    clue="{Experts} follow the {spot}s with a finger, from bright to faint, and note how wide a "
    "sweep it makes. To them, a {sample} and its mirror image are not alike at all.",
    hint="Put the three {spot}s in order of brightness. Does the path through them turn left or "
    "right, and round how much? The *cross product* says both.",
    why="Distances cannot tell a shape from its mirror image. The sign of a cross product can.",
    middling=False,
)
def handedness(X: Array) -> Array:
    """The cross product of the arrows from the brightest {spot} to the second and to the third."""
    down, right = (place[:, 1:] - place[:, :1] for place in find_spots(X))
    return down[:, 0] * right[:, 1] - down[:, 1] * right[:, 0]


@quantity(
    "image",
    pair=PAIRS,
    angle=range(0, 180),
    clue="Two of the {spot}s make a compass needle, and {experts} look where it points.",
    hint="Put the three {spot}s in order of brightness. For each pair, plot the arrow from one to "
    "the other as a point, coloured by label.",
    why="An angle jumps from 360° to 0°. Its cosine, taken from the right direction, does not.",
    middling=False,
)
def needle(X: Array, pair: tuple[int, int], angle: int) -> Array:
    """The cosine of the direction from the {pair} {spot}, less {angle}°. Right is 0° and down is
    90°."""
    down, right = (place[:, pair[1]] - place[:, pair[0]] for place in find_spots(X))
    return np.cos(np.arctan2(down, right) - np.radians(angle))


@quantity(
    "image",
    which=SPOTS,
    clue="Imagine standing on one of the {spot}s, say {experts}. Could you see both of the others "
    "without turning your head?",
    hint="The three {spot}s make a triangle. Put them in order of brightness, and work out its "
    "angles.",
    why="An angle describes the triangle's shape, whatever its size, place and direction.",
)
def corner_angle(X: Array, which: int) -> Array:
    """The triangle's angle at the {which} {spot}, in degrees."""
    down, right = (np.delete(place, which, axis=1) - place[:, [which]] for place in find_spots(X))
    directions = np.arctan2(down, right)
    return np.degrees(np.arccos(np.cos(directions[:, 0] - directions[:, 1])))


@quantity(
    "image",
    which=SPOTS,
    clue="{Experts} put a lens over just one {spot}. Is it a pea, or a grain of rice?",
    hint="Cut out a patch around each {spot}, and take off the background. Treat its light as a "
    "cloud of points: how does the cloud spread in each direction?",
    why="Second moments describe an oval. Combined like this, they ignore which way it lies.",
)
def ovalness(X: Array, which: int) -> Array:
    """For the light in 5 × 5 pixels around the {which} {spot}: the variance along its long axis
    less that along its short one."""
    return np.hypot(*stretch_of(X, which))


@quantity(
    "image",
    which=SPOTS,
    angle=range(0, 180),
    clue="The {spot}s are seldom quite round. One of them is a weather vane, and the longer it is "
    "drawn out, the more it has to say.",
    hint="Cut out a patch around each {spot}. Compare how its light spreads across and down, and "
    "along the two diagonals.",
    why="An oval looks the same after half a turn, so its direction enters as twice the angle.",
    middling=False,
)
def slant(X: Array, which: int, angle: int) -> Array:
    """For the light in 5 × 5 pixels around the {which} {spot}: the variance along {angle}° less
    that at right angles to it. Right is 0° and down is 90°."""
    across, diagonal = stretch_of(X, which)
    return across * np.cos(np.radians(2 * angle)) + diagonal * np.sin(np.radians(2 * angle))


def make_negative(X: Array, rng: Rng, white: int) -> Array:
    return white - X


@disguise(
    "image",
    apply=make_negative,
    tell="np.median(X, axis=(1, 2))",
    white=range(100, 140),
    clue="Some {sample}s were scanned from the print, and some from the film.",
    hint="Show twenty {sample}s with the same colour scale. Is the corner mark always the darkest?",
    why="A negative holds the same picture. The background, which is the median, tells which is "
    "which.",
)
def make_positive(X: Array, white: int) -> Array:
    """Subtract the {sample}s with a bright background from {white}."""
    return np.where(np.median(X, axis=(1, 2), keepdims=True) > white / 2, white - X, X)


def add_hot_pixels(X: Array, rng: Rng, share: float) -> Array:
    return X + (rng.random(X.shape) < share) * rng.integers(70, 120, X.shape)


@disguise(
    "image",
    apply=add_hot_pixels,
    tell="np.abs(np.diff(X)).max(axis=(1, 2))",
    share=(0.008, 0.015),
    clue="On warm days the camera sees sparks that are not there.",
    hint="A real {spot} is several pixels wide. Compare each pixel with the median of its "
    "neighbours.",
    why="A median ignores a lone wild value. Using it only where a pixel is far off keeps the "
    "{spot}s sharp.",
)
def remove_hot_pixels(X: Array) -> Array:
    """Where a pixel is over 50 above the median of its 3 × 3 neighbourhood, use that median."""
    median = median_filter(X, size=(1, 3, 3))
    return np.where(X - median > 50, median, X)


def light_from_the_side(X: Array, rng: Rng) -> Array:
    angle, steps = rng.uniform(0, 2 * np.pi, (len(X), 1, 1)), np.arange(20) - 9.5
    slope = np.cos(angle) * steps + np.sin(angle) * steps[:, None]
    return X + (rng.uniform(4, 9, angle.shape) * slope).round()


@disguise(
    "image",
    apply=light_from_the_side,
    tell="X.std(axis=(1, 2))",
    clue="Now and then somebody left the blind open, and daylight fell in from one side.",
    hint="The background should be flat. Where it is a ramp, measure the ramp without being misled "
    "by the {spot}s.",
    why="The ramp changes which {spot} looks brightest. Most pixels are background, so a median of "
    "differences finds its slope.",
)
def level_the_light(X: Array) -> Array:
    """Subtract a ramp that is zero in the middle of the {sample}. From edge to edge, both across
    and down, it rises by the median difference between those edges."""
    steps = (np.arange(20) - 9.5) / 19
    down = np.median(X[:, -1] - X[:, 0], axis=1)[:, None, None]
    right = np.median(X[:, :, -1] - X[:, :, 0], axis=1)[:, None, None]
    return X - down * steps[:, None] - right * steps


def add_stripes(X: Array, rng: Rng, axis: int) -> Array:
    return X + np.expand_dims(rng.integers(-40, 41, (len(X), 20)), axis)


@disguise(
    "image",
    apply=add_stripes,
    tell="X.min(axis=(1, 2))",
    axis={"row": 2, "column": 1},
    clue="The scanner reads one line at a time, and on bad days its lamp flickers.",
    hint="Some {sample}s are striped. What would the background of one line be without the stripe?",
    why="Each line has its own offset. Its darker pixels are background, so they measure it.",
)
def remove_stripes(X: Array, axis: int) -> Array:
    """Shift each {axis} so that its lower quartile is 20."""
    return X - np.quantile(X, 0.25, axis=axis, keepdims=True) + 20


def turn_or_flip(X: Array, rng: Rng) -> Array:
    ways = np.stack([X[:, ::-1], X[:, :, ::-1], X[:, ::-1, ::-1]])
    return ways[rng.integers(0, 3, len(X)), np.arange(len(X))]


@disguise(
    "image",
    apply=turn_or_flip,
    tell="X[:, 0, 0]",
    clue="The {sample}s are on glass plates, which fit into the scanner face down or upside down.",
    hint="Is the black mark always in the same corner? The plates were flipped, not given quarter "
    "turns.",
    why="The mark shows how each plate lay, and two flips reach all four positions.",
)
def flip_back(X: Array) -> Array:
    """Flip each {sample} top to bottom, left to right or both, so that the mark is top left."""
    corner = X[:, [0, 0, -1, -1], [0, -1, 0, -1]].argmin(axis=1)[:, None, None]
    X = np.where(corner >= 2, X[:, ::-1], X)
    return np.where(corner % 2 == 1, X[:, :, ::-1], X)
