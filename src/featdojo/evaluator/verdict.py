"""The verdicts, their wording, and the exception that carries one."""

from collections.abc import Iterable
from enum import StrEnum

Frame = tuple[int, str]  # a line of the submission, and the function that it is in


class Verdict(StrEnum):
    OK = "ok"
    INVALID = "invalid"
    ERROR = "error"
    TIME_LIMIT = "time_limit"
    MEMORY_LIMIT = "memory_limit"
    OUTPUT_LIMIT = "output_limit"
    JUDGE_ERROR = "judge_error"
    CANCELLED = "cancelled"  # in a contest, before it had another verdict

    @property
    def label(self) -> str:
        return _LABELS[self]

    @property
    def is_repeatable(self) -> bool:
        """Whether the code alone decides it. Limits and judge errors depend on the machine."""
        return self in (Verdict.OK, Verdict.INVALID, Verdict.ERROR)

    @property
    def exit_status(self) -> int:
        return {Verdict.OK: 0, Verdict.JUDGE_ERROR: 3}.get(self, 1)


_LABELS = {
    Verdict.OK: "OK",
    Verdict.INVALID: "Invalid",
    Verdict.ERROR: "Error",
    Verdict.TIME_LIMIT: "Out of time",
    Verdict.MEMORY_LIMIT: "Out of memory",
    Verdict.OUTPUT_LIMIT: "Too much output",
    Verdict.JUDGE_ERROR: "Judge error",
    Verdict.CANCELLED: "Cancelled",
}


class Rejected(Exception):
    """A run ends without a score. `frames` are the submission's own, the outermost first.

    It is `transient` if another try may end otherwise, as when a library is not installed yet.
    """

    def __init__(
        self, verdict: Verdict, reason: str, frames: Iterable[Frame] = (), transient: bool = False
    ) -> None:
        super().__init__(reason)
        self.verdict = verdict
        self.reason = reason
        self.frames = tuple(frames)
        self.transient = transient


def invalid(reason: str, frames: Iterable[Frame] = ()) -> Rejected:
    return Rejected(Verdict.INVALID, reason, frames)


def judge_error(error: Exception) -> Rejected:
    reason = f"the judge failed, through no fault of yours: {str(error) or type(error).__name__}"
    return Rejected(Verdict.JUDGE_ERROR, reason, transient=True)
