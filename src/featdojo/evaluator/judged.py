"""An entry or a bundled solution, with its result."""

from msgspec import Struct

from featdojo.evaluator.result import Result
from featdojo.evaluator.submission import Submission


class Judged(Struct, frozen=True):
    name: str
    submission: Submission
    result: Result
    note: str = ""  # which file was judged, if there were several
