"""Finding the code in one student's folder or zip."""

import re
import time
from contextlib import ExitStack
from dataclasses import dataclass, field, replace

from featdojo.evaluator.submission import Submission, max_bytes, parse_submission
from featdojo.leaderboard.archives import (
    MAX_DEPTH,
    MAX_ITEMS,
    Blocked,
    Budget,
    File,
    Folder,
    Item,
    Unreadable,
    unzip,
)
from featdojo.leaderboard.entries import kinds
from featdojo.leaderboard.entries.kinds import Kind
from featdojo.tasks import Limits

MAX_OPENED = 200
MAX_ZIP_DEPTH = 3
MAX_SECONDS = 20  # of CPU time: a small zip can hold many notebooks that take seconds each
_DEFINES_FEATURES = re.compile(
    r"^[ \t]*def[ \t]+features\b|^features[ \t]*[:=]|(?<!featdojo )\b(import|as) features\b",
    re.MULTILINE,
)


@dataclass(frozen=True)
class Code:
    """A file of code. Without a notebook's outputs, many of these fit in memory."""

    places: tuple[str, ...]  # the stems of its folders and its own, in lower case
    submission: Submission  # its filename is the path inside the entry
    is_candidate: bool = True  # it defines `features`, or is too broken to tell
    content: bytes = b""  # the file itself, if it was asked for


@dataclass
class Findings:
    code: list[Code] = field(default_factory=list)  # the shallowest first
    obstacles: list[Code] = field(default_factory=list)  # might hold code, but cannot be read
    documents: list[str] = field(default_factory=list)
    others: list[str] = field(default_factory=list)
    is_complete: bool = True
    keeps_content: bool = False


@dataclass(frozen=True)
class _Spot:
    item: Item
    path: str = ""
    places: tuple[str, ...] = ()
    zips: int = 0

    def below(self, item: Item) -> "_Spot":
        path = f"{self.path}/{item.name}" if self.path else item.name
        zips = self.zips + isinstance(self.item, File)
        return _Spot(item, path, (*self.places, kinds.stem(item).casefold()), zips)


def search(root: Item, limits: Limits, budget: Budget, *, keep: bool = False) -> Findings:
    """Level by level, so that a limit cuts off data and libraries, not the solution above them."""
    findings, spots, opened = Findings(keeps_content=keep), [_Spot(root)], 0
    deadline = time.thread_time() + MAX_SECONDS
    with ExitStack() as archives:
        for spot in spots:
            kind = kinds.kind_of(spot.item)
            if not spot.path and kind is Kind.CLUTTER:  # the coach asked for this one by name
                kind = Kind.FOLDER
            opened += kind in (Kind.CODE, Kind.ZIP)
            is_late = time.thread_time() > deadline
            try:
                if opened > MAX_OPENED:
                    raise Unreadable(f"the entry has more than {MAX_OPENED} files of code or zips.")
                if is_late:
                    raise Unreadable(f"the entry's files take more than {MAX_SECONDS} s to read.")
                inside = _visit(spot, kind, findings, limits, budget, archives)
                if len(spots) + len(inside) > MAX_ITEMS:
                    raise Unreadable(f"the entry has more than {MAX_ITEMS:,} files.")
                spots += map(spot.below, inside)
            except Unreadable as reason:
                unread = Submission(spot.path or root.name, problem=str(reason))
                findings.obstacles.append(Code(spot.places, unread))
                if opened > MAX_OPENED or is_late or budget.is_spent:
                    findings.is_complete = False
                    break
    return findings


def _visit(
    spot: _Spot, kind: Kind, findings: Findings, limits: Limits, budget: Budget, archives: ExitStack
) -> list[Item]:
    """Note what the item is, and return what it holds."""
    item, path = spot.item, spot.path or spot.item.name
    if kind is Kind.CLUTTER:
        return []
    if kind in (Kind.OTHER, Kind.DOCUMENT):
        (findings.others if kind is Kind.OTHER else findings.documents).append(path)
        return []
    if isinstance(item, Blocked):
        raise Unreadable(item.reason)
    if kind is Kind.ARCHIVE:
        raise Unreadable("only .zip archives can be opened. Unpack this one, and rank again.")
    if isinstance(item, File) and kind in (Kind.CODE, Kind.TEXT):
        name = "entry.ipynb" if kinds.is_notebook(item.name) else "entry.py"
        content = item.read(max_bytes(name, limits) + 1, budget)
        submission = replace(parse_submission(name, content, limits), filename=path)
        is_candidate = _is_candidate(item, content, submission, limits)
        if kind is Kind.CODE or (is_candidate and not submission.problem):
            findings.code.append(
                Code(
                    spot.places,
                    submission,
                    is_candidate,
                    content if findings.keeps_content else b"",
                )
            )
        else:
            findings.others.append(path)
        return []
    if len(spot.places) >= MAX_DEPTH:
        raise Unreadable(f"folders are nested more than {MAX_DEPTH} deep.")
    if isinstance(item, File) and spot.zips >= MAX_ZIP_DEPTH:
        raise Unreadable(f"zips are nested more than {MAX_ZIP_DEPTH} deep.")
    folder = item if isinstance(item, Folder) else archives.enter_context(unzip(item, budget))
    return kinds.without_environment(folder.items())


def _is_candidate(file: File, content: bytes, parsed: Submission, limits: Limits) -> bool:
    if not parsed.problem:
        is_official = file.name.lower() == "solution.py"  # even if `features` is misspelt
        return is_official or _defines_features(parsed.code)
    # A notebook that only explores the data has a problem too, but is no rival.
    is_large = len(content) > limits.notebook_mib << 20
    return not kinds.is_notebook(file.name) or is_large or b"def features" in content


def _defines_features(code: str) -> bool:
    return "features" in code and bool(_DEFINES_FEATURES.search(code))  # `in` is far quicker
