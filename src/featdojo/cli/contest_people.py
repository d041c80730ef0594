"""The `featdojo contest` commands on pupils: the roster, their exceptions and their questions."""

import os
from pathlib import Path
from typing import TYPE_CHECKING

import click

from featdojo.cli.board_options import output_path
from featdojo.cli.contest_options import reason_option, round_option, with_class
from featdojo.cli.files import write_output
from featdojo.cli.options import json_option
from featdojo.cli.output import say, say_json, say_table
from featdojo.cli.submit import submission_number
from featdojo.errors import FeatdojoError

if TYPE_CHECKING:
    from collections.abc import Callable

    from featdojo.contest.folder import Classroom

slips_option = click.option(
    "--html", type=output_path, metavar="OUT", help="Write the codes as slips to print."
)


def _issue(
    classroom: "Classroom", issue: "Callable[[], dict[str, str]]", html: Path | None
) -> dict[str, str]:
    """If the slips cannot be written, nothing changes."""
    if html and html.exists():
        raise FeatdojoError(f"{html} exists, and may hold codes that cannot be shown again.")
    with classroom.db.writing():
        codes = issue()
        if html:
            from featdojo.web.codes import codes_page

            write_output(html, codes_page(classroom, codes).encode())
    return codes


def _say_codes(codes: dict[str, str], html: Path | None, as_json: bool) -> None:
    if as_json:
        say_json(codes)
    else:
        say_table(["Name", "Code"], codes.items())
        say("Codes are stored only as hashes: keep this list." + f" Wrote {html}." * bool(html))


@click.command()
@with_class
@click.argument("names", metavar="NAME...", nargs=-1)
@click.option(
    "--list",
    "listing",
    type=click.Path(exists=True, dir_okay=False, path_type=Path),
    help="One name per line, or a CSV or Excel file with the heading Name.",
)
@slips_option
@json_option
def join(
    classroom: "Classroom",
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
    codes = _issue(classroom, lambda: roster.join(classroom, [*names, *listed]), html)
    _say_codes(codes, html, as_json)
    if not "".join(listed).isascii():  # the encoding of a CSV file is a guess
        say("Check the accents: `featdojo contest rename` corrects a name.", err=as_json)


@click.command()
@with_class
@click.argument("name", required=False)
@click.option("--coach", is_flag=True, help="Replace the coach's own code.")
@click.option("--all", "everyone", is_flag=True, help="Replace every pupil's code.")
@slips_option
def code(
    classroom: "Classroom", name: str | None, coach: bool, everyone: bool, html: Path | None
) -> None:
    """Replace a lost access code."""
    from featdojo.contest import roster

    if coach + everyone + bool(name) != 1 or (coach and html):
        raise FeatdojoError("Give a pupil's NAME, or --all, or only --coach for your own code.")
    owners = [roster.by_name(classroom, name)] if name else []
    if coach:
        codes = {"the coach": roster.new_coach_code(classroom)}
    else:
        codes = _issue(classroom, lambda: roster.new_codes(classroom, owners), html)
    if everyone:
        return _say_codes(codes, html, as_json=False)
    say(f"The old code has stopped working. The new one for {''.join(codes)}:", err=True)
    say("".join(codes.values()))  # alone on standard output, for scripts


@click.command()
@with_class
@click.argument("name")
@click.argument("new_name")
def rename(classroom: "Classroom", name: str, new_name: str) -> None:
    """Correct a name. The access code and the submissions stay."""
    from featdojo.contest import roster

    say(roster.rename(classroom, roster.by_name(classroom, name), new_name))


@click.command()
@with_class
@click.argument("name")
def remove(classroom: "Classroom", name: str) -> None:
    """Take NAME off the roster. Their results stay."""
    from featdojo.contest import roster

    say(roster.remove(classroom, roster.by_name(classroom, name)))


@click.command()
@with_class
@click.argument("name")
@round_option
@reason_option
@click.option("--undo", is_flag=True, help="Reinstate them.")
def disqualify(
    classroom: "Classroom", name: str, round_name: str | None, reason: str, undo: bool
) -> None:
    """Take NAME off a round's boards, and stop their submissions to it."""
    from featdojo.contest import participations, roster

    round_ = classroom.round(round_name, lambda round_: not round_.settings.is_practice)
    say(participations.disqualify(round_, roster.by_name(classroom, name), not undo, reason))


@click.command("make-up")
@with_class
@click.argument("name")
@round_option
@click.option("--counts", is_flag=True, help="Let it count for the board and the season.")
def make_up(classroom: "Classroom", name: str, round_name: str | None, counts: bool) -> None:
    """Let NAME take a finished round later, or say whether their make-up counts."""
    from featdojo.contest import participations, roster

    round_ = classroom.round(round_name, lambda round_: round_.ended)
    say(participations.allow_make_up(round_, roster.by_name(classroom, name), counts))


@click.command("questions")
@with_class
def list_questions(classroom: "Classroom") -> None:
    """List the pupils' questions, the open ones first."""
    from featdojo.contest import questions

    found = questions.listing(classroom)
    rows = [[str(q.id), q.name, q.text, q.answer or ""] for q in found]
    say_table([">Number", "Name", "Question", "Answer"], rows)


@click.command()
@with_class
@click.argument("number", type=submission_number)
@click.argument("text")
@click.option("--all", "to_all", is_flag=True, help="Announce it, without the asker's name.")
def answer(classroom: "Classroom", number: int, text: str, to_all: bool) -> None:
    """Answer a question."""
    from featdojo.contest import questions

    say(questions.answer(classroom, number, text, to_all=to_all))


COMMANDS = [join, code, rename, remove, disqualify, make_up, list_questions, answer]
