"""From whatever `features` returned to a 2-D array of numbers and its column names."""

import numbers
import sys
import zlib
from collections import Counter
from collections.abc import Iterable, Mapping
from typing import Any

import numpy as np

from featdojo.evaluator.verdict import invalid

MAX_NAME = 120
Named = tuple[Any, list[str] | None]


def to_table(value: Any) -> Named:
    """Something 2-D with a `shape`, and its names. Nothing large is copied or made dense yet."""
    if value is None:
        raise invalid("features() returned nothing. Did you forget `return`?")
    if isinstance(value, list | tuple) and value and all(isinstance(r, Mapping) for r in value):
        import pandas as pd

        value = pd.DataFrame(value)
    if isinstance(value, np.ndarray) and value.dtype.names:
        value = {name: value[name] for name in value.dtype.names}
    if isinstance(value, Mapping):
        return _from_columns(value)
    if _is(value, "pandas", "Series"):
        value = value.to_frame()
    if _is(value, "pandas", "DataFrame"):
        numbered = _is(value.columns, "pandas", "RangeIndex") and value.columns.start == 0
        return value, None if numbered else distinct_names(value.columns)
    if _is_sparse(value):
        return value.reshape(-1, 1) if value.ndim == 1 else value, None
    return _two_dimensional(value, "features() returned"), None


def to_numbers(table: Any, names: list[str] | None) -> Any:
    """The table as an array, in the type and memory order that scikit-learn would have got."""
    if _is_sparse(table):
        table = table.toarray()
    if _is(table, "pandas", "DataFrame"):
        if len(set(table.dtypes)) > 1 or not isinstance(table.dtypes.iloc[0], np.dtype):
            return _stack((column for _, column in table.items()), names)
        table = table.to_numpy()
    return _plain(table) if table.dtype.kind in "biuf" else _stack(table.T, names)


def to_training(value: Any, label_shape: tuple[int, ...]) -> tuple[Any, Any]:
    """What `resample` returned: the rows, and a table of their labels and then any weights."""
    if not isinstance(value, tuple | list) or len(value) not in (2, 3):
        raise invalid("resample() must return (X, y) or (X, y, weights).")
    X, *others = value[:2] if value[-1] is None else value
    try:
        X = X.reset_index(drop=True) if _is(X, "pandas", "DataFrame") else np.asarray(X)
        rows, columns = len(X), [np.asarray(part, dtype=np.float64) for part in others]
    except (TypeError, ValueError):
        raise invalid(
            "resample() must return samples like those it got, and numbers as labels and weights."
        ) from None
    shapes = {"labels": (rows, *label_shape), "weights": (rows,)}
    for (name, shape), part in zip(shapes.items(), columns, strict=False):
        if part.shape != shape:
            raise invalid(
                f"resample() returned {rows:,} samples, so its {name} need the shape {shape}, "
                f"not {part.shape}."
            )
    return X, np.column_stack(columns)


def distinct_names(labels: Iterable[Any]) -> list[str]:
    names: dict[str, None] = {}
    seen: Counter[str] = Counter()
    for label in labels:
        base = " ".join(map(str, label)) if isinstance(label, tuple) else str(label)
        base = base.encode(errors="backslashreplace").decode()
        if len(base) > MAX_NAME:
            base = f"{base[: MAX_NAME - 9]}…{zlib.crc32(base.encode()):08x}"
        name = base
        while name in names:
            seen[base] += 1
            name = f"{base} ({seen[base] + 1})"
        names[name] = None
    return list(names)


def _is(value: Any, module: str, kind: str) -> bool:
    """`isinstance`, without importing a library that the submission did not."""
    return module in sys.modules and isinstance(value, getattr(sys.modules[module], kind))


def _is_sparse(value: Any) -> bool:
    return _is(value, "scipy.sparse", "sparray") or _is(value, "scipy.sparse", "spmatrix")


def _two_dimensional(value: Any, subject: str) -> Any:
    try:
        array = np.asarray(value)
        if array.dtype.kind in "USc" and isinstance(value, list | tuple):
            array = np.asarray(value, dtype=object)  # so that only the odd column is blamed
    except ValueError:
        raise invalid(
            f"{subject} rows of different lengths. Every sample needs the same columns."
        ) from None
    if array.ndim == 0:
        raise invalid(
            f"{subject} a single {type(value).__name__}, but a row per sample is needed. X holds "
            "all the samples at once: did you leave out `axis=`, or a `list(...)`?"
        )
    if array.ndim > 2:
        raise invalid(
            f"{subject} the shape {array.shape}, but a table of (samples, features) is needed. "
            "Summarise an axis, or flatten with `.reshape(len(X), -1)`."
        )
    return array[:, None] if array.ndim == 1 else array


def _from_columns(columns: Mapping[Any, Any]) -> Named:
    if not columns:
        raise invalid("features() returned an empty dict. It needs at least one column.")
    labels, parts = [], []
    for key, value in columns.items():
        if _is(value, "pandas", "Series") and not isinstance(value.dtype, np.dtype):
            value = _column(value, f'"{key}"')
        block = _two_dimensional(value, f'Column "{key}" is')
        width = block.shape[1]
        labels += [key] if width == 1 else [f"{key}_{index}" for index in range(width)]
        parts += list(block.T)
    names = distinct_names(labels)
    for name, part in zip(names, parts, strict=True):
        if len(part) != len(parts[0]):
            raise invalid(
                f'Column "{names[0]}" has {len(parts[0]):,} values and column "{name}" has '
                f"{len(part):,}. Each needs one value per sample: check your `axis=`."
            )
    return _stack(parts, names), names


def _stack(columns: Iterable[Any], names: list[str] | None) -> Any:
    parts = [_column(c, f'"{names[i]}"' if names else str(i)) for i, c in enumerate(columns)]
    return np.array(parts, dtype=np.result_type(*{part.dtype for part in parts})).T


def _plain(array: Any) -> Any:
    if array.dtype.kind == "b":
        return array.astype(np.uint8)
    if array.dtype.itemsize > 8:
        return array.astype(np.float64)
    return array.astype(array.dtype.newbyteorder("="), copy=False)


def _column(column: Any, name: str) -> Any:
    values = np.asarray(column)
    if values.dtype.kind in "biuf":
        return _plain(values)
    if values.dtype.kind in "mM":
        raise invalid(
            f"Column {name} holds dates or durations. Turn them into numbers, such as the hour "
            "or a count of minutes."
        )
    return np.array([_number(item, name) for item in values.tolist()], dtype=np.float64)


def _number(item: Any, name: str) -> float:
    if isinstance(item, str | bytes):
        raise invalid(
            f"Column {name} holds text, such as {item[:30]!r}. The model needs numbers: give each "
            "category a number, or a column of 0 and 1."
        )
    if isinstance(item, numbers.Complex) and not isinstance(item, numbers.Real):
        raise invalid(
            f"Column {name} holds complex numbers. Use `np.abs`, `np.angle`, `.real` or `.imag`."
        )
    if item is None or type(item).__name__ in ("NAType", "NaTType"):
        return np.nan
    try:
        return float(item)
    except OverflowError:
        return sys.float_info.max  # the judge calls that too large
    except (TypeError, ValueError):
        raise invalid(
            f"Column {name} holds a {type(item).__name__} where one number is needed."
        ) from None
