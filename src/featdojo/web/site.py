"""What all requests share: the class, its workers, and boards that are built once."""

import math
from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Literal, cast

import msgspec
from flask import current_app, g, request
from markupsafe import Markup

from featdojo.contest import boards, participations, roster, season, views
from featdojo.contest.folder import Classroom, Round
from featdojo.contest.judging import Workers
from featdojo.contest.library import Preparations
from featdojo.evaluator.result import Provenance, Result
from featdojo.leaderboard.exports import board_json
from featdojo.leaderboard.intervals import with_intervals
from featdojo.leaderboard.page import board_html
from featdojo.leaderboard.standings import Board
from featdojo.web.cache import Cache, Kept
from featdojo.web.guesses import Guesses

BoardName = Literal["live", "unfrozen", "final"]

LARGE_CLASS = 50
LIVE_LAG_SECONDS = 15


@dataclass(frozen=True)
class Shown:
    board: Board
    html: Markup

    @classmethod
    def of(cls, board: Board) -> "Shown":
        """Without what no page shows, which is most of a board's size."""
        light: dict[int, Result] = {}
        origins: dict[str, Provenance] = {}  # of which boards tell only the isolation

        def lighter(result: Result) -> Result:
            if id(result) not in light:
                origin = origins.setdefault(result.provenance.isolation, result.provenance)
                light[id(result)] = msgspec.structs.replace(
                    result, predictions={}, signatures={}, provenance=origin
                )
            return light[id(result)]

        tasks = [
            replace(part, results={name: lighter(r) for name, r in part.results.items()})
            for part in board.tasks
        ]
        lines = [
            replace(n, results=tuple(r and lighter(r) for r in n.results)) for n in board.lines
        ]
        return cls(replace(board, tasks=tuple(tasks), lines=tuple(lines)), board_html(board))

    @cached_property
    def json(self) -> bytes:
        return msgspec.json.encode(board_json(self.board))


class Site:
    def __init__(
        self, classroom: Classroom, workers: Workers | None = None, addresses: Sequence[str] = ()
    ) -> None:
        self.classroom, self.workers = classroom, workers
        self.addresses = addresses  # at which pupils can reach it
        self.guesses, self.preparations = Guesses(), Preparations(classroom)
        self.slips: dict[str, dict[str, str]] = {}  # codes that were just issued, by a random key
        self.typed: dict[str, dict[str, str]] = {}  # a refused form's fields, by sign-in
        self.trouble = ""  # with the automatic backups
        # The C library keeps each thread's peak memory, so one thread builds every season table.
        self._boards, self._seasons = Cache(builders=2), Cache(builders=1)

    def _lag(self, seconds: float) -> float:
        """Only a large class is ever shown something older."""
        return (
            seconds if self.classroom.db.value("SELECT count(*) FROM people") > LARGE_CLASS else 0
        )

    def board(
        self, round_: Round, name: BoardName, select: int | None = None, *, may_lag: bool = False
    ) -> Kept[Shown]:
        """The caller has checked who may see it."""

        def build() -> Shown:
            if name == "live":
                return Shown.of(boards.live_board(round_))
            unfrozen = name == "unfrozen"
            board = (
                boards.live_board(round_, unfrozen=True) if unfrozen else boards.final_board(round_)
            )
            return Shown.of(with_intervals(board, select))

        lag = LIVE_LAG_SECONDS if name == "live" else math.inf if may_lag else 0
        return self._boards.get(
            (round_.id, name, select), boards.version(round_), build, self._lag(lag)
        )

    def flags(self, round_: Round) -> Kept[list[boards.Flagged]]:
        version = boards.version(round_)
        return self._boards.get(
            (round_.id, "flags"), version, lambda: boards.flags(round_), self._lag(math.inf)
        )

    def season(self, select: int | None = None, *, may_lag: bool = False) -> Kept[Shown]:
        def build() -> Shown:
            return Shown.of(with_intervals(season.season_board(self.classroom), select))

        version = season.version(self.classroom)
        return self._seasons.get(select, version, build, self._lag(math.inf if may_lag else 0))

    def wake_the_judge(self) -> None:
        if self.workers:
            self.workers.wake()


def site() -> Site:
    return cast(Site, current_app.extensions["featdojo"])


def classroom() -> Classroom:
    return site().classroom


def is_pupil() -> bool:
    return isinstance(g.get("who"), roster.Person)


def me() -> roster.Person:
    """The pupil who is asking. Only for routes that admit nobody else."""
    return cast(roster.Person, g.who)


def pupil() -> views.Pupil:
    if "pupil" not in g:
        g.pupil = views.Pupil(classroom(), me(), g.received)
    return cast(views.Pupil, g.pupil)


def this_round(task: str | None = None) -> Round:
    """The one that the request names, or else the one that it most likely means."""
    name = request.args.get("round")
    if is_pupil():
        round_ = pupil().round(name, task)
    elif name or request.method == "POST" or not classroom().rounds:
        round_ = classroom().round(name)
    else:
        round_ = views.by_urgency(participations.in_all_rounds(classroom()))[0]
    g.round = round_  # for the page's clock, news and links
    return round_
