"""`featdojo contest`: serving a class, and keeping its folder safe."""

import logging
import os
import signal
from pathlib import Path
from typing import TYPE_CHECKING

import click

from featdojo.cli import contest_boards, contest_people, contest_rounds, contest_submissions
from featdojo.cli.board_options import judging_options
from featdojo.cli.contest_options import folder_argument, with_class
from featdojo.cli.output import say
from featdojo.errors import FeatdojoError
from featdojo.text import one_line

if TYPE_CHECKING:
    from featdojo.contest.folder import Classroom

_PARTS = (contest_rounds, contest_people, contest_submissions, contest_boards)


@click.group(commands=[command for part in _PARTS for command in part.COMMANDS])
def contest() -> None:
    """Hold a contest, or a season of rounds: `init`, then `join`, then `serve`."""


@contest.command()
@with_class
@click.option("--host", default="127.0.0.1", show_default=True, help="0.0.0.0 for the classroom.")
@click.option("--port", type=click.IntRange(0, 65535), default=8000, show_default=True)
@judging_options
def serve(
    classroom: "Classroom",
    host: str,
    port: int,
    jobs: int | None,
    trust: bool,
    scheduler: str | None,
) -> None:
    """Run the web pages and the judge, until Ctrl-C."""
    from featdojo.evaluator.runner import open_runner

    def ready(addresses: list[str]) -> None:
        say(f"{classroom.title} is at {' and '.join(addresses)}", bold=True)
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

        server.serve(classroom, runner, host, port, jobs, ready)


@contest.command()
@with_class
@click.argument("out", metavar="OUT", type=click.Path(path_type=Path))
def backup(classroom: "Classroom", out: Path) -> None:
    """Copy the class to the new folder OUT, also while it is served."""
    from featdojo.contest import backups

    backups.copy(classroom.folder, out)
    say(f"Wrote {out}. It opens as a class folder, and holds the test labels.")


@contest.command()
@folder_argument
@click.argument("backup", metavar="[BACKUP]", required=False, type=click.Path(path_type=Path))
def restore(folder: Path, backup: Path | None) -> None:
    """Rebuild a damaged class from its backups, or from BACKUP, and from its receipts."""
    from featdojo.contest import recovery
    from featdojo.contest.folder import Classroom, is_class

    if not (is_class(folder) or (folder / "secret").is_file()):
        raise FeatdojoError(f"{folder} is not a contest. A backup opens as it is.")
    outcome = recovery.restore(folder, backup)
    say(outcome)
    with Classroom(folder, is_restored=True) as classroom:
        classroom.audit(outcome)


@contest.command()
@with_class
def log(classroom: "Classroom") -> None:
    """Show the audit log: all that the coach did."""
    from featdojo.contest import notices

    for notice in notices.audit_log(classroom):
        say(f"{classroom.shown(notice.time)}  {one_line(notice.text)}")
