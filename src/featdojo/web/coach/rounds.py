"""The coach's pages on one round: adding it, its clock and settings, its texts, publishing."""

import itertools
import time
from collections.abc import Callable, Iterable
from datetime import datetime, timedelta
from typing import Any, get_args

from flask import Response, request, send_file
from flask.typing import ResponseReturnValue

from featdojo.authoring.request import DateOrder
from featdojo.contest import (
    clock,
    create,
    intake,
    library,
    notices,
    publishing,
    schedule,
    statements,
    submissions,
)
from featdojo.contest.errors import Refused
from featdojo.contest.settings import Settings, checked, typed_times
from featdojo.tasks import Task
from featdojo.text import name_key, one_line
from featdojo.web import teaching
from featdojo.web.boards import screen_key
from featdojo.web.coach.blueprint import coach
from featdojo.web.forms import Done, all_fields, answer, done, field, once
from featdojo.web.rendering import render
from featdojo.web.site import classroom, site, this_round

TABLE_OPTIONS = ("target", "group", "time", "problem", "decimal", "dates")
LOCAL = "%Y-%m-%dT%H:%M"  # as a browser's field for a time has it


@coach.get("/rounds/new")
def new_round() -> Response:
    from featdojo.forge.kinds import kinds
    from featdojo.forge.recipe import GRADES

    room, jobs = classroom(), site().preparations.by_round
    failed = jobs.get(request.args.get("again", ""))
    taken = set(map(name_key, [*room.rounds, *jobs]))
    names = (f"Round {number}" for number in itertools.count(len(room.rounds) + 1))
    zone = next((r.settings.timezone for r in reversed(room.rounds.values())), None)
    return render(
        "coach/new_round.html",
        usual_name=next(name for name in names if name_key(name) not in taken),
        usual_start=f"{datetime.now(room.zone) + timedelta(days=1):%Y-%m-%d}T09:00",
        zone=zone or "",
        tasks=library.available(room),
        difficulties=_choices(GRADES),
        samples=_choices(kinds()),
        date_orders=_choices(get_args(DateOrder)),
        max_bytes=intake.max_file_bytes(room),
        tables=library.TABLES,
        **({"typed": failed.asked} if failed else {}),
    )


def _choices(words: Iterable[str]) -> list[tuple[str, str]]:
    return [(word, word.capitalize()) for word in words]


@coach.post("/rounds/new")
@once
def add_round() -> Done:
    if not (workers := site().workers):
        raise Refused("This server has no judge.")
    plan = create.Plan(field("name"), _chosen_tasks(), _typed_settings())
    if plan.check().end.timestamp() < time.time():
        raise Refused("That round would be over already. Is the date right?")
    difficulty, kind = field("forge_difficulty"), field("forge_kind")
    forge = [f"--difficulty={difficulty}", *[f"--kind={kind}"] * bool(kind)] if difficulty else []
    site().preparations.begin(plan, workers.runner, forge, _table()).asked = all_fields()
    return done("", ".preparing", name=plan.name)


def _chosen_tasks() -> list[Task]:
    keys, known = request.form.getlist("task"), library.available(classroom())
    if unknown := [key for key in keys if key not in known]:
        raise Refused(f'There is no task "{unknown[0]}" any more.')
    tasks = [known[key] for key in keys]
    create.check_tasks(tasks, allow_practice=field("kind") == "practice")
    return tasks


def _typed_settings() -> Callable[[tuple[str, ...]], Settings]:
    """The form is read now, and the clock once the round is ready."""
    kind, zone = field("kind"), clock.find_zone(field("zone")) if field("zone") else None
    typed = {key: field(key)[:100] or None for key in ("start", "duration", "freeze", "personal")}
    rules = _rules() | {"title": field("name"), "kind": kind, "timezone": zone and zone.key}
    place = zone or datetime.now().astimezone().tzinfo
    return lambda names: checked(rules | typed_times(kind, place, **typed) | {"tasks": names})


def _table() -> library.Table | None:
    if not (file := request.files.get("table")):
        return None
    if not field("target"):
        raise Refused("Name the column to predict, and choose the table again.")
    options = [(key, field(key)) for key in TABLE_OPTIONS if field(key)]
    options += [("drop", line.strip()) for line in field("drop").splitlines() if line.strip()]
    return library.Table(file.filename or "", file.read(), options)


def _rules() -> dict[str, Any]:
    rules: dict[str, Any] = {"make_ups": "make_ups" in request.form}
    try:
        for key, number in (("weight", float), ("submissions_per_task", int)):
            rules |= {key: number(field(key).replace(",", "."))} if field(key) else {}
    except ValueError:
        raise Refused("The weight and the attempts must be numbers.") from None
    return rules


@coach.get("/rounds/preparing")
def preparing() -> Response:
    name = request.args.get("name", "")
    job, is_made = site().preparations.by_round.get(name), name in classroom().rounds
    is_made &= not job or job.is_done
    return render("coach/preparing.html", job=job, key=name, made=name if is_made else None)


@coach.get("/round")
def manage() -> Response:
    round_ = this_round()
    settings = round_.settings
    return render(
        "coach/round.html",
        settings=settings,
        fields=_fields(settings),
        is_used=submissions.listing(classroom(), round_=round_, newest=range(1)),
        known=publishing.known_in(round_),
        cautions=publishing.cautions(round_),
        is_running=round_.started and publishing.is_running(round_),
        announcements=[n for n in notices.announcements(classroom()) if n.round == round_.id],
        key=screen_key(round_),
    )


def _fields(settings: Settings) -> dict[str, str]:
    """As the form shows them."""
    times = {key: getattr(settings, key) for key in ("start", "end", "freeze")}
    return {
        "title": settings.title,
        "weight": f"{settings.weight:g}",
        "submissions_per_task": str(settings.submissions_per_task),
        "make_ups": "on" * settings.make_ups,
        "personal": clock.shown_duration(settings.seconds) if settings.personal_minutes else "",
        **{
            key: f"{settings.moment(at.timestamp()):{LOCAL}}" if at else ""
            for key, at in times.items()
        },
    }


@coach.post("/round")
@once
def change() -> Done:
    """Only what was edited changes: a time's field has no seconds, and a tab may be old."""
    round_ = this_round()
    edited = {key for key in _fields(round_.settings) if field(key) != field(f"{key}_was")}
    rules = _rules() | {"title": one_line(field("title")) or round_.name}
    changes = {key: value for key, value in rules.items() if key in edited}
    for key in edited & {"start", "end", "freeze"}:
        is_given = field(key) or key != "freeze"
        changes[key] = clock.parse_moment(field(key), round_.settings.zone) if is_given else None
    if "personal" in edited:
        own = field("personal") and clock.parse_duration(field("personal")[:100]).total_seconds()
        changes["personal_minutes"] = own / 60 if own else None
    return done(schedule.change(round_, **changes), ".manage")


@coach.post("/extend")
@once
def extend() -> Done:
    extra = clock.parse_duration(field("extra")[:100])
    return done(schedule.extend(this_round(), extra), ".manage")


@coach.post("/round/start")
@once
def start() -> Done:
    return done(schedule.start_now(this_round()), ".manage")


@coach.post("/round/end")
@once
def end() -> Done:
    return done(schedule.end_now(this_round()), ".manage")


@coach.post("/round/remove")
@once
def remove() -> Done:
    round_ = this_round()
    site().preparations.by_round.pop(round_.name, None)
    return done(schedule.remove(round_), ".home", round=None)


@coach.post("/publish")
@once
def publish() -> Done:
    return done(publishing.publish(this_round(), anyway="anyway" in request.form), ".manage")


@coach.get("/tasks/<task>")
def statement(task: str) -> Response:
    frozen = this_round().task(task)
    return render(
        "coach/task.html",
        task=frozen.task,
        statement=teaching.statement_html(frozen),
        source=statements.source(frozen),
        hints=teaching.hints_html(frozen),
        **teaching.editorial_parts(frozen),
    )


@coach.post("/tasks/<task>")
def edit_statement(task: str) -> ResponseReturnValue:
    """Slow, so not under the write lock. The same text again changes nothing."""
    round_ = this_round()
    news = statements.edit(round_, round_.task(task), field("statement"))
    return answer(done(news, ".statement", task=task))


@coach.get("/tasks/<task>/workspace.zip")
def workspace(task: str) -> Response:
    frozen = this_round().task(task)
    return send_file(frozen.workspace, download_name=f"{frozen.task.name}_workspace.zip")
