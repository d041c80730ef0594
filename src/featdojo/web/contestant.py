"""A pupil's own pages."""

import contextlib
from typing import Any

from flask import Blueprint, Response, g, request, send_file
from flask.typing import ResponseReturnValue

from featdojo.contest import intake, participations, picks, progress, questions, submissions, views
from featdojo.contest.errors import Refused, StorageError
from featdojo.contest.folder import Round
from featdojo.contest.frozen import FrozenTask
from featdojo.leaderboard.feedback import feedback_html
from featdojo.web import teaching
from featdojo.web.boards import published_board
from featdojo.web.forms import Done, act_once, done, field, once
from featdojo.web.rendering import render
from featdojo.web.site import classroom, me, pupil, this_round

contestant = Blueprint("contestant", __name__)


@contestant.get("/")
def home() -> Response:
    view, statuses = pupil(), pupil().statuses
    cards = [(r, statuses[r], view.tasks(r, listed=False)) for r in views.by_urgency(statuses)]
    return render("home.html", cards=cards, why_not=participations.why_not)


@contestant.post("/start")
@once
def start() -> Done:
    round_ = classroom().round(request.args.get("round"))
    other = {"give_up": participations.give_up, "end": participations.end_make_up}
    act = next((other[key] for key in other if key in request.form), participations.start)
    return done(act(round_, me()), ".home")


def opened(task: str) -> tuple[Round, FrozenTask]:
    round_ = this_round(task)
    participations.require_tasks(round_, me(), g.received)
    frozen = round_.task(task)
    if request.method != "POST":
        with contextlib.suppress(StorageError):  # a full disk must not hide the task
            participations.note_opening(round_, me())
    return round_, frozen


def _task_page(template: str, round_: Round, frozen: FrozenTask, **values: Any) -> Response:
    return render(template, task=pupil().task(round_, frozen.task.name), **values)


@contestant.get("/tasks/<task>")
def task(task: str) -> Response:
    round_, frozen = opened(task)
    return _task_page(
        "task.html",
        *(round_, frozen),
        closed=participations.why_not(round_, pupil().statuses[round_]),
        max_bytes=intake.max_file_bytes(classroom()),
        server=request.host_url.rstrip("/"),
    )


@contestant.get("/tasks/<task>/statement")
def statement(task: str) -> Response:
    round_, frozen = opened(task)
    return _task_page("statement.html", round_, frozen, statement=teaching.statement_html(frozen))


@contestant.get("/tasks/<task>/workspace.zip")
def workspace(task: str) -> Response:
    _, frozen = opened(task)
    name = f"{frozen.task.name}_workspace.zip"
    return send_file(frozen.workspace, as_attachment=True, download_name=name)


def _helped(task: str, *, editorial: bool) -> tuple[Round, FrozenTask]:
    round_, frozen = opened(task)
    if reason := progress.why_no_help(round_, me(), frozen, editorial=editorial):
        raise Refused(reason)
    return round_, frozen


@contestant.get("/tasks/<task>/hints")
def hints(task: str) -> Response:
    round_, frozen = _helped(task, editorial=False)
    shown = teaching.hints_html(frozen, progress.hints_opened(round_, me(), frozen.task.name))
    return _task_page("hints.html", round_, frozen, hints=shown, total=len(frozen.hints))


@contestant.post("/tasks/<task>/hints")
@once
def open_hint(task: str) -> Done:
    round_, frozen = opened(task)
    progress.open_hint(round_, me(), frozen, request.form.get("number", 0, int))
    return done("", ".hints", task=frozen.task.name, _anchor="latest")


@contestant.get("/tasks/<task>/editorial")
def editorial(task: str) -> Response:
    round_, frozen = _helped(task, editorial=True)
    return _task_page("editorial.html", round_, frozen, **teaching.editorial_parts(frozen))


@contestant.post("/tasks/<task>/submit")
def submit(task: str) -> ResponseReturnValue:
    if not (file := request.files.get("file")):
        raise Refused("Choose a file first.")
    (round_, _), entry = opened(task), field("entry") or "features"
    packed = intake.prepare(round_, task, file.filename or "", file.read(), entry)

    def enter() -> Done:
        receipt = intake.submit(round_, me(), packed, g.received)
        again = f"You sent this code before, as submission {receipt.id}. It counts once."
        news = again if receipt.repeated else f"Received as submission {receipt.id}."
        return done(news, ".task", task=packed.task)

    return act_once(enter, packed.digest)


@contestant.get("/submissions/<int:number>")
def submission(number: int) -> Response:
    view = pupil().submission(number)
    g.round = classroom().round(view["round"])
    return render("submission.html", view=view, program=submissions.program(classroom(), number))


def _back_to_task(message: str, number: int) -> Done:
    record = submissions.find(classroom(), number)
    return done(
        message, ".task", task=record.task, round=classroom().round_by_id(record.round).name
    )


@contestant.post("/submissions/<int:number>/pick")
@once
def pick(number: int) -> Done:
    picks.pick(classroom(), me(), number, "undo" not in request.form, g.received)
    return _back_to_task("", number)


@contestant.post("/submissions/<int:number>/withdraw")
@once
def withdraw(number: int) -> Done:
    return _back_to_task(intake.withdraw(classroom(), me(), number), number)


@contestant.get("/feedback")
def feedback() -> Response:
    round_ = this_round()
    board = published_board(round_).board
    line = next((line for line in board.entries if line.name == me().name), None)
    is_listed = line and pupil().statuses[round_].is_on_boards
    html = feedback_html(board, line, len(board.ranked)) if line and is_listed else None
    return render("feedback.html", feedback=html, tasks=pupil().tasks(round_))


@contestant.get("/questions")
def own_questions() -> Response:
    asked = questions.listing(classroom(), "person = ?", me().id)
    rounds = views.by_urgency(pupil().statuses)
    return render("questions.html", asked=asked, rounds=rounds, most=questions.MAX_LENGTH)


@contestant.post("/questions")
@once
def ask() -> Done:
    round_ = classroom().round(field("about")) if field("about") else None
    return done(questions.ask(classroom(), me(), field("question"), round_), ".own_questions")
