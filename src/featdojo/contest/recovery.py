"""Checking a class's database before it is opened, and restoring one that fails the check."""

import contextlib
import sqlite3
import tempfile
import time
from pathlib import Path
from typing import NamedTuple

from featdojo.authoring.request import counted
from featdojo.contest import backups, receipts
from featdojo.contest.database import FILE, connect, in_words, passing_trouble, restore_advice
from featdojo.contest.errors import StorageError
from featdojo.contest.locks import judging_lock
from featdojo.contest.migrations import VERSION, upgrade
from featdojo.contest.receipts import Receipts, State, state_of
from featdojo.errors import FeatdojoError

LOG = f"{FILE}-wal"
_ADDS_UP = """
    SELECT (SELECT count(*) FROM submissions) = (SELECT count(*) FROM judgements WHERE preview = 0)
        AND (SELECT count(*) FROM submissions WHERE bundled IS NULL) = ?
"""


def prepare(folder: Path) -> str:
    """Refuse a database that is damaged or lacks something acknowledged. Returns what it mended.

    It is only read until it has passed, since SQLite would merge a bad log and then delete it.
    """
    path, noted = folder / FILE, Receipts(folder)
    if not (path.is_file() and path.stat().st_size):
        raise StorageError(f"{path} is missing or empty. {restore_advice(folder)}")
    with in_words(path), contextlib.closing(connect(path, "mode=ro")) as database:
        found = _checked(database, path)
        is_backup = database.execute("PRAGMA application_id").fetchone()[0] == found.revision
    with in_words(noted.path):
        last = noted.last()
    if last and found.revision > last.revision and _has_log(folder):
        raise StorageError(
            f"{folder / LOG} is newer than the rest of the folder. Was a backup copied over it? "
            + restore_advice(folder)
        )
    news = _catch_up(folder, found, last) if last and _lacks(found, last) else ""
    if found.stamp and not (last or is_backup):
        news = (
            f"{noted.path} is missing or empty, so nothing shows whether anything later is lost. "
            f"The database holds {counted(found.uploads, 'submission')}."
        )
    if found.version < VERSION:
        backups.take(folder, backups.BEFORE_MIGRATION)
    return news


def _has_log(folder: Path) -> bool:
    return (folder / LOG).exists() and (folder / LOG).stat().st_size > 0


def _lacks(found: State, last: State) -> bool:
    return found.revision <= last.revision and found.stamp != last.stamp


def _checked(database: sqlite3.Connection, path: Path) -> State:
    with database:
        database.execute("BEGIN")
        if database.execute("PRAGMA user_version").fetchone()[0] > VERSION:
            raise FeatdojoError(f"{path} is from a newer featdojo. Upgrade it.")
        if database.execute("PRAGMA integrity_check(1)").fetchone()[0] != "ok":
            raise sqlite3.DatabaseError("it is damaged")
        state = state_of(database)
        if not database.execute(_ADDS_UP, [state.uploads]).fetchone()[0]:
            raise sqlite3.DatabaseError("some of its submissions are missing")
    return state


def _catch_up(folder: Path, found: State, last: State) -> str:
    path, noted = folder / FILE, Receipts(folder)
    with in_words(path), contextlib.closing(connect(path)) as database:
        count = noted.replay(database)
        database.execute("BEGIN IMMEDIATE")  # so that nobody is between a receipt and its commit
        now, last = state_of(database), noted.last() or last
    if _lacks(now, last):
        raise StorageError(f"{path} lacks {_between(now, last)}. {restore_advice(folder)}")
    recovered = f"The database lacked {_between(found, now)}. All was recovered from the receipts."
    return recovered if count else ""


def _between(earlier: State, later: State) -> str:
    changes, uploads = later.revision - earlier.revision, max(0, later.uploads - earlier.uploads)
    return f"{counted(max(1, changes), 'change')}, with {counted(uploads, 'submission')}"


class _Rebuilt(NamedTuple):
    state: State
    file: Path
    source: Path


def restore(folder: Path, backup: Path | None = None) -> str:
    """Rebuild the database from what is sound and from the receipts. Returns what came of it."""
    if backup and not ((backup / FILE).is_file() and (backup / "secret").is_file()):
        raise FeatdojoError(f"{backup} is not a backup: it lacks {FILE} or the secret.")
    if backup and (folder / "secret").is_file() and not _share_a_secret(folder, backup):
        raise FeatdojoError(
            f"{backup} is a backup of another class. If {folder / 'secret'} is damaged, delete it."
        )
    with judging_lock(folder) as locked, tempfile.TemporaryDirectory("", ".draft-", folder) as temp:
        if not locked:
            raise FeatdojoError(f"{folder} is being served or judged. Stop that first.")
        last = _last_receipt(folder)
        state, file, source = _furthest(folder, backup, last, Path(temp))
        aside = Path(tempfile.mkdtemp(prefix=time.strftime("replaced-%Y-%m-%d-"), dir=folder))
        keeps_receipts = last and last.stamp == state.stamp
        for name in (FILE,) if keeps_receipts else (FILE, receipts.FILE):
            for path in list(folder.glob(f"{name}*")):
                path.rename(aside / path.name)
        file.rename(folder / FILE)
    for other in [*filter(None, [backup]), *backups.automatic(folder)]:
        backups.add_missing_files(other, folder)
    if not last:
        outcome = "There are no receipts to compare with: whatever came later is LOST."
    elif _lacks(state, last):
        outcome = f"LOST: {_between(state, last)}. A newer backup may hold them."
    else:
        outcome = f"That is all that {receipts.FILE} shows, unless it was replaced by a copy."
    restored = f"Restored {counted(state.uploads, 'submission')} from {source}."
    return f"{restored} {outcome} The former files are in {aside}."


def _furthest(folder: Path, backup: Path | None, last: State | None, drafts: Path) -> _Rebuilt:
    """Of the file without its log and with it, then the backups, and last an empty database."""
    first = [
        (folder, "immutable=1"),
        (folder, "mode=ro"),
        *([(backup, "mode=ro")] if backup else []),
    ]
    others = [*((path, "mode=ro") for path in backups.automatic(folder)), (folder, "")]
    best = None
    for number, (source, options) in enumerate([*first, *others]):
        if number >= len(first) and best and last and not _lacks(best.state, last):
            break
        draft = drafts / str(number)
        state = _caught_up(source / FILE, options, draft, Receipts(folder) if last else None)
        if state and state.revision > (best.state.revision if best else 0):
            best = _Rebuilt(state, draft, source)
    if not best:
        raise FeatdojoError(f"Nothing in {folder} is sound. Give a backup's folder after it.")
    backups.sync(drafts)
    return best


def _share_a_secret(folder: Path, backup: Path) -> bool:
    return (folder / "secret").read_bytes() == (backup / "secret").read_bytes()


def _last_receipt(folder: Path) -> State | None:
    with contextlib.suppress(sqlite3.DatabaseError):
        return Receipts(folder).last()
    return None


def _caught_up(source: Path, options: str, draft: Path, noted: Receipts | None) -> State | None:
    """The state of a copy after the receipts, or None if it is not sound."""
    try:
        with contextlib.closing(connect(draft)) as copy:
            copy.execute("PRAGMA synchronous = OFF")
            if not options:
                upgrade(copy)
            elif source.is_file():
                with contextlib.closing(connect(source, options)) as original:
                    original.backup(copy)
            _checked(copy, source)
            if noted:
                noted.replay(copy)
            return _checked(copy, source)
    except sqlite3.Error as error:
        if getattr(error, "sqlite_errorcode", 0) == sqlite3.SQLITE_FULL:
            raise StorageError(f"Cannot restore: {error}. {passing_trouble(error)}") from error
        return None
