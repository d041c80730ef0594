"""All that `rank` found out about one task, and its file. For the coach only: it holds code."""

import json
from pathlib import Path
from typing import Annotated, Any

import msgspec
import numpy as np
from msgspec import Meta, Struct
from numpy.typing import ArrayLike

from featdojo.errors import FeatdojoError
from featdojo.evaluator.judged import Judged
from featdojo.evaluator.predictions import unpack
from featdojo.evaluator.result import Result
from featdojo.leaderboard.flags import Flag
from featdojo.leaderboard.standings import BASELINE, TaskResults
from featdojo.tasks import Task, TaskSpec, load_task
from featdojo.tasks.estimators import ESTIMATORS
from featdojo.tasks.metrics import METRICS
from featdojo.tasks.spec import Count

KIND = "featdojo ranking"
FORMAT = 2  # a ranking of format 1 has neither `groups` nor `own_sample`
MAX_FILE_MIB = 1024


class Ranking(Struct, frozen=True):
    task_name: str
    task_source: str  # a built-in task's name, or the path of any other's folder
    spec: TaskSpec
    secret: bytes  # draws this task's splits, and no other's
    fingerprint: Annotated[str, Meta(pattern=r"\A\w+\Z")]
    labels: bytes  # of the test split, packed like predictions
    validation_rows: Count
    landmarks: list[Judged]
    entries: list[Judged]
    skipped: list[str] = []
    flags: list[Flag] = []
    select: Annotated[int, Meta(gt=0)] | None = None
    groups: bytes | None = None  # of the test rows, packed likewise
    own_sample: bool = False  # the secret drew the training split too
    percentile_intervals: bool = True  # only in format 1, whose boards keep their figures

    def task_results(self) -> TaskResults:
        return TaskResults(
            name=self.task_name,
            spec=self.spec,
            fingerprint=self.fingerprint,
            y=unpack(self.labels),
            validation_rows=self.validation_rows,
            landmarks={judged.name: judged.result for judged in self.landmarks},
            results={judged.name: judged.result for judged in self.entries},
            groups=None if self.groups is None else unpack(self.groups),
            own_sample=self.own_sample,
            percentile_intervals=self.percentile_intervals,
        )


def ranking_bytes(ranking: Ranking) -> bytes:
    # The standard library's JSON can hold the broken characters that file names may have.
    return json.dumps({"kind": KIND, "format": FORMAT, **msgspec.to_builtins(ranking)}).encode()


def read_ranking(path: Path) -> Ranking:
    document = _read_document(path)
    if document.get("format") not in range(1, FORMAT + 1):
        raise FeatdojoError(f"{path} is from a newer featdojo. Upgrade featdojo to open it.")
    try:
        ranking = msgspec.convert(document, Ranking)
        _check(ranking)
    except (ValueError, OverflowError, msgspec.ValidationError) as error:
        raise FeatdojoError(f"The saved ranking {path} is damaged: {error}") from error
    return ranking


def other_task_saved_in(path: Path, task: Task) -> str:
    """Which other task's ranking the file holds, if any. An edited or moved task is no other."""
    try:
        document = _read_document(path)
        name, source, spec = document["task_name"], document["task_source"], document["spec"]
        title, seed = spec["title"], spec.get("seed", 0)
    except (FileNotFoundError, FeatdojoError, KeyError, TypeError):
        return ""
    try:
        still_there = load_task(str(source)).folder
    except FeatdojoError:
        is_same = name == task.name or title == task.spec.title
    else:
        is_copy = (name, title, seed) == (task.name, task.spec.title, task.spec.seed)
        is_same = still_there == task.folder or is_copy
    return "" if is_same else str(source)


def _read_document(path: Path) -> dict[str, Any]:
    if path.stat().st_size > MAX_FILE_MIB << 20:
        raise FeatdojoError(f"{path} is larger than {MAX_FILE_MIB:,} MiB.")
    try:
        document = json.loads(path.read_bytes())
    except (ValueError, RecursionError):
        document = None
    if not isinstance(document, dict) or document.get("kind") != KIND:
        raise FeatdojoError(
            f"{path} is not a saved ranking, or not all of one. `featdojo rank TASK PATH --save "
            "FILE` writes one; the output of --json is not enough."
        )
    return document


def _check(ranking: Ranking) -> None:
    """All that a board takes for granted, beyond the types."""
    spec, y = ranking.spec, unpack(ranking.labels)
    landmarks = {judged.name: judged.result.ok for judged in ranking.landmarks}
    if BASELINE not in landmarks or not all(landmarks.values()):
        raise ValueError("its baseline or its reference has no score.")
    if spec.metric not in METRICS or METRICS[spec.metric].problem != spec.problem:
        raise ValueError("its metric does not fit its task.")
    targets = spec.targets or [None]
    if not spec.levels or any(
        level.estimator not in ESTIMATORS or level.target not in targets for level in spec.levels
    ):
        raise ValueError("its levels do not fit its task.")
    row_shape = (len(spec.targets),) if spec.targets else ()
    if not (y.ndim and y.size and y.shape[1:] == row_shape and _are_figures(y)):
        raise ValueError("its labels do not fit its task.")
    groups = None if ranking.groups is None else unpack(ranking.groups)
    if groups is not None and (groups.shape != (len(y),) or groups.dtype.kind not in "iu"):
        raise ValueError("its groups do not fit the test split.")
    if len({entry.name for entry in ranking.entries}) < len(ranking.entries):
        raise ValueError("two of its entries share a name.")
    for judged in (*ranking.landmarks, *ranking.entries):
        if not _fits(judged.result, spec, len(y)):
            raise ValueError(f"the result of {judged.name} does not fit the test split.")


def _fits(result: Result, spec: TaskSpec, rows: int) -> bool:
    figures: list[float | None] = [result.seconds, result.peak_memory_mib]
    if not result.ok:
        scores = (result.score, result.validation_score)
        return scores == (None, None) and not result.levels and _are_figures(figures)
    figures += [result.score, result.validation_score]
    for level in result.levels.values():
        figures += [level.features, level.score, level.validation_score]
        figures += level.importances.values()
    return (
        {level.name for level in spec.levels} == set(result.levels) == set(result.predictions)
        and _are_figures(figures)
        and (spec.problem == "regression" or 0 <= (result.score or 0) <= 1)
        and all(
            predicted.shape == (rows,) and _are_figures(predicted)
            for predicted in map(unpack, result.predictions.values())
        )
    )


def _are_figures(values: ArrayLike | list[float | None]) -> bool:
    """Numbers whose squares can be added up. None counts as NaN."""
    return bool((np.abs(np.asarray(values, dtype=float)) < 1e150).all())
