"""Arrays: .npz files, and the pickles of Save the Factory."""

import re
import zipfile
from collections.abc import Iterable, Iterator, Sequence
from pathlib import Path
from typing import Any

import numpy as np
import pyarrow as pa

from featdojo.authoring.reading.cells import typed_columns
from featdojo.authoring.reading.grid import Grid
from featdojo.authoring.reading.pickles import Pairs, load_plain, resolved
from featdojo.authoring.reading.samples import (
    MAX_BYTES,
    Samples,
    reading_as,
    refuse_shape,
    refuse_size,
)
from featdojo.authoring.reading.table import frame
from featdojo.authoring.reading.workbook import column_of
from featdojo.authoring.request import Remarks, Request, quoted, some
from featdojo.errors import FeatdojoError
from featdojo.tasks.splits import SplitName, Splits
from featdojo.tasks.storage import Array, Split
from featdojo.tasks.unpack import unpacked_size

SPLIT_NAMES: dict[str, SplitName] = {
    "train": "train",
    **dict.fromkeys(("val", "valid", "validation", "dev"), "validation"),
    "test": "test",
}
TABLE_OPTIONS = ("drop", "group", "time", "split_column", "sheet", "text", "missing")
FACTORY_LAYOUT = '{"train": {id: (array, label)}, "val": {…}} or {"test": {…}}'


def read_npz(path: Path, request: Request, remarks: Remarks) -> Samples:
    _refuse_table_options(path, request)
    with reading_as(path, "an .npz file"), zipfile.ZipFile(path) as archive:
        refuse_size(path, sum(map(unpacked_size, archive.infolist())), MAX_BYTES)
        members = _members(path, archive.namelist(), remarks)
        arrays = {role: _read_array(archive, name) for role, name in members.items()}
    parts = {}
    for name in dict.fromkeys(SPLIT_NAMES.values()):
        X, y = arrays.get(("x", name)), arrays.get(("y", name))
        if X is not None and y is not None:
            parts[name] = Split(X, y)
        elif X is not None and name == "test":
            remarks.warnings.append("Left out the test samples, which have no labels.")
        elif X is not None or y is not None or name == "train":
            raise FeatdojoError(
                f"{path} lacks the {'inputs' if X is None else 'labels'} of {name}. It needs the "
                "arrays X and y, or X_train, y_train, X_val, y_val, X_test and y_test, and it has "
                f"{some(n.removesuffix('.npy') for n in archive.namelist()) or 'none'}."
            )
    _check_parts(path, parts)
    if all(part.X.dtype.kind in "biufc" for part in parts.values()):
        return Samples(parts)
    with reading_as(path, "an .npz file of numbers, text or dates"):
        return _as_table(path, parts, request, remarks)


def _members(path: Path, names: list[str], remarks: Remarks) -> dict[tuple[str, SplitName], str]:
    """Which array is what: X_train, train_x and Xtrain are all the inputs of train."""
    roles: dict[tuple[str, SplitName], str] = {}
    for name in names:
        word = re.sub(r"[\W_]", "", name.removesuffix(".npy").lower())
        for side, split in ((word[:1], word[1:] or "train"), (word[-1:], word[:-1])):
            if side in ("x", "y") and split in SPLIT_NAMES:
                role = side, SPLIT_NAMES[split]
                if roles.setdefault(role, name) != name:
                    raise FeatdojoError(f"{path} has both {some([roles[role], name])}. Keep one.")
    if unused := [name.removesuffix(".npy") for name in names if name not in roles.values()]:
        remarks.notes.append(f"Left out the arrays {some(unused)}.")
    return roles


def _read_array(archive: zipfile.ZipFile, name: str) -> Array:
    """NumPy saves text from pandas as a pickle, which must not reach its own reader."""
    with archive.open(name) as file:
        version, npy = np.lib.format.read_magic(file), np.lib.format
        read_header = npy.read_array_header_1_0 if version == (1, 0) else npy.read_array_header_2_0
        if read_header(file)[2].hasobject:
            origin = f"{archive.filename}, {name}"
            values: Array = load_plain(file.read(), origin).view()
            refuse_size(origin, _size(values.flat), MAX_BYTES)
            return values
        file.seek(0)
        return npy.read_array(file)


def _size(values: Iterable[Any]) -> int:
    """A pickle can name one array or text many times, so its own size says little."""
    return sum(len(v) if isinstance(v, str | bytes) else getattr(v, "nbytes", 8) for v in values)


def _as_table(path: Path, parts: Splits, request: Request, remarks: Remarks) -> Samples:
    """Arrays of text, dates, records or mixed values are tables in all but name."""
    X = np.concatenate([part.X for part in parts.values()])
    if X.dtype.names:
        named = {name: X[name] for name in X.dtype.names}
    else:
        refuse_shape(path, len(X), X[0].size)
        named = {f"x{at}": column for at, column in enumerate(X.reshape(len(X), -1).T)}
    if any(values.ndim > 1 for values in named.values()):
        raise FeatdojoError(f"{path}: each field of X must hold one value per sample.")
    columns = [
        pa.array(values) if values.dtype.kind in "biuf" else column_of(_cells(values))
        for values in named.values()
    ]
    grid = Grid(str(path), list(named), columns, np.arange(len(X)), "sample")
    grid.columns[:] = typed_columns(grid, (), request, remarks)
    table, kinds = frame(grid, list(range(len(columns))))
    ends = np.cumsum([len(part) for part in parts.values()])
    tables = {
        name: Split(table.iloc[end - len(part) : end].reset_index(drop=True), part.y)
        for (name, part), end in zip(parts.items(), ends, strict=True)
    }
    return Samples(tables, kinds=kinds)


def _cells(values: Array) -> list[Any]:
    if values.dtype.kind == "S":
        values = np.char.decode(values, errors="replace")
    return list((values.astype(str) if values.dtype.kind == "M" else values).tolist())


def read_pickles(paths: Sequence[Path], request: Request, remarks: Remarks) -> Samples:
    _refuse_table_options(paths[0], request)
    parts: Splits = {}
    for path in paths:
        with reading_as(path, f"a pickle of {FACTORY_LAYOUT}"):
            for name, samples in _pickled_splits(path):
                if name in parts:
                    raise FeatdojoError(f"{path}: the {name} split is given twice.")
                parts[name] = _stacked(path, name, samples)
    if "train" not in parts:
        raise FeatdojoError(
            f'{paths[0]} has no "train" split. Give both files: --data FILE --data FILE.'
        )
    if "test" in parts and not _are_labels(parts["test"].y, parts["train"].y):
        del parts["test"]
        remarks.warnings.append("Left out the test samples, which have no labels.")
    _check_parts(paths[0], parts)
    return Samples(parts, "label", is_factory=parts["train"].X.ndim == 3)


def _are_labels(hidden: Array, train: Array) -> bool:
    """In a label's place, a test file may hold None, one placeholder, or each sample's id."""
    own, known = set(hidden.tolist()), set(train.tolist())
    has_classes = len(known) <= min(20, len(train) / 3)
    return len(own) > 1 and not (has_classes and len(own - known) > len(known))


def _pickled_splits(path: Path) -> Iterator[tuple[SplitName, list[Any]]]:
    content = load_plain(path.read_bytes(), str(path))
    if not isinstance(content, Pairs) or not content:
        raise ValueError("it holds no dict of splits")
    for key, samples in zip(content[::2], content[1::2], strict=True):
        if not isinstance(key, str):
            raise ValueError("its keys are not names of splits")
        if key.lower() not in SPLIT_NAMES or not isinstance(samples, Pairs) or not samples:
            raise ValueError(f"{quoted(key)} is not a split with samples")
        yield SPLIT_NAMES[key.lower()], samples[1::2]


def _stacked(path: Path, name: SplitName, samples: list[Any]) -> Split:
    pairs = [[*s[:2], None] if type(s) in (tuple, list) else [s, None] for s in samples]
    arrays, labels = ([resolved(pair[side]) for pair in pairs] for side in (0, 1))
    if not all(isinstance(array, np.ndarray) and array.dtype.kind in "biuf" for array in arrays):
        raise ValueError(f"a sample of {name} is not an array of numbers")
    refuse_size(path, _size([*arrays, *labels]), MAX_BYTES)
    if len(shapes := sorted({array.shape for array in arrays})) > 1:
        raise FeatdojoError(f"{path}: {name} has samples of shape {shapes[0]} and {shapes[1]}.")
    labels = [
        label.item() if isinstance(label, np.ndarray | np.generic) else label for label in labels
    ]
    if not all(label is None or isinstance(label, str | int | float) for label in labels):
        raise ValueError(f"a label of {name} is neither text nor a number")
    return Split(np.stack(arrays), np.array(labels, object))


def _check_parts(path: Path, parts: Splits) -> None:
    train = parts["train"]
    for name, part in parts.items():
        if not part.X.ndim or not part.X.nbytes:
            raise FeatdojoError(
                f"{path}: {name} is empty. Its inputs have the shape {part.X.shape}."
            )
        if part.y.ndim not in (1, 2) or len(part.y) != len(part.X) or not part.y.nbytes:
            raise FeatdojoError(
                f"{path}: {name} has {len(part.X):,} samples, but its labels have the shape "
                f"{part.y.shape}. The samples must run along the first axis."
            )
        for what, own, first in (("samples", part.X, train.X), ("labels", part.y, train.y)):
            if own.shape[1:] != first.shape[1:]:
                raise FeatdojoError(
                    f"{path}: the {what} of {name} have the shape {own.shape[1:]}, and those of "
                    f"train have {first.shape[1:]}."
                )


def _refuse_table_options(path: Path, request: Request) -> None:
    if given := [name for name in TABLE_OPTIONS if getattr(request, name)]:
        option = given[0].replace("_", "-")
        raise FeatdojoError(f"--{option} is for tables, and {path} holds arrays.")
