"""An open class folder, and its rounds.

secret                draws the judge's splits, and keys the access codes' hashes
contest.sqlite        people, rounds, submissions, results, questions, announcements, audit log
receipts.sqlite       a second copy of the recent changes
rounds/NAME/          a round: its contest.toml, and tasks/ with a copy of each task
contest.toml, tasks/  likewise, the round of a class that was made without naming one
library/              tasks that were forged or made from a table in the browser
backups/              automatic ones
"""

import hmac
import sqlite3
import threading
import time
from collections.abc import Callable
from datetime import UTC, datetime, tzinfo
from pathlib import Path
from typing import Self

from featdojo.contest import backups, clock, recovery
from featdojo.contest.database import FILE as DATABASE
from featdojo.contest.database import Database
from featdojo.contest.errors import NotFound, Refused
from featdojo.contest.frozen import FrozenTask, read_frozen
from featdojo.contest.receipts import FILE as RECEIPTS
from featdojo.contest.settings import FILE, Settings, edition_of, parse_settings
from featdojo.errors import FeatdojoError, did_you_mean
from featdojo.home import SECRET_BYTES, write_atomically
from featdojo.text import name_key, printable

FIRST_ROUND = "main"  # the name of one that was given none
AFTER_PUBLISHING = {"title", "weight", "make_ups", "timezone"}  # what may still change


class Round:
    """Its attributes follow the database: see `Classroom.refresh`."""

    def __init__(self, classroom: "Classroom", row: sqlite3.Row) -> None:
        self.classroom, self.db = classroom, classroom.db
        self.id: int = row["id"]
        self.name: str = row["name"]
        self.folder: Path = classroom.folder / row["folder"]
        self.file: Path = self.folder / FILE
        self.bad_edit = ""  # what is wrong with that file, if anything is
        stored = self.db.rows("SELECT * FROM round_tasks WHERE round = ? ORDER BY rowid", self.id)
        self.all_tasks = {task["name"]: read_frozen(self.folder, task) for task in stored}
        self._text = ""
        self.follow(row)

    def follow(self, row: sqlite3.Row) -> None:
        if not row["settings"] or row["settings"] != self._text:
            self.settings = self.parse(row["settings"] or self.read_file())
            self._text = row["settings"]
        self.published: float | None = row["published"]
        self.revision: int = row["revision"]

    def read_file(self) -> str:
        try:
            return self.file.read_text(encoding="utf-8-sig")
        except (OSError, ValueError) as error:
            raise FeatdojoError(f"{self.file}: {getattr(error, 'strerror', error)}.") from error

    def parse(self, text: str) -> Settings:
        try:
            settings = parse_settings(text)
        except FeatdojoError as error:
            raise FeatdojoError(f"{self.file}: {error}") from error
        if unknown := [name for name in settings.tasks if name not in self.all_tasks]:
            raise FeatdojoError(
                f'{self.file} lists "{unknown[0]}", which the round was made without.'
            )
        return settings

    def follow_edit(self) -> None:
        """Take up and log a good edit of `contest.toml`. After a bad one, the settings stay."""
        try:
            if not self.file.exists():
                write_atomically(self.file, self._text.encode())
            if (text := self.read_file()) != self._text:
                self.parse(text)
                with self.db.writing():
                    self._take_up(self.read_file())
            self.bad_edit = ""
        except (FeatdojoError, OSError) as error:
            advice = "The last good settings hold. Mend the file, or delete it to get those back."
            self.bad_edit = f"{error} {advice}"

    def drop_file(self, *, only_if_outdated: bool) -> None:
        """After a recovery it may be a backup's. `follow_edit` then writes it anew."""
        is_there = self._text and self.file.exists()
        if is_there and (not only_if_outdated or self._is_outdated(self.read_file())):
            self.file.unlink()

    def _is_outdated(self, text: str) -> bool:
        return 0 < edition_of(text) < edition_of(self._text)

    def _take_up(self, text: str) -> None:
        if self._is_outdated(text):
            raise Refused(f"{self.file} is from before the last change of the round's settings.")
        if text != self._text:
            self._store(text, self.parse(text), f"{FILE} was edited")

    def change(self, deed: str, **changes: object) -> str:
        """Change settings, in the file too. Returns the log's line, if anything has changed."""
        with self.db.writing():
            settings = self.settings.changed(**changes)
            text = settings.as_toml(edition_of(self._text) + 1)
            done = self._store(text, settings, deed)
            write_atomically(self.file, text.encode())
        return done

    def _store(self, text: str, new: Settings, deed: str) -> str:
        changes = new.differences(self.settings)
        if self.published and (fixed := changes.keys() - AFTER_PUBLISHING):
            raise Refused(f"{self.name} is published, so its `{min(fixed)}` cannot change.")
        self.db.change("UPDATE rounds SET settings = ? WHERE id = ?", text, self.id)
        self.touch()
        if "end" in changes:  # an earlier extension is then neither true nor can it be taken back
            told = "DELETE FROM announcements WHERE round = ? AND person IS NULL AND added_seconds"
            self.db.change(told, self.id)
        said = "; ".join(f"{key.replace('_', ' ')}: {value}" for key, value in changes.items())
        return said and self.audit(f"{deed}. Now {said}.")

    def touch(self) -> None:
        """Call this with each change that a board of the round may show."""
        self.db.change("UPDATE rounds SET revision = revision + 1 WHERE id = ?", self.id)

    def audit(self, text: str) -> str:
        is_alone = list(self.classroom.rounds) == [FIRST_ROUND]
        self.classroom.audit(text if is_alone else f"[{self.name}] {text}")
        return text

    @property
    def tasks(self) -> dict[str, FrozenTask]:
        """Without those that the coach has struck from `contest.toml`."""
        return {name: self.all_tasks[name] for name in self.settings.tasks}

    def find_task(self, name: str) -> FrozenTask | None:
        """By its name in the round. A path or handout of that name will do."""
        spellings = {name_key(known): frozen for known, frozen in self.tasks.items()}
        meant = name_key(Path(name).name).removesuffix(" featdojo")
        return self.tasks.get(name) or spellings.get(meant)

    def task(self, name: str) -> FrozenTask:
        if found := self.find_task(name):
            return found
        raise NotFound(
            f'{self.settings.title} has no task "{name}".{did_you_mean(name, self.tasks)} '
            f"Its tasks: {', '.join(self.tasks)}."
        )

    @property
    def started(self) -> bool:
        return time.time() >= self.settings.start.timestamp()

    @property
    def ended(self) -> bool:
        """For all who have no extra time."""
        return self.published is not None or time.time() >= self.settings.end.timestamp()

    @property
    def state(self) -> str:
        if self.ended:
            return "published" if self.published else "finished"
        return (
            "upcoming" if not self.started else "open" if self.settings.is_practice else "running"
        )

    @property
    def frozen(self) -> bool:
        freeze = self.settings.freeze
        return freeze is not None and time.time() >= freeze.timestamp() and not self.published


def is_class(folder: Path) -> bool:
    return any((folder / name).is_file() for name in (DATABASE, RECEIPTS, FILE))


class Classroom:
    def __init__(self, folder: Path, *, is_restored: bool = False) -> None:
        self.folder = folder.resolve()
        if not is_class(folder):
            raise FeatdojoError(f"{folder} is not a contest. `featdojo contest init` makes one.")
        secret = folder / "secret"
        self.secret = secret.read_bytes() if secret.is_file() else b""
        if len(self.secret) != SECRET_BYTES:
            raise FeatdojoError(f"{secret} is damaged. Copy it from a backup.")
        self.recovered = recovery.prepare(self.folder)
        self.rounds: dict[str, Round] = {}  # by their start
        self.running: set[int] = set()  # the submissions that this process is judging
        self.arriving: Callable[[], int] = lambda: 0  # uploads that it has, and has not yet stored
        self._loading = threading.RLock()
        self.db = Database(self.folder)
        try:
            self._open(is_restored)
        except BaseException:
            self.db.close()
            raise

    def _open(self, is_restored: bool) -> None:
        self.db.on_change = self._load
        self._load()
        for round_ in self.rounds.values() if is_restored or self.recovered else ():
            round_.drop_file(only_if_outdated=not is_restored)
        self.refresh()
        if self.recovered:
            self.audit(self.recovered)

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.db.close()

    def refresh(self, *, files: bool = True) -> None:
        """See what other processes did. Without `files`, published rounds' files are not read."""
        self._load()
        for round_ in self.rounds.values():
            if files or not round_.published:
                round_.follow_edit()

    def _load(self) -> None:
        with self._loading:
            known, rounds = {round_.id: round_ for round_ in self.rounds.values()}, []
            for row in self.db.rows("SELECT * FROM rounds"):
                rounds.append(known.get(row["id"]) or Round(self, row))
                rounds[-1].follow(row)
            self.rounds = {r.name: r for r in sorted(rounds, key=lambda r: r.settings.start)}

    def round(self, name: str | None = None, *fits: Callable[[Round], object]) -> Round:
        """The one that is named or else, of the first of `fits` that any round passes, the only."""
        rounds = list(self.rounds.values())
        names = ", ".join(self.rounds)
        if name:
            if found := [r for r in rounds if name_key(r.name) == name_key(name)]:
                return found[0]
            known = f" The rounds: {names}." if rounds else ""
            raise NotFound(f'There is no round "{name}".{did_you_mean(name, self.rounds)}{known}')
        if not rounds:
            raise NotFound("This class has no round yet.")
        fitting = next(filter(None, (list(filter(test, rounds)) for test in fits)), rounds)
        if len(fitting) > 1:
            raise Refused(f"Say which round, with --round: {', '.join(r.name for r in fitting)}.")
        return fitting[0]

    def round_by_id(self, number: int) -> Round:
        if not any(round_.id == number for round_ in self.rounds.values()):
            self._load()
        return next(round_ for round_ in self.rounds.values() if round_.id == number)

    def title_of(self, number: int | None) -> str:
        """A round's, to tell it from the others. Empty if there are none."""
        return self.round_by_id(number).settings.title if number and len(self.rounds) > 1 else ""

    def keyed_hash(self, purpose: str, text: str = "") -> str:
        return hmac.new(self.secret, f"{purpose}\0{text!a}".encode(), "sha256").hexdigest()

    def audit(self, text: str) -> str:
        """Record what the coach did, in the same transaction as the deed. Returns the text."""
        self.db.change("INSERT INTO audit VALUES (NULL, ?, ?)", time.time(), printable(text))
        return text

    def back_up(self, occasion: str) -> Path:
        return backups.take(self.folder, occasion)

    @property
    def title(self) -> str:
        """Until it is given one, that of the round that it was made with, or the folder's name."""
        first = self.rounds.get(FIRST_ROUND)
        usual = first.settings.title if first else self.folder.name
        return self.db.value("SELECT title FROM class") or usual

    @property
    def zone(self) -> tzinfo | None:
        """That of the latest round. None stands for this machine's."""
        return next((round_.settings.zone for round_ in reversed(self.rounds.values())), None)

    def shown(self, timestamp: float) -> str:
        return clock.shown(datetime.fromtimestamp(timestamp, UTC).astimezone(self.zone))

    @property
    def revision(self) -> int:
        return int(self.db.value("SELECT revision FROM class"))

    @property
    def warnings(self) -> list[str]:
        """What the coach must be told at once."""
        return list(filter(None, [self.recovered, *(r.bad_edit for r in self.rounds.values())]))
