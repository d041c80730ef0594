"""Parquet files, whose columns come with types."""

from collections.abc import Iterator
from pathlib import Path

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.parquet

from featdojo.authoring.reading.dates import TIMESTAMP
from featdojo.authoring.reading.grid import Column, Grid, tidy
from featdojo.authoring.reading.numbers import cast
from featdojo.authoring.reading.samples import MAX_BYTES, reading_as, refuse_shape, refuse_size
from featdojo.authoring.request import Remarks, Request, quoted
from featdojo.tasks.unpack import parquet_size

_KEPT = ("integer", "floating", "boolean", "duration")
_SPELLED = ("string", "large_string", "string_view", "date", "time", "decimal", "null")


def read_parquet(path: Path, request: Request, remarks: Remarks) -> Grid:
    with reading_as(path, "a Parquet file"), pyarrow.parquet.ParquetFile(path) as file:
        meta = file.metadata
        refuse_shape(path, meta.num_rows, meta.num_columns)
        refuse_size(path, parquet_size(path, MAX_BYTES), MAX_BYTES)
        table = file.read().flatten()
        flat = [
            pair
            for name, column in zip(table.column_names, table.columns, strict=True)
            if not name.startswith("__index_level_")
            for pair in _flat(path, tidy(name), column, remarks)
        ]
    names, columns = [name for name, _ in flat], [column for _, column in flat]
    return Grid(str(path), names, columns, np.arange(len(table)) + 1, "row")


def _flat(path: Path, name: str, column: Column, remarks: Remarks) -> Iterator[tuple[str, Column]]:
    def holds(*kinds: str) -> bool:
        return any(getattr(pa.types, f"is_{kind}")(column.type) for kind in kinds)

    if holds("dictionary"):
        yield from _flat(path, name, column.cast(column.type.value_type), remarks)
    elif holds("float16"):
        yield name, column.cast(pa.float32())
    elif holds("timestamp"):  # in the unit that other formats give, if no digit is lost by it
        yield name, cast(column, pa.timestamp(TIMESTAMP.unit, column.type.tz)) or column
    elif holds(*_KEPT):
        yield name, column
    elif holds(*_SPELLED):
        yield name, column.cast(pa.large_string())
    elif holds("list", "large_list", "fixed_size_list") and (width := _common_length(column)):
        refuse_shape(path, len(column), width)
        for at in range(width):
            yield from _flat(path, f"{name}_{at}", pc.list_element(column, at), remarks)
    else:
        remarks.warnings.append(
            f"Left out column {quoted(name)}: a table cannot hold {column.type}."
        )


def _common_length(lists: Column) -> int:
    lengths = pc.unique(pc.list_value_length(lists)).drop_null()
    return int(lengths[0].as_py()) if len(lengths) == 1 else 0
