"""All that `rank` found out about one task, and its file. For the coach only: it holds code."""

import json
from pathlib import Path
from typing import Any

import msgspec
from msgspec import Struct

from featdojo.errors import FeatdojoError
from featdojo.evaluator.predictions import unpack
from featdojo.evaluator.result import Result
from featdojo.evaluator.submission import Submission
from featdojo.leaderboard.flags import Flag
from featdojo.leaderboard.standings import BASELINE, TaskResults
from featdojo.tasks import Task, TaskSpec
from featdojo.tasks.spec import METRICS

KIND = "featdojo ranking"
FORMAT = 1
MAX_FILE_MIB = 1024


class Judged(Struct, frozen=True):
    name: str
    submission: Submission
    result: Result
    note: str = ""  # which file was judged, if there were several


class Ranking(Struct, frozen=True):
    task_name: str
    task_source: str  # a built-in task's name, or the path of any other's folder
    spec: TaskSpec
    secret: bytes  # draws this task's test split, and no other
    fingerprint: str
    labels: bytes  # of the test split, packed like predictions
    validation_rows: int
    landmarks: list[Judged]
    entries: list[Judged]
    skipped: list[str] = []
    flags: list[Flag] = []
    select: int | None = None

    def task_results(self) -> TaskResults:
        nowhere = Path(self.task_source)  # a board reads none of the task's files
        return TaskResults(
            task=Task(self.task_name, self.spec, nowhere, nowhere, nowhere),
            fingerprint=self.fingerprint,
            y=unpack(self.labels),
            validation_rows=self.validation_rows,
            landmarks={judged.name: judged.result for judged in self.landmarks},
            results={judged.name: judged.result for judged in self.entries},
        )


def ranking_bytes(ranking: Ranking) -> bytes:
    # The standard library's JSON can hold the broken characters that file names may have.
    return json.dumps({"kind": KIND, "format": FORMAT, **msgspec.to_builtins(ranking)}).encode()


def read_ranking(path: Path) -> Ranking:
    document = _read_document(path)
    if document.get("format") != FORMAT:
        raise FeatdojoError(f"{path} is from a newer featdojo. Upgrade featdojo to open it.")
    try:
        ranking = msgspec.convert(document, Ranking)
        _check(ranking.task_results())
    except (ValueError, EOFError, LookupError, msgspec.ValidationError) as error:
        raise FeatdojoError(f"The saved ranking {path} is damaged: {error}") from error
    return ranking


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


def _check(part: TaskResults) -> None:
    if part.task.spec.metric not in METRICS or part.landmark_score(BASELINE) is None:
        raise ValueError("it lacks its metric or its baseline.")
    if not part.y.size or part.validation_rows < 1:
        raise ValueError("it has no samples.")
    for name, result in (*part.landmarks.items(), *part.results.items()):
        for level in part.task.levels if result.score is not None else ():
            shape = unpack(result.predictions[level.name]).shape
            if shape != part.y.shape[:1] or level.name not in result.levels:
                raise ValueError(f"the predictions of {name} do not fit the test split.")
