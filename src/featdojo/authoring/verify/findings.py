"""What verification reports."""

from typing import Literal

from msgspec import Struct

Check = Literal[
    "data",
    "reproducible",
    "overlap",
    "classes",
    "giveaway",
    "sum",
    "solutions",
    "ladder",
    "noise",
    "difficulty",
    "limits",
    "landmarks",
    "handout",
]

# What each check proves when it finds nothing, in the order of the report.
CLAIMS: dict[Check, str] = {
    "data": "the three splits load and fit together",
    "reproducible": "the data is the same each time",
    "overlap": "no sample is in two splits",
    "classes": "every class is in every split",
    "giveaway": "no raw column gives the target away",
    "sum": "the target is no exact sum of columns",
    "solutions": "the starter and the solutions run",
    "ladder": "the ladder rises",
    "noise": "the reference beats the baseline by more than noise",
    "difficulty": "no blind recipe earns over half the points",
    "limits": "the solutions are far from the limits of time and memory",
    "landmarks": "the published scores are right",
    "handout": "students get nothing that is hidden",
}


class Finding(Struct, frozen=True):
    check: Check
    evidence: str
    remedy: str
    columns: tuple[str, ...] = ()  # the raw columns that it points at
    is_fault: bool = True  # otherwise a warning


def warning(check: Check, evidence: str, remedy: str) -> Finding:
    return Finding(check, evidence, remedy, is_fault=False)
