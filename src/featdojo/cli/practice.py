"""`featdojo tasks`, `start` and `hint`: choosing a task, setting to work, and getting unstuck."""

from pathlib import Path
from typing import TYPE_CHECKING

import click
import msgspec

from featdojo.cli.options import InWorkspace, json_option, task_argument
from featdojo.cli.output import say, say_json, say_table
from featdojo.cli.task_forge import DIFFICULTIES, KINDS, forge_aloud
from featdojo.errors import FeatdojoError
from featdojo.practice import hints
from featdojo.practice.drills import drill_folder, own_drill
from featdojo.practice.files import quoted, write_new
from featdojo.practice.progress import Progress, progress_on
from featdojo.practice.store import StoreError
from featdojo.tasks import Task, builtin_tasks, load_task

if TYPE_CHECKING:
    from featdojo.tasks.spec import Landmarks


@click.command()
@json_option
def tasks(as_json: bool) -> None:
    """List the built-in tasks, with your best points."""
    try:
        rows = [(task, progress_on(task)) for task in builtin_tasks()]
    except StoreError as error:
        say(f"Warning: {error}", err=True, fg="yellow")
        rows = [(task, Progress()) for task in builtin_tasks()]
    if as_json:
        say_json({"tasks": [_about(task) | msgspec.to_builtins(done) for task, done in rows]})
        return
    say_table(
        ["Task", "Difficulty", ">Points", ">Runs", "About"],
        [
            [
                task.name,
                task.spec.difficulty,
                _points(done),
                str(done.runs or ""),
                task.spec.summary,
            ]
            for task, done in rows
        ],
        ["green" if done.best_points == 100 else "" for _, done in rows],
    )
    if any(done.runs for _, done in rows):
        total = sum(done.best_points or 0 for _, done in rows)
        say(f"\nYou have {total:,.1f} of {100 * len(rows):,} points.", bold=True)
    if untried := next((task for task, done in rows if not done.runs), None):
        say(f"\nNext: featdojo start {untried.name}")


def _about(task: Task) -> dict[str, str]:
    spec = task.spec
    about = {"title": spec.title, "difficulty": spec.difficulty, "summary": spec.summary}
    return {"name": task.name, **about, "metric": spec.metric}


def _points(done: Progress) -> str:
    return "" if done.best_points is None else f"{done.best_points:.1f}"


@click.command()
@click.argument("task_name", metavar="TASK", required=False)
@click.argument("folder", metavar="[DIR]", required=False, type=click.Path(path_type=Path))
@click.option(
    "--new",
    "difficulty",
    type=click.Choice(DIFFICULTIES),
    help="Instead of TASK, forge a drill that nobody has seen, with hints and an editorial.",
)
@click.option("--kind", type=click.Choice(KINDS), help="With --new: what a sample is.")
def start(
    task_name: str | None, folder: Path | None, difficulty: str | None, kind: str | None
) -> None:
    """Write a workspace for TASK: statement, starter, notebook and data.

    Files that exist are kept. To get a fresh copy of one, rename yours and run this again.
    `featdojo start primer` writes a notebook that teaches decision trees.
    """
    if difficulty and folder:
        raise click.UsageError("With --new, give no TASK: at most a folder for the workspace.")
    if difficulty:
        _start_drill(difficulty, kind, Path(task_name) if task_name else None)
    elif kind:
        raise click.UsageError("--kind goes with --new, as in: --new easy --kind image")
    elif task_name is None:
        raise click.UsageError("Name a TASK, such as diagonal, or ask for a drill with --new easy.")
    elif task_name.casefold() == "primer" and not Path(task_name, "task.toml").is_file():
        _start_primer(folder or Path("primer"))
    else:
        _start(load_task(task_name), folder)


def _start_drill(difficulty: str, kind: str | None, folder: Path | None) -> None:
    from featdojo.authoring.writing import refuse_unusable

    if folder:  # in a used one, the old statement and data would be kept
        refuse_unusable(folder)
    refuse_unusable(drill_folder("new"))
    task, _ = forge_aloud(drill_folder, difficulty, kind)
    say(f'Your drill is "{task.spec.title}".\n', bold=True)
    _start(task, folder)
    say("Stuck? In that folder, run: featdojo hint")


def _start(task: Task, folder: Path | None) -> None:
    from featdojo.practice import workspace

    folder = workspace.choose_folder(task, folder)
    files = workspace.workspace_files(task, task.spec.landmarks or _judged_landmarks(task))
    _write(folder, files)
    if (folder / "statement.md").read_bytes() != files["statement.md"]:
        say(
            "\nWarning: the statement that was kept is not this one. If the folder was made for "
            "another task, or an older version of this one, start in a new folder.",
            fg="yellow",
        )
    say(f"\nRead {folder / 'statement.html'}, then edit solution.py or notebook.ipynb. Next:")
    if folder.resolve() != Path.cwd():
        say(f"  cd {quoted(folder)}", bold=True)
    name = quoted(workspace.name_in_workspace(task))
    say(f"  featdojo score {name} solution.py --watch", bold=True)


def _start_primer(folder: Path) -> None:
    from featdojo.explain.primer import primer_path
    from featdojo.practice.portable import KIT_FILE, kit_bytes

    kit = kit_bytes(load_task("diagonal"))
    _write(folder, {"primer.ipynb": primer_path().read_bytes(), KIT_FILE: kit})
    say("Open the notebook in Jupyter, VS Code or Colab, and run its cells from the top.")


def _write(folder: Path, files: dict[str, bytes]) -> None:
    # All are written before any is named: a closed pipe must not leave half a workspace.
    is_new = {folder / name: write_new(folder / name, content) for name, content in files.items()}
    for path in is_new:
        say(f"{'Wrote' if is_new[path] else 'Kept'} {path}")


def _judged_landmarks(task: Task) -> "Landmarks":
    from featdojo.evaluator.runner import LocalRunner

    with LocalRunner() as runner:
        from featdojo.evaluator.bundled import judge_landmarks
        from featdojo.evaluator.judge import Judge
        from featdojo.tasks.splits import load_data

        return judge_landmarks(Judge(task, load_data(task), runner))


@click.command(cls=InWorkspace)
@task_argument
@click.argument("number", metavar="[N]", required=False, type=click.IntRange(1))
@click.option("--seen", "reread", is_flag=True, help="Read again the hints that you have opened.")
def hint(task_name: str, number: int | None, reread: bool) -> None:
    """Show the next hint for TASK, or hint N again. Last of all comes the editorial."""
    task, command = load_task(task_name), f"featdojo hint {quoted(task_name)}"
    if not (ladder := hints.read_hints(task)):
        say(f"{task.name} comes with no hints. `featdojo explain` suggests what to try next.")
        return
    if number and number > len(ladder):
        raise FeatdojoError(f"There is no hint {number}. The last one is {len(ladder)}.")
    seen = 0
    try:
        seen = min(hints.seen(task), len(ladder))
        wanted = number or min(seen + 1, len(ladder))
        if reread and not number:
            shown = list(range(1, seen + 1))
        else:
            shown = [hints.open_hint(task, wanted, seen)]
        following = command if shown and shown[-1] >= seen else ""
    except StoreError as error:
        say(f"Warning: hints are not remembered. {error}\n", err=True, fg="yellow")
        shown = [number or min(seen + 1, len(ladder))]
        following = f"{command} {shown[0] + 1}"
    for position in shown:
        _say_hint(task, ladder, position)
    if not shown:
        say(f"You have opened no hint yet. The first one: {command}")
    elif shown[-1] == len(ladder):
        say(f"That is all. To read everything again: {command} --seen", dim=True)
    elif following and ladder[shown[-1]].is_editorial:
        say(f"Next is the editorial, which gives the solution away: {following}", dim=True)
    elif following:
        say(f"Try that first. For the next hint: {following}", dim=True)


def _say_hint(task: Task, ladder: list[hints.Hint], number: int) -> None:
    shown, count = ladder[number - 1], sum(not each.is_editorial for each in ladder)
    if shown.is_editorial:
        say(shown.title, bold=True)
        solutions = (own_drill(task) or task).solutions
        say(f"{shown.text}\n\nThe worked solutions are in {solutions}\n")
    else:
        say(f"Hint {number} of {count}: {shown.title}".removesuffix(": "), bold=True)
        say(f"{shown.text}\n")
