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
    """Raises ValueError if the bytes are damaged."""
    try:
        values: Array = np.lib.format.read_array(io.BytesIO(packed))
    except Exception as error:  # NumPy parses the header as Python, and passes on any error
        raise ValueError("an array cannot be read.") from error
    if values.dtype.kind not in "biuf":
        raise ValueError("an array does not hold numbers.")
    return values
