"""Where one person stands in one round. Every page, route and command asks `status`."""

import math
from dataclasses import dataclass
from enum import StrEnum

from featdojo.contest.settings import Settings


class Phase(StrEnum):
    UPCOMING = "upcoming"
    READY = "ready"  # the window is open, and their own clock has not started
    RUNNING = "running"
    FINISHED = "finished"  # their time is up, and the results are not published
    MISSED = "missed"  # it is over, and they may still make it up
    UPSOLVING = "upsolving"
    PRACTICE = "practice"


@dataclass(frozen=True)
class Participation:
    """Whoever has done nothing in a round has these defaults."""

    opened: float | None = None  # when they first saw a task, or gave up making the round up
    started: float | None = None  # their own clock
    extra_seconds: float = 0.0
    disqualified: bool = False
    make_up: bool = False
    counts: bool = True  # the coach says so for a make-up

    @property
    def clock_start(self) -> float | None:
        """Seeing a task starts a personal clock too, unless the coach has allowed a make-up."""
        return self.opened if self.started is None and not self.make_up else self.started


@dataclass(frozen=True)
class Status:
    phase: Phase
    start: float
    deadline: float  # before their own start: what it would be if they started now
    participation: Participation

    @property
    def sees_tasks(self) -> bool:
        return self.phase not in (Phase.UPCOMING, Phase.READY, Phase.MISSED)

    @property
    def is_ahead(self) -> bool:
        """Their deadline is still to come."""
        return self.phase in (Phase.UPCOMING, Phase.READY, Phase.RUNNING)

    @property
    def is_making_up(self) -> bool:
        return self.participation.make_up and self.phase is Phase.RUNNING

    @property
    def sees_board(self) -> bool:
        return self.sees_tasks and not self.is_making_up

    @property
    def sees_results(self) -> bool:
        """The final board, private scores and the editorial."""
        return self.phase is Phase.UPSOLVING

    @property
    def is_practising(self) -> bool:
        """They have the hints, and what they send costs nothing and is on no board."""
        return self.phase in (Phase.UPSOLVING, Phase.PRACTICE)

    @property
    def can_submit(self) -> bool:
        is_open = self.phase is Phase.RUNNING or self.is_practising
        return is_open and not self.participation.disqualified

    @property
    def can_pick(self) -> bool:
        return self.can_submit and not self.is_practising

    @property
    def is_on_boards(self) -> bool:
        """A make-up waits for its end: the final board shows private scores."""
        own = self.participation
        return own.counts and not own.disqualified and not self.is_making_up


def status(settings: Settings, published: float | None, own: Participation, now: float) -> Status:
    start, end = settings.start.timestamp(), settings.end.timestamp()
    if own.make_up or settings.personal_minutes:
        start = max(start, now) if own.clock_start is None else own.clock_start
        end = min(start + settings.seconds, math.inf if own.make_up else end)
    deadline = end + own.extra_seconds
    if published is not None and not own.make_up:
        deadline = min(deadline, published)
    return Status(_phase(settings, published, own, now, deadline), start, deadline, own)


def _phase(
    settings: Settings, published: float | None, own: Participation, now: float, deadline: float
) -> Phase:
    if now < settings.start.timestamp():
        return Phase.UPCOMING
    if own.make_up and own.started is None:
        return Phase.MISSED
    if now < deadline:
        if settings.is_practice:
            return Phase.PRACTICE
        waits = settings.personal_minutes and own.clock_start is None
        return Phase.READY if waits else Phase.RUNNING
    if settings.make_ups and not settings.is_practice and own.opened is None:
        return Phase.MISSED
    return Phase.FINISHED if published is None else Phase.UPSOLVING
