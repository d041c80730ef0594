"""What every reader returns, and how much any of them reads."""

import contextlib
from collections.abc import Iterator
from dataclasses import dataclass, field
from pathlib import Path

from featdojo.errors import FeatdojoError
from featdojo.tasks.splits import Splits
from featdojo.tasks.storage import Array

MAX_BYTES = 2 << 30  # of a file, and of what a compressed file unpacks to
MAX_CELLS = 250_000_000
MAX_COLUMNS = 20_000  # of a table


@dataclass(frozen=True)
class Samples:
    """Inputs with their labels as the file spells them. Unsplit data is all in "train"."""

    parts: Splits
    target: str = "y"
    order: Array | None = None  # per row, the rank of its value in the --group or --time column
    is_factory: bool = False
    kinds: dict[str, str] = field(default_factory=dict)  # for a table, what each column holds


def refuse_size(origin: object, size: int, limit: int) -> None:
    if size > limit:
        raise FeatdojoError(
            f"{origin} holds {size >> 20:,} MiB of data, and the limit is {limit >> 20:,} MiB. "
            "Make the task from a sample of it."
        )


def refuse_shape(origin: object, rows: int, columns: int, cells: int = MAX_CELLS) -> None:
    if columns > MAX_COLUMNS or rows * columns > cells:
        raise FeatdojoError(
            f"{origin} has {rows:,} rows of {columns:,} columns. The limits are {MAX_COLUMNS:,} "
            f"columns and {cells:,} cells."
        )


@contextlib.contextmanager
def reading_as(path: Path, kind: str) -> Iterator[None]:
    """Libraries each have their own errors for a damaged file."""
    try:
        yield
    except (FeatdojoError, PermissionError):
        raise
    except Exception as error:
        raise FeatdojoError(
            f"{path} is not {kind}, or it is damaged: {str(error)[:200] or type(error).__name__}"
        ) from error
