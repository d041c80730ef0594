"""What a board says, in words and cells that the terminal, Markdown and HTML share.

All of it may be published: it holds no flags, no code and nothing sealed.
"""

import builtins
import re
from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from itertools import pairwise

from featdojo.evaluator.result import Result
from featdojo.evaluator.verdict import Verdict
from featdojo.leaderboard.standings import Board, Season, Standing, TaskResults
from featdojo.text import one_line

MAX_REASON = 160
FEW_GROUPS = 10
NOTHING = "Nothing handed in"


@dataclass(frozen=True)
class Cell:
    text: str = ""
    order: float | None = None  # for sorting: the lowest goes first, and None last


@dataclass(frozen=True)
class Column:
    key: str
    title: str
    cell: Callable[[Standing], Cell]
    is_number: bool = True
    dispensable: int = 0  # where room is short, the highest goes first; 0 always stays


def columns(board: Board) -> list[Column]:
    """The figures that follow a line's rank and name."""
    part = board.single
    if part:
        headline = Column("score", "Score", lambda line: _score(part, line.scores[0]))
        details = _details(part)
    elif season := board.season:
        headline = Column("points", "Points", _points)
        details = [
            Column("round", name, partial(_round_points, season, name), dispensable=1)
            for name in season.weights
        ]
    else:
        headline = Column("points", "Points", _points)
        details = [c for at, other in enumerate(board.tasks) for c in _of_task(at, other)]
    extra = [Column("extra", title, partial(_extra, board, title)) for title in board.extra]
    return [headline, *(_uncertainty(board) if board.has_noise else []), *details, *extra]


def _of_task(at: int, part: TaskResults) -> list[Column]:
    """The score too, since all entries at the bottom of the scale have the same 0 points."""
    return [
        Column("task", part.name, partial(_task_points, at), dispensable=1),
        Column("level", "Score", lambda line: _score(part, line.scores[at]), dispensable=3),
    ]


def _details(part: TaskResults) -> list[Column]:
    levels = [
        Column("level", level.name, partial(_level, part, level.name), dispensable=3)
        for level in part.spec.levels
    ]
    return [
        Column("points", "Points", _points, dispensable=1),
        *(levels if len(levels) > 1 else []),
        Column("features", "Features", _features, dispensable=4),
        Column("time", "Time", _time, dispensable=5),
    ]


def _uncertainty(board: Board) -> list[Column]:
    shown = [
        Column("interval", "95% interval", partial(_interval, board), dispensable=2),
        Column("range", "Could be", _rank_range),
        Column("lead", "Lead", partial(_lead, _tied_with_next(board)), is_number=False),
    ]
    return [*shown, Column("chance", f"Top {board.select}", _chance)] if board.select else shown


def _tied_with_next(board: Board) -> set[str]:
    return {line.name for line, after in pairwise(board.ranked) if line.rank == after.rank}


def feature_count(result: Result) -> int | None:
    """Where the levels have different features, the largest number."""
    return max((level.features for level in result.levels.values()), default=None)


def _score(part: TaskResults, score: float | None) -> Cell:
    if score is None:
        return Cell()
    return Cell(part.metric.text(score), -part.metric.merit(score))


def _level(part: TaskResults, name: str, line: Standing) -> Cell:
    result = line.results[0]
    return _score(part, result.levels[name].score) if result and result.levels else Cell()


def _points(line: Standing) -> Cell:
    return Cell() if line.merit is None else Cell(f"{line.points:.1f}", -line.points)


def _task_points(at: int, line: Standing) -> Cell:
    if (result := line.results[at]) is None:
        return Cell("–")
    points = line.task_points[at]
    return Cell(f"{points:.1f}", -points) if result.ok else Cell(result.verdict.label)


def _round_points(season: Season, name: str, line: Standing) -> Cell:
    if not any(r for own, r in zip(season.rounds, line.results, strict=True) if own == name):
        return Cell("–")
    points, counts = season.by_round(line.task_points)[name], season.counted(line.task_points)
    return Cell(f"{points:.1f}" if name in counts else f"({points:.1f})", -points)


def _features(line: Standing) -> Cell:
    count = feature_count(line.results[0]) if line.results[0] else None
    return Cell() if count is None else Cell(f"{count:,}", count)


def _time(line: Standing) -> Cell:
    result = line.results[0]
    return Cell(f"{result.seconds:.2f} s", result.seconds) if result and result.ok else Cell()


def _interval(board: Board, line: Standing) -> Cell:
    if not line.noise or line.merit is None:
        return Cell()
    text = board.single.metric.text if board.single else "{:.1f}".format
    return Cell(f"{text(line.noise.low)}–{text(line.noise.high)}", -line.merit)


def _rank_range(line: Standing) -> Cell:
    if not (line.noise and line.noise.rank_range):
        return Cell()
    best, worst = line.noise.rank_range
    return Cell(f"{best}–{worst}" if best < worst else str(best), (best + worst) / 2)


def _lead(tied: set[str], line: Standing) -> Cell:
    if not line.noise or line.noise.close_to_next is None:
        return Cell()
    if line.name in tied:
        return Cell("tied", 2)
    return Cell("too close", 1) if line.noise.close_to_next else Cell("clear", 0)


def _chance(line: Standing) -> Cell:
    if not line.noise or (chance := line.noise.chance) is None:
        return Cell()
    # A thousand resamples prove neither a certainty nor an impossibility.
    return Cell(">99%" if chance > 0.99 else "<1%" if chance < 0.01 else f"{chance:.0%}", -chance)


def _extra(board: Board, title: str, line: Standing) -> Cell:
    value = "" if line.is_landmark else board.extra[title].get(line.name, "")
    return Cell(one_line(value)) if isinstance(value, str) else Cell(f"{value:g}", -value)


def shown_name(line: Standing) -> str:
    return f"· {line.name} ·" if line.is_landmark else one_line(line.name)


def failure(board: Board, line: Standing) -> str:
    """Why a line has no score in one task or more; empty if it has them all."""
    reasons = [
        public_reason(result) if board.single else f"{part.name}: {public_reason(result)}"
        for part, result in zip(board.tasks, line.results, strict=True)
        if result and not result.ok
    ]
    return "; ".join(reasons) if any(line.results) else board.states.get(line.name, NOTHING)


def public_reason(result: Result) -> str:
    """A failure without its message, which quotes the code. An exception's text may do so too."""
    label = result.verdict.label
    if result.sealed.fault:
        return f"{label} on the test split"
    reason = result.fault.reason if result.fault else ""
    if exception := re.match(r"\w+(?=:|$)", reason.partition("\n")[0]):
        return f"{label}: {exception[0]}" if hasattr(builtins, exception[0]) else label
    if result.verdict is not Verdict.INVALID or not reason:
        return label
    unquoted = re.sub(r"""(?<!\w)(["']).*\1""", "…", reason, flags=re.DOTALL)
    sentence = re.split(r"(?<=[.?]) (?=[A-Z])|\n", unquoted, maxsplit=1)[0]
    return f"{label}: {one_line(sentence[:MAX_REASON])}{'…' * (len(sentence) > MAX_REASON)}"


def title(board: Board) -> str:
    usual = board.single.spec.title if board.single else "Overall standings"
    return one_line(board.title or usual)


def facts(board: Board) -> list[str]:
    """Per task: what was measured, and on which test split. A season names its weights."""
    if season := board.season:
        weights = (f"{one_line(name)} × {weight:g}" for name, weight in season.weights.items())
        return [f"Rounds and their weights: {', '.join(weights)}"]
    return [
        ("" if board.single else f"{one_line(part.name)}: ")
        + f"{part.metric.label}, {part.metric.better} is better · "
        + f"{len(part.y):,} test samples"
        + (f" in {groups:,} group{'s' * (groups > 1)}" if (groups := _group_count(part)) else "")
        + f" · test split {part.fingerprint}"
        for part in board.tasks
    ]


def _group_count(part: TaskResults) -> int:
    return 0 if part.groups is None else len(set(part.groups.tolist()))


def cautions(board: Board) -> list[str]:
    """What a reader must know before trusting the board."""
    said = list(map(one_line, board.notes))
    for part in board.tasks:
        name = one_line(part.name)
        if part.spec.practice_only:
            said.append(f"{name} is practice-only: its data is public, test labels included.")
        if not part.isolated:
            said.append(f"{name} was judged without a sandbox: the entries were not isolated.")
        if board.has_noise and 0 < _group_count(part) < FEW_GROUPS:
            said.append(f"{name} has so few groups of test samples that its intervals are rough.")
    return said


def scale(part: TaskResults) -> str:
    """Which scores earn 0 and 100 points."""
    if not (fixed := part.spec.points):
        return "0 at the baseline, 100 at the best score, the reference included"
    return f"0 at a score of {part.metric.text(fixed.zero)}, 100 at {part.metric.text(fixed.full)}"


def legend(board: Board) -> dict[str, str]:
    """What the columns mean, by their titles."""
    said = {"Points": f"{scale(board.tasks[0])}."}
    if season := board.season:
        count = len(season.weights)
        said["Points"] = "each round's points on its final board, times its weight, summed."
        if season.best and season.best < count:
            said["Points"] += f" The best {season.best} of {count} count; the rest are in brackets."
    elif not board.single:
        scales = [f"{one_line(part.name)}: {scale(part)}." for part in board.tasks]
        if not any(part.spec.points for part in board.tasks):
            scales = ["Each runs from 0 at the baseline to 100 for the best."]
        said["Points"] = " ".join(["summed over the tasks.", *scales])
        said["Score"] = "what earned the points of the task on its left."
    if board.has_noise:
        said["Could be"] = "the ranks that an entry could hold on other test samples."
        said["Lead"] = "whether the gap to the next entry is clear, or too close to call."
    if board.select:
        said[f"Top {board.select}"] = "the chance of such a place on other test samples."
    return said
