"""Tasks that a contestant has forged for themselves. Each stays in the data folder."""

from pathlib import Path

from featdojo import home
from featdojo.tasks import Task, load_task


def drill_folder(name: str) -> Path:
    return home.data_dir() / "drills" / name


def own_drill(task: Task) -> Task | None:
    """The whole drill, with hints and solutions, if this task is one or is the handout of one."""
    if task.is_builtin or not (drill_folder(task.name) / "task.toml").is_file():
        return None
    drill = load_task(drill_folder(task.name))
    return drill if drill.spec.title == task.spec.title else None
