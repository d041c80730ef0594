"""Versions of the SQLite files that users keep."""

import sqlite3
from collections.abc import Sequence


class NewerSchema(Exception):
    """The file was written by a later release."""


def migrate(database: sqlite3.Connection, migrations: Sequence[Sequence[str]]) -> None:
    """Bring a file up to date, in one transaction. `migrations` holds each version's statements."""
    if _version(database) > len(migrations):
        raise NewerSchema
    if _version(database) < len(migrations):
        with database:  # commits, or rolls back
            database.execute("BEGIN IMMEDIATE")
            # Asked again, since another process may have done it while this one waited.
            for version in range(_version(database), len(migrations)):
                for statement in migrations[version]:
                    database.execute(statement)
                database.execute(f"PRAGMA user_version = {version + 1}")


def _version(database: sqlite3.Connection) -> int:
    return int(database.execute("PRAGMA user_version").fetchone()[0])
