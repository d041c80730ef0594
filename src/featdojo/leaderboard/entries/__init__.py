"""From what a class handed in to a list of named submissions. Nothing goes missing silently."""

import os
import unicodedata
from collections import Counter
from collections.abc import Iterable
from dataclasses import dataclass, field, replace
from pathlib import Path

from featdojo.errors import FeatdojoError
from featdojo.evaluator.submission import Submission
from featdojo.leaderboard.archives import (
    MAX_DEPTH,
    Blocked,
    Budget,
    File,
    Folder,
    Item,
    Unreadable,
    on_disk,
    unzip,
)
from featdojo.leaderboard.entries import kinds
from featdojo.leaderboard.entries.choice import Chooser
from featdojo.leaderboard.entries.kinds import Kind
from featdojo.leaderboard.entries.search import Findings, search
from featdojo.tasks import Task
from featdojo.text import listed

MAX_ENTRY_MIB = 256
MAX_CLASS_MIB = 1024  # what a class's zip may unpack to, on top of 20 times its own size


@dataclass(frozen=True)
class Entry:
    name: str  # no two of a collection look alike
    submission: Submission  # has a `problem` if the entry is ambiguous or unreadable
    source: str  # the path of its file, folder or zip
    note: str = ""  # which file was chosen, if there were several
    content: bytes = b""  # that file as it was handed in, if `keep_files` asked for it


@dataclass(frozen=True)
class Collection:
    entries: list[Entry] = field(default_factory=list)
    skipped: list[str] = field(default_factory=list)  # names of what plainly is no submission


def collect(paths: Iterable[Path], task: Task, *, keep_files: bool = False) -> Collection:
    """The entries in these files, class folders and zips. It is an error if there are none."""
    given = list({os.path.abspath(path): path for path in paths}.values())
    collector = _Collector(task, is_alone=len(given) == 1, keep_files=keep_files)
    for path in given:
        collector.add_path(path)
    if not collector.entries:
        skipped = f" Skipped: {listed(collector.skipped)}." if collector.skipped else ""
        raise FeatdojoError(
            f"There is no entry in {', '.join(map(str, given))}. An entry is a .py file, a "
            f"notebook, or a folder or zip that holds one.{skipped}"
        )
    return Collection(_told_apart(collector.entries), collector.skipped)


class _Collector:
    def __init__(self, task: Task, *, is_alone: bool, keep_files: bool) -> None:
        self._keep_files = keep_files
        self._is_alone = is_alone  # the only path that was given
        self.entries: list[Entry] = []
        self.skipped: list[str] = []
        self._limits = task.limits
        self._chooser = Chooser(task)

    def add_path(self, path: Path) -> None:
        item, source = on_disk(path), path.as_posix()
        try:
            if isinstance(item, Folder):
                items = item.items()
                is_workspace = any(inside.name == "statement.md" for inside in items)
                may_be_one = is_workspace or not self._is_alone  # as in `rank TASK class/*`
                if not (may_be_one and self._add_if_one_student(item, item, source, None)):
                    self._add_class(items, source, None)
            elif isinstance(item, File) and kinds.kind_of(item) is Kind.ZIP:
                self._add_zip(item, source)
            else:
                self._add_item(item, source, None)
        except Unreadable as reason:
            submission = Submission(item.name, problem=str(reason))
            self.entries.append(Entry(kinds.stem(item), submission, source))

    def _add_zip(self, file: File, source: str) -> None:
        reason = "the class's zip unpacks to too much. Unpack it yourself, and rank the folder."
        shared = Budget((MAX_CLASS_MIB << 20) + 20 * file.size, reason)
        with unzip(file, shared) as archive:
            folder, skipped = _unwrapped(archive)
            if not self._add_if_one_student(file, folder, source, shared):
                count = len(self.entries)
                self.skipped += skipped
                self._add_class(folder.items(), source, shared)
                if len(self.entries) == count:
                    raise Unreadable("it holds no .py file and no notebook.")

    def _add_if_one_student(
        self, item: Item, folder: Folder, source: str, shared: Budget | None
    ) -> bool:
        """A class's files bear the names of people. One student's are called solution.py."""
        is_impersonal = self._chooser.is_impersonal
        is_one_of_many = isinstance(item, File) and not self._is_alone  # `rank TASK *.zip`
        if not is_one_of_many and not any(is_impersonal(kinds.stem(i)) for i in folder.items()):
            return False
        findings = self._search(folder, shared)
        rivals = [code for code in (*findings.code, *findings.obstacles) if code.is_candidate]
        tops = [top for code in rivals for top in code.places[:1]]
        if not tops or not findings.is_complete:
            return False
        if is_one := all(map(is_impersonal, tops)) or (is_one_of_many and len(tops) == 1):
            self._add_entry(item, source, findings)
        return is_one

    def _add_class(self, items: list[Item], source: str, shared: Budget | None) -> None:
        for item in items:
            self._add_item(item, f"{source}/{item.name}", shared)

    def _add_item(self, item: Item, source: str, shared: Budget | None) -> None:
        kind = kinds.kind_of(item)
        if kind not in (Kind.CLUTTER, Kind.OTHER):
            findings = self._search(item, shared)
            is_bare = not findings.code and not isinstance(item, Blocked)
            is_note = kind is Kind.TEXT and not findings.obstacles
            if not (is_bare and (is_note or _is_environment(item))):
                self._add_entry(item, source, findings)
                return
        self.skipped.append(item.name)

    def _add_entry(self, item: Item, source: str, findings: Findings) -> None:
        submission, note = self._chooser.choose(item.name, findings)
        content = next((c.content for c in findings.code if c.submission is submission), b"")
        self.entries.append(Entry(kinds.stem(item), submission, source, note, content))

    def _search(self, item: Item, shared: Budget | None) -> Findings:
        reason = f"the entry's code and zips come to more than {MAX_ENTRY_MIB} MiB."
        return search(
            item, self._limits, Budget(MAX_ENTRY_MIB << 20, reason, shared), keep=self._keep_files
        )


def _is_environment(item: Item) -> bool:
    try:
        return isinstance(item, Folder) and kinds.is_environment(item.items())
    except Unreadable:
        return False


def _unwrapped(folder: Folder) -> tuple[Folder, list[str]]:
    """The first folder that holds more than just another folder, and what lay on the way."""
    skipped: list[str] = []
    for _ in range(MAX_DEPTH):
        items = folder.items()
        kept = [item for item in items if kinds.kind_of(item) not in (Kind.CLUTTER, Kind.OTHER)]
        if len(kept) != 1 or not isinstance(kept[0], Folder):
            break
        folder = kept[0]
        skipped += [item.name for item in items if item is not folder]
    return folder, skipped


def _told_apart(entries: list[Entry]) -> list[Entry]:
    """Entries that share a name get as much of their paths as it takes, or else a number."""
    names = [entry.name for entry in entries]
    for length in (1, 2, 3):
        counts = Counter(map(_look, names))
        names = [
            f"{entry.name} ({'/'.join(entry.source.split('/')[-length:])})"
            if counts[_look(name)] > 1
            else name
            for entry, name in zip(entries, names, strict=True)
        ]
    while len(counts := Counter(map(_look, names))) < len(names):
        names = [f"{n} #{i}" if counts[_look(n)] > 1 else n for i, n in enumerate(names, start=1)]
    return [replace(entry, name=name) for entry, name in zip(entries, names, strict=True)]


def _look(name: str) -> str:
    """Equal for names that a reader cannot tell apart."""
    visible = (char for char in name if unicodedata.category(char) != "Cf")
    return " ".join(unicodedata.normalize("NFKC", "".join(visible)).split())
