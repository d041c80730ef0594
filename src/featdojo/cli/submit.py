"""`featdojo submit` and `featdojo status`: taking part in a contest from a terminal."""

from pathlib import Path
from typing import Any

import click

from featdojo.cli.contest_options import round_option
from featdojo.cli.options import entry_option, file_argument, json_option, task_argument
from featdojo.cli.output import say, say_json, say_table
from featdojo.contest.clock import without_offset
from featdojo.evaluator.verdict import Verdict
from featdojo.text import one_line, score_text

MAX_READ = 1 << 28


class _SubmissionNumber(click.types.IntParamType):
    """9, or #9 as the pages write it."""

    def convert(self, value: Any, param: click.Parameter | None, ctx: click.Context | None) -> Any:
        bare: Any = str(value).strip().removeprefix("#")
        return super().convert(bare, param, ctx)


submission_number = _SubmissionNumber()
server_option = click.option(
    "--server",
    required=True,
    metavar="URL",
    envvar="FEATDOJO_SERVER",
    show_envvar=True,
    help="The contest's address.",
)
code_option = click.option(
    "--code",
    required=True,
    metavar="CODE",
    envvar="FEATDOJO_CODE",
    show_envvar=True,
    help="Your access code.",
)


@click.command()
@task_argument
@file_argument
@server_option
@code_option
@round_option
@json_option
@entry_option
def submit(
    task_name: str,
    file: Path,
    server: str,
    code: str,
    round_name: str | None,
    as_json: bool,
    entry: str,
) -> int:
    """Enter FILE in a contest, and wait for the verdict."""
    from featdojo.remote import NotAccepted, Server

    told: list[str] = []

    def waiting(state: dict[str, Any]) -> None:
        if _verdict(state) not in told[-1:]:
            told.append(_verdict(state))
            say(f"Received as submission {state['id']}. {told[-1]}.", err=True)

    with open(file, "rb") as source:
        content = source.read(MAX_READ)
    line = Server(server, code, round_name)
    try:
        state = line.submit(task_name, file.name, content, entry, waiting)
    except NotAccepted as error:
        state = {"id": None, "verdict": "invalid", "message": str(error), "warnings": []}
        state |= {"isolated": None, "score": None, "levels": {}, "refunded": True}
    if as_json:
        say_json(state)
    else:
        _say_state(state)
    if line.latest_announcement:
        say(line.latest_announcement, err=as_json, fg="yellow")
    return Verdict(state["verdict"]).exit_status


def _say_state(state: dict[str, Any]) -> None:
    if state.get("repeated"):
        say(f"You sent this code before, as submission {state['id']}. It counts once.")
    if state.get("output"):
        say("Your code printed:", dim=True)
        say(state["output"].rstrip() + "\n")
    for warning in state["warnings"]:
        say(f"Warning: {warning}\n", fg="yellow")
    if state["score"] is None:
        say(Verdict(state["verdict"]).label, fg="red", bold=True)
        say(state["message"])
    else:
        for name, level in state["levels"].items():
            say(f"{name}  {score_text(level['score'])}")
        say(f"Public score {score_text(state['score'])} (submission {state['id']})", bold=True)
    if state.get("practice"):
        return say(f"This was practice in {one_line(state['round'])}, and is on no board.")
    if state["refunded"] and state["id"]:
        say("This cost no attempt.")
    elif state["id"] and state["score"] is None:
        say("This cost an attempt, since it failed only with the test split.")
    if "attempts_left" in state:
        say(f"Attempts left: {state['attempts_left']}.", dim=True)


@click.command()
@server_option
@code_option
@round_option
@json_option
@click.option(
    "--pick",
    type=submission_number,
    metavar="NUMBER",
    help="Make this submission your final entry.",
)
@click.option("--unpick", type=submission_number, metavar="NUMBER", help="Take that choice back.")
@click.option("--download", metavar="TASK", help="Save this task's workspace here, as a zip.")
@click.option("--start", is_flag=True, help="Start your own clock, or a make-up.")
@click.option("--ask", metavar="TEXT", help="Send your coach a question.")
def status(
    server: str,
    code: str,
    round_name: str | None,
    start: bool,
    ask: str | None,
    as_json: bool,
    pick: int | None,
    unpick: int | None,
    download: str | None,
) -> None:
    """Show a contest's clock, announcements, your submissions and the board."""
    from featdojo.remote import Server, version_warnings

    line = Server(server, code, round_name)
    if start:
        say(line.start(), err=as_json)
    if ask is not None:
        say(line.ask(ask), err=as_json)
    for number, chosen in ((unpick, False), (pick, True)):
        if number is not None:
            line.pick(number, chosen=chosen)
    if download:
        say(f"Wrote {line.download(download, Path())}.", err=as_json)
    view = line.overview()
    view["warnings"] = version_warnings(view)
    line.round_name = view.get("round")  # an older server sends neither this nor `has_board`
    has_board = view.get("has_board", view["tasks"])
    view["board"] = line.board(final=view["published"]) if has_board else None
    if as_json:
        say_json(view)
    else:
        _say_status(view)


def _say_status(view: dict[str, Any]) -> None:
    from featdojo.remote import announced, attempts_left, open_until

    say(one_line(f"{view['title']}: {view['name']}"), bold=True)
    say(view["closed"] or open_until(view))
    if others := [r for r in view.get("rounds", []) if r["round"] != view["round"]]:
        listed = ", ".join(f"{other['round']} ({other['phase']})" for other in others)
        say(one_line(f"Other rounds, for --round: {listed}."), dim=True)
    for text in (*view["warnings"], *map(announced, view["announcements"])):
        say(text, fg="yellow")
    for task in view["tasks"]:
        heading = attempts_left(task) if view.get("phase", "running") == "running" else task["name"]
        say(f"\n{one_line(heading)}", bold=True)
        rows = [_submission_row(row, task["final_entry"]) for row in task["submissions"]]
        if rows:
            scores = [">Public", ">Private"] if view["published"] else [">Public"]
            say_table([">Number", "Received", "File", "Verdict", *scores, ""], rows)
        if warning := task.get("pick_warning"):  # an older server sends none
            say(warning, fg="yellow")
    if board := view["board"]:
        frozen = " (frozen)" if view["frozen"] else ""
        say(f"\n{'Final' if view['published'] else 'Live'} board{frozen}", bold=True)
        names = [task["name"] for task in board["tasks"]]
        titles = [f">{name}" for name in names] if len(names) > 1 else [">Score"]
        say_table([">Rank", "Name", ">Points", *titles], map(_board_row, board["entries"]))


def _board_row(entry: dict[str, Any]) -> list[str]:
    results = entry["tasks"].values() if "tasks" in entry else [entry]
    scores = [score_text(r["score"]) if r and r["score"] is not None else "" for r in results]
    return [str(entry["rank"] or ""), entry["name"], f"{entry['points']:.1f}", *scores]


def _verdict(row: dict[str, Any]) -> str:
    is_queued = row["place"] and not row.get("running")
    return f"Waiting, place {row['place']} in the queue" if is_queued else row["label"]


def _submission_row(row: dict[str, Any], final_entry: int | None) -> list[str]:
    verdict = _verdict(row) + (
        ", practice" if row.get("practice") else ", refunded" * row["refunded"]
    )
    keys = [key for key in ("score", "private_score") if key in row]
    scores = ["" if row[key] is None else score_text(row[key]) for key in keys]
    mark = "final entry" if row["id"] == final_entry else ""
    received = without_offset(row["received"])
    return [str(row["id"]), received, row["filename"], verdict, *scores, mark]
