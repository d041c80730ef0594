"""The coach's boards and the season table, on a page and as files."""

from dataclasses import replace

import msgspec
from flask import Response, request

from featdojo.contest import publishing, season
from featdojo.contest.errors import Refused
from featdojo.leaderboard import exports
from featdojo.leaderboard.feedback import debrief_page
from featdojo.leaderboard.page import board_page
from featdojo.web.coach.blueprint import attachment, coach
from featdojo.web.forms import Done, done, field, once
from featdojo.web.rendering import render
from featdojo.web.site import BoardName, Shown, classroom, site, this_round

MAX_FLAGGED = 10
KINDS = "<any(csv, md, html, json):kind>"


def _select() -> int | None:
    return min(max(0, request.args.get("select", 0, type=int)), 5000) or None


@coach.get("/boards/<any(unfrozen, final):which>")
def board(which: BoardName) -> Response:
    round_ = this_round()
    shown, flags = site().board(round_, which, _select(), may_lag=True), site().flags(round_)
    named = {name for found in flags.value for name in found.flag.names}
    lines = (line for line in shown.value.board.entries if line.name in named)
    flagged = [f"{line.name} (rank {line.rank or 'none'})" for line in lines]
    return render(
        "coach/board.html",
        shown=shown,
        which=which,
        select=_select(),
        cautions=[*publishing.cautions(round_), *publishing.known_in(round_)],
        flags=flags,
        flagged=flagged[:MAX_FLAGGED] + ["others"] * (len(flagged) > MAX_FLAGGED),
    )


@coach.get(f"/boards/<any(unfrozen, final):which>.{KINDS}")
def export(which: BoardName, kind: str) -> Response:
    round_ = this_round()
    shown = site().board(round_, which, _select()).value
    notes = publishing.doubts(round_) if which == "final" else []
    return _file(shown, notes, kind, f"{round_.name}-{which}-board")


def _file(shown: Shown, notes: list[str], kind: str, stem: str) -> Response:
    board = replace(shown.board, notes=tuple(notes))
    content = {
        "csv": lambda: exports.board_csv(board, decimal_comma="comma" in request.args),
        "md": lambda: exports.board_markdown(board).encode(),
        "html": lambda: board_page(board).encode(),
        "json": lambda: msgspec.json.encode(exports.board_json(board) | {"notes": notes}),
    }[kind]()
    return attachment(content, f"{stem}.{kind}")


@coach.get("/debrief.html")
def debrief() -> Response:
    board = site().board(round_ := this_round(), "final", _select()).value.board
    page = debrief_page(replace(board, notes=tuple(publishing.doubts(round_))))
    return attachment(page.encode(), "debrief.html")


@coach.get("/season")
def season_table() -> Response:
    room = classroom()
    return render(
        "coach/season.html",
        shown=site().season(_select(), may_lag=True) if season.counted_rounds(room) else None,
        select=_select(),
        best=season.best_rounds(room),
        notes=season.notes(room),
        rounds=[round_ for round_ in room.rounds.values() if not round_.settings.is_practice],
    )


@coach.get(f"/season.{KINDS}")
def export_season(kind: str) -> Response:
    return _file(site().season(_select()).value, season.notes(classroom()), kind, "season")


@coach.post("/season")
@once
def season_rules() -> Done:
    if (best := request.form.get("best", None, int)) is None and field("best"):
        raise Refused("Give a whole number of rounds, or none.")
    return done(season.set_rules(classroom(), best, field("title")), ".season_table")
