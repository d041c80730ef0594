"""The contest's SQLite file. Times are seconds since 1970, by the judge's clock.

Queries must do without RETURNING: Linux systems that are still in use ship SQLite 3.34.
"""

import contextlib
import sqlite3
import threading
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from featdojo.contest.errors import StorageError
from featdojo.errors import FeatdojoError
from featdojo.schema import NewerSchema, migrate

FILE = "contest.sqlite"
BUSY_SECONDS = 30
RESTORE = "Restore the contest's folder from a backup."

# One list of statements for each version of the schema. A later release appends its own.
MIGRATIONS = [
    [
        """CREATE TABLE contest (
            revision INTEGER NOT NULL,  -- grows with every change
            coach_code_hash TEXT NOT NULL,
            published REAL
        )""",
        """CREATE TABLE tasks (
            name TEXT PRIMARY KEY,
            scoring TEXT NOT NULL,  -- the settings that stored results depend on
            fingerprint TEXT NOT NULL,
            validation_rows INTEGER NOT NULL,
            public BLOB NOT NULL,  -- a mask of the test rows
            labels BLOB NOT NULL
        )""",
        """CREATE TABLE contestants (
            id INTEGER PRIMARY KEY,
            name TEXT NOT NULL UNIQUE,
            code_hash TEXT NOT NULL UNIQUE,
            extra_seconds REAL NOT NULL DEFAULT 0,
            disqualified INTEGER NOT NULL DEFAULT 0
        )""",
        """CREATE TABLE submissions (
            id INTEGER PRIMARY KEY,
            contestant INTEGER REFERENCES contestants,
            bundled TEXT,  -- with no contestant: baseline, reference or a step of the ladder
            task TEXT NOT NULL REFERENCES tasks,
            received REAL NOT NULL,
            filename TEXT NOT NULL,
            digest TEXT NOT NULL,
            turn INTEGER NOT NULL,  -- see queue.py
            refunded INTEGER NOT NULL DEFAULT 0,
            picked INTEGER NOT NULL DEFAULT 0
        )""",
        "CREATE INDEX own_submissions ON submissions (contestant, task)",
        """CREATE TABLE files (
            submission INTEGER PRIMARY KEY REFERENCES submissions,
            program BLOB NOT NULL,  -- what is judged
            upload BLOB NOT NULL  -- what was sent
        )""",
        """CREATE TABLE judgements (
            id INTEGER PRIMARY KEY AUTOINCREMENT,
            submission INTEGER NOT NULL REFERENCES submissions,
            preview INTEGER NOT NULL DEFAULT 0,  -- of a rejudge that is not applied yet
            verdict TEXT,  -- none while it waits in the queue
            public_score REAL,
            private_score REAL,
            UNIQUE (submission, preview)
        )""",
        "CREATE INDEX waiting ON judgements (preview) WHERE verdict IS NULL",
        """CREATE TABLE results (
            judgement INTEGER PRIMARY KEY REFERENCES judgements ON DELETE CASCADE,
            public BLOB NOT NULL,
            private BLOB NOT NULL
        )""",
        """CREATE TABLE announcements (
            id INTEGER PRIMARY KEY, time REAL NOT NULL, text TEXT NOT NULL
        )""",
        "CREATE TABLE audit (id INTEGER PRIMARY KEY, time REAL NOT NULL, text TEXT NOT NULL)",
    ],
    [
        "ALTER TABLE announcements ADD COLUMN is_correction INTEGER NOT NULL DEFAULT 0",
        """UPDATE announcements SET is_correction = 1
            WHERE text = 'The final board was corrected after it was published.'""",
    ],
]
_SETTINGS = (
    "foreign_keys = ON",
    "synchronous = FULL",  # a commit is on the disk when it returns
    "fullfsync = ON",  # on macOS too
    # The files then only grow at the end while the contest is open, so any copy is a sound backup.
    "wal_autocheckpoint = 0",
)


class Database:
    """Threads may share it: each gets a connection of its own."""

    def __init__(self, folder: Path, *, create: bool = False) -> None:
        self._path = folder / FILE
        self._local = threading.local()
        self._opened: list[tuple[sqlite3.Connection, threading.RLock]] = []
        self._writer = threading.RLock()  # a fair wait, where SQLite's own would poll
        if not create and not (self._path.is_file() and self.value("PRAGMA user_version")):
            raise FeatdojoError(f"{self._path} is missing or empty. {RESTORE}")
        with self._connection() as connection:
            connection.execute("PRAGMA journal_mode = WAL")
            migrate(connection, MIGRATIONS)

    def rows(self, query: str, *values: Any) -> list[sqlite3.Row]:
        with self._connection() as connection:
            return connection.execute(query, values).fetchall()

    def value(self, query: str, *values: Any) -> Any:
        """The first column of the first row, or None."""
        rows = self.rows(query, *values)
        return rows[0][0] if rows else None

    def reading(self) -> contextlib.AbstractContextManager[object]:
        """Queries within see the contest at one moment."""
        return self._transaction("BEGIN")

    @contextlib.contextmanager
    def writing(self) -> Iterator[None]:
        """All or nothing. Other writers wait, so what is read within stays true."""
        with self._writer, self._transaction("BEGIN IMMEDIATE") as connection:
            before = connection.total_changes
            yield
            if connection.total_changes > before:
                connection.execute("UPDATE contest SET revision = revision + 1")

    def close(self) -> None:
        """Waits for other threads' transactions: closing a connection in use crashes Python."""
        for connection, in_use in self._opened:
            with in_use:
                connection.close()

    @contextlib.contextmanager
    def _transaction(self, begin: str) -> Iterator[sqlite3.Connection]:
        with self._connection() as connection:
            if connection.in_transaction:
                yield connection
                return
            with connection:  # commits, or rolls back
                connection.execute(begin)
                yield connection

    @contextlib.contextmanager
    def _connection(self) -> Iterator[sqlite3.Connection]:
        """This thread's connection. SQLite's errors within are put into words."""
        try:
            if not hasattr(self._local, "own"):
                self._local.own = _connect(self._path), threading.RLock()
                self._opened.append(self._local.own)
            connection, in_use = self._local.own
            with in_use:
                yield connection
        except NewerSchema:
            raise FeatdojoError(f"{self._path} is from a newer featdojo. Upgrade it.") from None
        except sqlite3.Error as error:
            raise StorageError(f"Cannot use {self._path}: {error}. {_remedy(error)}") from error


def _connect(path: Path) -> sqlite3.Connection:
    connection = sqlite3.connect(
        path, timeout=BUSY_SECONDS, isolation_level=None, check_same_thread=False
    )
    connection.row_factory = sqlite3.Row
    for setting in _SETTINGS:
        connection.execute(f"PRAGMA {setting}")
    return connection


def _remedy(error: sqlite3.Error) -> str:
    match getattr(error, "sqlite_errorcode", 0) & 0xFF:  # the low byte is the kind of error
        case sqlite3.SQLITE_BUSY:
            return "Close the program that has it open."
        case sqlite3.SQLITE_READONLY | sqlite3.SQLITE_CANTOPEN:
            return "Even to read it, copy the whole folder to a place where you can write."
        case sqlite3.SQLITE_FULL | sqlite3.SQLITE_IOERR | sqlite3.SQLITE_PROTOCOL:
            return "The folder must be on a local disk that has room."
    return RESTORE
