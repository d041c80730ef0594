"""A few bytes per column, by which equal features can be recognised without keeping them."""

import hashlib

import numpy as np

from featdojo.evaluator.matrix import Matrix
from featdojo.tasks.storage import Array

ROWS = 128
_DUST = 1e-9  # of a column's range: a smaller gap is rounding, which rescaling would change
_MIN_UNUSUAL = 4  # rows that differ from the median; columns with fewer would meet by chance
_WORD = np.dtype("<u8")
_WEIGHTS = np.frombuffer(hashlib.shake_128(b"featdojo").digest(8 * ROWS), _WORD)


def column_signatures(validation: Matrix) -> bytes:
    """Eight bytes per column: a hash of how it ranks the first rows, upwards or downwards.

    That is all that a tree sees of a column. A column that is almost constant gets zeros.
    """
    columns = np.ascontiguousarray(validation.values[:ROWS].T, dtype=np.float64)
    order = np.argsort(columns, axis=1)
    rising = np.take_along_axis(columns, order, axis=1)
    known = ~np.isnan(rising)
    span = np.fmax.reduce(rising, axis=1, keepdims=True) - rising[:, :1]
    ranks = np.cumsum(np.diff(rising, axis=1, prepend=rising[:, :1]) > _DUST * span, axis=1)
    upwards, downwards = (ranks + 1) * known, (ranks[:, -1:] - ranks + 1) * known
    weights = _WEIGHTS[order]
    hashes = np.minimum(*((r.astype(_WORD) * weights).sum(axis=1) for r in (upwards, downwards)))
    unusual = (upwards != upwards[:, [upwards.shape[1] // 2]]).sum(axis=1)
    return bytes((hashes * (unusual >= _MIN_UNUSUAL)).astype(_WORD).tobytes())


def distinct_columns(signatures: dict[str, bytes]) -> Array:
    """The telling signatures of all levels, sorted, each once."""
    words = np.sort(np.frombuffer(b"".join(set(signatures.values())), _WORD))
    return np.asarray(words[np.diff(words, prepend=np.zeros(1, _WORD)) != 0])
