"""Writing a new task's folder: all of it, or nothing."""

import contextlib
import tempfile
from collections.abc import Iterator
from importlib import resources
from pathlib import Path
from typing import Any

import tomli_w

from featdojo.authoring.request import Request
from featdojo.errors import FeatdojoError
from featdojo.tasks.spec import FORMAT, TaskSpec, parse_spec
from featdojo.text import one_line


def refuse_existing(folder: Path) -> None:
    if folder.is_symlink() or (folder.exists() and (folder.is_file() or any(folder.iterdir()))):
        raise FeatdojoError(f"{folder} exists already, and is left as it is. Choose another name.")


def refuse_unusable(folder: Path) -> None:
    """Fail now, and not after long work, if `new_folder` would."""
    refuse_existing(folder)
    with _scratch(_nearest(folder), folder):
        pass


def _nearest(folder: Path) -> Path:
    return next(path for path in (folder, *folder.absolute().parents) if path.exists())


@contextlib.contextmanager
def new_folder(folder: Path) -> Iterator[Path]:
    """A draft to write into, which becomes `folder` if nothing goes wrong."""
    refuse_existing(folder)
    place = _nearest(folder)
    with _scratch(place, folder) as scratch:
        draft = scratch / "task"
        draft.mkdir()
        yield draft
        if place == folder:  # empty, but perhaps someone's working directory: keep it
            for path in sorted(draft.iterdir(), key=lambda path: path.name == "task.toml"):
                path.rename(folder / path.name)
        else:
            folder.parent.mkdir(parents=True, exist_ok=True)
            draft.rename(folder)


@contextlib.contextmanager
def _scratch(place: Path, goal: Path) -> Iterator[Path]:
    try:
        with tempfile.TemporaryDirectory(prefix=".draft-", dir=place) as scratch:
            yield Path(scratch)
    except OSError as error:
        raise FeatdojoError(f"Cannot write {goal}: {error.strerror}.") from error


def template(name: str) -> str:
    return (resources.files(__package__) / "templates" / name).read_text(encoding="utf-8")


def task_toml(folder: Path, request: Request, settings: dict[str, Any]) -> tuple[str, TaskSpec]:
    """The text of the new task.toml, and what the kit will read in it."""
    table = {
        "format": FORMAT,
        "title": one_line(request.title or folder.resolve().name),
        "credit": one_line(request.credit),
        "practice_only": request.practice_only or None,
        **settings,
    }
    text = tomli_w.dumps({key: value for key, value in table.items() if value or value is False})
    return text, parse_spec(text.encode(errors="replace"), "The new task.toml")


def write_texts(draft: Path, texts: dict[str, str]) -> None:
    for name, text in texts.items():
        (draft / name).parent.mkdir(exist_ok=True)
        (draft / name).write_text(text, encoding="utf-8", errors="replace", newline="\n")
