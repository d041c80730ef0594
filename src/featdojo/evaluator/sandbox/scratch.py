"""Measuring and removing a folder that a submission has written to, whatever it built there."""

import contextlib
import itertools
import os
import stat
from collections.abc import Iterator
from pathlib import Path


def sizes(folder: Path) -> Iterator[int]:
    """The size of everything beneath `folder`. Raises OSError if a part cannot be listed."""
    waiting, gone = [str(folder)], (FileNotFoundError, NotADirectoryError)  # it changes meanwhile
    while waiting:
        with contextlib.suppress(*gone), os.scandir(waiting.pop()) as entries:
            for entry in entries:
                if entry.is_dir(follow_symlinks=False):
                    waiting.append(entry.path)
                with contextlib.suppress(*gone):
                    yield entry.stat(follow_symlinks=False).st_size


def unlinked_sizes(pid: int, folder: Path, unknown: int) -> list[int]:
    """Files that a Linux process deleted but still holds. A mere mapping counts as `unknown`."""
    found: dict[int, int] = {}
    with contextlib.suppress(OSError):
        for descriptor in os.listdir(f"/proc/{pid}/fd"):
            with contextlib.suppress(OSError):
                status = os.stat(f"/proc/{pid}/fd/{descriptor}")
                if stat.S_ISREG(status.st_mode) and status.st_nlink == 0:
                    found[status.st_ino] = status.st_size
        maps, name = Path(f"/proc/{pid}/maps").read_bytes(), os.fsencode(folder)
        for line in maps.splitlines() if name in maps else ():
            if name in line and line.endswith(b"(deleted)"):
                found.setdefault(int(line.split()[4]), unknown)
    return list(found.values())


def remove_tree(root: Path) -> None:
    """Unlike `shutil.rmtree`, this copes with any depth: it moves each folder to the top first."""
    waiting, numbers = [root], itertools.count()
    while waiting:
        folder = waiting.pop()
        with contextlib.suppress(OSError):
            for path in list(folder.iterdir()):
                if path.is_symlink() or not path.is_dir():
                    path.unlink()
                else:
                    path.chmod(stat.S_IRWXU)
                    waiting.append(path.rename(root / f"removed-{next(numbers)}"))
            folder.rmdir()
    with contextlib.suppress(OSError):
        root.rmdir()
