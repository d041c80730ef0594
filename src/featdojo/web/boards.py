"""The boards as contestants see them. The coach gets the same pages, to put on a projector."""

from flask import Blueprint, Response

from featdojo.contest import intake, notices
from featdojo.contest.errors import Refused
from featdojo.leaderboard.page import board_asset
from featdojo.web.site import Shown, contest, render, site

boards = Blueprint("boards", __name__)


def live_board() -> Shown:
    intake.require_start(contest())  # it names the tasks
    return site().board("live")


def published_board() -> Shown:
    if not contest().published:
        raise Refused("The final board is not published yet.")
    return site().board("final")


@boards.get("/board")
def live() -> Response:
    freeze = contest().settings.freeze if contest().frozen else None
    html = live_board().html if contest().started else None
    cutoff = freeze and freeze.timestamp()
    return render("board.html", board=html, freeze=cutoff, corrections=(), final=False)


@boards.get("/final")
def final() -> Response:
    html, corrections = published_board().html, notices.corrections(contest())[::-1]
    return render("board.html", board=html, freeze=None, corrections=corrections, final=True)


@boards.get("/board.<any(css, js):kind>")
def asset(kind: str) -> Response:
    return Response(
        board_asset(f"board.{kind}"), mimetype=f"text/{kind.replace('js', 'javascript')}"
    )
