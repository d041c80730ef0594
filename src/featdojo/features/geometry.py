"""Other coordinates for the same points. A tree cuts only at right angles to its columns."""

import math
from collections.abc import Iterable

import numpy as np

from featdojo.features._inputs import (
    Array,
    Choice,
    Data,
    brief,
    listed,
    number_columns,
    quietly,
    real,
)
from featdojo.features.columns import Columns, named


@quietly
def rotate(X: Data, degrees: float | Iterable[float] = 45, columns: Choice = None) -> Columns:
    """Two columns, measured along axes that are turned anticlockwise by each of `degrees`.

    Helps a tree when the border between the classes is straight but slanted. Give several angles
    and the tree picks the best.

    >>> from featdojo.features import rotate
    >>> rotate([[1, 2], [4, 5], [2, 1]], 45)
    along_45(x0, x1)   [2.121 6.364 2.121]
    across_45(x0, x1)  [ 0.707  0.707 -0.707]
    """
    angles = [real(value, "degrees") for value in listed(degrees)]
    subject, x, y = _plane(X, columns)
    names, results = [], []
    for angle in angles:
        # Rounded, so that a quarter turn leaves no trace of the other column.
        cos, sin = (round(wave(math.radians(angle)), 15) for wave in (math.cos, math.sin))
        names += [f"along_{angle:g}({subject})", f"across_{angle:g}({subject})"]
        results += [x * cos + y * sin, y * cos - x * sin]
    return named(names, results)


@quietly
def polar(X: Data, columns: Choice = None, *, center: Iterable[float] = (0, 0)) -> Columns:
    """The distance of each point from `center`, and its direction in degrees (-180 to 180).

    Helps a tree when the classes form rings or slices of a pie, which it could otherwise only
    piece together from many boxes. The centre itself has angle 0.

    >>> from featdojo.features import polar
    >>> polar([[5, 0], [0, 5], [-1, 0]])
    radius(x0, x1)  [5. 5. 1.]
    angle(x0, x1)   [  0.  90. 180.]
    """
    subject, x, y = _plane(X, columns)
    point = [real(value, "center") for value in listed(center)]
    if len(point) != 2:
        raise ValueError(f"center needs two numbers, as in center=(0.5, 0.5), but got {center!r}.")
    if any(point):
        subject += f" from {point[0]:g}, {point[1]:g}"
    # Adding also turns -0.0 into 0.0, which arctan2 would put on the other side of the circle.
    x, y = x + (0.0 - point[0]), y + (0.0 - point[1])
    radius, angle = np.sqrt(x * x + y * y), np.arctan2(y, x) * (180 / math.pi)
    return Columns({f"radius({subject})": radius, f"angle({subject})": angle})


@quietly
def cyclic(X: Data, period: float, columns: Choice = None) -> Columns:
    """Place values that repeat every `period` (24 hours, 360 degrees) on a circle.

    Helps a tree when the range that matters wraps around: "near midnight" takes two splits on
    the hour, but one on its cosine.

    >>> from featdojo.features import cyclic
    >>> cyclic({"hour": [23, 1, 12]}, 24)
    sin_24(hour)  [-0.259  0.259  0.   ]
    cos_24(hour)  [ 0.966  0.966 -1.   ]
    """
    length = real(period, "period")
    if length <= 0:
        raise ValueError(f"period must be above 0, such as 24 for hours, but got {length:g}.")
    names, results = [], []
    for name, column in zip(*number_columns(X, columns), strict=True):
        angle = column * (math.tau / length)
        names += [f"sin_{length:g}({name})", f"cos_{length:g}({name})"]
        results += [np.sin(angle), np.cos(angle)]
    return named(names, results)


def _plane(X: Data, choice: Choice) -> tuple[str, Array, Array]:
    names, columns = number_columns(X, choice)
    if len(names) != 2:
        raise ValueError(
            f"A point in the plane has two columns, but got {len(names)} ({brief(names)}). "
            "Choose two by name or position, as in columns=[0, 1]."
        )
    return ", ".join(names), columns[0], columns[1]
