"""The coach's pages on the whole class: rounds, queue, announcements, questions, log, backups."""

import shutil
import tempfile
from pathlib import Path

from flask import Response, request, send_file

from featdojo.contest import (
    backups,
    intake,
    notices,
    participations,
    questions,
    queue,
    schedule,
    submissions,
    views,
)
from featdojo.web.coach.blueprint import coach
from featdojo.web.forms import Done, done, field, once
from featdojo.web.rendering import render
from featdojo.web.site import classroom, site

SHOWN_JOBS = 20
SHOWN_LINES = 500


@coach.get("/")
def home() -> Response:
    room, workers = classroom(), site().workers
    jobs = queue.waiting(room)
    return render(
        "coach/home.html",
        rounds=views.by_urgency(participations.in_all_rounds(room)),
        preparations={
            n: job for n, job in site().preparations.by_round.items() if n not in room.rounds
        },
        waiting=len(jobs),
        queue=[(job, submissions.find(room, job.submission)) for job in jobs[:SHOWN_JOBS]],
        running=room.running,
        trouble=workers.trouble if workers else "",
        announcements=[n for n in notices.announcements(room) if n.round is None],
        backups=[path.name for path in backups.automatic(room.folder)],
    )


@coach.post("/announce")
@once
def announce() -> Done:
    name = request.args.get("round")
    return done(
        notices.announce(classroom(), field("text"), classroom().round(name) if name else None)
    )


@coach.post("/announcements/<int:number>/withdraw")
@once
def withdraw(number: int) -> Done:
    return done(schedule.withdraw(classroom(), number))


@coach.post("/submissions/<int:number>/cancel")
@once
def cancel(number: int) -> Done:
    return done(intake.cancel(classroom(), [number]))


@coach.get("/questions")
def asked() -> Response:
    titles = {round_.id: round_.settings.title for round_ in classroom().rounds.values()}
    found = questions.listing(classroom())
    return render("coach/questions.html", asked=found, titles=titles, most=questions.MAX_LENGTH)


@coach.post("/questions/<int:number>")
@once
def answer(number: int) -> Done:
    text, to_all = field(f"answer{number}"), "to_all" in request.form
    return done(questions.answer(classroom(), number, text, to_all=to_all), ".asked")


@coach.get("/log")
def log() -> Response:
    lines, skip = notices.audit_log(classroom())[::-1], max(0, request.args.get("skip", 0, int))
    older = skip + SHOWN_LINES if skip + SHOWN_LINES < len(lines) else None
    return render("coach/log.html", log=lines[skip : skip + SHOWN_LINES], older=older)


@coach.get("/backup.zip")
def backup() -> Response:
    """It is built beside the class, and not in a folder that others may read."""
    scratch = tempfile.TemporaryDirectory("", ".draft-", classroom().folder)
    copy = Path(scratch.name, classroom().folder.name)
    backups.copy(classroom().folder, copy)
    archive = shutil.make_archive(str(copy), "zip", scratch.name, copy.name)
    response = send_file(archive, as_attachment=True, download_name=f"{copy.name}-backup.zip")
    response.direct_passthrough = False  # or nothing is called on closing
    response.call_on_close(scratch.cleanup)
    return response
