"""The folder in which a contestant works on one task."""

import io
from pathlib import Path

import numpy as np

from featdojo import pages
from featdojo.errors import FeatdojoError
from featdojo.practice.portable import KIT_FILE, kit_bytes
from featdojo.practice.starter_notebook import notebook_bytes
from featdojo.practice.statement import full_statement
from featdojo.tasks import Task
from featdojo.tasks.handout import HANDOUT_SUFFIX, handout_bytes, public_documents
from featdojo.tasks.spec import Landmarks
from featdojo.tasks.splits import load_data
from featdojo.tasks.storage import Inputs


def name_in_workspace(task: Task) -> str:
    """What stands for TASK in commands that are run in the workspace, on any machine."""
    return task.name if task.is_builtin else task.name + HANDOUT_SUFFIX


def workspace_files(task: Task, landmarks: Landmarks) -> dict[str, bytes]:
    """Each file's path, with "/" between folders, and its content. All of it is public."""
    data, name = load_data(task), name_in_workspace(task)
    pictures = public_documents(task)
    starter = pictures.pop("starter/solution.py")
    story = pictures.pop("statement.md", b"").decode("utf-8-sig", "replace")
    statement = full_statement(story, task, name, data, landmarks)
    files = {
        "statement.html": _page(task, statement),
        "statement.md": statement.encode(),
        **pictures,
        "solution.py": starter,
        "notebook.ipynb": notebook_bytes(task, name, data.train, statement, pictures, starter),
    }
    for label, split in (("train", data.train), ("val", data.validation)):
        files |= _data_file(f"data/X_{label}", split.X) | _data_file(f"data/y_{label}", split.y)
    if not task.is_builtin:
        files[name] = task.handout.read_bytes() if task.handout else handout_bytes(task, landmarks)
    return files | {KIT_FILE: kit_bytes(task)}


def _page(task: Task, statement: str) -> bytes:
    template = pages.templates("featdojo.practice").get_template("statement.html")
    body = pages.markdown(statement, task.folder)
    return template.render(title=task.spec.title, body=body).encode()


def _data_file(stem: str, values: Inputs) -> dict[str, bytes]:
    if not isinstance(values, np.ndarray):  # a CSV file would lose the types that the judge passes
        return {f"{stem}.parquet": values.to_parquet(index=False)}
    file = io.BytesIO()
    np.save(file, values)
    return {f"{stem}.npy": file.getvalue()}


def choose_folder(task: Task, wanted: Path | None) -> Path:
    """Never a task's own folder: a student's files would mix with its secrets, and change it."""
    if wanted is not None:
        if _belongs_to_a_task(task, wanted):
            raise FeatdojoError(
                f"{wanted} belongs to a task itself. Give a folder outside it for the workspace."
            )
        if wanted.is_file():
            raise FeatdojoError(f"{wanted} is a file. Give a folder for the workspace.")
        return wanted
    spare = f"{task.name}_workspace"
    for folder in (Path(task.name), Path(spare), task.folder.parent / spare):
        if not folder.is_file() and not _belongs_to_a_task(task, folder):
            return folder
    raise FeatdojoError(f"{task.name} and {spare} are taken. Give a folder for the workspace.")


def _belongs_to_a_task(task: Task, folder: Path) -> bool:
    place = folder.resolve()
    own = (task.folder, task.starter.parent, task.solutions)
    return (place / "task.toml").is_file() or any(place.is_relative_to(part) for part in own)
