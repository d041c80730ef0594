"""The kit as a zip, for a notebook on a machine that lacks it, such as Colab."""

import importlib.metadata
from pathlib import Path

import featdojo
from featdojo.tasks import Task
from featdojo.tasks.handout import zipped

KIT_FILE = "featdojo-kit.zip"


def kit_bytes(task: Task) -> bytes:
    """The package, its requirements and, if it is built in, this task.

    Never a solution, nor the forge, whose catalogue is made of them.
    """
    package = Path(featdojo.__file__).parent
    folders = {"featdojo": package}
    if task.is_builtin:
        folders[f"featdojo/_content/tasks/{task.name}"] = task.folder
        folders[f"featdojo/_content/starter_kits/{task.name}"] = task.starter.parent
    files = {"requirements.txt": _requirements().encode()}
    for prefix, folder in folders.items():
        files |= {f"{prefix}/{name}": (folder / name).read_bytes() for name in _shipped(folder)}
    return zipped(files)


def _requirements() -> str:
    lines = importlib.metadata.requires("featdojo") or []
    return "".join(f"{line}\n" for line in lines if "extra ==" not in line)


def _shipped(folder: Path) -> list[str]:
    files = (path.relative_to(folder) for path in sorted(folder.rglob("*")) if path.is_file())
    return [
        file.as_posix()
        for file in files
        if not any(
            part.startswith((".", "_content", "__pycache__", "forge")) for part in file.parts
        )
    ]
