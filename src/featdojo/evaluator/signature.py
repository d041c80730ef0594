"""A few bytes per column, by which equal features can be recognised without keeping them."""

import hashlib

import numpy as np

from featdojo.evaluator.matrix import Matrix

ROWS = 128


def column_signatures(validation: Matrix) -> bytes:
    """Eight bytes per column: a hash of the order in which it puts the first rows."""
    order = np.argsort(validation.values[:ROWS].T, axis=1, kind="stable")
    return b"".join(hashlib.blake2b(column.tobytes(), digest_size=8).digest() for column in order)
