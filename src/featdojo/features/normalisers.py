"""Remove each sample's own offset and scale.

Scaling a column across all samples never changes what a tree can split. Scaling within each
sample does. An array comes back as an array; a table keeps its labels.
"""

import numpy as np

from featdojo.features import _reductions as reduce
from featdojo.features._inputs import Data, quietly
from featdojo.features._lines import Axes, lines
from featdojo.features.columns import like


@quietly
def zscore(X: Data, axis: Axes = None) -> Data:
    """Give each sample mean 0 and standard deviation 1; with `axis`, each line along that axis.

    Helps a tree when the same shape is recorded louder or higher in some samples, so that no one
    threshold fits them all. A constant sample becomes 0, and NaN stays NaN.

    >>> from featdojo.features import zscore
    >>> zscore([[1, 1, 3, 3], [100, 100, 500, 500], [7, 7, 7, 7]])
    array([[-1., -1.,  1.,  1.],
           [-1., -1.,  1.,  1.],
           [ 0.,  0.,  0.,  0.]])
    """
    cut = lines(X, axis)
    result, present = reduce.deviations(cut.values)
    result /= reduce.divisor(reduce.spread(result, present))[..., None]
    if not isinstance(present, int):
        result[np.isnan(cut.values)] = np.nan
    return like(X, cut.restore(result))


@quietly
def minmax(X: Data, axis: Axes = None) -> Data:
    """Stretch each sample to run from 0 to 1; with `axis`, each line along that axis.

    Helps a tree when what counts is where a value lies between its own sample's extremes.
    A constant sample becomes 0, and NaN stays NaN.

    >>> from featdojo.features import minmax
    >>> minmax([[0, 1, 4], [50, 60, 90]])
    array([[0.  , 0.25, 1.  ],
           [0.  , 0.25, 1.  ]])
    """
    cut = lines(X, axis)
    low = reduce.smallest(cut.values)[..., None]
    result = cut.values - low
    result /= reduce.divisor(reduce.largest(cut.values)[..., None] - low)
    return like(X, cut.restore(result))


@quietly
def robust(X: Data, axis: Axes = None) -> Data:
    """Subtract each sample's median, and divide by the range of its middle half (the IQR).

    Helps a tree where `zscore` would, when a few wild values would spoil the mean and standard
    deviation. Where the middle half is constant, nothing is divided. NaN stays NaN.

    >>> from featdojo.features import robust
    >>> robust([[1, 2, 3, 4, 5], [1, 2, 3, 4, 99]])
    array([[-1. , -0.5,  0. ,  0.5,  1. ],
           [-1. , -0.5,  0. ,  0.5, 48. ]])
    """
    cut = lines(X, axis)
    quartiles = reduce.quantiles(cut.values, (0.25, 0.5, 0.75))
    result = cut.values - quartiles[..., 1:2]
    result /= reduce.divisor(quartiles[..., 2:] - quartiles[..., :1])
    return like(X, cut.restore(result))
