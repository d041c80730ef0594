"""The boards as pupils see them, and the same for a projector, which needs no sign-in."""

import hmac

from flask import Blueprint, Response, abort, g

from featdojo.contest import notices, participations, roster
from featdojo.contest.errors import Refused
from featdojo.contest.folder import Round
from featdojo.contest.phases import Status
from featdojo.leaderboard.page import board_asset
from featdojo.web.rendering import render
from featdojo.web.site import Shown, classroom, is_pupil, pupil, site, this_round

boards = Blueprint("boards", __name__)
screen = Blueprint("screen", __name__)


def _why_hidden(round_: Round) -> str:
    """The coach and the projector see a board from the round's start. It names the tasks."""
    own: Status = pupil().statuses[round_] if is_pupil() else participations.status_of(round_)
    if own.sees_board if is_pupil() else round_.started:
        return ""
    if own.is_making_up:
        return "The board opens when your make-up has ended."
    return participations.why_not(round_, own)


def live_board(round_: Round) -> Shown:
    if reason := _why_hidden(round_):
        raise Refused(reason)
    return site().board(round_, "live").value


def published_board(round_: Round) -> Shown:
    if not round_.published:
        raise Refused("The final board is not published yet.")
    if reason := _why_hidden(round_):
        raise Refused(reason)
    return site().board(round_, "final").value


def _page(round_: Round, *, final: bool) -> Response:
    hidden, freeze = _why_hidden(round_), round_.settings.freeze
    shown = published_board(round_) if final else None if hidden else live_board(round_)
    return render(
        "board.html",
        board=shown and shown.html,
        hidden=hidden,
        final=final,
        freeze=freeze.timestamp() if freeze and round_.frozen and not hidden else None,
        corrections=notices.corrections(round_)[::-1] if final else (),
    )


@boards.get("/board")
def live() -> Response:
    return _page(this_round(), final=False)


@boards.get("/final")
def final() -> Response:
    return _page(this_round(), final=True)


def screen_key(round_: Round) -> str:
    """It changes with the coach's code."""
    return classroom().keyed_hash("screen", f"{round_.id} {roster.coach_code_hash(classroom())}")[
        :20
    ]


@screen.get("/screen/<key>")
def projector(key: str) -> Response:
    rounds = classroom().rounds.values()
    found = [r for r in rounds if hmac.compare_digest(screen_key(r).encode(), key.encode())]
    g.round = found[0] if found else abort(404, "This address is out of date. Ask the coach.")
    return _page(g.round, final=bool(g.round.published))


@screen.get("/board.<any(css, js):kind>")
def asset(kind: str) -> Response:
    return Response(
        board_asset(f"board.{kind}"), mimetype=f"text/{kind.replace('js', 'javascript')}"
    )
