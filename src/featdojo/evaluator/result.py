"""What the judge says of a submission."""

from typing import Any

import msgspec
from msgspec import Struct

from featdojo.evaluator.verdict import Frame, Rejected, Verdict
from featdojo.text import printable

SEALED_MESSAGE = (
    "This failed after the hidden test split was handed over, so the details stay with the coach. "
    "Run `featdojo check` on it, and think of values that train and validation do not hold."
)


class Fault(Struct, frozen=True):
    """Why a run failed, free of file names, so that equal code can share it."""

    reason: str
    frames: tuple[Frame, ...] = ()
    transient: bool = False  # another try may end otherwise

    @classmethod
    def of(cls, rejection: Rejected) -> "Fault":
        return cls(printable(rejection.reason), rejection.frames, rejection.transient)


class Provenance(Struct, frozen=True):
    """Everything that a result depends on. It is also the result's key in the cache."""

    code: str  # hashes: of the code and its entry function,
    task: str  # of the task's settings and limits,
    data: str  # and of the splits
    versions: dict[str, str]
    isolation: str  # "none" without the sandbox


class LevelResult(Struct, frozen=True):
    features: int
    score: float | None = None  # on the test split if the judge has one, else on validation
    validation_score: float | None = None
    importances: dict[str, float] = {}  # the columns that a tree used most


class Sealed(Struct, frozen=True):
    """What came out after the submission saw the test inputs. For the coach only."""

    fault: Fault | None = None
    message: str = ""
    warnings: tuple[str, ...] = ()


class Result(Struct, frozen=True):
    """Apart from `sealed`, `predictions` and the scores, nothing here stems from the test split."""

    verdict: Verdict
    provenance: Provenance
    message: str = ""
    fault: Fault | None = None
    warnings: tuple[str, ...] = ()
    output: str = ""  # the start of what the submission printed
    score: float | None = None
    validation_score: float | None = None
    levels: dict[str, LevelResult] = {}
    seconds: float = 0.0
    peak_memory_mib: float = 0.0
    predictions: dict[str, bytes] = {}  # per level, on the scored split: see `predictions.py`
    signatures: dict[str, bytes] = {}  # per level, of the validation columns: see `signature.py`
    sealed: Sealed = Sealed()
    cached: bool = False
    skipped: tuple[str, ...] = ()  # a notebook's statements that failed, as its own process says
    reached_test: bool = False  # false too if it fails in the same way without the test split

    @property
    def ok(self) -> bool:
        return self.verdict is Verdict.OK

    @property
    def is_transient(self) -> bool:
        fault = self.fault or self.sealed.fault
        return bool(fault and fault.transient)

    @property
    def isolated(self) -> bool:
        return self.provenance.isolation != "none"

    def to_json(self, *, for_coach: bool = False) -> dict[str, Any]:
        document: dict[str, Any] = {
            "verdict": self.verdict,
            "message": self.message,
            "warnings": self.warnings,
            "skipped": self.skipped,
            "isolated": self.isolated,
            "score": self.score,
            "levels": self.levels,
            "validation_score": self.validation_score,
            "output": self.output,
            "seconds": self.seconds,
            "peak_memory_mib": self.peak_memory_mib,
            "cached": self.cached,
            "provenance": self.provenance,
        }
        if for_coach:
            document["warnings"] = list(dict.fromkeys(self.warnings + self.sealed.warnings))
            document["details"] = self.sealed.message
        return dict(msgspec.to_builtins(document))
