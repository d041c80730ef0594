"""What `rank` and `board` write and print, once there are rankings."""

import shutil
import textwrap
from collections.abc import Sequence
from typing import Any

import msgspec

from featdojo.cli.board_options import Outputs
from featdojo.cli.files import write_output
from featdojo.cli.output import say, say_json, say_table
from featdojo.evaluator.verdict import Verdict
from featdojo.leaderboard import columns, exports
from featdojo.leaderboard.combine import combine
from featdojo.leaderboard.debrief import debriefs
from featdojo.leaderboard.intervals import with_intervals
from featdojo.leaderboard.lookalikes import split_people
from featdojo.leaderboard.ranking import Ranking, ranking_bytes
from featdojo.leaderboard.standings import Board, Standing, standings
from featdojo.text import one_line

NAME_ROOM = 24  # longer names wrap before a column is dropped for them
GUTTER = 3
MAX_LISTED = 8


def report(rankings: Sequence[Ranking], outputs: Outputs) -> None:
    if outputs.save:
        saved = msgspec.structs.replace(rankings[0], select=outputs.select)
        write_output(outputs.save, ranking_bytes(saved), private=True)
    tasks, notes = combine([ranking.task_results() for ranking in rankings])
    select = outputs.select or (rankings[0].select if len(rankings) == 1 else None)
    board = with_intervals(standings(tasks), select)
    write_files(board, outputs)
    notes += [
        f"{_of(board, ranking)}{entry.name}: {entry.note}"
        for ranking in rankings
        for entry in ranking.entries
        if entry.note
    ]
    if doubts := split_people(tasks):
        doubts.append("If so, give their entries one name, rank again, and the points add up.")
    if outputs.as_json:
        say_json(_document(board, rankings, notes + doubts))
        return
    say_board(board, doubts)
    _say_section("Failures", _failures(board), fg="red")
    say_warnings(board)
    _say_section("Debrief", _debrief(board))
    _say_section("Flags: for you to look at, with no effect on the ranks", _flags(board, rankings))
    _say_section("Notes", [*notes, *_skipped(rankings)])
    if outputs.paths:
        say(f"\nWrote {', '.join(map(str, outputs.paths.values()))}.")


def write_files(board: Board, outputs: Outputs) -> None:
    if outputs.csv:
        write_output(outputs.csv, exports.board_csv(board, decimal_comma=outputs.decimal_comma))
    if outputs.markdown:
        write_output(outputs.markdown, exports.board_markdown(board).encode())
    if not (outputs.html or outputs.debrief or outputs.feedback):
        return
    from featdojo.leaderboard import feedback, page  # Jinja is slow to import

    if outputs.html:
        write_output(outputs.html, page.board_page(board).encode())
    if outputs.debrief:
        write_output(outputs.debrief, feedback.debrief_page(board).encode())
    if outputs.feedback:
        for name, text in feedback.feedback_pages(board):
            write_output(outputs.feedback / name, text.encode())


def _document(board: Board, rankings: Sequence[Ranking], notes: list[str]) -> dict[str, Any]:
    return {
        **exports.board_json(board, for_coach=True),
        "debrief": msgspec.to_builtins(debriefs(board)),
        "flags": [
            {"task": ranking.task_name, **msgspec.to_builtins(flag)}
            for ranking in rankings
            for flag in ranking.flags
        ],
        "skipped": [name for ranking in rankings for name in ranking.skipped],
        "notes": notes,
    }


def say_board(board: Board, doubts: Sequence[str] = ()) -> None:
    """The public part of a board, with as many columns as the terminal has room for."""
    say(columns.title(board), bold=True)
    for fact in columns.facts(board):
        say(_wrapped(fact), dim=True)
    for caution in columns.cautions(board):
        say(_wrapped(caution), fg="yellow")
    say()
    names = [columns.shown_name(line) for line in board.lines]
    name_room = min(max(map(len, names)), NAME_ROOM)
    room = shutil.get_terminal_size((200, 24)).columns - len("Rank") - GUTTER - name_room
    shown = _fitting([(column, _texts(board, column)) for column in columns.columns(board)], room)
    say_table(
        [">Rank", "Name", *(f"{'>' if c.is_number else ' '}{c.title}".strip() for c, _ in shown)],
        zip(
            [str(line.rank or "") for line in board.lines],
            names,
            *(t for _, t in shown),
            strict=True,
        ),
        ["dim italic" if line.is_landmark else "" if line.rank else "red" for line in board.lines],
    )
    for doubt in doubts:
        say(_wrapped(one_line(doubt)), fg="yellow")
    say()
    titles = {column.title for column, _ in shown}
    for term, meaning in columns.legend(board).items():
        if term in titles:
            say(_wrapped(f"{term}: {meaning}"), dim=True)


def say_warnings(board: Board) -> None:
    _say_section("Warnings: for you only", board.sealed_warnings, fg="yellow")


def _texts(board: Board, column: columns.Column) -> list[str]:
    def text(line: Standing) -> str:
        if column.key == "score" and line.merit is None:
            return "failed" if any(line.results) else "no entry"
        return column.cell(line).text

    return [text(line) for line in board.lines]


def _fitting(
    shown: list[tuple[columns.Column, list[str]]], room: int
) -> list[tuple[columns.Column, list[str]]]:
    for worth in sorted({column.dispensable for column, _ in shown} - {0}, reverse=True):
        if sum(GUTTER + max(map(len, (c.title, *texts))) for c, texts in shown) > room:
            shown = [(column, texts) for column, texts in shown if column.dispensable < worth]
    return shown


def _say_section(heading: str, lines: list[str], **style: Any) -> None:
    if lines:
        say(f"\n{heading}", bold=True, **style)
        for line in lines:
            say(_wrapped(one_line(line), indent="  "))


def _wrapped(text: str, indent: str = "") -> str:
    """Broken between words to fit a terminal. In a file or a pipe, a line stays whole."""
    width = shutil.get_terminal_size((len(indent + text), 24)).columns
    return textwrap.fill(text, width, initial_indent=indent, subsequent_indent=indent + "  ")


def _of(board: Board, ranking: Ranking) -> str:
    return "" if board.single else f"{ranking.task_name}, "


def _failures(board: Board) -> list[str]:
    lines = []
    for part in board.tasks:
        for name, result in part.results.items():
            if not result.ok:
                where = "" if board.single else f" in {part.name}"
                message = (result.sealed.message or result.message).partition("\n")[0]
                label = result.verdict.label + " on the test split" * bool(result.sealed.fault)
                again = " Rank again to retry it." * (result.verdict is Verdict.JUDGE_ERROR)
                lines.append(f"{name}{where}: {label}. {message}{again}")
    return lines


def _debrief(board: Board) -> list[str]:
    lines = []
    for part, debrief in zip(board.tasks, debriefs(board), strict=True):
        where = "" if board.single else f" in {debrief.task}"
        text = part.metric.text
        lines += [
            f"{entry.name} overfitted{where}: {text(entry.validation_score)} on validation, "
            f"{text(entry.score)} on test."
            for entry in debrief.drops
            if entry.overfitted
        ]
        for entry in debrief.features[:3]:
            level, shares = next(iter(entry.importances.items()))
            used = ", ".join(f"{name} ({share:.0%})" for name, share in list(shares.items())[:3])
            lines.append(f"{entry.name}{where}, {level} used most: {used}")
    return lines


def _flags(board: Board, rankings: Sequence[Ranking]) -> list[str]:
    return [
        f"{_of(board, ranking)}{', '.join(flag.names)}: {flag.evidence}"
        for ranking in rankings
        for flag in ranking.flags
    ]


def _skipped(rankings: Sequence[Ranking]) -> list[str]:
    if not (names := [name for ranking in rankings for name in ranking.skipped]):
        return []
    listed = ", ".join(names[:MAX_LISTED]) + ", …" * (len(names) > MAX_LISTED)
    return [f"Skipped {len(names):,} that {'is' if len(names) == 1 else 'are'} no entry: {listed}"]
