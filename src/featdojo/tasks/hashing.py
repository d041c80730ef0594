"""A table's content as arrays to hash, whichever version of pandas holds it."""

import datetime
import functools
import itertools
from collections.abc import Iterator
from typing import Any

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import NDArray

_TICKS_PER_SECOND = {"s": 1, "ms": 10**3, "us": 10**6, "ns": 10**9}
_NOTHING = pa.scalar(b"", pa.large_binary())
# How pandas 2 and pandas 3 print the same type.
_SPELLINGS = (
    ("dtype('O')", "<StringDtype(na_value=nan)>"),
    ("string[python]", "<StringDtype(na_value=<NA>)>"),
    ("categories_dtype=object)", "categories_dtype=str)"),
)

Part = str | NDArray[Any]


def table_parts(table: pd.DataFrame) -> Iterator[Part]:
    """Names, types and values. How text is stored, and the unit of times, leave no trace."""
    yield str(table.shape)
    for name, column in table.items():
        yield ascii(str(name))
        is_number = column.dtype.kind in "biuf"
        yield str(column.dtype) if is_number else ""  # Int64 is not int64
        if is_number and isinstance(column.dtype, np.dtype):  # as Arrow gives them, but quicker
            numbers = column.to_numpy()
            yield (missing := np.isnan(numbers))
            yield "" if missing.all() else numbers[~missing]
        else:
            values = pa.chunked_array(pa.array(column, from_pandas=True))
            yield from _column_parts(values.combine_chunks())


def _column_parts(column: Any) -> Iterator[Part]:
    yield np.asarray(column.is_null())
    values, kind = column.drop_null(), column.type
    if not len(values):
        return
    if pa.types.is_dictionary(kind):
        yield f"category {kind.ordered}"
        yield from _column_parts(values.dictionary)
        yield np.asarray(values.indices, np.int64)
    elif pa.types.is_string(kind) or pa.types.is_large_string(kind):
        texts = values.cast(pa.large_binary())
        joined = pc.binary_join(pa.LargeListArray.from_arrays([0, len(texts)], texts), _NOTHING)
        yield from ("text", np.asarray(pc.binary_length(texts)))
        yield np.frombuffer(joined[0].as_buffer(), np.uint8)
    elif pa.types.is_timestamp(kind) or pa.types.is_duration(kind):
        ticks = _TICKS_PER_SECOND[kind.unit]
        seconds, rest = np.divmod(np.asarray(values.cast(pa.int64())), ticks)
        yield f"time in {kind.tz}" if pa.types.is_timestamp(kind) else "duration"
        yield from (seconds, rest * (10**9 // ticks))
    elif pa.types.is_integer(kind) or pa.types.is_floating(kind) or pa.types.is_boolean(kind):
        yield np.asarray(values)
    else:
        yield f"{kind} {values.to_pylist()!a}"


def earlier_table_parts(table: pd.DataFrame) -> Iterator[list[Part]]:
    """What releases up to 0.2.0 hashed, in each way that a version of pandas gave it to them.

    A generator's times are nanoseconds in pandas 2 and coarser in pandas 3, and from
    3.1 on, -0.0 is hashed as 0.0.
    """
    has_times = any(dtype.kind in "mM" for dtype in table.dtypes)

    @functools.cache
    def variants(unit: str | None, signed: bool) -> list[list[Part]]:
        columns = [(name, _in_unit(column, unit)) for name, column in table.items()]
        bits = {at: _as_bits(column, signed) for at, (_, column) in enumerate(columns)}
        rows = pd.util.hash_pandas_object(pd.DataFrame(bits), index=False).to_numpy()
        return [[repr([(n, _type_name(c, pandas)) for n, c in columns]), rows] for pandas in (2, 3)]

    for unit, signed in itertools.product((None, "ns", "us", "ms"), (True, False)):
        yield from variants(unit if has_times else None, signed)


def _in_unit(column: pd.Series, unit: str | None) -> pd.Series:
    if unit is None or column.dtype.kind not in "mM" or isinstance(column.dtype, pd.ArrowDtype):
        return column
    try:
        return pd.Series(column.array.as_unit(unit, round_ok=False))
    except ValueError:  # these times never had that unit
        return column


def _as_bits(column: pd.Series, signed: bool) -> Any:
    if not isinstance(column.dtype, np.dtype) or column.dtype.kind != "f":
        return column
    values = column.to_numpy() if signed else column.to_numpy() + 0
    return values.view(f"u{values.itemsize}")


def _type_name(column: pd.Series, version: int) -> str:
    name = repr(column.dtype)
    if column.dtype == object and pd.api.types.infer_dtype(column) != "string":
        return name
    spellings = list(_SPELLINGS)
    zone = getattr(column.dtype, "tz", None)
    if zone and (offset := zone.utcoffset(None)):
        minutes = round(offset.total_seconds() / 60)
        spellings.append((f"pytz.FixedOffset({minutes})", str(datetime.timezone(offset))))
    for old, new in spellings:
        name = name.replace(new, old) if version == 2 else name.replace(old, new)
    return name
