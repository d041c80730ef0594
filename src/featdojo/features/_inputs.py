"""Read what students pass (arrays, lists, DataFrames, dicts of columns) as numbers with names."""

from collections.abc import Iterable, Mapping, Sequence
from functools import lru_cache
from math import isfinite, prod
from typing import Any, TypeAlias

import numpy as np
from numpy.typing import NDArray

Array: TypeAlias = NDArray[Any]
# An array, a list of rows, a DataFrame, a Series or a dict of columns. Naming pandas' types
# here would mean importing pandas in every run.
Data: TypeAlias = Any
Choice: TypeAlias = str | int | Iterable[str | int] | None

# Missing values and constant rows have defined results, so NumPy's warnings would be false alarms.
quietly = np.errstate(all="ignore")


def is_frame(X: Data) -> bool:
    return hasattr(X, "columns") and hasattr(X, "iloc")


def is_table(X: Data) -> bool:
    return not isinstance(X, np.ndarray) and (isinstance(X, Mapping) or is_frame(X))


def float_type(values: Array) -> np.dtype[Any]:
    """Integers would overflow, so they become float64; float32 stays, to save memory."""
    return np.dtype(np.float32 if values.dtype == np.float32 else np.float64)


def floats(values: Array) -> Array:
    return values.astype(float_type(values), copy=False)


def as_array(X: Data, what: str = "X") -> Array:
    try:
        values = np.asarray(X)
    except ValueError:
        raise ValueError(f"The rows of {what} differ in length. Give them one shape.") from None
    if values.ndim == 0:
        hint = " Call .toarray() on it first." if hasattr(X, "toarray") else ""
        raise ValueError(
            f"{what} must be an array, a DataFrame or a dict of columns with one entry per "
            f"sample, but it is of type {type(X).__name__}.{hint}"
        )
    return values


def numbers(X: Data, what: str = "X") -> Array:
    """An array of real numbers, in their own type where they have one."""
    values = as_array(X, what)
    if values.dtype.kind in "biuf":
        return values
    if values.dtype.kind == "c":
        raise ValueError(f"{what} holds complex numbers. Take np.abs() of them first.")
    if values.dtype.kind == "O":
        if hasattr(X, "isna"):
            values = np.where(X.isna(), np.nan, values)
        try:
            return values.astype(np.float64)
        except (TypeError, ValueError):
            pass
    raise ValueError(
        f"{what} holds text, dates or other things that are not numbers. Pass only the columns "
        'of numbers, as in X[["a", "b"]]. For dates and times, use calendar() or clock().'
    )


def numbers_with_names(X: Data) -> tuple[Array, Sequence[str] | None]:
    """All of X as one array, samples first, and its column names if it is a table."""
    if not is_table(X):
        return numbers(X), None
    if is_frame(X):
        values = X.to_numpy()
        if values.dtype.kind in "biuf":
            return values, [label_name(label) for label in X.columns.tolist()]
    names, columns = number_columns(X, None)
    return np.array(columns).T if columns else np.empty((len(X), 0)), names


def label_name(label: object) -> str:
    return f"x{label}" if isinstance(label, int) else str(label)


@lru_cache(maxsize=32)
def cell_names(shape: tuple[int, ...]) -> tuple[str, ...]:
    """Names for the cells of one sample: x, or x0, x1, ..., or x[0,0], x[0,1], ..."""
    if len(shape) < 2:
        return tuple(f"x{i}" for i in range(shape[0])) if shape else ("x",)
    return tuple(f"x[{','.join(map(str, index))}]" for index in np.ndindex(shape))


def pick(X: Data, choice: Choice) -> tuple[list[str], list[Any]]:
    """The names and contents of the chosen columns, whatever they hold."""
    if is_table(X):
        return _pick_from_table(X, choice)
    if hasattr(X, "iloc"):  # a Series, which alone knows its time zone and missing values
        return _pick_from_table({"x" if X.name is None else X.name: X}, choice)
    values = as_array(X)
    names = cell_names(values.shape[1:])
    rows = values.reshape(len(values), prod(values.shape[1:]))
    positions = _positions(names, choice)
    return [names[i] for i in positions], [rows[:, i] for i in positions]


def number_columns(X: Data, choice: Choice) -> tuple[list[str], list[Array]]:
    names, columns = pick(X, choice)
    return names, [
        floats(numbers(column, f'Column "{name}"'))
        for name, column in zip(names, columns, strict=True)
    ]


def _pick_from_table(X: Data, choice: Choice) -> tuple[list[str], list[Any]]:
    frame = is_frame(X)
    labels = X.columns.tolist() if frame else list(X)
    positions = _positions(labels, choice)
    names = [label_name(labels[i]) for i in positions]
    if frame and not X.columns.is_unique:
        return names, [X.iloc[:, i] for i in positions]
    columns = [X[labels[i]] for i in positions]
    if not frame:
        _check_lengths(names, columns)
    return names, columns


def _check_lengths(names: list[str], columns: list[Any]) -> None:
    for name, column in zip(names, columns, strict=True):
        shape = np.shape(column)
        if len(shape) != 1:
            raise ValueError(f'Column "{name}" needs one value per sample, but has shape {shape}.')
        if len(column) != len(columns[0]):
            raise ValueError(
                f'Column "{name}" has {len(column)} values, but "{names[0]}" has '
                f"{len(columns[0])}. Each column needs one value per sample."
            )


def _positions(labels: Sequence[Any], choice: Choice) -> Sequence[int]:
    if choice is None:
        return range(len(labels))
    chosen = listed(choice)
    if len(labels) == 1 and len(chosen) > 1:
        raise ValueError(
            'X has only one column to choose from. Pass columns together, as in {"a": a, "b": b}.'
        )
    return [_position(labels, wanted) for wanted in chosen]


def _position(labels: Sequence[Any], wanted: Any) -> int:
    if isinstance(wanted, (str, int, np.integer)) and not isinstance(wanted, bool):
        if wanted in labels:
            return labels.index(wanted)
        if not isinstance(wanted, str) and -len(labels) <= wanted < len(labels):
            return int(wanted)
    raise ValueError(
        f"X has no column {wanted!r}.{did_you_mean(wanted, labels)} Choose columns by name, or "
        f"by position from 0 to {len(labels) - 1}. X has: {brief(labels)}."
    )


def brief(labels: Sequence[object]) -> str:
    return ", ".join(map(str, labels[:12])) + (", ..." if len(labels) > 12 else "")


def did_you_mean(wanted: object, known: Iterable[object]) -> str:
    from difflib import get_close_matches

    spellings = {str(name).lower(): name for name in known}
    close = get_close_matches(str(wanted).lower(), spellings, n=1, cutoff=0.7)
    return f" Did you mean {spellings[close[0]]!r}?" if close else ""


def listed(value: Any) -> list[Any]:
    """One value or several, as a list."""
    return list(value) if hasattr(value, "__iter__") and not isinstance(value, str) else [value]


def whole(value: Any, what: str, least: int | None = None) -> int:
    if not isinstance(value, (int, np.integer)) or (least is not None and value < least):
        bound = "" if least is None else f" from {least} up"
        raise ValueError(f"{what} takes whole numbers{bound}, but got {value!r}.")
    return int(value)


def real(value: Any, what: str) -> float:
    if not isinstance(value, (int, float, np.integer, np.floating)) or not isfinite(value):
        raise ValueError(f"{what} takes ordinary numbers, but got {value!r}.")
    return float(value)
