"""The `featdojo contest` commands by which a coach steps in."""

import functools
from collections.abc import Callable
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from featdojo.cli.output import say
from featdojo.cli.submit import submission_number
from featdojo.errors import FeatdojoError
from featdojo.text import one_line

if TYPE_CHECKING:
    from featdojo.contest.folder import Contest

folder_argument = click.argument("folder", metavar="DIR", type=click.Path(path_type=Path))
reason_option = click.option("--reason", default="", help="For the audit log.")


def with_contest(command: Callable[..., Any]) -> Callable[..., Any]:
    """Takes the argument DIR, and passes the open contest instead."""

    @functools.wraps(command)
    def opened(folder: Path, **options: Any) -> Any:
        from featdojo.contest.folder import Contest

        with Contest(folder) as contest:
            return command(contest, **options)

    return folder_argument(opened)


@click.command()
@with_contest
@click.argument("text")
def announce(contest: "Contest", text: str) -> None:
    """Show TEXT to every contestant."""
    from featdojo.contest import notices

    notices.announce(contest, text)
    say("Announced.")


@click.command()
@with_contest
@click.argument("names", metavar="[NAME]", nargs=-1)
@click.argument("duration")
@click.option("--all", "everyone", is_flag=True, help="Move the end by DURATION, for everyone.")
def extend(contest: "Contest", names: tuple[str, ...], duration: str, everyone: bool) -> None:
    """Let NAME submit for DURATION past the end. 0m takes that back."""
    from featdojo.contest import clock, roster

    if len(names) != (0 if everyone else 1):
        raise FeatdojoError("Give one contestant's NAME or --all, and then a duration such as 20m.")
    extra = clock.parse_duration(duration)
    if everyone:
        say(roster.extend_for_all(contest, extra))
    else:
        say(roster.give_extra_time(contest, roster.by_name(contest, names[0]), extra))


@click.command()
@with_contest
@click.argument("number", type=submission_number)
@reason_option
@click.option("--undo", is_flag=True, help="Take the pick back, so that the best public counts.")
def pick(contest: "Contest", number: int, reason: str, undo: bool) -> None:
    """Make a submission its owner's final entry, even after the end."""
    from featdojo.contest import intake

    say(intake.pick_for(contest, number, not undo, reason))


@click.command()
@with_contest
@click.argument("number", type=submission_number)
@reason_option
def refund(contest: "Contest", number: int, reason: str) -> None:
    """Give back the attempt that a submission cost."""
    from featdojo.contest import intake, submissions

    say(intake.refund(contest, submissions.find(contest, number), reason))


@click.command()
@with_contest
@click.argument("name")
@reason_option
@click.option("--undo", is_flag=True, help="Reinstate them.")
def disqualify(contest: "Contest", name: str, reason: str, undo: bool) -> None:
    """Take NAME off the boards, and stop their submissions."""
    from featdojo.contest import roster

    say(roster.disqualify(contest, roster.by_name(contest, name), not undo, reason))


@click.command()
@with_contest
@click.argument("name")
@click.argument("new_name")
def rename(contest: "Contest", name: str, new_name: str) -> None:
    """Correct a name. The access code and the submissions stay."""
    from featdojo.contest import roster

    say(roster.rename(contest, roster.by_name(contest, name), new_name))


@click.command()
@with_contest
@click.argument("name", required=False)
@click.option("--coach", is_flag=True, help="Replace the coach's own code.")
def code(contest: "Contest", name: str | None, coach: bool) -> None:
    """Replace a lost access code."""
    from featdojo.contest import roster

    if coach == bool(name):
        raise FeatdojoError("Give a contestant's NAME, or --coach for your own code.")
    owner = roster.by_name(contest, name) if name else None
    new = roster.new_code(contest, owner) if owner else roster.new_coach_code(contest)
    whose = owner.name if owner else "the coach"
    say(f"The old code has stopped working. The new one for {whose}:", err=True)
    say(new)  # alone on standard output, for scripts


@click.command()
@with_contest
@click.option("--anyway", is_flag=True, help="Even if time or queue are not through.")
def publish(contest: "Contest", anyway: bool) -> None:
    """Show everyone the final board. This ends the contest for good."""
    from featdojo.contest import boards

    say(boards.publish(contest, anyway=anyway))


@click.command()
@with_contest
def log(contest: "Contest") -> None:
    """Show the audit log: all that the coach did."""
    from featdojo.contest import notices

    for notice in notices.audit_log(contest):
        say(f"{contest.settings.shown(notice.time)}  {one_line(notice.text)}")


COMMANDS = [announce, extend, pick, refund, disqualify, rename, code, publish, log]
