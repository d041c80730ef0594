"""One split of a task's data, in memory and as a file.

A split is stored as an `.npz` file with the labels under `y`, and the inputs under `X` or, for a
table, as the bytes of a Parquet file under `table`. Nothing in it is pickled.
"""

import hashlib
import io
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import IO, Any, TypeAlias

import numpy as np
from numpy.typing import NDArray

from featdojo.errors import FeatdojoError

Array: TypeAlias = NDArray[Any]
Inputs: TypeAlias = Any  # a NumPy array with the samples first, or a pandas DataFrame


@dataclass(frozen=True, eq=False)
class Split:
    X: Inputs
    y: Array  # class codes 0..k-1, or one or more columns of regression targets
    groups: Array | None = None  # whole numbers; rows that share one belong together
    times: Array | None = None  # numbers that rise with time

    def __len__(self) -> int:
        return len(self.y)

    @property
    def is_table(self) -> bool:
        return not isinstance(self.X, np.ndarray)

    def take(self, rows: Array) -> "Split":
        """These rows in this order, with no trace of where they stood."""
        X = self.X.iloc[rows].reset_index(drop=True) if self.is_table else self.X[rows]
        groups, times = (None if v is None else v[rows] for v in (self.groups, self.times))
        return Split(X, self.y[rows], groups, times)

    @cached_property
    def digest(self) -> str:
        """A hash of every value, name and type in the split."""
        digest = hashlib.sha256()
        values = self.X
        if self.is_table:
            import pandas as pd

            digest.update(repr([(name, repr(t)) for name, t in self.X.dtypes.items()]).encode())
            values = pd.util.hash_pandas_object(self.X, index=False).to_numpy()
        for array in (values, self.y):
            digest.update(f"{array.dtype.str}{array.shape}".encode())
            digest.update(np.ascontiguousarray(array).reshape(-1).view(np.uint8).data)
        return digest.hexdigest()


def write_split(file: Path | IO[bytes], split: Split) -> None:
    if split.is_table:
        table = np.frombuffer(split.X.to_parquet(index=False, write_statistics=False), np.uint8)
        np.savez(file, table=table, y=split.y)
    else:
        np.savez(file, X=split.X, y=split.y)


def read_split(file: Path | IO[bytes]) -> Split:
    try:
        with np.load(file) as arrays:
            if "table" not in arrays:
                return Split(arrays["X"], arrays["y"])
            import pandas as pd

            return Split(pd.read_parquet(io.BytesIO(arrays["table"])), arrays["y"])
    except Exception as error:  # NumPy, zipfile, zlib and Arrow each have their own errors
        raise FeatdojoError(f"Cannot read the data in {file}: {error}") from error
