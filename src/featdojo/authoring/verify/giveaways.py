"""A raw column from which a small tree can read the target."""

import json
from collections.abc import Iterator
from typing import Any

import numpy as np
import pandas as pd
from sklearn.metrics import r2_score, recall_score
from sklearn.tree import DecisionTreeClassifier, DecisionTreeRegressor

from featdojo.authoring.columns import RawColumns
from featdojo.authoring.verify.columns import joined, sampled, targets
from featdojo.authoring.verify.findings import Finding, warning
from featdojo.errors import did_you_mean
from featdojo.tasks import Task
from featdojo.tasks.splits import Splits
from featdojo.tasks.storage import Array, Split
from featdojo.text import score_text

THRESHOLD = 0.98
DEPTH = 4
MAX_ROWS = 20_000  # to fit on, and as many to score on
MAX_CELLS = 20_000_000
SCREENING_ROWS = 1000
PATIENCE = 32  # columns that must fail, in order of promise, before the rest is passed over
MAX_REPORTED = 10
LUCKY_ROWS = 10


def check_giveaways(task: Task, splits: Splits) -> Iterator[Finding]:
    first, *others = splits.values()
    rows = int(np.clip(MAX_CELLS // max(1, len(RawColumns(first))), SCREENING_ROWS, MAX_ROWS))
    train = sampled(task, first, rows)
    columns = RawColumns(joined([train, *(sampled(task, s, rows // len(others)) for s in others)]))
    yield from _unknown_declarations(task, columns)
    measure = "R²" if task.spec.problem == "regression" else "balanced accuracy"
    # Among many columns, one may fit a handful of rows by luck.
    held_out = len(columns.split) - len(train)
    certain = bool(held_out >= LUCKY_ROWS + np.log2(max(1, len(columns))))
    screening = sampled(task, train, SCREENING_ROWS)
    promising = (_by_promise(task, screening, y) for _, y in targets(task, screening.y))
    for (target, y), order in zip(targets(task, columns.split.y), promising, strict=True):
        for name, score in _giveaways(task, columns, order, y, len(train)):
            yield Finding(
                "giveaway",
                f'Column "{name}" gives {target} away: from it alone, a small tree reaches '
                f"{score_text(score)} ({measure}) on {held_out:,} held-out rows."
                + ("" if certain else " With so few, that may be luck."),
                how_to_mend([name]),
                columns=(name,),
                is_fault=certain,
            )


def how_to_mend(names: list[str]) -> str:
    them = "it" if len(names) == 1 else "them"
    how = "" if names[0].startswith("X[") else " (`task new --drop`)"  # which is for tables
    return (
        f"Leave {them} out of the data{how}. If this is intended, add {them} to "
        f"task.toml: intended_giveaways = {json.dumps(names, ensure_ascii=False)}"
    )


def _unknown_declarations(task: Task, columns: RawColumns) -> Iterator[Finding]:
    declared = task.spec.intended_giveaways
    names = {columns.name(position) for position in range(len(columns) if declared else 0)}
    for name in declared:
        if name not in names:
            yield warning(
                "giveaway",
                f'intended_giveaways names "{name}", which is no column.'
                + did_you_mean(name, names),
                "Correct or remove it in task.toml.",
            )


def _by_promise(task: Task, split: Split, y: Array) -> list[int]:
    """Columns that hold no numbers, then the others by how well they put like targets together."""
    columns = RawColumns(split)
    positions, values = columns.numbers()
    steps = np.diff(y.astype(np.float64)[np.argsort(values, axis=0, kind="stable")], axis=0)
    roughness = (steps**2 if task.spec.problem == "regression" else steps != 0).sum(axis=0)
    others = sorted(set(range(len(columns))) - set(positions))
    return [*others, *(positions[index] for index in np.argsort(roughness, kind="stable"))]


def _giveaways(
    task: Task, columns: RawColumns, order: list[int], y: Array, train_rows: int
) -> Iterator[tuple[str, float]]:
    if np.ptp(y[train_rows:].astype(np.float64)) == 0:  # any constant would score perfectly
        return
    misses = found = 0
    for position in order:
        name, column = columns.name(position), columns.series(position)
        if name in task.spec.intended_giveaways:
            continue
        score = max(
            _held_out_score(tree, values, y, train_rows)
            for values in _encodings(task, column, y[:train_rows])
            for tree in _small_trees(task)
        )
        if score >= THRESHOLD:
            found += 1
            yield name, score
        elif column.dtype.kind in "biuf":
            misses += 1
        if misses == PATIENCE or found == MAX_REPORTED:
            return


def _encodings(task: Task, column: Any, train_y: Array) -> Iterator[Array]:
    """The column as numbers. Ranks keep all that a tree can use, and survive its float32."""
    codes = pd.factorize(column, sort=True)[0]
    yield np.where(codes < 0, np.nan, codes)
    if column.dtype.kind in "biufmM":
        return
    # Text has no order that matters, so each value also stands for its usual target in train.
    seen = pd.DataFrame({"code": codes[: len(train_y)], "y": train_y})
    if task.spec.problem == "regression":
        usual = seen.groupby("code")["y"].mean().rank(method="dense")
    else:
        usual = seen.value_counts().reset_index().drop_duplicates("code").set_index("code")["y"]
    yield usual.astype(np.float64).reindex(codes).to_numpy()


def _small_trees(task: Task) -> list[Any]:
    classes = len(task.spec.classes)
    if not classes:
        return [DecisionTreeRegressor(max_depth=DEPTH, random_state=2024)]
    # One cut may carry over to later data better than four. And with many classes, four questions
    # could not even read a copy of the label.
    leaves = 2 if classes == 2 else 4 * classes
    sizes = ({"max_depth": DEPTH}, {"max_leaf_nodes": leaves})
    return [DecisionTreeClassifier(random_state=2024, **size) for size in sizes]


def _held_out_score(tree: Any, values: Array, y: Array, train_rows: int) -> float:
    if regression := isinstance(tree, DecisionTreeRegressor):
        y = (y - y.mean()) / y.std()  # a tree takes tiny differences for none
    tree.fit(values[:train_rows, None], y[:train_rows])
    truth, predicted = y[train_rows:], tree.predict(values[train_rows:, None])
    if regression:
        return float(r2_score(truth, predicted))
    return float(recall_score(truth, predicted, labels=np.unique(truth), average="macro"))
