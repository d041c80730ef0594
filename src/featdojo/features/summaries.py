"""Statistics of each sample, or of each line along an axis."""

from collections.abc import Callable, Iterable

import numpy as np

from featdojo.features import _reductions as reduce
from featdojo.features._inputs import (
    Array,
    Data,
    did_you_mean,
    floats,
    listed,
    quietly,
    real,
    whole,
)
from featdojo.features._lines import Axes, lines, numbered
from featdojo.features.columns import Columns


def _moment(x: Array, power: int, of_normal: int) -> Array:
    """Skewness or kurtosis, less that of a normal distribution; 0 for a constant line."""
    z, present = reduce.deviations(x)
    spread = reduce.spread(z, present)
    z /= reduce.divisor(spread)[..., None]
    squares = z * z
    moment = reduce.dot(squares, z if power == 3 else squares) / present
    return np.where(spread == 0, 0, moment - of_normal)


_STATISTICS: dict[str, Callable[[Array], Array]] = {
    "mean": reduce.mean,
    "std": lambda x: reduce.spread(*reduce.deviations(x)),
    "min": reduce.smallest,
    "max": reduce.largest,
    "range": lambda x: reduce.largest(x) - reduce.smallest(x),
    "sum": reduce.total,
    "median": lambda x: reduce.quantiles(x, [0.5])[..., 0],
    "iqr": lambda x: np.diff(reduce.quantiles(x, [0.25, 0.75]))[..., 0],
    "rms": lambda x: np.sqrt(reduce.mean(np.square(floats(x)))),
    "skew": lambda x: _moment(x, 3, of_normal=0),
    "kurtosis": lambda x: _moment(x, 4, of_normal=3),
    "argmin": reduce.position_of_smallest,
    "argmax": reduce.position_of_largest,
    "count": reduce.count,
}


@quietly
def stats(
    X: Data, which: str | Iterable[str] = ("mean", "std", "min", "max"), *, axis: Axes = None
) -> Columns:
    """Statistics of each whole sample; with `axis`, of each line along that axis.

    `which` names one or more of: mean, std, min, max, range, sum, median, iqr, rms, skew,
    kurtosis, argmin, argmax and count (of the values that are not NaN). NaN is skipped.

    Helps a tree when the label depends on many values together: a split reads only one column.

    >>> from featdojo.features import stats
    >>> stats([[5, 5, 5, 5], [2, 8, 2, 8]], ["mean", "std"])
    mean(x)  [5. 5.]
    std(x)   [0. 3.]

    For samples of 2 rows and 2 columns, the standard deviation across the columns of each row:

    >>> stats([[[1, 1], [0, 4]], [[2, 8], [3, 3]]], "std", axis=2)
    std(x[0,:])  [0. 3.]
    std(x[1,:])  [2. 0.]
    """
    cut = lines(X, axis)
    result = Columns()
    for name in listed(which):
        if not isinstance(name, str) or name not in _STATISTICS:
            raise ValueError(
                f"There is no statistic {name!r}.{did_you_mean(name, _STATISTICS)} Choose from "
                f'{", ".join(_STATISTICS)}, as in stats(X, ["mean", "std"], axis=1).'
            )
        dict.update(result, cut.columns([name], _STATISTICS[name](cut.values)))
    return result


@quietly
def quantiles(
    X: Data, q: float | Iterable[float] = (0.1, 0.25, 0.5, 0.75, 0.9), *, axis: Axes = None
) -> Columns:
    """The values below which the shares `q` of each sample lie. NaN is skipped.

    Helps a tree when it matters which values occur, but not where: a few columns describe them
    all, and one stray value hardly moves them.

    >>> from featdojo.features import quantiles
    >>> quantiles([[1, 2, 3, 4, 5], [4, 99, 1, 3, 2]], [0.25, 0.75])
    q25(x)  [2. 2.]
    q75(x)  [4. 4.]
    """
    shares = [real(share, "q") for share in listed(q)]
    for share in shares:
        if not 0 <= share <= 1:
            raise ValueError(f"q must lie between 0 and 1, but got {share:g}. For 25%, write 0.25.")
    cut = lines(X, axis)
    return cut.columns([f"q{100 * s:g}" for s in shares], reduce.quantiles(cut.values, shares))


def sorted_values(
    X: Data, count: int | None = None, *, largest: bool = False, axis: Axes = None
) -> Columns:
    """Each sample's values in order: all or the first `count`, smallest or `largest` first.

    Helps a tree when the columns come in no particular order: it learns one rule about the
    largest value, not one for each place where that may stand. NaN comes last either way.

    >>> from featdojo.features import sorted_values
    >>> sorted_values([[9, 1, 5], [1, 5, 9]], 2, largest=True)
    largest_1(x)  [9. 9.]
    largest_2(x)  [5. 5.]
    """
    cut = lines(X, axis)
    first = slice(None if count is None else whole(count, "count", least=1))
    if largest:  # Negating, unlike reversing, leaves NaN at the end.
        ordered = np.negative(floats(cut.values), order="C")
        ordered.sort(axis=-1)
        ordered = -ordered[..., first]
    else:
        ordered = np.sort(cut.values, axis=-1)[..., first]
    return cut.columns(numbered("largest" if largest else "smallest", ordered.shape[-1]), ordered)
