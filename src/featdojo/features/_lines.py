"""Cut samples into lines along the chosen axes, so that all arithmetic runs along the last one."""

from collections.abc import Iterable, Sequence
from functools import lru_cache
from itertools import product
from math import prod
from typing import NamedTuple, TypeAlias

import numpy as np

from featdojo.features._inputs import Array, Data, floats, listed, numbers_with_names, whole
from featdojo.features.columns import Columns, named

Axes: TypeAlias = int | Iterable[int] | None

_LONGEST_SUBJECT = 40


def samples(X: Data) -> tuple[Array, Sequence[str] | None]:
    """X as an array with several values per sample, and its column names if it has any."""
    values, names = numbers_with_names(X)
    if values.ndim == 1:
        raise ValueError(
            f"X has shape {values.shape}: one number per sample, but this needs several. "
            "To try a single sample, pass X[:1], not X[0]."
        )
    return values, names


def sample_axes(shape: tuple[int, ...], axis: Axes) -> tuple[int, ...]:
    """The chosen axes as positive numbers. None chooses all the axes of a sample."""
    if axis is None:
        return tuple(range(1, len(shape)))
    axes = tuple(_sample_axis(shape, whole(number, "axis")) for number in listed(axis))
    if not axes or len(set(axes)) < len(axes):
        raise ValueError(f"axis={axis!r} must name one or more axes, each only once.")
    return axes


def one_axis(shape: tuple[int, ...], axis: Axes) -> int:
    """The axis along which order matters. Guessing it would give nonsense without a sign."""
    axes = sample_axes(shape, axis)
    if len(axes) > 1:
        raise ValueError(f"Say along which one axis to work. {_offer(shape)}")
    return axes[0]


def _sample_axis(shape: tuple[int, ...], axis: int) -> int:
    if axis in (0, -len(shape)):
        raise ValueError(
            f"axis={axis} runs across the samples, so one sample's features would depend on the "
            f"others. {_offer(shape)} To learn from all training samples, use fit(X)."
        )
    if abs(axis) >= len(shape):
        raise ValueError(f"There is no axis {axis}. {_offer(shape)}")
    return axis % len(shape)


def _offer(shape: tuple[int, ...]) -> str:
    options = " or ".join(f"axis={i} ({shape[i]} values)" for i in range(1, len(shape)))
    return f"X has shape {shape}: choose {options}."


class Lines(NamedTuple):
    """`values` has the samples first, then the axes that were not chosen, then the lines."""

    values: Array
    shape: tuple[int, ...]
    order: tuple[int, ...]
    subjects: tuple[str, ...]

    def columns(self, measures: Iterable[str], results: Array) -> Columns:
        """Name the results, which have one value per measure in place of each line."""
        names = _column_names(tuple(measures), self.subjects)
        return named(names, floats(results).reshape(len(results), len(names)).T)

    def restore(self, results: Array) -> Array:
        """Put results with the shape of `values` back into the shape of the input."""
        if 0 in self.shape:
            return np.empty(self.shape, results.dtype)
        moved = results.reshape([self.shape[axis] for axis in self.order])
        return moved.transpose([self.order.index(axis) for axis in range(len(self.order))])


def lines(X: Data, axis: Axes, *, ordered: bool = False) -> Lines:
    values, names = samples(X)
    shape = values.shape
    axes = (one_axis(shape, axis),) if ordered else sample_axes(shape, axis)
    order, kept, length, subjects = _layout(shape[1:], axes)
    if length:
        values = values.transpose(order).reshape(shape[0], *kept, length)
    else:  # An empty line gives what a line of missing values gives.
        values = np.full((shape[0], *kept, 1), np.nan)
    return Lines(values, shape, order, (_table_subject(names),) if names else subjects)


@lru_cache(maxsize=32)
def _layout(
    sample: tuple[int, ...], axes: tuple[int, ...]
) -> tuple[tuple[int, ...], tuple[int, ...], int, tuple[str, ...]]:
    """The order of the axes, the sizes of those kept, a line's length, and each line's name."""
    sizes = dict(enumerate(sample, start=1))
    others = [axis for axis in sizes if axis not in axes]
    indices = [map(str, range(sizes[axis])) if axis in others else ":" for axis in sizes]
    subjects = [f"x[{','.join(index)}]" for index in product(*indices)] if others else ["x"]
    kept = tuple(sizes[axis] for axis in others)
    return (0, *others, *axes), kept, prod(sizes[axis] for axis in axes), tuple(subjects)


def _table_subject(names: Sequence[str]) -> str:
    every = ", ".join(names)
    return every if len(every) <= _LONGEST_SUBJECT or len(names) < 3 else f"{names[0]}..{names[-1]}"


@lru_cache(maxsize=32)
def _column_names(measures: tuple[str, ...], subjects: tuple[str, ...]) -> tuple[str, ...]:
    return tuple(f"{measure}({subject})" for subject in subjects for measure in measures)


@lru_cache(maxsize=32)
def numbered(measure: str, count: int) -> tuple[str, ...]:
    return tuple(f"{measure}_{number}" for number in range(1, count + 1))
