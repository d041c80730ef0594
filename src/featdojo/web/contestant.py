"""A contestant's own pages."""

from flask import Blueprint, Response, flash, g, redirect, request, send_file, url_for
from flask.typing import ResponseReturnValue
from markupsafe import Markup

from featdojo import pages
from featdojo.contest import intake, submissions, views
from featdojo.contest.errors import Refused
from featdojo.contest.folder import FrozenTask
from featdojo.leaderboard.feedback import feedback_page
from featdojo.web.boards import published_board
from featdojo.web.site import contest, me, render, site

contestant = Blueprint("contestant", __name__)


@contestant.get("/")
def home() -> Response:
    return render("home.html", view=views.overview(contest(), me()))


@contestant.get("/tasks/<task>")
def task(task: str) -> Response:
    name, view = intake.open_task(contest(), task).task.name, views.overview(contest(), me())
    own = next(each for each in view["tasks"] if each["name"] == name)
    return render("task.html", view=view, task=own, server=request.host_url.rstrip("/"))


@contestant.get("/tasks/<task>/statement")
def statement(task: str) -> Response:
    frozen = intake.open_task(contest(), task)
    return render("statement.html", task=frozen.task.name, statement=statement_html(frozen))


def statement_html(frozen: FrozenTask) -> Markup:
    return pages.markdown(frozen.statement.read_text(encoding="utf-8"), frozen.task.folder)


@contestant.get("/tasks/<task>/workspace.zip")
def workspace(task: str) -> Response:
    frozen = intake.open_task(contest(), task)
    name = f"{frozen.task.name}_workspace.zip"
    return send_file(frozen.workspace, as_attachment=True, download_name=name)


def receive(task: str, filename: str, content: bytes, entry: str) -> intake.Receipt:
    entry = entry.strip() or "features"
    receipt = intake.submit(contest(), me(), task, filename, content, entry, g.received)
    site().wake_the_judge()
    return receipt


@contestant.post("/tasks/<task>/submit")
def submit(task: str) -> ResponseReturnValue:
    if not (file := request.files.get("file")):
        raise Refused("Choose a file first.")
    receipt = receive(task, file.filename or "", file.read(), request.form.get("entry", ""))
    if receipt.repeated:
        flash(f"You sent this code before, as submission {receipt.id}. It counts once.", "good")
    else:
        flash(f"Received as submission {receipt.id}.", "good")
    return redirect(url_for(".task", task=task))


@contestant.get("/submissions/<int:number>")
def submission(number: int) -> Response:
    view = views.submission(contest(), me(), number)
    return render("submission.html", view=view, program=submissions.program(contest(), number))


@contestant.post("/submissions/<int:number>/pick")
def pick(number: int) -> ResponseReturnValue:
    intake.pick(contest(), me(), number, "undo" not in request.form, g.received)
    return redirect(url_for(".task", task=submissions.find(contest(), number).task))


@contestant.get("/feedback")
def feedback() -> ResponseReturnValue:
    board = published_board().board
    if not (line := next((line for line in board.entries if line.name == me().name), None)):
        raise Refused("You are not on the final board.")
    return feedback_page(board, line)
