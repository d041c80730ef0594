"""Copies of a class folder that open as one."""

import contextlib
import os
import shutil
import time
from pathlib import Path

from featdojo.authoring.writing import new_folder
from featdojo.contest.database import FILE, connect, in_words
from featdojo.contest.receipts import Receipts, state_of
from featdojo.contest.settings import FILE as SETTINGS

FOLDER = "backups"
KEPT = 3  # of the automatic ones. One from before a migration is never removed
BEFORE_MIGRATION = "before-migration"
# Not the receipts: a backup that is copied over the folder must leave them, to catch up from.
CONTENTS = ("secret", SETTINGS, "tasks", "rounds", "library")


def copy(folder: Path, out: Path) -> None:
    """Also while the class is served. `out` appears whole, or not at all."""
    with new_folder(out) as draft:
        draft.chmod(0o700)
        with (
            in_words(out / FILE),
            contextlib.closing(connect(folder / FILE, "mode=ro")) as source,
            contextlib.closing(connect(draft / FILE)) as target,
        ):
            source.backup(target)
            # By this mark, `recovery.prepare` knows that it needs no receipts.
            target.execute(f"PRAGMA application_id = {(state := state_of(target)).revision}")
        add_missing_files(folder, draft)
        # Opening writes these anew. Copied over a newer class, they would pass for edits.
        for file in list(draft.rglob(SETTINGS)) if state.stamp else ():
            file.unlink()
        sync(draft)
    out.chmod(0o700)


def add_missing_files(source: Path, target: Path) -> None:
    found = (path for name in CONTENTS for path in (source / name, *(source / name).rglob("*")))
    for name in [path.relative_to(source) for path in found if path.is_file()]:
        if not (any(part.startswith(".") for part in name.parts) or (target / name).exists()):
            (target / name).parent.mkdir(parents=True, exist_ok=True)
            shutil.copyfile(source / name, target / name)


def sync(folder: Path) -> None:
    """So that its files outlast a power cut."""
    for path in folder.rglob("*"):
        if path.is_file():
            with open(path, "ab") as file:
                os.fsync(file.fileno())


def automatic(folder: Path) -> list[Path]:
    """The newest first."""
    return sorted((path.parent for path in (folder / FOLDER).glob(f"[!.]*/{FILE}")), reverse=True)


def take(folder: Path, occasion: str) -> Path:
    """An automatic backup. Older ones go, with the receipts that only they needed."""
    (folder / FOLDER).mkdir(exist_ok=True)
    for draft in [*folder.glob(".draft-*"), *folder.glob("*/.draft-*")]:  # left by a kill
        if time.time() - draft.stat().st_mtime > 3600:
            shutil.rmtree(draft, ignore_errors=True)
    when = time.strftime("%Y-%m-%d-%H%M%S", time.gmtime())
    out = folder / FOLDER / f"{when}-{time.time_ns() // 1000 % 10**6:06}-{occasion}"
    copy(folder, out)
    usual = [path for path in automatic(folder) if not path.name.endswith(BEFORE_MIGRATION)]
    for old in usual[KEPT:]:
        shutil.rmtree(old, ignore_errors=True)
    if len(usual) >= KEPT:
        oldest = usual[KEPT - 1] / FILE
        with in_words(oldest), contextlib.closing(connect(oldest, "immutable=1")) as database:
            Receipts(folder).forget_before(state_of(database).revision)
    return out
