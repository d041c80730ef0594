"""A contestant's own files: writing without overwriting, and commands that name them."""

import re
from pathlib import Path


def write_new(path: Path, content: bytes) -> bool:
    """Write a file unless there is one. Half a file is never left, since it would be kept."""
    path.parent.mkdir(parents=True, exist_ok=True)
    try:
        file = path.open("xb")
    except FileExistsError:
        return False
    try:
        with file:
            file.write(content)
    except BaseException:
        path.unlink()
        raise
    return True


def quoted(argument: str | Path) -> str:
    """For a command that is shown. Double quotes work in sh, cmd and PowerShell alike."""
    text = str(argument)
    return text if re.fullmatch(r"[\w./\\:-]+", text) else f'"{text}"'
