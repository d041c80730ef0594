"""The class's SQLite file: connections and transactions. `recovery.py` checks it first."""

import contextlib
import secrets
import sqlite3
import threading
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import Any

from featdojo.contest.errors import StorageError
from featdojo.contest.migrations import upgrade
from featdojo.contest.receipts import Receipts, State, Statement, state_of
from featdojo.errors import FeatdojoError

FILE = "contest.sqlite"
BUSY_SECONDS = 30
LOG_BYTES = 4 << 20  # SQLite moves its log into the file at about this size, and then cuts it back

_SETTINGS = (
    "foreign_keys = ON",
    "synchronous = FULL",  # a commit is on the disk when it returns
    "fullfsync = ON",  # on macOS too
    f"journal_size_limit = {LOG_BYTES}",
)


class _Own(threading.local):
    connection: tuple[sqlite3.Connection, threading.RLock] | None = None
    changes: list[Statement] | None = None  # while it writes


class Database:
    """Threads may share it: each gets a connection of its own, until the thread ends."""

    def __init__(self, folder: Path) -> None:
        self._path, self.receipts = folder / FILE, Receipts(folder)
        self.on_change: Callable[[], None] = lambda: None  # called before and after each write
        self._own = _Own()
        self._opened: dict[threading.Thread, tuple[sqlite3.Connection, threading.RLock]] = {}
        self._writer = threading.RLock()  # a fair wait, where SQLite's own would poll
        with self._connection() as connection:
            connection.execute("PRAGMA journal_mode = WAL")
            upgrade(connection)

    def rows(self, query: str, *values: Any) -> list[sqlite3.Row]:
        with self._connection() as connection:
            return connection.execute(query, values).fetchall()

    def value(self, query: str, *values: Any) -> Any:
        """The first column of the first row, or None."""
        rows = self.rows(query, *values)
        return rows[0][0] if rows else None

    def change(self, query: str, *values: Any) -> int:
        """The one way to write, so that it leaves a receipt. Returns an inserted row's id."""
        with self.writing(), self._connection() as connection:
            cursor = connection.execute(query, values)
            if cursor.rowcount and self._own.changes is not None:
                self._own.changes.append((query, values))
            return cursor.lastrowid or 0

    def reading(self) -> contextlib.AbstractContextManager[object]:
        """Queries within see the class at one moment."""
        return self._transaction("BEGIN")

    @contextlib.contextmanager
    def writing(self) -> Iterator[None]:
        """All or nothing. Other writers wait, so what is read within stays true."""
        if self._own.changes is not None:
            yield
            return
        with self._writer:
            self._own.changes, noted = [], None
            try:
                with self._transaction("BEGIN IMMEDIATE") as connection:
                    self.on_change()
                    yield
                    if self._own.changes:
                        noted = self._note(connection, self._own.changes)
            except BaseException:
                if noted:
                    self.receipts.retract(noted)
                raise
            finally:
                self._own.changes = None
            with contextlib.suppress(FeatdojoError):  # the change is made, whatever fails now
                self.on_change()

    def _note(self, connection: sqlite3.Connection, changes: list[Statement]) -> State:
        before = state_of(connection)
        self.change("UPDATE class SET revision = revision + 1, stamp = ?", secrets.token_hex(8))
        self.receipts.add(before, after := state_of(connection), changes)
        return after

    def close(self) -> None:
        """Waits for other threads' transactions: closing a connection in use crashes Python."""
        for connection, in_use in list(self._opened.values()):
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
        with in_words(self._path):
            if not self._own.connection:
                for thread in list(self._opened):
                    if not thread.is_alive() and (ended := self._opened.pop(thread, None)):
                        ended[0].close()
                self._own.connection = connect(self._path), threading.RLock()
                self._opened[threading.current_thread()] = self._own.connection
            connection, in_use = self._own.connection
            with in_use:
                yield connection


def connect(path: Path, options: str = "mode=rwc") -> sqlite3.Connection:
    address = f"{path.absolute().as_uri()}?{options}"
    connection = sqlite3.connect(
        address, BUSY_SECONDS, isolation_level=None, check_same_thread=False, uri=True
    )
    connection.row_factory = sqlite3.Row
    try:
        for setting in _SETTINGS:
            connection.execute(f"PRAGMA {setting}")
    except sqlite3.Error:
        connection.close()
        raise
    return connection


@contextlib.contextmanager
def in_words(path: Path) -> Iterator[None]:
    """SQLite's errors within become a cause and a remedy."""
    try:
        yield
    except sqlite3.Error as error:
        remedy = passing_trouble(error) or restore_advice(path.parent)
        raise StorageError(f"Cannot use {path}: {error}. {remedy}") from error


def passing_trouble(error: sqlite3.Error) -> str:
    """The remedy, if the fault is not in the file."""
    match getattr(error, "sqlite_errorcode", 0) & 0xFF:  # the low byte is the kind of error
        case sqlite3.SQLITE_BUSY:
            return "Close the program that has it open."
        case sqlite3.SQLITE_READONLY | sqlite3.SQLITE_CANTOPEN:
            return "Even to read it, copy the whole folder to a place where you can write."
        case sqlite3.SQLITE_FULL | sqlite3.SQLITE_IOERR | sqlite3.SQLITE_PROTOCOL:
            return "The folder must be on a local disk that has room."
    return ""


def restore_advice(folder: Path) -> str:
    return f'Restore it from its backups and receipts: featdojo contest restore "{folder}"'
