"""`featdojo tasks` and `featdojo start`: choosing a task and setting to work."""

from pathlib import Path

import click

from featdojo.cli.options import json_option, task_argument
from featdojo.cli.output import say, say_json, say_table
from featdojo.tasks import builtin_tasks, load_task


@click.command()
@json_option
def tasks(as_json: bool) -> None:
    """List the built-in tasks."""
    rows = [
        {"name": task.name, "difficulty": task.spec.difficulty, "summary": task.spec.summary}
        for task in builtin_tasks()
    ]
    if as_json:
        say_json({"tasks": rows})
    else:
        say_table(["Task", "Difficulty", "About"], [list(row.values()) for row in rows])


@click.command()
@task_argument
@click.argument("folder", metavar="[DIR]", required=False, type=click.Path(path_type=Path))
def start(task_name: str, folder: Path | None) -> None:
    """Write a workspace for TASK. Files that exist are kept."""
    task = load_task(task_name)
    folder = folder or Path(task.name)
    folder.mkdir(parents=True, exist_ok=True)
    for source in (task.statement, task.starter):
        target = folder / source.name
        if target.exists():
            say(f"Kept {target}")
        else:
            target.write_bytes(source.read_bytes())
            say(f"Wrote {target}")
    say(f"Next: featdojo score {task_name} {folder / 'solution.py'}")
