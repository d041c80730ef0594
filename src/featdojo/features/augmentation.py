"""Altered copies of the training inputs, for `augment` to return.

Use only changes that leave the label as it was. No list holds the original, which the judge
trains on anyway. Join two lists with +.
"""

from collections.abc import Iterable
from itertools import permutations

import numpy as np

from featdojo.features._inputs import Array, Data, listed, whole
from featdojo.features._lines import Axes, sample_axes, samples
from featdojo.features.columns import like

MOST_AXES = 4  # Five axes have 3,839 symmetries: the copies would fill the memory.


def flips(X: Data, axis: Axes = None) -> list[Data]:
    """Mirror images along every combination of the axes: 1, 3 or 7 copies for 1, 2 or 3 axes.

    Helps a tree when left and right make no difference: it learns each rule from both sides.

    >>> from featdojo.features import flips
    >>> flips([[1, 2, 3]])
    [array([[3, 2, 1]])]
    """
    values, axes = _read(X, axis)
    return _copies(X, _mirrored(values, axes)[1:])


def axis_swaps(X: Data, axis: Axes = None) -> list[Data]:
    """The axes in every other order: 1 copy for a square, 5 for a cube.

    Helps a tree, or a linear model, when no axis is special: it sees each sample from all sides.

    >>> from featdojo.features import axis_swaps
    >>> [copy.tolist() for copy in axis_swaps([[[1, 2], [3, 4]]])]
    [[[[1, 3], [2, 4]]]]
    """
    values, axes = _read(X, axis)
    return _copies(X, _swapped(values, axes)[1:])


def symmetries(X: Data, axis: Axes = None) -> list[Data]:
    """Every turn and mirror image: 7 copies for a square, 47 for a cube.

    Helps a tree when a sample has no up, left or front, and training samples are few.

    >>> from featdojo.features import symmetries
    >>> len(symmetries([[[1, 2], [3, 4]]]))
    7
    """
    values, axes = _read(X, axis)
    views = [view for swap in _swapped(values, axes) for view in _mirrored(swap, axes)]
    return _copies(X, views[1:])


def quarter_turns(X: Data, axis: Axes = None) -> list[Data]:
    """Three copies of square pictures, turned anticlockwise by 90, 180 and 270 degrees.

    Helps a tree when a picture may lie any way up, but its mirror image means something else.

    >>> from featdojo.features import quarter_turns
    >>> [copy[0].tolist() for copy in quarter_turns([[[1, 2], [3, 4]]])]
    [[[2, 4], [1, 3]], [[4, 3], [2, 1]], [[3, 1], [4, 2]]]
    """
    values, axes = _read(X, axis)
    if len(axes) > 2:
        raise ValueError(f"A turn needs two axes, not {len(axes)}. Name them, as in axis=(1, 2).")
    _check_swappable(values, axes)
    return _copies(X, (np.rot90(values, turns, (axes[0], axes[1])) for turns in (1, 2, 3)))


def shifts(X: Data, steps: int | Iterable[int] = (-1, 1), *, axis: Axes = None) -> list[Data]:
    """One copy for each of `steps` along each axis. What leaves at one end enters at the other.

    Helps a tree when patterns are slightly out of place: it stops trusting one exact position.

    >>> from featdojo.features import shifts
    >>> shifts([[0, 7, 0, 0]], [-1, 1])
    [array([[7, 0, 0, 0]]), array([[0, 0, 7, 0]])]
    """
    values, axes = _read(X, axis)
    moves = [whole(step, "steps") for step in listed(steps)]
    return [like(X, np.roll(values, move, along)) for along in axes for move in moves if move]


def _read(X: Data, axis: Axes) -> tuple[Array, tuple[int, ...]]:
    values, _ = samples(X)
    axes = sample_axes(values.shape, axis)
    if len(axes) > MOST_AXES:
        raise ValueError(
            f"{len(axes)} axes make too many copies. Name at most {MOST_AXES}, as in axis=(1, 2)."
        )
    return values, axes


def _copies(X: Data, views: Iterable[Array]) -> list[Data]:
    # Not views, or adding noise to one copy would change all the others and X.
    return [like(X, view.copy()) for view in views]


def _mirrored(values: Array, axes: tuple[int, ...]) -> list[Array]:
    views = [values]
    for axis in axes:
        backwards = (slice(None),) * axis + (slice(None, None, -1),)
        views += [view[backwards] for view in views]
    return views


def _swapped(values: Array, axes: tuple[int, ...]) -> list[Array]:
    _check_swappable(values, axes)
    swaps = (dict(zip(axes, order, strict=True)) for order in permutations(axes))
    return [values.transpose([swap.get(i, i) for i in range(values.ndim)]) for swap in swaps]


def _check_swappable(values: Array, axes: tuple[int, ...]) -> None:
    sizes = [values.shape[axis] for axis in axes]
    if len(sizes) < 2 or len(set(sizes)) > 1:
        raise ValueError(
            f"This needs two or more axes of equal length, but X has shape {values.shape} and "
            f"axis={axes} has lengths {sizes}. Name the axes that may trade places, as in "
            "axis=(1, 2). If your pictures are flattened, reshape them first."
        )
