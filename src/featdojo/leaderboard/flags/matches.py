"""Groups of entries that share their code or their columns, found without comparing all pairs."""

import hashlib
from collections import Counter, defaultdict
from collections.abc import Iterable
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from featdojo.evaluator.signature import distinct_columns
from featdojo.evaluator.submission import Submission
from featdojo.leaderboard.flags.operations import Operations

# In weighted operations. Less than this is an idea that two students can well have on their own.
MIN_WORK = 8
MIN_EQUAL_WORK = 6  # a little less will do where nothing at all differs
MIN_SHORT_WORK = 3  # more than the five usual statistics, for code in the very same steps
IDEA_WITH_LINES = 7  # operations plus lines of the textbook (X - mean) / (std + 1e-9)
MIN_WORK_FOR_FEW_COLUMNS = 10
FEW_COLUMNS = 3
SHARE = 0.75
LARGE_WORK = 16  # this much in common is a match, whatever was added to it
_MAX_RIVALS = 32  # per fingerprint, which keeps the search linear on any input


@dataclass(frozen=True, eq=False)
class Work:
    """What an entry or a bundled solution adds to the starter."""

    name: str
    submission: Submission
    operations: Operations
    signatures: dict[str, bytes]
    is_bundled: bool

    @cached_property
    def weight(self) -> float:
        return sum(self.operations.weights.values())

    @property
    def line_count(self) -> int:
        return len({self.operations.lines[mark] for mark in self.operations.weights})


def code_groups(works: Iterable[Work]) -> list[list[Work]]:
    """In each group, every member holds most of the first one. So no chain joins strangers."""
    large = [work for work in works if work.weight >= MIN_EQUAL_WORK]
    large.sort(key=lambda work: (not work.is_bundled, work.weight))
    frequency = Counter(mark for work in large for mark in work.operations.weights)
    groups: list[list[Work]] = []
    index: dict[int, list[int]] = defaultdict(list)
    for work in large:
        rivals = {number for mark in work.operations.weights for number in index.get(mark, ())}
        shared = {number: _shared_weight(groups[number][0], work) for number in sorted(rivals)}
        if not work.is_bundled and any(shared.values()):
            groups[max(shared, key=shared.__getitem__)].append(work)
            continue
        for mark in _rarest(work, frequency):
            if len(index[mark]) < _MAX_RIVALS:
                index[mark].append(len(groups))
        groups.append([work])
    return [group for group in groups if len(group) > 1]


def _rarest(work: Work, frequency: Counter[int]) -> list[int]:
    """So many of the rarest fingerprints that no match can lack them all."""
    weights, marks, spare = work.operations.weights, [], (1 - SHARE) * work.weight
    for mark in sorted(weights, key=frequency.__getitem__):
        marks.append(mark)
        if (spare := spare - weights[mark]) < 0:
            break
    return [mark for mark in marks if frequency[mark] > 1]


def _shared_weight(first: Work, other: Work) -> float:
    """Zero unless it makes a match."""
    weights = first.operations.weights
    shared = sum(weights[mark] for mark in weights.keys() & other.operations.weights.keys())
    if shared == first.weight == other.weight:
        return shared
    if shared < max(MIN_WORK, SHARE * first.weight):
        return 0
    return shared if shared >= min(LARGE_WORK, other.weight / 2) else 0


def layout_groups(works: Iterable[Work]) -> list[list[Work]]:
    """Works too short for `code_groups` that differ in nothing but names and comments.

    Two students can have one idea, but seldom cut it into the same steps: so each line counts too.
    """
    alike: dict[tuple[int, ...], list[Work]] = defaultdict(list)
    for work in sorted(works, key=lambda work: not work.is_bundled):
        if MIN_SHORT_WORK <= work.weight < MIN_EQUAL_WORK:
            alike[tuple(sorted(work.operations.layout))].append(work)
    return [
        group
        for group in alike.values()
        if len(group) > 1
        and not group[-1].is_bundled
        and any(work.weight + work.line_count > IDEA_WITH_LINES for work in group)
    ]


def value_groups(works: Iterable[Work], starter: dict[str, bytes]) -> list[tuple[list[Work], int]]:
    """Groups whose columns are all the same, the starter's aside, with the number of columns.

    A share of the columns would prove nothing: one common line can make a thousand of them.
    """
    given = distinct_columns(starter)
    alike: dict[tuple[int, bytes], list[Work]] = defaultdict(list)
    for work in works:
        if work.weight >= MIN_EQUAL_WORK:
            own = np.setdiff1d(distinct_columns(work.signatures), given, assume_unique=True)
            if len(own) > FEW_COLUMNS or (len(own) and work.weight >= MIN_WORK_FOR_FEW_COLUMNS):
                alike[len(own), hashlib.sha256(own.tobytes()).digest()].append(work)
    return [
        (group, columns)
        for (columns, _), group in alike.items()
        if len(group) > 1
        and not all(work.is_bundled for work in group)
        and any(work.weight >= MIN_WORK for work in group)
    ]
