"""The coach's pages on submissions: reading them, flags, refunds, picks and rejudging."""

from flask import Response, g, request

from featdojo.contest import boards, intake, picks, rejudge, roster, submissions
from featdojo.contest.submissions import Record
from featdojo.web.coach.blueprint import attachment, coach
from featdojo.web.forms import Done, done, field, once
from featdojo.web.rendering import render
from featdojo.web.site import classroom, site, this_round

PAGE = 100
LEADERS = 10


@coach.get("/submissions")
def listing() -> Response:
    room, name, task = classroom(), request.args.get("name", ""), request.args.get("task", "")
    round_ = this_round() if request.args.get("round") else None
    skip = min(max(0, request.args.get("skip", 0, type=int)), 10**9)
    owner = roster.by_name(room, name) if name else None
    records = submissions.listing(room, owner, round_, task, range(skip, skip + PAGE + 1))
    rounds = [round_] if round_ else room.rounds.values()
    return render(
        "coach/submissions.html",
        records=records[:PAGE],
        older=skip + PAGE if len(records) > PAGE else None,
        chosen={"name": name, "task": task, "round": round_.name if round_ else ""},
        names=[person.name for person in roster.everyone(room)],
        rounds={each.id: each.name for each in room.rounds.values()},
        tasks=sorted({task for each in rounds for task in each.tasks}),
        running=room.running,
    )


def _record(number: int) -> Record:
    record = submissions.find(classroom(), number)
    g.round = classroom().round_by_id(record.round)
    return record


@coach.get("/submissions/<int:number>")
def submission(number: int) -> Response:
    record = _record(number)
    result = submissions.result(classroom(), record, "public")
    return render(
        "coach/submission.html",
        record=record,
        program=submissions.program(classroom(), number),
        result=result and result.to_json(for_coach=True),
        own_sample=g.round.all_tasks[record.task].own_sample,
        flags=submissions.own_flags(classroom(), record),
    )


@coach.get("/submissions/<int:number>/file")
def download(number: int) -> Response:
    name = f"{number}-{_record(number).filename}"
    return attachment(submissions.upload(classroom(), number), name)


@coach.post("/submissions/<int:number>/refund")
@once
def refund(number: int) -> Done:
    return done(intake.refund(classroom(), number, field("reason")), ".submission", number=number)


@coach.post("/submissions/<int:number>/pick")
@once
def pick(number: int) -> Done:
    news = picks.pick_for(classroom(), number, "undo" not in request.form, field("reason"))
    return done(news, ".submission", number=number)


@coach.get("/flags")
def flags() -> Response:
    return render("coach/flags.html", flags=site().flags(this_round()))


@coach.get("/compare/<int:number>/<int:other>")
def compare(number: int, other: int) -> Response:
    """Lines that both have, but for spaces, are marked."""
    records = _record(number), _record(other)
    programs = [submissions.program(classroom(), record.id) for record in records]
    left, right = (["".join(line.split()) for line in p.code.split("\n")] for p in programs)
    shared = set(left) & set(right) - {""}
    same = [{at for at, line in enumerate(side) if line in shared} for side in (left, right)]
    return render("coach/compare.html", sides=list(zip(records, programs, same, strict=True)))


@coach.get("/leaders")
def leaders() -> Response:
    """The counted code of the best, to be read before publishing."""
    round_, count = this_round(), min(max(1, request.args.get("top", LEADERS, int)), 100)
    board, found = site().board(round_, "final", may_lag=True), site().flags(round_)
    entries = [record for record in boards.final_entries(round_) if record.person]
    lines = [line for line in board.value.board.ranked if (line.rank or 0) <= count]
    shown = [
        (
            line,
            [(r, submissions.program(classroom(), r.id)) for r in entries if r.name == line.name],
        )
        for line in lines[: 2 * count]
    ]
    is_stale = board.is_stale or found.is_stale
    return render(
        "coach/leaders.html",
        leaders=shown,
        left_out=len(lines) - len(shown),
        top=count,
        flags=found.value,
        is_stale=is_stale,
    )


@coach.get("/rejudge")
def preview() -> Response:
    round_ = this_round()
    found = rejudge.preview(classroom())
    return render("coach/rejudge.html", preview=found, tasks=round_.tasks, outcome=rejudge.outcome)


@coach.post("/rejudge")
@once
def begin_rejudge() -> Done:
    numbers = request.form.getlist("id", int)
    if numbers:
        _record(numbers[0])
    round_ = g.round if numbers else this_round()
    rejudge.begin(round_, field("task"), numbers, failed="failed" in request.form)
    return done("", ".preview")


@coach.post("/rejudge/apply")
@once
def apply_rejudge() -> Done:
    return done(rejudge.apply(classroom()))


@coach.post("/rejudge/discard")
@once
def discard_rejudge() -> Done:
    rejudge.discard(classroom())
    return done("Discarded. Nothing has changed.")
