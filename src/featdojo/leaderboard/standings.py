"""The official order of a board: ranks and points. This needs scores alone, and no NumPy."""

import math
import re
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import TYPE_CHECKING

from featdojo.evaluator.result import Result
from featdojo.tasks import Metric, TaskSpec
from featdojo.tasks.metrics import METRICS
from featdojo.tasks.spec import Scale

if TYPE_CHECKING:
    from featdojo.tasks.storage import Array, Split

BASELINE, REFERENCE = "baseline", "reference"
# Points come from scores cut at 12 decimals, and the scale magnifies that cut many times over.
POINTS_DUST = 1e-7
_SENTENCE = re.compile(r"(?<=\w)\.\s+(?=[A-Z])")

# Further columns, such as a count of submissions: by title, then by contestant.
Extra = Mapping[str, Mapping[str, int | float | str]]


@dataclass(frozen=True)
class TaskResults:
    """One task's part of a board. Scores and predictions belong to the test rows that `y` labels.

    Only the intervals read `y` and the results' predictions.
    """

    name: str
    spec: TaskSpec
    fingerprint: str
    y: "Array"
    validation_rows: int
    landmarks: Mapping[str, Result]  # "baseline" and, if the task has one, "reference"
    results: Mapping[str, Result]  # each contestant's counted result
    groups: "Array | None" = None  # of the test rows, if they come in groups
    own_sample: bool = False  # the judge drew a training split that no contestant holds
    percentile_intervals: bool = False  # as rankings and contests of format 1 have always shown

    @property
    def metric(self) -> Metric:
        return METRICS[self.spec.metric]

    @cached_property
    def scale(self) -> Scale:
        """The task's fixed scale, or else that from the baseline to the best score."""
        if (baseline := self.landmarks[BASELINE].score) is None:
            raise ValueError(f"a board of {self.name} needs the baseline's score")
        rivals = (*self.results.values(), *self.landmarks.values())
        top = max((r.score for r in rivals if r.score is not None), key=self.metric.merit)
        return self.spec.points or Scale(baseline, top)

    def gives_no_points(self, name: str, is_landmark: bool) -> bool:
        """Where the baseline sets the scale it has 0, also while nothing has beaten it."""
        return is_landmark and name == BASELINE and not self.spec.points

    @property
    def isolated(self) -> bool:
        return all(r.isolated for r in (*self.results.values(), *self.landmarks.values()))


@dataclass(frozen=True)
class Noise:
    """What resampling says of one line. A landmark has only the interval and the errors."""

    low: float  # the 95% interval of the score or, with several tasks, of the points
    high: float
    errors: tuple[float, ...]  # per task, the standard error of the score
    rank_range: tuple[int, int] | None = None
    close_to_next: bool | None = None  # None for the last of the ranked
    chance: float | None = None  # of being selected


@dataclass(frozen=True)
class Standing:
    """One line of a board: a contestant, or a landmark, which takes no rank."""

    name: str
    results: tuple[Result | None, ...]  # per task; None where nothing was handed in
    task_points: tuple[float, ...]
    points: float
    merit: float | None  # what is compared, the higher the better; None without any score
    is_landmark: bool = False
    rank: int | None = None
    noise: Noise | None = None

    @property
    def scores(self) -> tuple[float | None, ...]:
        return tuple(result.score if result else None for result in self.results)


@dataclass(frozen=True)
class Season:
    """How tasks add up over rounds: each round's points times its weight, and the `best` count."""

    rounds: tuple[str, ...]  # per task
    weights: Mapping[str, float]  # by round
    best: int | None = None

    def by_round(self, task_points: Sequence[float]) -> dict[str, float]:
        sums = dict.fromkeys(self.weights, 0.0)
        for name, points in zip(self.rounds, task_points, strict=True):
            sums[name] += self.weights[name] * points
        return sums

    def counted(self, task_points: Sequence[float]) -> dict[str, float]:
        ranked = sorted(self.by_round(task_points).items(), key=lambda item: -item[1])
        return dict(ranked[: self.best])


@dataclass(frozen=True)
class Board:
    tasks: tuple[TaskResults, ...]
    lines: tuple[Standing, ...]  # best first, the landmarks in between, the unranked last
    extra: Extra = field(default_factory=dict)
    select: int | None = None
    title: str = ""  # in place of the task's: which of a contest's boards this is
    notes: tuple[str, ...] = ()  # why it may still change
    season: Season | None = None
    states: Mapping[str, str] = field(default_factory=dict)  # of those who have no result yet

    @property
    def entries(self) -> list[Standing]:
        return [line for line in self.lines if not line.is_landmark]

    @property
    def ranked(self) -> list[Standing]:
        return [line for line in self.lines if line.rank]

    @property
    def landmarks(self) -> dict[str, Standing]:
        return {line.name: line for line in self.lines if line.is_landmark}

    @property
    def single(self) -> TaskResults | None:
        """The board's only task. Such a board goes by score, any other by points."""
        return self.tasks[0] if len(self.tasks) == 1 and not self.season else None

    @property
    def sealed_warnings(self) -> list[str]:
        """For the coach: the first sentence of each, such as that an entry reads other rows."""
        return [
            f"{name}{'' if self.single else f' in {part.name}'}: {_SENTENCE.split(warning)[0]}."
            for part in self.tasks
            for name, result in part.results.items()
            for warning in result.sealed.warnings
        ]

    @property
    def has_noise(self) -> bool:
        return any(line.noise for line in self.lines)


def fingerprint(test: "Split") -> str:
    """Boards with the same fingerprint were judged on the same test split."""
    return test.digest[:12]


def standings(
    tasks: Sequence[TaskResults],
    names: Iterable[str] = (),
    extra: Extra | None = None,
    season: Season | None = None,
) -> Board:
    """Rank by score for one task, and by summed points for several.

    Among equals, those in `names` come first and in that order; they need not have any result.
    """
    everyone = dict.fromkeys([*names, *(name for part in tasks for name in part.results)])
    board = Board(tuple(tasks), (), extra or {}, season=season)
    lines = [_line(name, [part.results.get(name) for part in tasks], board) for name in everyone]
    lines += [
        _line(name, [part.landmarks[name] for part in tasks], board, is_landmark=True)
        for name in (REFERENCE, BASELINE)
        if all(name in part.landmarks for part in tasks)
    ]
    if not board.single:
        lines = _with_ties(lines)
    lines.sort(key=lambda line: math.inf if line.merit is None else -line.merit)
    return replace(board, lines=tuple(_with_ranks(lines)))


def _line(
    name: str,
    results: list[Result | None],
    board: Board,
    is_landmark: bool = False,
) -> Standing:
    scores = [result.score if result else None for result in results]
    points = tuple(
        0.0
        if score is None or part.gives_no_points(name, is_landmark)
        else part.metric.points(score, part.scale.zero, part.scale.full)
        for score, part in zip(scores, board.tasks, strict=True)
    )
    total = round(math.fsum(board.season.counted(points).values() if board.season else points), 12)
    if board.single:
        merit = None if scores[0] is None else board.single.metric.merit(scores[0])
    else:
        merit = total if any(score is not None for score in scores) else None
    return Standing(name, tuple(results), points, total, merit, is_landmark)


def _with_ties(lines: list[Standing]) -> list[Standing]:
    """Equal sums of other parts, such as 1/3 + 1/3 and 2/3 + 0, become the same number."""
    tied, last = {}, math.inf
    for total in sorted({line.points for line in lines}, reverse=True):
        last = tied[total] = last if last - total < POINTS_DUST else total
    return [
        replace(line, points=tied[line.points], merit=tied[line.points]) if line.merit else line
        for line in lines
    ]


def _with_ranks(lines: list[Standing]) -> Iterable[Standing]:
    places: dict[float, int] = {}
    place = 0
    for line in lines:
        if line.is_landmark or line.merit is None:
            yield line
        else:
            place += 1
            yield replace(line, rank=places.setdefault(line.merit, place))
