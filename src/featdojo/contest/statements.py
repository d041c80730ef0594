"""What pupils get of a round's task: the statement and the workspace, and corrections to them."""

import zipfile
import zlib

from featdojo import home
from featdojo.contest import notices
from featdojo.contest.errors import Refused
from featdojo.contest.folder import Classroom, Round
from featdojo.contest.frozen import FrozenTask
from featdojo.practice.workspace import name_in_workspace, workspace_files
from featdojo.tasks.handout import public_documents, zipped
from featdojo.tasks.spec import Landmarks, parse_spec

MAX_LENGTH = 200_000


def write_workspace(frozen: FrozenTask, landmarks: Landmarks) -> None:
    files = workspace_files(frozen.task, landmarks)
    home.write_atomically(frozen.statement, files["statement.md"])
    in_folder = {f"{frozen.task.name}_workspace/{name}": file for name, file in files.items()}
    home.write_atomically(frozen.workspace, zipped(in_folder, compresslevel=1))


def source(frozen: FrozenTask) -> str:
    """The Markdown that the coach edits."""
    path = frozen.task.statement
    return path.read_text("utf-8-sig", errors="replace") if path.is_file() else ""


def edit(round_: Round, frozen: FrozenTask, text: str) -> str:
    text = text.replace("\r\n", "\n").strip()
    if not 0 < len(text) <= MAX_LENGTH:
        raise Refused(f"A statement has 1 to {MAX_LENGTH:,} characters.")
    if text != source(frozen).strip():
        home.write_atomically(frozen.task.statement, f"{text}\n".encode(errors="replace"))
    return _take_up(round_, frozen) or "Nothing has changed."


def take_up_corrections(classroom: Classroom) -> list[str]:
    """Rebuild what pupils get of each edited `statement.md`. Returns what was done."""
    tasks = [(r, frozen) for r in classroom.rounds.values() for frozen in r.tasks.values()]
    return list(filter(None, (_take_up(*task) for task in tasks)))


def _take_up(round_: Round, frozen: FrozenTask) -> str:
    packed, documents = _packed_documents(frozen), public_documents(frozen.task)
    del documents["starter/solution.py"]
    if "task.toml" not in packed or documents.items() <= packed.items():
        return ""
    landmarks = parse_spec(packed["task.toml"], str(frozen.workspace)).landmarks
    assert landmarks is not None
    write_workspace(frozen, landmarks)
    name = frozen.task.name
    if round_.started:  # until then, the tasks' names are secret
        advice = "Reload it on the site: an earlier download has the old text."
        notices.post(round_.classroom, f"The statement of {name} was corrected. {advice}", round_)
    return round_.audit(f"Took up the corrected statement of {name}.")


def _packed_documents(frozen: FrozenTask) -> dict[str, bytes]:
    """The handout in the workspace holds the statement, its pictures and the landmarks."""
    task = frozen.task
    try:
        with (
            zipfile.ZipFile(frozen.workspace) as workspace,
            workspace.open(f"{task.name}_workspace/{name_in_workspace(task)}") as packed,
            zipfile.ZipFile(packed) as handout,
        ):
            return {n: handout.read(n) for n in handout.namelist() if not n.startswith("data/")}
    except (OSError, KeyError, zipfile.BadZipFile, zlib.error):
        return {}  # no reason to keep the judge from starting
