"""`featdojo contest`: setting a contest up, serving it, and its boards."""

import logging
import os
import signal
import time
from datetime import datetime
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from featdojo.cli import contest_jury, contest_submissions
from featdojo.cli.board_options import Outputs, judging_options, output_options, output_path
from featdojo.cli.contest_jury import folder_argument, with_contest
from featdojo.cli.files import write_output
from featdojo.cli.options import json_option
from featdojo.cli.output import say, say_json, say_table
from featdojo.errors import FeatdojoError

if TYPE_CHECKING:
    from featdojo.contest.folder import Contest
    from featdojo.contest.settings import Settings


@click.group(commands=[*contest_submissions.COMMANDS, *contest_jury.COMMANDS])
def contest() -> None:
    """Hold a live contest: `init`, then `join`, then `serve`."""


@contest.command()
@folder_argument
@click.argument("more_tasks", metavar="", nargs=-1)
@click.option(
    "--task", "tasks", metavar="TASK...", multiple=True, required=True, help="One or more tasks."
)
@click.option("--duration", metavar="3h", help="How long it runs. Or give --end.")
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
@click.option("--title", help="Default: the folder's name.")
@click.option("--allow-practice", is_flag=True, help="Accept tasks whose labels are public.")
@click.option("--trust", is_flag=True, help="Go on even where the sandbox does not work.")
@json_option
def init(
    folder: Path,
    tasks: tuple[str, ...],
    more_tasks: tuple[str, ...],
    public_share: float,
    allow_practice: bool,
    trust: bool,
    as_json: bool,
    **options: Any,
) -> None:
    """Make a contest in the new folder DIR."""
    from featdojo.authoring.outcome import verify_warning
    from featdojo.evaluator.runner import open_runner
    from featdojo.tasks import load_task

    chosen = [load_task(name) for name in (*tasks, *more_tasks)]

    def settings() -> "Settings":
        return _settings(folder, tuple(task.name for task in chosen), **options)

    settings()  # mistakes show before any work is done
    with open_runner(trust=trust) as runner:
        from featdojo.contest.create import check_tasks, create_contest
        from featdojo.contest.settings import read_settings

        check_tasks(chosen, allow_practice=allow_practice)
        code = create_contest(folder, chosen, settings, public_share, runner)
    made = read_settings(folder)
    start, end = (made.shown(moment.timestamp()) for moment in (made.start, made.end))
    if public := [task.name for task in chosen if task.is_builtin]:
        reminder = f"Built-in tasks have public solutions: {', '.join(public)}. To pick a team, use"
        say(f"{reminder} a task of your own (`featdojo task new`).", err=as_json, fg="yellow")
    for warning in filter(None, map(verify_warning, chosen)):
        say(warning, err=as_json, fg="yellow")
    if made.end.timestamp() < time.time():
        say("That end has passed already. Is the date right?", err=as_json, fg="yellow")
    if as_json:
        say_json({"coach_code": code, "start": start, "end": end, "tasks": made.tasks})
        return
    say(f"Made {folder}. It runs from {start} to {end}.")
    say(f"Your coach's code, for the web pages: {code}", bold=True)
    say("It is shown only now; `featdojo contest code` replaces a lost one.")
    place = click.format_filename(folder)
    say(f'Next: featdojo contest join "{place}" NAME...\nThen: featdojo contest serve "{place}"')


def _settings(
    folder: Path,
    tasks: tuple[str, ...],
    *,
    duration: str | None,
    start: str | None,
    end: str | None,
    timezone: str | None,
    freeze: str | None,
    submissions: int,
    title: str | None,
) -> "Settings":
    from featdojo.contest import clock
    from featdojo.contest.settings import Settings
    from featdojo.text import one_line

    if bool(duration) == bool(end):
        raise FeatdojoError("Give either --duration, such as 3h, or --end.")
    now = datetime.now(clock.find_zone(timezone)) if timezone else datetime.now().astimezone()
    begins = clock.parse_moment(start or now.isoformat(timespec="seconds"), timezone)
    ends = (
        clock.parse_moment(end, timezone) if end else begins + clock.parse_duration(duration or "")
    )
    return Settings(
        title=one_line(title or folder.resolve().name),
        tasks=tasks,
        start=begins,
        end=ends,
        freeze=ends - clock.parse_duration(freeze) if freeze else None,
        submissions_per_task=submissions,
    )


@contest.command()
@with_contest
@click.argument("names", metavar="NAME...", nargs=-1)
@click.option(
    "--list",
    "listing",
    type=click.Path(exists=True, dir_okay=False, path_type=Path),
    help="One name per line, or a CSV or Excel file with the heading Name.",
)
@click.option("--html", type=output_path, metavar="OUT", help="Write the codes as slips to print.")
@json_option
def join(
    contest: "Contest",
    names: tuple[str, ...],
    listing: Path | None,
    html: Path | None,
    as_json: bool,
) -> None:
    """Add contestants or teams, and show their access codes, this once."""
    from featdojo.contest import roster
    from featdojo.contest.name_lists import read_names

    if file := next((name for name in names if Path(name).suffix and os.path.isfile(name)), None):
        raise FeatdojoError(f"{file} is a file. To add the names in it, put --list before it.")
    listed = read_names(listing) if listing else []
    if html and html.exists():
        raise FeatdojoError(f"{html} exists, and may hold codes that cannot be shown again.")
    with contest.db.writing():  # if the slips cannot be written, nobody is added
        codes = roster.join(contest, [*names, *listed])
        if html:
            from featdojo.web.codes import codes_page

            write_output(html, codes_page(contest, codes).encode())
    if as_json:
        say_json(codes)
    else:
        say_table(["Name", "Code"], codes.items())
        say("Codes are stored only as hashes: keep this list." + f" Wrote {html}." * bool(html))
    if not "".join(listed).isascii():  # the encoding of a CSV file is a guess
        say("Check the accents: `featdojo contest rename` corrects a name.", err=as_json)


@contest.command()
@with_contest
@click.option("--host", default="127.0.0.1", show_default=True, help="0.0.0.0 for the classroom.")
@click.option("--port", type=click.IntRange(0, 65535), default=8000, show_default=True)
@judging_options
def serve(
    contest: "Contest", host: str, port: int, jobs: int | None, trust: bool, scheduler: str | None
) -> None:
    """Run the web pages and the judge, until Ctrl-C."""
    from featdojo.evaluator.runner import open_runner

    def ready(addresses: list[str]) -> None:
        say(f"{contest.settings.title} is at {' and '.join(addresses)}", bold=True)
        if host in ("127.0.0.1", "localhost", "::1"):
            say("Only this computer can reach it. For the classroom, add --host 0.0.0.0.")
        else:
            say("In WSL2 or a container, the class needs the outer address: see docs/coach.md.")
        say("Sign in with your coach's code to run it. Ctrl-C stops the server and loses nothing.")

    logging.basicConfig(format="%(asctime)s %(message)s")
    if os.environ.get("FEATDOJO_DEBUG"):
        logging.getLogger("featdojo").setLevel(logging.DEBUG)
    signal.signal(signal.SIGTERM, signal.default_int_handler)
    with open_runner(scheduler, trust=trust) as runner:
        from featdojo.web import server

        server.serve(contest, runner, host, port, jobs, ready)


@contest.command()
@with_contest
@click.option("--final", is_flag=True, help="The final board, on the private split.")
@click.option("--unfrozen", is_flag=True, help="The live board without its freeze.")
@output_options
def standings(contest: "Contest", final: bool, unfrozen: bool, **options: Any) -> None:
    """Show the live board as contestants see it, or the final one."""
    from featdojo.cli.board_report import say_board, say_warnings, write_files
    from featdojo.contest import boards
    from featdojo.leaderboard.exports import board_json
    from featdojo.leaderboard.intervals import with_intervals

    outputs = Outputs(**options)
    outputs.check(inputs=contest.folder.iterdir())
    board = boards.final_board(contest) if final else boards.live_board(contest, unfrozen=unfrozen)
    board = with_intervals(board, outputs.select)
    write_files(board, outputs)
    frozen, notes = contest.frozen and not (final or unfrozen), []
    if frozen:
        notes = ["This board is frozen. --unfrozen shows everything."]
    elif final:
        notes = boards.cautions(contest) + ["Not published yet."] * (not contest.published)
    if not final and boards.is_over(contest):
        notes.append("This is the live board. For the result, add --final.")
    if outputs.as_json:
        state = {"final": final, "frozen": frozen, "published": contest.published, "notes": notes}
        say_json(board_json(board) | state)
        return
    say_board(board)
    for note in notes:
        say(note, fg="yellow")
    if final or unfrozen:
        say_warnings(board)
    if final and (count := len(boards.flags(contest))):
        say(f"Flags to look at: {count:,}. `featdojo contest flags` lists them.", fg="yellow")
    if outputs.paths:
        say(f"Wrote {', '.join(map(str, outputs.paths.values()))}.")
