"""The feature matrix, and the checks that it must pass before a model sees it."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from featdojo.evaluator.verdict import invalid
from featdojo.tasks import Level, Limits
from featdojo.tasks.storage import Array
from featdojo.text import listed

LARGEST = float(np.finfo(np.float32).max)


@dataclass(frozen=True, eq=False)
class Matrix:
    values: Array  # one row per sample
    names: tuple[str, ...] | None = None  # all different

    @property
    def width(self) -> int:
        return int(self.values.shape[1])

    @property
    def labels(self) -> tuple[str, ...]:
        return self.names or tuple(f"column {index}" for index in range(self.width))

    def mention(self, columns: Sequence[int] | Array) -> str:
        """The subject of a sentence about these columns: `Columns "a" and "b"`."""
        shown = [f'"{self.names[index]}"' if self.names else str(index) for index in columns]
        return f"Column{'s' if len(shown) > 1 else ''} {listed(shown)}"


def check_shape(shape: tuple[int, int], samples: int, copies: int, limits: Limits) -> None:
    """Judge a matrix by its shape alone, so that one that is too large is never read."""
    rows, columns = shape
    if rows != samples:
        advice = (
            "Rows and columns look swapped: use `np.column_stack([...])` or `.T`."
            if columns == samples
            else "It must return one row per sample, in the same order. Check your `axis=`, "
            "and do not drop rows."
        )
        raise invalid(
            f"features() got {samples:,} samples and returned {rows:,} rows "
            f"of {columns:,} columns. {advice}"
        )
    if columns == 0:
        raise invalid("features() returned no columns. It needs at least one.")
    if columns > limits.features:
        raise invalid(
            f"features() returned {columns:,} columns, and this task allows {limits.features:,}. "
            "Keep the most useful ones."
        )
    if (total := rows * (1 + copies)) * columns > limits.cells:
        raise invalid(
            f"{total:,} rows of {columns:,} columns are more than the {limits.cells:,} cells that "
            f"this task allows. Return fewer columns{', or fewer copies' if copies else ''}."
        )


def check_values(matrix: Matrix, where: str, levels: Sequence[Level]) -> None:
    values = matrix.values
    if values.dtype.kind != "f":
        return
    if float(values.min()) >= -LARGEST and float(values.max()) <= LARGEST:  # false with any NaN
        return
    _refuse(matrix, np.isinf(values), "infinite", where, "Is something divided by zero, or log(0)?")
    _refuse(
        matrix,
        np.abs(values) > np.float64(LARGEST),
        f"too large (beyond {LARGEST:.1e})",
        where,
        "Scale it down, or take a logarithm.",
    )
    if strict := [level.estimator for level in levels if not level.traits.takes_nan]:
        advice = f"{strict[0]} cannot take missing values: fill them, say with `np.nan_to_num`."
        _refuse(matrix, np.isnan(values), "NaN", where, advice)


def check_training(train: Matrix, levels: Sequence[Level]) -> None:
    strict = [level.estimator for level in levels if not level.traits.takes_empty_columns]
    if strict and len(empty := np.flatnonzero(np.isnan(train.values).all(axis=0))):
        raise invalid(
            f"{train.mention(empty)}: NaN in every training row, which {strict[0]} cannot take. "
            "Check the formula, or leave it out."
        )


def _refuse(matrix: Matrix, faulty: Array, what: str, where: str, advice: str) -> None:
    if not faulty.any():
        return
    first, *others = np.flatnonzero(faulty.any(axis=0)).tolist()
    rows = np.flatnonzero(faulty[:, first])
    also = f" The same goes for c{matrix.mention(others)[1:]}." if others else ""
    raise invalid(
        f"{matrix.mention([first])} is {what} in {len(rows):,} of {len(faulty):,} rows of {where} "
        f"(first: row {rows[0]}).{also} {advice}"
    )


def align(matrix: Matrix, train: Matrix, where: str) -> Matrix:
    """The matrix with the columns of `train`, in their order."""
    advice = (
        "Every call must return the same columns. If they depend on the data, as with "
        "`pd.get_dummies`, choose them once in `fit(X)` and keep them in a global."
    )
    if matrix.names and train.names and matrix.names != train.names:
        position = {name: index for index, name in enumerate(matrix.names)}
        expected = set(train.names)
        lacks = [f'"{name}"' for name in train.names if name not in position]
        adds = [f'"{name}"' for name in matrix.names if name not in expected]
        if lacks or adds:
            changes = [f"{verb} {listed(n)}" for verb, n in (("lacks", lacks), ("adds", adds)) if n]
            raise invalid(f"Compared with train, {where} {' and '.join(changes)}. {advice}")
        return Matrix(matrix.values[:, [position[name] for name in train.names]], train.names)
    if matrix.width != train.width:
        raise invalid(
            f"features() returned {train.width:,} columns for train "
            f"and {matrix.width:,} for {where}. {advice}"
        )
    return Matrix(matrix.values, train.names)
