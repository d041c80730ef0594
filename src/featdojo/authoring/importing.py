"""A task from a coach's own data: read, label, split, write."""

import math
from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from featdojo.authoring import writing
from featdojo.authoring.reading import read_samples
from featdojo.authoring.reading.samples import Samples
from featdojo.authoring.request import Remarks, Request
from featdojo.authoring.splitting import divide
from featdojo.authoring.statement import code, describe_data, statement
from featdojo.authoring.target import Target, encode_labels
from featdojo.errors import FeatdojoError
from featdojo.tasks.spec import Limits, TaskSpec, default_levels
from featdojo.tasks.splits import Splits
from featdojo.tasks.storage import write_split

HEADROOM = 2  # limits leave room for this many times the raw columns
BYTES_PER_CELL = 64  # of memory, for a few float64 copies of the inputs


@dataclass(frozen=True)
class Imported:
    """What was understood."""

    spec: TaskSpec
    target: Target
    splits: Splits
    how: str  # the splits came about
    kinds: dict[str, str]  # for a table, what each column holds
    remarks: Remarks


def import_task(folder: Path, paths: Sequence[Path], request: Request) -> Imported:
    writing.refuse_existing(folder)
    if sum(key is not None for key in (request.group, request.time, request.split_column)) > 1:
        raise FeatdojoError("Choose one of --group, --time and --split-column.")
    remarks = Remarks()
    samples = read_samples(paths, request, remarks)
    target, parts = encode_labels(samples, request.problem, remarks)
    splits, how = divide(parts, samples.order, target, request, remarks)
    settings: dict[str, Any] = {
        "problem": target.problem,
        "classes": target.classes,
        "targets": target.columns,
        "limits": _limits(splits, remarks),
        "levels": _levels(target),
    }
    if splits["train"].times is not None:
        settings["allow_batch_dependence"] = False
        remarks.notes.append(
            "Later rows would give the answer away, so an entry's features may not depend on "
            "other rows. To offer earlier values, add them to the table as columns."
        )
    toml, spec = writing.task_toml(folder, request, settings)
    sizes = [len(split) for split in splits.values()]
    story = f"Predict {code(target.name)} for each sample."
    data = describe_data(sizes, splits["train"], samples.kinds, target)
    texts = {
        "task.toml": toml,
        "statement.md": statement(spec, story, data),
        "hints.md": writing.template("table_hints.md" if samples.kinds else "array_hints.md"),
        "starter/solution.py": writing.template(_starter(samples)),
    }
    with writing.new_folder(folder) as draft:
        writing.write_texts(draft, texts)
        (draft / "solutions").mkdir()
        (draft / "data").mkdir()
        files = [draft / "data" / f"{name}.npz" for name in splits]
        with ThreadPoolExecutor() as pool:
            list(pool.map(write_split, files, splits.values()))
    return Imported(spec, target, splits, how, samples.kinds, remarks)


def _starter(samples: Samples) -> str:
    if samples.kinds:
        return "table_starter.py"
    return "factory_starter.py" if samples.is_factory else "array_starter.py"


def _limits(splits: Splits, remarks: Remarks) -> dict[str, int]:
    """The limits that must rise for the raw columns to be a valid answer."""
    width = math.prod(splits["train"].X.shape[1:])
    cells = width * max(map(len, splits.values()))
    needed = {"features": width, "cells": cells, "memory_mib": cells * BYTES_PER_CELL >> 20}
    raised = {key: HEADROOM * need for key, need in needed.items() if need > getattr(Limits(), key)}
    for key, limit in raised.items():
        remarks.notes.append(f"Raised the limit `{key}` to {limit:,}, so that the raw data fits.")
    return raised


def _levels(target: Target) -> list[dict[str, Any]]:
    """The two usual trees for each of several targets. One target gets them by default."""
    return [
        {
            "name": f"{column}_{level.name}",
            "estimator": level.estimator,
            "target": column,
            "params": level.params,
        }
        for column in target.columns
        for level in default_levels("regression")
    ]
