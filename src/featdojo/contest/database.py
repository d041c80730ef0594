"""The contest's SQLite file. Times are seconds since 1970, by the judge's clock."""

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
]


class Database:
    """Threads may share it: each gets a connection of its own."""

    def __init__(self, folder: Path, *, create: bool = False) -> None:
        self._path = folder / FILE
        self._local = threading.local()
        self._connections: list[sqlite3.Connection] = []
        self._writer = threading.RLock()  # a fair wait, where SQLite's own would poll
        if not create and not (self._path.is_file() and self._path.stat().st_size):
            raise FeatdojoError(f"{self._path} is missing or empty. Restore it from a backup.")
        with self._explained():
            self._connection.execute("PRAGMA journal_mode = WAL")
            migrate(self._connection, MIGRATIONS)

    @property
    def _connection(self) -> sqlite3.Connection:
        if not hasattr(self._local, "connection"):
            new = sqlite3.connect(
                self._path, timeout=BUSY_SECONDS, isolation_level=None, check_same_thread=False
            )
            self._connections.append(new)
            new.row_factory = sqlite3.Row
            # FULL: a commit is on the disk when it returns. With no checkpoint while the contest is
            # open, its files only grow at the end, so a copy taken at any moment is a sound backup.
            for setting in ("synchronous = FULL", "wal_autocheckpoint = 0", "foreign_keys = ON"):
                new.execute(f"PRAGMA {setting}")
            self._local.connection = new
        connection: sqlite3.Connection = self._local.connection
        return connection

    def rows(self, query: str, *values: Any) -> list[sqlite3.Row]:
        with self._explained():
            return self._connection.execute(query, values).fetchall()

    def value(self, query: str, *values: Any) -> Any:
        """The first column of the first row, or None."""
        rows = self.rows(query, *values)
        return rows[0][0] if rows else None

    @contextlib.contextmanager
    def reading(self) -> Iterator[None]:
        """Queries within see the contest at one moment."""
        with self._transaction("BEGIN"):
            yield

    @contextlib.contextmanager
    def writing(self) -> Iterator[None]:
        """All or nothing. Other writers wait, so what is read within stays true."""
        with self._writer, self._transaction("BEGIN IMMEDIATE"):
            before = self._connection.total_changes
            yield
            if self._connection.total_changes > before:
                self.rows("UPDATE contest SET revision = revision + 1")

    @contextlib.contextmanager
    def _transaction(self, begin: str) -> Iterator[None]:
        with self._explained():
            if self._connection.in_transaction:
                yield
                return
            with self._connection:  # commits, or rolls back
                self._connection.execute(begin)
                yield

    @contextlib.contextmanager
    def _explained(self) -> Iterator[None]:
        try:
            yield
        except NewerSchema:
            raise FeatdojoError(f"{self._path} is from a newer featdojo. Upgrade it.") from None
        except sqlite3.Error as error:
            raise StorageError(f"The contest's database cannot be used: {error}.") from error

    def close(self) -> None:
        for connection in self._connections:
            connection.close()
