"""A table of journeys: when, where, in what wind, and with what crate."""

import numpy as np
import pandas as pd

from featdojo.forge.entries import Rng, disguise, quantity

PLACES = ["from_x", "from_y", "to_x", "to_y"]
SIDES = ["length", "width", "height"]
HEATS = ["heat1", "heat2", "heat3", "heat4"]
GAUGES = [*PLACES, "wind_speed", "weight", *SIDES, *HEATS]


def draw_samples(count: int, rng: Rng) -> pd.DataFrame:
    X = pd.DataFrame({"day": rng.integers(1, 91, count).astype(float)})
    X["depart"] = rng.uniform(0, 23.99, count)
    X["arrive"] = (X["depart"] + rng.uniform(2, 10, count)).round(2) % 24
    X[PLACES] = rng.uniform(10, 90, (count, 4)).round(2)
    X["heading"] = np.degrees(np.arctan2(X["to_x"] - X["from_x"], X["to_y"] - X["from_y"])) % 360
    X["wind_from"] = rng.uniform(0, 360, count)
    X[["wind_speed", "weight", *SIDES]] = rng.uniform(10, 90, (count, 5)).round()
    X["tape"] = X[SIDES].sum(axis=1)
    X[HEATS] = rng.uniform(28, 72, (count, 1)) + rng.uniform(-18, 18, (count, 4))
    return X


def route_length(X: pd.DataFrame) -> pd.Series:
    return np.hypot(X["to_x"] - X["from_x"], X["to_y"] - X["from_y"])


@quantity(
    "table",
    sides={
        "its volume": SIDES,
        "the area of its base": ["length", "width"],
        "the area of its front": ["width", "height"],
        "the area of its long side": ["length", "height"],
    },
    clue="The scales do not tell the whole story, and nor does the ruler. A crate of books is not "
    "a crate of pillows.",
    hint="Compare the weight with the size of the crate. Size could mean a volume or an area.",
    why="A tree cuts one column at a time, so it can only imitate a ratio with a long staircase.",
)
def load(X: pd.DataFrame, sides: list[str]) -> pd.Series:
    """The crate's weight divided by {sides}."""
    return X["weight"] / X[sides].prod(axis=1, skipna=False)


@quantity(
    "table",
    power=(0.7, 1.5),
    clue="Long routes can go well, and so can short ones. What {experts} ask is whether the "
    "{sample} was made in a hurry.",
    hint="No column says how far it was or how long it took, but both can be worked out. What "
    "happens at midnight?",
    why="Six columns go into one speed, which the power only fine-tunes. A plain difference of "
    "clock times is 24 hours out whenever midnight falls in between.",
)
def pace(X: pd.DataFrame, power: float) -> pd.Series:
    """The straight distance, divided by the hours under way to the power {power}."""
    hours = (X["arrive"] - X["depart"]) % 24  # the remainder, for those that run past midnight
    return route_length(X) / hours.clip(lower=0.01) ** power


@quantity(
    "table",
    angle=range(0, 180),
    clue="The same wind that helps one {sample} can spoil another that is going a different way.",
    hint="Work out where the wind comes from as felt on board, and remember that 359° is next to "
    "0°. Plot that against the wind's speed.",
    why="Only the difference of the two directions matters. Its cosine has no jump at 360°, and "
    "times the speed it is the part of the wind that pushes along one line.",
)
def push_of_wind(X: pd.DataFrame, angle: int) -> pd.Series:
    """The wind's speed times the cosine of `wind_from` − `heading` − {angle}°."""
    return X["wind_speed"] * np.cos(np.radians(X["wind_from"] - X["heading"] - angle))


@quantity(
    "table",
    period=(2.2, 4.8),
    start=(0.0, 2.2),
    clue="Good and bad spells for setting out come round every few days, as regular as the tide "
    "and with no regard for the week.",
    hint="Join the day and the hour of departure into one time. Try many periods, in fine steps, "
    "and plot the labels against the remainder.",
    why="Along the calendar a tree needs two cuts for every cycle. Folded by the right period, all "
    "the cycles lie on top of each other.",
    middling=False,
)
def tide(X: pd.DataFrame, period: float, start: float) -> pd.Series:
    """A wave of period {period} days in `day` + `depart` / 24, with a crest at {start}."""
    return np.cos(2 * np.pi * (X["day"] + X["depart"] / 24 - start) / period)


@quantity(
    "table",
    share=(0.35, 0.65),
    x=(38.0, 62.0),
    y=(38.0, 62.0),
    clue="One patch of the map has weather of its own. It is not where a {sample} starts or ends "
    "that counts, but where it is in between.",
    hint="Plot the middle of each route on the map, coloured by label.",
    why="A round patch takes a tree many straight cuts, and the distance from its centre takes "
    "one.",
)
def distance_from_patch(X: pd.DataFrame, share: float, x: float, y: float) -> pd.Series:
    """The distance from ({x}, {y}) to the point {share:.0%} of the way along the route."""
    east = X["from_x"] + share * (X["to_x"] - X["from_x"])
    north = X["from_y"] + share * (X["to_y"] - X["from_y"])
    return np.hypot(east - x, north - y)


@quantity(
    "table",
    ranks={
        "longest side divided by its shortest": (2, 0),
        "longest side divided by its middle one": (2, 1),
        "middle side divided by its shortest": (1, 0),
    },
    clue="Crates are loaded any way up, and size is no trouble. But a pole, a plank and a cube do "
    "not travel alike.",
    hint="It should not matter which side is called the length. Sort the three, then compare them.",
    why="Sorting makes the six ways to name the sides one case, and dividing removes the size.",
)
def proportion(X: pd.DataFrame, ranks: tuple[int, int]) -> pd.Series:
    """The crate's {ranks}."""
    sides = np.sort(X[SIDES], axis=1)
    return sides[:, ranks[0]] / sides[:, ranks[1]]


@quantity(
    "table",
    sign={"rise": 1, "fall": -1},
    clue="Some motors run hot and some cool, and neither minds. What a motor remembers is one "
    "sudden change, and up is not the same as down.",
    hint="Take the differences between one checkpoint and the next. It may not matter at which "
    "checkpoint a thing happens.",
    why="Differences remove each motor's own level, and their maximum forgets when it happened.",
)
def sharpest_change(X: pd.DataFrame, sign: int) -> pd.Series:
    """The largest {sign} in the motor's heat from one checkpoint to the next."""
    return (sign * np.diff(X[HEATS], axis=1)).max(axis=1)


@quantity(
    "table",
    sides={"front": ["width", "height"], "long side": ["length", "height"]},
    power=(1.0, 2.0),
    clue="The crate rides outside, where a light one can turn into a kite.",
    hint="What makes a kite fly? Take logarithms of the columns that might matter, so that "
    "products become sums, and see how each leans on the label.",
    why="Force grows with area and speed, and weight resists it. Each column alone says a little, "
    "and their product says it all.",
)
def lift(X: pd.DataFrame, sides: list[str], power: float) -> pd.Series:
    """The area of the crate's {sides} times the wind's speed to the power {power}, over weight."""
    return X[sides].prod(axis=1, skipna=False) * X["wind_speed"] ** power / X["weight"]


@quantity(
    "table",
    column={"departure": "depart", "arrival": "arrive"},
    angle=range(0, 180),
    clue="The sun goes once round the sky each day, even when it is out of sight. At one end of "
    "the {sample}, it matters where you have it: ahead, behind or to one side.",
    hint="A time of day is an angle too: 15° for each hour. Plot the heading against each time, "
    "coloured by label.",
    why="A clock and a compass are both circles. In the same unit they can be subtracted, and the "
    "cosine removes the jump at 360°.",
    middling=False,
)
def side_of_sun(X: pd.DataFrame, column: str, angle: int) -> pd.Series:
    """The cosine of `heading` − 15° × the hour of {column} − {angle}°."""
    return np.cos(np.radians(X["heading"] - 15 * X[column] - angle))


@quantity(
    "table",
    end={"start": ["from_x", "from_y"], "end": ["to_x", "to_y"]},
    x=(32.0, 68.0),
    y=(32.0, 68.0),
    clue="A lone mountain stands somewhere on the map. At one end of the route, you are either in "
    "its shelter or you are not.",
    hint="Take only the {sample}s with a north wind, and plot their starts and their ends on the "
    "map, coloured by label. Then do the same for an east wind.",
    why="Neither the place nor the wind says anything alone. The angle between the wind and the "
    "way to the mountain does.",
    middling=False,
)
def shelter(X: pd.DataFrame, end: list[str], x: float, y: float) -> pd.Series:
    """The cosine of `wind_from` less the bearing from the route's {end} to ({x}, {y})."""
    bearing = np.arctan2(x - X[end[0]], y - X[end[1]])
    return np.cos(np.radians(X["wind_from"]) - bearing)


@quantity(
    "table",
    x=(32.0, 68.0),
    y=(32.0, 68.0),
    clue="Somewhere on the map stands a beacon. {Experts} ask on which hand you had it, and how "
    "far off.",
    hint="Take only the {sample}s that head north, and plot their routes, coloured by label. Then "
    "those that head east. Look up the *cross product*.",
    why="A cross product gives the distance from a line, with a sign for left and right.",
    middling=False,
)
def passing_side(X: pd.DataFrame, x: float, y: float) -> pd.Series:
    """How far the point ({x}, {y}) lies to the right of the route's line. Left is negative."""
    heading = np.radians(X["heading"])
    return (x - X["from_x"]) * np.cos(heading) - (y - X["from_y"]) * np.sin(heading)


@quantity(
    "table",
    period=(6.0, 11.0),
    start=(0.0, 6.0),
    clue="The motor runs rough and smooth by turns, again and again as the kilometres go by. What "
    "counts is how it is running at the end.",
    hint="Work out the length of each route, and plot the share of each label against it, in "
    "narrow bins. How far apart are the stripes?",
    why="The stripes show only in the distance, which is no column. A wave of the right period "
    "folds them into one.",
    middling=False,
)
def rough_running(X: pd.DataFrame, period: float, start: float) -> pd.Series:
    """A wave of period {period} km in the route's length, with a crest at {start}."""
    return np.cos(2 * np.pi * (route_length(X) - start) / period)


def use_other_unit(X: pd.DataFrame, rng: Rng, columns: list[str], factor: float) -> pd.DataFrame:
    return X.assign(**{column: X[column] * factor for column in columns})


@disguise(
    "table",
    apply=use_other_unit,
    tell="X[{columns!r}].max(axis=1)",
    columns=[["weight"], ["wind_speed"], ["height"], ["to_x", "to_y"], ["heat2"], ["heat3"]],
    factor=(11.0, 30.0),
    clue="The log was pieced together from two offices, which never agreed on how to measure "
    "things.",
    hint="Draw a histogram of every column. Where there are two groups, how do their smallest "
    "values compare, and their largest?",
    why="Both ends of the upper group are the same multiple of the lower group's, so it is a unit.",
)
def to_one_unit(X: pd.DataFrame, columns: list[str], factor: float) -> pd.DataFrame:
    """Divide the values above 100 in {columns} by {factor}."""
    return X.assign(**{name: X[name].where(X[name] <= 100, X[name] / factor) for name in columns})


def move_zero(X: pd.DataFrame, rng: Rng, columns: list[str], zero: float) -> pd.DataFrame:
    return X.assign(**{column: X[column] + zero for column in columns})


@disguise(
    "table",
    apply=move_zero,
    tell="X[{columns!r}].max(axis=1)",
    columns=[["day"], ["weight"], ["width"], ["from_x", "from_y"], ["heat1", "heat2"]],
    zero=range(110, 400),
    clue="Not everyone who kept the log started counting from the same place.",
    hint="Look for a histogram with two groups of the same width. How far apart are they?",
    why="Two groups of equal width differ by an offset, which their edges give away.",
)
def to_one_zero(X: pd.DataFrame, columns: list[str], zero: float) -> pd.DataFrame:
    """Subtract {zero} from the values above 100 in {columns}."""
    return X.assign(**{name: X[name].where(X[name] <= 100, X[name] - zero) for name in columns})


def write_as_clock(X: pd.DataFrame, rng: Rng, column: str) -> pd.DataFrame:
    return X.assign(**{column: X[column] // 1 * 100 + X[column] % 1 * 60 // 1})


@disguise(
    "table",
    apply=write_as_clock,
    tell="X[{column!r}]",
    column=["depart", "arrive"],
    clue="Some entries were copied straight from the display of a digital watch.",
    hint="A day has 24 hours. Print the times that are larger, and look at their last two digits.",
    why="1345 is a quarter to two. Its last two digits count to 60, so dividing by 100 is not "
    "enough.",
)
def to_hours(X: pd.DataFrame, column: str) -> pd.DataFrame:
    """Read values above 24 in `{column}` as hours and minutes: 1345 is 13.75."""
    time = X[column]
    return X.assign(**{column: time.where(time <= 24, time // 100 + time % 100 / 60)})


def use_radians(X: pd.DataFrame, rng: Rng) -> pd.DataFrame:
    return X.assign(heading=np.radians(X["heading"]), wind_from=np.radians(X["wind_from"]))


@disguise(
    "table",
    apply=use_radians,
    tell="X[['heading', 'wind_from']].max(axis=1)",
    clue="For a while the compass was read by a program that a mathematician wrote.",
    hint="Surprisingly many {sample}s head almost due north. What is the largest heading among "
    "them?",
    why="Those directions stop at 6.28, which is a full turn in radians.",
)
def to_degrees(X: pd.DataFrame) -> pd.DataFrame:
    """Where both directions are below 6.3, turn them from radians into degrees."""
    factor = np.where((X["heading"] < 6.3) & (X["wind_from"] < 6.3), 180 / np.pi, 1)
    return X.assign(heading=X["heading"] * factor, wind_from=X["wind_from"] * factor)


def lose_a_side(X: pd.DataFrame, rng: Rng) -> pd.DataFrame:
    lost = rng.integers(0, 3, len(X))
    return X.assign(**{side: X[side].where(lost != at) for at, side in enumerate(SIDES)})


@disguise(
    "table",
    apply=lose_a_side,
    tell="X[['length', 'width', 'height']].isna().sum(axis=1)",
    clue="Rain has washed out a number here and there. Luckily, the log says some things twice.",
    hint="Count the missing values in each column. In the complete rows, how does `tape` relate to "
    "the sides?",
    why="An average would be a guess, but a column that sums up others gives the value back "
    "exactly.",
)
def fill_in_side(X: pd.DataFrame) -> pd.DataFrame:
    """Replace a missing side by `tape` less the other two sides."""
    missing = X["tape"] - X[SIDES].sum(axis=1)
    return X.assign(**{side: X[side].fillna(missing) for side in SIDES})


def slip_columns(X: pd.DataFrame, rng: Rng, places: int) -> pd.DataFrame:
    return pd.DataFrame(np.roll(X, places, axis=1), X.index, X.columns)


@disguise(
    "table",
    apply=slip_columns,
    tell="X['day'] % 1",
    places=[1, 2, 3, 4],
    clue="Some pages of the log were printed with the columns starting in the wrong place.",
    hint="A day should be a whole number. In the rows where it is not, which column looks like the "
    "day?",
    why="Whole numbers and ranges are a column's fingerprints, and show how far the row has moved.",
)
def realign(X: pd.DataFrame, places: int) -> pd.DataFrame:
    """Where `day` is not a whole number, roll the row to the left by {places}."""
    is_whole = np.asarray(X[["day"]] % 1 == 0)
    return pd.DataFrame(np.where(is_whole, X, np.roll(X, -places, axis=1)), X.index, X.columns)


def lose_decimal_points(X: pd.DataFrame, rng: Rng, share: float) -> pd.DataFrame:
    factors = np.where(rng.random(X[GAUGES].shape) < share, 10, 1)
    return X.assign(**X[GAUGES] * factors)


@disguise(
    "table",
    apply=lose_decimal_points,
    tell="X.filter(regex='_[xy]|heat').max(axis=1)",
    share=(0.4, 0.6),
    clue="Part of the log was typed in by someone who was careless with the decimal point.",
    hint="Draw the histograms on a logarithmic axis. Where does each column end, and where does it "
    "start again?",
    why="True values span less than a factor of ten, so every slip can be seen and put right.",
)
def mend_decimal_points(X: pd.DataFrame) -> pd.DataFrame:
    """Divide by 10 the places, sizes, weights, wind speeds and heats that are 100 or more."""
    return X.assign(**X[GAUGES].mask(X[GAUGES] >= 100, X[GAUGES] / 10))


def add_dashes(X: pd.DataFrame, rng: Rng) -> pd.DataFrame:
    return X * rng.choice([-1, 1], X.shape)


@disguise(
    "table",
    apply=add_dashes,
    tell="X.min(axis=1)",
    clue="The older pages were read by a scanner, which did not know what to make of the ruled "
    "lines.",
    hint="Which columns could ever be negative? Compare the two halves of each histogram.",
    why="The negative half is a mirror image of the positive one, so the signs mean nothing.",
)
def drop_signs(X: pd.DataFrame) -> pd.DataFrame:
    """Take the absolute value of every number."""
    return X.abs()
