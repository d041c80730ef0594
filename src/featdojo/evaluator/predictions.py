"""A level's predictions as the few bytes that a result keeps."""

import io

import numpy as np

from featdojo.tasks.storage import Array


def pack(predictions: Array) -> bytes:
    if predictions.dtype.kind in "iu":
        predictions = predictions.astype(np.min_scalar_type(predictions.max()))
    file = io.BytesIO()
    np.save(file, predictions)
    return file.getvalue()


def unpack(packed: bytes) -> Array:
    return np.asarray(np.load(io.BytesIO(packed)))
