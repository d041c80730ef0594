"""The `featdojo contest` commands that show a round's boards and flags, and the season."""

from dataclasses import replace
from typing import TYPE_CHECKING, Any

import click

from featdojo.cli.board_options import Outputs, output_options
from featdojo.cli.contest_options import round_option, with_class
from featdojo.cli.options import json_option
from featdojo.cli.output import say, say_json
from featdojo.text import one_line

if TYPE_CHECKING:
    from featdojo.contest.folder import Classroom, Round
    from featdojo.leaderboard.standings import Board


def _has_board(round_: "Round") -> bool:
    return round_.started and not round_.settings.is_practice


def _checked(classroom: "Classroom", options: dict[str, Any]) -> Outputs:
    outputs = Outputs(**options)
    outputs.check(
        inputs=[*classroom.folder.iterdir(), *(r.file for r in classroom.rounds.values())]
    )
    return outputs


def _report(
    board: "Board", outputs: Outputs, printed: list[str], advice: list[str], **state: object
) -> None:
    """Files carry the `printed` notes too."""
    from featdojo.cli.board_report import say_board, write_files
    from featdojo.leaderboard.exports import board_json
    from featdojo.leaderboard.intervals import with_intervals

    board, notes = with_intervals(board, outputs.select), printed + advice
    write_files(replace(board, notes=tuple(printed)), outputs)
    if outputs.as_json:
        return say_json(board_json(board) | state | {"notes": notes})
    say_board(board)
    for note in notes:
        say(note, fg="yellow")
    if outputs.paths:
        say(f"Wrote {', '.join(map(str, outputs.paths.values()))}.")


@click.command()
@with_class
@round_option
@click.option("--final", is_flag=True, help="The final board, on the private split.")
@click.option("--unfrozen", is_flag=True, help="The live board without its freeze.")
@output_options
def standings(
    classroom: "Classroom", round_name: str | None, final: bool, unfrozen: bool, **options: Any
) -> None:
    """Show the live board as contestants see it, or the final one."""
    from featdojo.cli.board_report import say_warnings
    from featdojo.contest import boards, publishing

    round_, outputs = classroom.round(round_name, _has_board), _checked(classroom, options)
    board = boards.final_board(round_) if final else boards.live_board(round_, unfrozen=unfrozen)
    frozen, published = round_.frozen and not (final or unfrozen), bool(round_.published)
    notes = ["This board is frozen. --unfrozen shows everything."] * frozen
    if final:
        notes += publishing.known_in(round_)
    elif round_.ended:
        notes.append("This is the live board. For the result, add --final.")
    if final and not outputs.as_json and (count := len(boards.flags(round_))):
        notes.append(f"Flags to look at: {count:,}. `featdojo contest flags` lists them.")
    _report(
        board,
        outputs,
        publishing.doubts(round_) if final else [],
        notes,
        round=round_.name,
        final=final,
        frozen=frozen,
        published=published,
    )
    if (final or unfrozen) and not outputs.as_json:
        say_warnings(board)


@click.command("season")
@with_class
@click.option(
    "--best", type=click.IntRange(1), metavar="N", help="Count each pupil's best N rounds."
)
@output_options
def season_table(classroom: "Classroom", best: int | None, **options: Any) -> None:
    """Show the table over all rounds."""
    from featdojo.contest import season

    outputs, board = _checked(classroom, options), season.season_board(classroom, best)
    assert board.season
    rounds = [{"name": name, "weight": weight} for name, weight in board.season.weights.items()]
    _report(board, outputs, season.notes(classroom), [], rounds=rounds, best=board.season.best)


@click.command()
@with_class
@round_option
@json_option
def flags(classroom: "Classroom", round_name: str | None, as_json: bool) -> None:
    """List the flags on the final entries."""
    from featdojo.contest import boards

    rows, lines = [], []
    for task, flag, entries in boards.flags(classroom.round(round_name, _has_board)):
        about = {"task": task, "kind": flag.kind, "names": flag.names, "evidence": flag.evidence}
        rows.append(about | {"submissions": [entry.id for entry in entries]})
        names = ", ".join(f"{entry.name} (#{entry.id})" for entry in entries)
        lines.append(one_line(f"{task}, {names}: {flag.title}. {flag.evidence}"))
    if as_json:
        return say_json({"flags": rows})
    say("\n".join(lines) or "There are no flags.")


COMMANDS = [standings, season_table, flags]
