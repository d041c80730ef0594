"""The lock that lets one process at a time serve, judge or restore a class."""

import contextlib
import sqlite3
from collections.abc import Iterator
from pathlib import Path

from featdojo.errors import FeatdojoError


@contextlib.contextmanager
def judging_lock(folder: Path) -> Iterator[bool]:
    """Whether this process got it. The system frees the lock when its holder dies."""
    path, locked = folder / "judge.lock", True
    with contextlib.ExitStack() as held:
        try:
            # With no wait at all, two that start together could both be turned away.
            lock = held.enter_context(contextlib.closing(sqlite3.connect(path, timeout=0.1)))
            lock.execute("PRAGMA journal_mode = OFF")
            lock.execute("BEGIN EXCLUSIVE")
        except sqlite3.Error as error:
            if error.sqlite_errorcode != sqlite3.SQLITE_BUSY:
                advice = "It holds nothing: if no server runs, delete it."
                raise FeatdojoError(f"Cannot lock {path}: {error}. {advice}") from error
            locked = False
        yield locked
