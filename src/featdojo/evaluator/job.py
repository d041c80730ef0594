"""What a runner is asked to do, and what it answers. Both are plain data."""

import hashlib
from dataclasses import dataclass, field
from typing import TYPE_CHECKING, Any, Literal

import msgspec

from featdojo.evaluator import cache
from featdojo.evaluator.result import Fault, Provenance, Result
from featdojo.evaluator.submission import Submission
from featdojo.evaluator.verdict import judge_error
from featdojo.tasks import TaskSpec
from featdojo.tasks.splits import SplitName, TaskData
from featdojo.tasks.storage import Array

if TYPE_CHECKING:
    from featdojo.evaluator.extraction import Extraction

# check    computes and checks the features, and fits no model
# run      scores them on validation
# explain  does the same, and hands back the matrices and the models
# submit   scores them on test; no other job holds that split
Kind = Literal["check", "run", "explain", "submit"]


@dataclass(frozen=True)
class Job:
    kind: Kind
    spec: TaskSpec
    data: TaskData
    submission: Submission
    reads_cache: bool = True
    writes_cache: bool = True

    @property
    def scored(self) -> SplitName:
        return "test" if self.kind == "submit" else "validation"

    def provenance(self, isolation: str) -> Provenance:
        return Provenance(
            code=self.submission.digest,
            task=hashlib.sha256(msgspec.json.encode(self.spec)).hexdigest(),
            data=self.data.digest,
            versions=cache.versions(),
            isolation=isolation,
        )

    def failure(self, isolation: str, error: Exception) -> Result:
        """The judge error for a job that could not be run."""
        rejection = judge_error(error)
        return Result(rejection.verdict, self.provenance(isolation), fault=Fault.of(rejection))


@dataclass(frozen=True)
class Fitted:
    """One level's model, and how it did on each split other than train."""

    model: Any  # None unless the job is to explain
    predictions: dict[SplitName, Array]
    scores: dict[SplitName, float]


@dataclass(frozen=True)
class Outcome:
    """The result. A job to check or explain also gets the matrices, and the latter the models."""

    result: Result
    extraction: "Extraction | None" = None
    fitted: dict[str, Fitted] = field(default_factory=dict)
