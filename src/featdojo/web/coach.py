"""The coach's pages."""

import io

from flask import Blueprint, Response, flash, redirect, request, send_file, url_for
from flask.typing import ResponseReturnValue

from featdojo.contest import boards, clock, intake, notices, queue, rejudge, roster, submissions
from featdojo.contest.name_lists import names_in
from featdojo.leaderboard import exports
from featdojo.leaderboard.feedback import debrief_page
from featdojo.leaderboard.intervals import with_intervals
from featdojo.leaderboard.page import board_html, board_page
from featdojo.web.codes import codes_page
from featdojo.web.contestant import statement_html
from featdojo.web.site import BoardName, contest, render, site

coach = Blueprint("coach", __name__, url_prefix="/coach")

PAGE = 100


def _done(message: str, endpoint: str, **arguments: int) -> ResponseReturnValue:
    flash(message[:1000], "good")
    return redirect(url_for(endpoint, **arguments))  # type: ignore[arg-type]


@coach.get("/")
def home() -> Response:
    jobs, workers = queue.waiting(contest()), site().workers
    return render(
        "coach/home.html",
        waiting=len(jobs),
        queue=[(job, submissions.find(contest(), job.submission)) for job in jobs[:20]],
        running=workers.running if workers else (),
        trouble=workers.trouble if workers else "",
        settings=contest().settings,
        tasks=list(contest().tasks),
        announcements=notices.announcements(contest()),
        cautions=boards.cautions(contest()),
    )


@coach.get("/tasks/<task>")
def statement(task: str) -> Response:
    return render("statement.html", task=None, statement=statement_html(contest().task(task)))


@coach.post("/announce")
def announce() -> ResponseReturnValue:
    notices.announce(contest(), request.form.get("text", ""))
    return _done("Announced.", ".home")


@coach.post("/extend")
def extend() -> ResponseReturnValue:
    extra = clock.parse_duration(request.form.get("extra", "")[:100])
    return _done(roster.extend_for_all(contest(), extra), ".home")


@coach.post("/publish")
def publish() -> ResponseReturnValue:
    return _done(boards.publish(contest(), anyway="anyway" in request.form), ".home")


@coach.get("/submissions")
def listing() -> Response:
    name, task = request.args.get("name", ""), request.args.get("task", "")
    owner = roster.by_name(contest(), name) if name else None
    records = submissions.listing(contest(), owner, task or None)[::-1]
    skip = max(0, request.args.get("skip", 0, type=int))
    return render(
        "coach/submissions.html",
        records=records[skip : skip + PAGE],
        total=len(records),
        older=skip + PAGE if skip + PAGE < len(records) else None,
        chosen={"name": name, "task": task},
        names=[contestant.name for contestant in roster.everyone(contest())],
        tasks=list(contest().tasks),
    )


@coach.get("/submissions/<int:number>")
def submission(number: int) -> Response:
    record = submissions.find(contest(), number)
    result = submissions.result(contest(), record, "public")
    return render(
        "coach/submission.html",
        record=record,
        program=submissions.program(contest(), number),
        result=result and result.to_json(for_coach=True),
        own_sample=contest().task(record.task).own_sample,
        flags=submissions.own_flags(contest(), record),
    )


@coach.get("/submissions/<int:number>/file")
def download(number: int) -> Response:
    name = f"{number}-{submissions.find(contest(), number).filename}"
    return _attachment(submissions.upload(contest(), number), name)


def _attachment(content: bytes, name: str) -> Response:
    kind = "application/octet-stream"
    return send_file(io.BytesIO(content), kind, as_attachment=True, download_name=name)


@coach.post("/submissions/<int:number>/refund")
def refund(number: int) -> ResponseReturnValue:
    record, reason = submissions.find(contest(), number), request.form.get("reason", "")
    return _done(intake.refund(contest(), record, reason), ".submission", number=number)


@coach.get("/roster")
def people() -> Response:
    everyone = roster.everyone(contest())
    return render("coach/roster.html", people=everyone, duration=clock.shown_duration)


@coach.post("/roster")
def join() -> str:
    return _slips(roster.join(contest(), names_in(request.form.get("names", ""))))


def _slips(codes: dict[str, str]) -> str:
    return codes_page(contest(), codes, " or ".join(site().addresses), back=url_for(".people"))


@coach.get("/roster/<int:number>")
def person(number: int) -> Response:
    contestant = roster.by_id(contest(), number)
    extra = clock.shown_duration(contestant.extra_seconds)
    return render("coach/person.html", person=contestant, extra=extra)


@coach.post("/roster/<int:number>/code")
def new_code(number: int) -> str:
    contestant = roster.by_id(contest(), number)
    return _slips({contestant.name: roster.new_code(contest(), contestant)})


@coach.post("/roster/<int:number>/extra-time")
def extra_time(number: int) -> ResponseReturnValue:
    extra = clock.parse_duration(request.form.get("extra", "")[:100])
    done = roster.give_extra_time(contest(), roster.by_id(contest(), number), extra)
    return _done(done, ".people")


@coach.post("/roster/<int:number>/disqualify")
def disqualify(number: int) -> ResponseReturnValue:
    contestant, form = roster.by_id(contest(), number), request.form
    done = roster.disqualify(contest(), contestant, "undo" not in form, form.get("reason", ""))
    return _done(done, ".people")


@coach.get("/boards/<any(unfrozen, final):which>")
def board(which: BoardName) -> Response:
    shown, select = site().board(which), request.args.get("select", 0, type=int)
    html = board_html(with_intervals(shown.board, select)) if select > 0 else shown.html
    cautions = boards.cautions(contest()) if which == "final" else []
    return render(
        "coach/board.html",
        board=html,
        which=which,
        select=select,
        cautions=cautions,
        warnings=shown.board.sealed_warnings,
    )


@coach.get("/boards/<any(unfrozen, final):which>.<any(csv, md, html, json):kind>")
def export(which: BoardName, kind: str) -> Response:
    shown = site().board(which)
    content = {
        "csv": lambda: exports.board_csv(shown.board, decimal_comma="comma" in request.args),
        "md": lambda: exports.board_markdown(shown.board).encode(),
        "html": lambda: board_page(shown.board).encode(),
        "json": lambda: shown.json,
    }[kind]()
    return _attachment(content, f"{which}-board.{kind}")


@coach.get("/debrief.html")
def debrief() -> Response:
    return _attachment(debrief_page(site().board("final").board).encode(), "debrief.html")


@coach.get("/flags")
def flags() -> Response:
    return render("coach/flags.html", flags=boards.flags(contest()))


@coach.get("/rejudge")
def preview() -> Response:
    found, tasks = rejudge.preview(contest()), list(contest().tasks)
    return render("coach/rejudge.html", preview=found, tasks=tasks, outcome=rejudge.outcome)


@coach.post("/rejudge")
def begin_rejudge() -> ResponseReturnValue:
    form = request.form
    rejudge.begin(contest(), form.get("task"), form.getlist("id", int), failed="failed" in form)
    site().wake_the_judge()
    return redirect(url_for(".preview"))


@coach.post("/rejudge/apply")
def apply_rejudge() -> ResponseReturnValue:
    return _done(rejudge.apply(contest()), ".preview")


@coach.post("/rejudge/discard")
def discard_rejudge() -> ResponseReturnValue:
    rejudge.discard(contest())
    return _done("Discarded. Nothing has changed.", ".preview")


@coach.get("/log")
def log() -> Response:
    return render("coach/log.html", log=notices.audit_log(contest())[::-1])
