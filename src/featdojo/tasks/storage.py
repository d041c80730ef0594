"""One split of a task's data, in memory and as a file.

A split is stored as an `.npz` file with the labels under `y`, and the inputs under `X` or, for a
table, as the bytes of a Parquet file under `table`. It may hold `groups` and `times` too, which
no submission gets. Nothing in it is pickled.
"""

import contextlib
import hashlib
import itertools
from collections.abc import Iterable, Iterator, Mapping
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

    @property
    def structure(self) -> dict[str, Array]:
        """Its groups and times, as far as it has them."""
        arrays = {"groups": self.groups, "times": self.times}
        return {name: array for name, array in arrays.items() if array is not None}

    @cached_property
    def digest(self) -> str:
        """A hash of every value, name and type in the split."""
        if not self.is_table:
            return self._hash([self.X])
        from featdojo.tasks.hashing import table_parts

        return self._hash(table_parts(self.X))

    def earlier_digests(self) -> list[str]:
        """Those that releases up to 0.2.0 may have stored for a table."""
        from featdojo.tasks.hashing import earlier_table_parts

        return list(map(self._hash, earlier_table_parts(self.X)))

    def _hash(self, inputs: Iterable[str | Array]) -> str:
        digest = hashlib.sha256()
        for part in itertools.chain(inputs, [self.y], *self.structure.items()):
            if isinstance(part, str):
                digest.update(part.encode())
            else:
                digest.update(f"{part.dtype.str}{part.shape}".encode())
                digest.update(np.ascontiguousarray(part).reshape(-1).view(np.uint8).data)
        return digest.hexdigest()


def write_split(file: Path | IO[bytes], split: Split) -> None:
    arrays: dict[str, Any] = {"y": split.y, **split.structure}
    if split.is_table:
        table = np.frombuffer(split.X.to_parquet(index=False, write_statistics=False), np.uint8)
        np.savez(file, table=table, **arrays)
    else:
        np.savez(file, X=split.X, **arrays)


def read_split(file: Path | IO[bytes]) -> Split:
    with _arrays_in(file) as arrays:
        if "table" in arrays:
            import pandas as pd

            X = pd.read_parquet(arrow_file(arrays["table"]))
        else:
            X = arrays["X"]
        return Split(X, arrays["y"], arrays.get("groups"), arrays.get("times"))


def arrow_file(content: Array) -> Any:
    """A copy that Arrow owns. Python aborts if Arrow's threads free its memory while it exits."""
    import pyarrow as pa

    copy = pa.BufferOutputStream()
    copy.write(content)
    return pa.BufferReader(copy.getvalue())


def read_groups(file: Path) -> Array | None:
    """Without reading the inputs."""
    with _arrays_in(file) as arrays:
        groups: Array | None = arrays.get("groups")
    return groups


@contextlib.contextmanager
def _arrays_in(file: Path | IO[bytes]) -> Iterator[Mapping[str, Any]]:
    try:
        with np.load(file) as arrays:
            yield arrays
    except Exception as error:  # NumPy, zipfile, zlib and Arrow each have their own errors
        raise FeatdojoError(f"Cannot read the data in {file}: {error}") from error
