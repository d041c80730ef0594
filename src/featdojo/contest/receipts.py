"""A second copy of every change since the older backups, in a file of its own.

A change is written here before it is committed. So the last receipt says how far the database must
have got, and a database or backup that is behind can catch up. Each receipt names the random stamp
of the state that it follows, so it is never applied to another history.
"""

import contextlib
import sqlite3
import zlib
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Any, NamedTuple

import msgspec

from featdojo.contest.migrations import VERSION, upgrade

FILE = "receipts.sqlite"
Statement = tuple[str, Sequence[Any]]

_SETUP = """
    PRAGMA auto_vacuum = FULL;
    CREATE TABLE IF NOT EXISTS receipts (
        revision INTEGER PRIMARY KEY, stamp TEXT, uploads INTEGER, version INTEGER,
        follows TEXT, checksum INTEGER, statements BLOB
    )
"""


class State(NamedTuple):
    """How far a database has got."""

    revision: int
    stamp: str
    uploads: int
    version: int  # of its schema


def state_of(database: sqlite3.Connection) -> State:
    version = database.execute("PRAGMA user_version").fetchone()[0]
    query = "SELECT revision, stamp, uploads FROM class"
    if version < 3:
        query = "SELECT revision, '', (SELECT count(contestant) FROM submissions) FROM contest"
    if not (row := database.execute(query).fetchone()):
        raise sqlite3.DatabaseError("its first table is empty")
    return State(row[0], row[1], row[2], version)


class Receipts:
    def __init__(self, folder: Path) -> None:
        self.path = folder / FILE

    @contextlib.contextmanager
    def _opened(self) -> Iterator[sqlite3.Connection]:
        with contextlib.closing(sqlite3.connect(self.path, 30, isolation_level=None)) as file:
            if not file.execute("SELECT 1 FROM sqlite_master").fetchone():
                file.executescript(_SETUP)
            file.executescript("PRAGMA synchronous = NORMAL; PRAGMA fullfsync = ON")
            yield file

    def _run(self, query: str, *values: Any) -> list[Any]:
        with self._opened() as file:
            return file.execute(query, values).fetchall()

    def add(self, before: State, after: State, statements: list[Statement]) -> None:
        """The caller holds the database's write lock."""
        packed = msgspec.msgpack.encode(statements, enc_hook=float)  # NumPy's floats
        values = *after, before.stamp, zlib.crc32(packed), packed
        self._run("INSERT OR REPLACE INTO receipts VALUES (?, ?, ?, ?, ?, ?, ?)", *values)

    def retract(self, state: State) -> None:
        """For a change that could not be committed."""
        with contextlib.suppress(sqlite3.Error):
            self._run("DELETE FROM receipts WHERE revision = ? AND stamp = ?", *state[:2])

    def forget_before(self, revision: int) -> None:
        self._run("DELETE FROM receipts WHERE revision < ?", revision)

    def last(self) -> State | None:
        query = "SELECT revision, stamp, uploads, version FROM receipts ORDER BY 1 DESC LIMIT 1"
        rows = self._run(query) if self.path.exists() else []
        return State(*rows[0]) if rows else None

    def replay(self, database: sqlite3.Connection) -> int:
        """Apply those that follow, as far as the chain is whole. Returns how many."""
        count = 0
        while self.path.exists() and (version := self._next(database)[0]):
            upgrade(database, max(version, state_of(database).version))
            with database:  # commits, or rolls back
                database.execute("BEGIN IMMEDIATE")
                # Asked again, since it may be a change that another process was just committing.
                statements = self._next(database)[1]
                for query, values in statements:
                    database.execute(query, values)
            count += bool(statements)
        return count

    def _next(self, database: sqlite3.Connection) -> tuple[int, list[Statement]]:
        """The schema's version and the statements of the change that follows; 0 without one."""
        state = state_of(database)
        query = (
            "SELECT version, checksum, statements FROM receipts WHERE revision = ? AND follows = ?"
        )
        for version, checksum, packed in self._run(query, state.revision + 1, state.stamp):
            if version <= VERSION and zlib.crc32(packed) == checksum:
                return version, msgspec.msgpack.decode(packed)
        return 0, []
