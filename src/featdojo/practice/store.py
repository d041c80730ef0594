"""The SQLite file that remembers a contestant's runs and hints."""

import contextlib
import sqlite3
from collections.abc import Iterator
from pathlib import Path

import msgspec

from featdojo import home, schema
from featdojo.errors import FeatdojoError
from featdojo.tasks import Task

BUSY_SECONDS = 5
TASK_VERSION = "yardstick"  # that column's name in format 1
_CANNOT_WRITE = ("SQLITE_CANTOPEN", "SQLITE_READONLY", "SQLITE_IOERR", "SQLITE_PERM")
# SQLite hands out damaged values as they are, and sqlite3 may fail to decode its complaint.
_DAMAGE = (sqlite3.Error, msgspec.MsgspecError, ValueError, TypeError, LookupError, OverflowError)

# One list of statements for each version of the schema. A later release appends its own.
MIGRATIONS = [
    [
        f"""CREATE TABLE runs (
            task TEXT NOT NULL,
            number INTEGER NOT NULL,
            time TEXT NOT NULL,
            filename TEXT NOT NULL,
            entry TEXT NOT NULL,
            verdict TEXT NOT NULL,
            score REAL,
            features INTEGER,
            {TASK_VERSION} TEXT NOT NULL,
            code BLOB NOT NULL,
            predictions BLOB NOT NULL,
            PRIMARY KEY (task, number)
        )""",
        "CREATE TABLE hints (task TEXT PRIMARY KEY, seen INTEGER NOT NULL)",
    ],
]


class StoreError(FeatdojoError):
    """The history cannot be used. Scores and hints are given without it."""


def path() -> Path:
    return home.data_dir() / "history.sqlite"


def task_key(task: Task) -> str:
    """A coach's task goes by its title, which survives moving, exporting and renaming it."""
    return task.name if task.is_builtin else f"title:{task.spec.title}"


@contextlib.contextmanager
def writing() -> Iterator[sqlite3.Connection]:
    """One transaction. Other commands wait for it, so what it reads stays true."""
    with _explained():
        path().parent.mkdir(parents=True, exist_ok=True)
        with _connect(path()) as database:
            schema.migrate(database, MIGRATIONS)
            database.execute("BEGIN IMMEDIATE")
            yield database
            database.commit()


@contextlib.contextmanager
def reading() -> Iterator[sqlite3.Connection]:
    """Leaves no file behind where there is no history yet."""
    with _explained(), _connect(path() if path().exists() else ":memory:") as database:
        schema.migrate(database, MIGRATIONS)
        yield database


def _connect(file: Path | str) -> contextlib.closing[sqlite3.Connection]:
    return contextlib.closing(sqlite3.connect(file, timeout=BUSY_SECONDS, isolation_level=None))


@contextlib.contextmanager
def _explained() -> Iterator[None]:
    try:
        yield
    except schema.NewerSchema:
        newer = f"Your history in {path()} is from a newer featdojo. Upgrade to use it."
        raise StoreError(newer) from None
    except (OSError, *_DAMAGE) as error:
        cause = error.strerror if isinstance(error, OSError) else error
        message = f"Cannot use your history in {path()}: {cause}. {_remedy(error)}"
        raise StoreError(message) from error


def _remedy(error: Exception) -> str:
    name = getattr(error, "sqlite_errorname", "")
    if name.startswith("SQLITE_BUSY"):
        return "Close the program that has it open."
    if name == "SQLITE_FULL":
        return "Free some space on its disk."
    if isinstance(error, OSError) or name.startswith(_CANNOT_WRITE):
        return "Set FEATDOJO_HOME to a folder that you can write to."
    return "It is damaged: rename the file to start a new one."
