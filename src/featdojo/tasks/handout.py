"""A task as one file for students. It is built from a list of what they may get."""

import io
import zipfile
from urllib.parse import unquote

import msgspec
import tomli_w
from markdown_it import MarkdownIt

from featdojo.errors import FeatdojoError
from featdojo.tasks.folder import HANDOUT_SUFFIX, Task
from featdojo.tasks.spec import Landmarks
from featdojo.tasks.splits import load_data
from featdojo.tasks.storage import write_split
from featdojo.tasks.unpack import PICTURE, refuse_oversize

__all__ = ["HANDOUT_SUFFIX", "handout_bytes", "public_documents", "zipped"]

# Not `seed`, and not `intended_giveaways`, which names the columns to look at.
PUBLIC_KEYS = (
    "format",
    "title",
    "summary",
    "difficulty",
    "problem",
    "classes",
    "targets",
    "metric",
    "practice_only",
    "credit",
    "fit_sees_labels",
    "allow_batch_dependence",
    "limits",
    "levels",
)
# Written only where they are set, since featdojo 0.2.0 refuses keys that it does not know.
LATER_KEYS = ("allow_resample", "points")


def handout_bytes(task: Task, landmarks: Landmarks) -> bytes:
    """The zip that `load_task` opens. `landmarks` are validation scores."""
    files = {"task.toml": _public_toml(task, landmarks), **public_documents(task)}
    for split_name, split in load_data(task).splits.items():
        stored = io.BytesIO()
        write_split(stored, split)
        files[f"data/{split_name}.npz"] = stored.getvalue()
    refuse_oversize({name: len(content) for name, content in files.items()}, f"Task {task.name}")
    return zipped(files, compresslevel=1)


def zipped(files: dict[str, bytes], compresslevel: int | None = None) -> bytes:
    packed = io.BytesIO()
    with zipfile.ZipFile(packed, "w") as archive:
        for name, content in files.items():
            member = zipfile.ZipInfo(name)  # with no date, so that equal files give equal zips
            member.external_attr = 0o644 << 16
            archive.writestr(member, content, zipfile.ZIP_DEFLATED, compresslevel)
    return packed.getvalue()


def public_documents(task: Task) -> dict[str, bytes]:
    """The starter, the statement and the pictures that it shows, by their names in a handout."""
    if not task.starter.is_file():
        raise FeatdojoError(f"Task {task.name} has no starter. Write one in {task.starter}.")
    files = {"starter/solution.py": task.starter.read_bytes()}
    if task.statement.is_file():
        statement = files["statement.md"] = task.statement.read_bytes()
        for name in _pictures(statement.decode("utf-8-sig", "replace")):
            if PICTURE.fullmatch(name) and (task.folder / name).is_file():
                files[name] = (task.folder / name).read_bytes()
    return files


def _pictures(statement: str) -> list[str]:
    blocks = MarkdownIt("commonmark", {"html": False}).enable("table").parse(statement)
    tokens = (token for block in blocks for token in block.children or ())
    sources = (str(token.attrGet("src")) for token in tokens if token.type == "image")
    return [unquote(source).removeprefix("./") for source in sources]


def _public_toml(task: Task, landmarks: Landmarks) -> bytes:
    spec = msgspec.to_builtins(task.spec)
    table = {key: spec[key] for key in PUBLIC_KEYS}
    table |= {key: spec[key] for key in LATER_KEYS if spec[key]}
    table["landmarks"] = msgspec.to_builtins(landmarks)
    for section in (table["landmarks"], table["limits"], *table["levels"]):
        for key in [key for key, value in section.items() if value is None]:
            del section[key]  # TOML has no null
    return tomli_w.dumps(table).encode()
