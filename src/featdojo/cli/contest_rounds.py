"""The `featdojo contest` commands that make a round and run its clock."""

import contextlib
import time
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from featdojo.cli.contest_options import folder_argument, round_option, with_class
from featdojo.cli.options import json_option
from featdojo.cli.output import say, say_json, say_table
from featdojo.errors import FeatdojoError
from featdojo.text import one_line

if TYPE_CHECKING:
    from featdojo.contest.create import Plan
    from featdojo.contest.folder import Classroom, Round
    from featdojo.contest.settings import Settings

TIMES = ("start", "end", "duration", "freeze", "personal")
weight_range = click.FloatRange(0, 1000)


@click.command()
@folder_argument
@click.argument("more_tasks", metavar="", nargs=-1)
@click.option("--task", "tasks", metavar="TASK...", multiple=True, help="One or more tasks.")
@click.option("--round", "name", metavar="NAME", help="Add a round of this name to the class.")
@click.option(
    "--kind",
    type=click.Choice(["contest", "homework", "practice"]),
    default="contest",
    help="Practice has hints, and needs no end.",
)
@click.option("--duration", metavar="3h", help="How long it is open. Or give --end.")
@click.option("--personal", metavar="2h", help="Each pupil starts a clock of this length.")
@click.option("--weight", type=weight_range, default=1.0, help="In the season table. Default: 1.")
@click.option("--start", metavar="TIME", help='Such as "2027-03-06 09:00+01:00". Default: now.')
@click.option("--end", metavar="TIME", help="When it ends.")
@click.option("--timezone", metavar="ZONE", help="For times without an offset: Europe/Sofia.")
@click.option("--freeze", metavar="30m", help="Freeze the live board this long before the end.")
@click.option(
    "--submissions",
    type=click.IntRange(1, 100_000),
    default=60,
    show_default=True,
    help="Per contestant and task.",
)
@click.option(
    "--public-share",
    type=click.FloatRange(0.1, 0.9),
    default=0.5,
    show_default=True,
    help="The live board's part of the test split.",
)
@click.option("--title", help="Default: the round's name, or the folder's.")
@click.option("--allow-practice", is_flag=True, help="Accept tasks whose labels are public.")
@click.option("--trust", is_flag=True, help="Go on even where the sandbox does not work.")
@json_option
def init(folder: Path, name: str | None, trust: bool, as_json: bool, **options: Any) -> None:
    """Make the class folder DIR or, with --round, add a round to it.

    Without a task, the class has no round yet.
    """
    from featdojo.contest import create, publishing
    from featdojo.contest.folder import Classroom, is_class
    from featdojo.evaluator.runner import open_runner

    plan, made, code = _plan(folder, name, **options), None, None
    if is_class(folder) and not name:
        raise FeatdojoError(f"{folder} exists already. To add a round to it, give --round NAME.")
    with contextlib.ExitStack() as held:
        if is_class(folder):
            classroom = held.enter_context(Classroom(folder))
        else:  # where there is a round, the title is the round's
            title = "" if plan else one_line(options["title"] or "")
            classroom, code = held.enter_context(create.new_class(folder, title))
        notes = classroom.warnings
        if plan:
            with open_runner(trust=trust) as runner:
                made = classroom.round(create.add_round(classroom, plan, runner))
            notes += [*publishing.known_in(made), *_doubts(made, plan)]
    for note in notes:
        say(note, err=as_json, fg="yellow")
    _say_made(folder, made, code, as_json)


def _plan(
    folder: Path,
    name: str | None,
    tasks: tuple[str, ...],
    more_tasks: tuple[str, ...],
    **options: Any,
) -> "Plan | None":
    from featdojo.contest import clock, create
    from featdojo.contest.settings import checked, typed_times
    from featdojo.tasks import load_task

    if not tasks:
        if name or more_tasks or any(options[key] for key in TIMES):
            raise FeatdojoError("A round needs a task: add --task TASK.")
        return None
    chosen = [load_task(task) for task in (*tasks, *more_tasks)]
    kind, zone = options["kind"], options["timezone"]
    create.check_tasks(chosen, allow_practice=options["allow_practice"] or kind == "practice")
    rules = {
        "title": one_line(options["title"] or name or folder.resolve().name),
        "kind": kind,
        "weight": options["weight"],
        "submissions_per_task": options["submissions"],
        "make_ups": bool(name),
        "timezone": zone and clock.find_zone(zone).key,
    }

    def settings(names: tuple[str, ...]) -> "Settings":
        times = typed_times(kind, zone, **{key: options[key] for key in TIMES})
        return checked(rules | times | {"tasks": names})

    plan = create.Plan(name, chosen, settings, options["public_share"])
    plan.check()
    return plan


def _doubts(made: "Round", plan: "Plan") -> list[str]:
    from featdojo.authoring.outcome import verify_warning

    doubts = list(filter(None, map(verify_warning, plan.tasks)))
    has_passed = made.settings.end.timestamp() < time.time()
    return doubts + ["That end has passed already. Is the date right?"] * has_passed


def _say_made(folder: Path, made: "Round | None", code: str | None, as_json: bool) -> None:
    if as_json:
        none: dict[str, Any] = {"round": None, "start": None, "end": None, "tasks": []}
        return say_json({"coach_code": code, **(_described(made) if made else none)})
    say(f"Made {folder}." if code or not made else f"Added {made.name} to {folder}.")
    if made:
        about = _described(made)
        until = "" if made.settings.is_practice else f" to {about['end']}"
        say(f"It runs from {about['start']}{until}.")
    if code:
        say(f"Your coach's code, for the web pages: {code}", bold=True)
        say("It is shown only now; `featdojo contest code` replaces a lost one.")
        place = click.format_filename(folder)
        say(
            f'Next: featdojo contest join "{place}" NAME...\nThen: featdojo contest serve "{place}"'
        )


def _described(round_: "Round") -> dict[str, Any]:
    settings = round_.settings
    start, end = (settings.shown(at.timestamp()) for at in (settings.start, settings.end))
    about = {"round": round_.name, "title": settings.title, "kind": settings.kind}
    state = {"state": round_.state, "weight": settings.weight}
    return {**about, **state, "start": start, "end": end, "tasks": settings.tasks}


@click.command()
@with_class
@json_option
def rounds(classroom: "Classroom", as_json: bool) -> None:
    """List the rounds."""
    found = list(map(_described, classroom.rounds.values()))
    if as_json:
        return say_json({"rounds": found})
    keys = ("round", "kind", "state", "start", "end")
    rows = [[*(r[key] for key in keys), f"{r['weight']:g}", ", ".join(r["tasks"])] for r in found]
    say_table([*map(str.capitalize, keys), ">Weight", "Tasks"], rows)


@click.command("set")
@with_class
@round_option
@click.option("--start", metavar="TIME", help="In the round's time zone, unless it has an offset.")
@click.option("--end", metavar="TIME")
@click.option("--personal", metavar="2h", help="The length of each pupil's own clock.")
@click.option("--weight", type=weight_range, help="In the season table. 0 leaves it out.")
@click.option("--title")
def change(classroom: "Classroom", round_name: str | None, **options: Any) -> None:
    """Move a round, or change its weight or title."""
    from featdojo.contest import clock, schedule

    round_, given = classroom.round(round_name), {k: v for k, v in options.items() if v is not None}
    if own := given.pop("personal", None):
        given["personal_minutes"] = clock.parse_duration(own).total_seconds() / 60
    times = {k: clock.parse_moment(given[k], round_.settings.zone) for k in given.keys() & TIMES}
    say(schedule.change(round_, **given | times))


def _is_open(round_: "Round") -> bool:
    return round_.started and not round_.published and not round_.settings.is_practice


def _is_running(round_: "Round") -> bool:
    from featdojo.contest import publishing

    return _is_open(round_) and publishing.is_running(round_)


@click.command()
@with_class
@click.argument("text")
@round_option
def announce(classroom: "Classroom", text: str, round_name: str | None) -> None:
    """Show TEXT to those in a round: by default the one that runs, or else to the whole class."""
    from featdojo.contest import notices

    running = list(filter(_is_running, classroom.rounds.values()))
    usual = running[0] if len(running) == 1 else None
    say(notices.announce(classroom, text, classroom.round(round_name) if round_name else usual))


@click.command()
@with_class
@click.argument("names", metavar="[NAME]", nargs=-1)
@click.argument("duration")
@round_option
@click.option("--all", "everyone", is_flag=True, help="Move the end by DURATION, for everyone.")
def extend(
    classroom: "Classroom",
    names: tuple[str, ...],
    duration: str,
    round_name: str | None,
    everyone: bool,
) -> None:
    """Let NAME submit for DURATION past the end. 0m takes that back."""
    from featdojo.contest import clock, participations, roster, schedule

    if len(names) != (0 if everyone else 1):
        raise FeatdojoError("Give one contestant's NAME or --all, and then a duration such as 20m.")
    round_, extra = (
        classroom.round(round_name, _is_running, _is_open),
        clock.parse_duration(duration),
    )
    if everyone:
        say(schedule.extend(round_, extra))
    else:
        say(participations.give_extra_time(round_, roster.by_name(classroom, names[0]), extra))


@click.command("take-back")
@with_class
def take_back(classroom: "Classroom") -> None:
    """Take back the latest announcement, and any time that it gave."""
    from featdojo.contest import schedule

    say(schedule.withdraw(classroom))


@click.command()
@with_class
@round_option
def end(classroom: "Classroom", round_name: str | None) -> None:
    """End a round now, for everyone."""
    from featdojo.contest import schedule

    say(schedule.end_now(classroom.round(round_name, _is_running)))
    _back_up(classroom)


@click.command()
@with_class
@round_option
@click.option("--anyway", is_flag=True, help="Even if time or queue are not through.")
def publish(classroom: "Classroom", round_name: str | None, anyway: bool) -> None:
    """Show the final board, hints and editorial. This ends the round for good."""
    from featdojo.contest import publishing

    round_ = classroom.round(round_name, lambda r: _is_open(r) and (anyway or r.ended), _is_open)
    say(publishing.publish(round_, anyway=anyway))
    _back_up(classroom)


def _back_up(classroom: "Classroom") -> None:
    """A running server does it by itself."""
    from featdojo.contest import locks, publishing

    with locks.judging_lock(classroom.folder) as is_alone:
        if is_alone:
            publishing.back_up_finished(classroom)


COMMANDS = [init, rounds, change, announce, extend, take_back, end, publish]
