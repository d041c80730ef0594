"""What all requests share: the contest, its workers, and boards that are built once."""

import threading
import time
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any, Literal, cast

import msgspec
from flask import Response, current_app, g, get_flashed_messages, request, url_for
from flask_wtf.csrf import generate_csrf
from markupsafe import Markup

from featdojo import pages
from featdojo.contest import boards, roster
from featdojo.contest.folder import Contest
from featdojo.contest.judging import Workers
from featdojo.leaderboard.exports import board_json
from featdojo.leaderboard.intervals import with_intervals
from featdojo.leaderboard.page import board_html
from featdojo.leaderboard.standings import Board
from featdojo.web.guesses import Guesses

BoardName = Literal["live", "unfrozen", "final"]

LARGE_BOARD = 50
STALE_SECONDS = 2  # how far a large board may lag, so that a busy judge does not keep rebuilding it


@dataclass(frozen=True)
class Shown:
    board: Board
    revision: int
    built: float

    @cached_property
    def html(self) -> Markup:
        return board_html(self.board)

    @cached_property
    def json(self) -> bytes:
        return msgspec.json.encode(board_json(self.board))


class Site:
    def __init__(
        self, contest: Contest, workers: Workers | None = None, addresses: Sequence[str] = ()
    ) -> None:
        self.contest, self.workers = contest, workers
        self.addresses = addresses  # at which contestants can reach it
        self.guesses = Guesses()
        self._builders: dict[BoardName, Callable[[], Board]] = {
            "live": lambda: boards.live_board(contest),
            "unfrozen": lambda: with_intervals(boards.live_board(contest, unfrozen=True)),
            "final": lambda: with_intervals(boards.final_board(contest)),
        }
        self._shown: dict[BoardName, Shown] = {}
        self._building = {name: threading.Lock() for name in self._builders}

    def board(self, name: BoardName) -> Shown:
        """The caller has checked who may see it."""
        revision, shown = self.contest.revision, self._shown.get(name)
        may_lag = bool(shown and name == "live" and len(shown.board.lines) > LARGE_BOARD)
        if shown and may_lag and time.monotonic() - shown.built < STALE_SECONDS:
            return shown
        if not self._building[name].acquire(blocking=not may_lag):
            return self._shown[name]  # another request is building the next one
        try:
            if name not in self._shown or self._shown[name].revision < revision:
                self._shown[name] = Shown(self._builders[name](), revision, time.monotonic())
            return self._shown[name]
        finally:
            self._building[name].release()

    def wake_the_judge(self) -> None:
        if self.workers:
            self.workers.wake()


def site() -> Site:
    return cast(Site, current_app.extensions["featdojo"])


def contest() -> Contest:
    return site().contest


def me() -> roster.Contestant:
    """The contestant who is asking. Only for routes that admit nobody else."""
    return cast(roster.Contestant, g.who)


def render(template: str, status: int = 200, **values: Any) -> Response:
    settings, who = contest().settings, g.get("who")
    is_contestant = isinstance(who, roster.Contestant)
    end = roster.deadline(contest(), who) if is_contestant else settings.end.timestamp()
    published = contest().published
    text = (
        pages.templates("featdojo.web")
        .get_template(template)
        .render(
            title=settings.title,
            name=who.name if is_contestant else None,
            is_coach=who == roster.COACH,
            published=published,
            until_start=settings.start.timestamp() - time.time(),
            until_end=0 if published else end - time.time(),
            shown=settings.shown,
            path=request.path,
            url_for=url_for,
            csrf_token=generate_csrf,
            messages=get_flashed_messages(with_categories=True),
            **values,
        )
    )
    return Response(text, status)
