"""Folders and zips as one kind of tree, read within bounds. Nothing is ever written to disk."""

import contextlib
import io
import os
import stat
import unicodedata
import zipfile
import zlib
from collections import defaultdict
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import partial
from itertools import islice, pairwise
from pathlib import Path
from typing import IO, Any

MAX_ITEMS = 20_000  # in one folder, and in all folders of one entry
MAX_DEPTH = 16  # of folders and zips together
MAX_INDEX_MIB = 16  # a zip's list of names: about 100,000 files
MAX_INNER_ZIP_MIB = 200  # a zip inside a zip is held in memory
_LONGEST_NAME = 255
_CHUNK = 1 << 20
_LINK = "it is a link, and links are not followed. Hand in the file itself."
_UTF8_FLAG, _ENCRYPTED_FLAG = 0x800, 0x1
_DAMAGE = (zipfile.BadZipFile, zlib.error, EOFError, ValueError, OverflowError, NotImplementedError)


class Unreadable(Exception):
    """Its message is the reason, worded to follow a file's name and a colon."""


@dataclass
class Budget:
    """How much may still be read. An entry in a class's zip also draws on the zip's budget."""

    left: int
    reason: str
    shared: "Budget | None" = None

    @property
    def is_spent(self) -> bool:
        return self.left < 0 or (self.shared is not None and self.shared.is_spent)

    def spend(self, size: int) -> None:
        self.left -= size
        if self.left < 0:
            raise Unreadable(self.reason)
        if self.shared:
            self.shared.spend(size)


@dataclass(frozen=True)
class File:
    name: str
    size: int
    open: Callable[[], IO[bytes]]
    is_packed: bool = False

    def read(self, limit: int, budget: Budget) -> bytes:
        """The first `limit` bytes."""
        wanted = min(self.size + 1, limit)  # reaching for the end makes a zip check its checksum
        budget.spend(wanted)
        content = io.BytesIO()
        with _explained(), self.open() as stream:
            while chunk := stream.read(min(_CHUNK, wanted - content.tell())):
                content.write(chunk)
        return content.getvalue()


@dataclass(frozen=True)
class Folder:
    name: str
    _list: Callable[[], Iterator["Item"]]

    def items(self) -> list["Item"]:
        with _explained():
            items = list(islice(self._list(), MAX_ITEMS + 1))
        if len(items) > MAX_ITEMS:
            raise Unreadable(f"it holds more than {MAX_ITEMS:,} files.")
        return sorted(items, key=lambda item: (item.name.casefold(), item.name))


@dataclass(frozen=True)
class Blocked:
    """Something that is never opened: a link, a pipe, an encrypted file."""

    name: str
    reason: str


Item = File | Folder | Blocked


def on_disk(path: Path) -> Item:
    """What a path names. It may be a link, as the coach typed it; no link below it is followed."""
    name = Path(os.path.abspath(path)).name
    return _disk_item(name, os.path.realpath(path))


def _disk_item(name: str, path: str) -> Item:
    name = _tidy(name)
    try:
        status = os.lstat(path)
    except OSError as error:
        return Blocked(name, _cannot_read(error))
    if stat.S_ISLNK(status.st_mode):
        return Blocked(name, _LINK)
    if stat.S_ISDIR(status.st_mode):
        is_junction = os.name == "nt" and os.path.realpath(path) != path
        return Blocked(name, _LINK) if is_junction else Folder(name, partial(_disk_items, path))
    if stat.S_ISREG(status.st_mode):
        return File(name, status.st_size, lambda: open(path, "rb"))
    return Blocked(name, "it is a pipe or a device, not a file.")


def _disk_items(folder: str) -> Iterator[Item]:
    with os.scandir(folder) as listing:
        for found in listing:
            yield _disk_item(found.name, found.path)


def _tidy(name: str) -> str:
    """macOS stores an accent apart from its letter, and Linux allows names that are not text."""
    if len(name) > _LONGEST_NAME:  # no disk allows that, but a zip does
        name = f"{name[: _LONGEST_NAME // 2]}…{name[-_LONGEST_NAME // 2 :]}"
    return unicodedata.normalize("NFC", name.encode(errors="backslashreplace").decode())


@contextlib.contextmanager
def unzip(file: File, budget: Budget) -> Iterator[Folder]:
    """The zip as a folder, for as long as the context lasts."""
    if file.is_packed and file.size > MAX_INNER_ZIP_MIB << 20:
        raise Unreadable(f"a zip inside a zip may have at most {MAX_INNER_ZIP_MIB} MiB.")
    with contextlib.ExitStack() as stack:
        with _explained():
            stream: Any = (
                io.BytesIO(file.read(file.size, budget)) if file.is_packed else file.open()
            )
            archive = zipfile.ZipFile(stack.enter_context(_IndexGuard(stream)))
        members = archive.infolist()
        budget.spend(len(members) << 10)  # a name costs about as much time as a KiB of content
        _stop_overlaps(members)
        yield Folder(file.name, partial(_zip_items, archive, [(_parts(m), m) for m in members]))


def _stop_overlaps(members: list[zipfile.ZipInfo]) -> None:
    """End each member where the next begins, so that many cannot share one long stretch.

    That stretch may unpack to almost nothing, so no budget would notice. A member that is cut
    short fails its checksum.
    """
    for member, following in pairwise(sorted(members, key=lambda one: one.header_offset)):
        room = following.header_offset - member.header_offset
        member.compress_size = min(member.compress_size, room)


class _IndexGuard(io.BufferedReader):
    """`zipfile` takes a zip's whole index in one read, while we take files in small chunks."""

    def read(self, size: int | None = -1, /) -> bytes:
        if size and size > MAX_INDEX_MIB << 20:
            raise Unreadable("the zip lists too many files. Leave out data and libraries.")
        return super().read(size)


_Members = list[tuple[list[str], zipfile.ZipInfo]]


def _zip_items(archive: zipfile.ZipFile, members: _Members) -> Iterator[Item]:
    folders: dict[str, _Members] = defaultdict(list)
    for parts, member in members:
        if len(parts) > 1 or (parts and member.filename.endswith(("/", "\\"))):
            folders[parts[0]].append((parts[1:], member))
        elif parts:
            yield _zip_file(archive, _tidy(parts[0]), member)
    for name, inside in folders.items():
        yield Folder(_tidy(name), partial(_zip_items, archive, inside))


def _zip_file(archive: zipfile.ZipFile, name: str, member: zipfile.ZipInfo) -> Item:
    if stat.S_ISLNK(member.external_attr >> 16):
        return Blocked(name, _LINK)
    if member.flag_bits & _ENCRYPTED_FLAG:
        return Blocked(name, "it is locked with a password. Zip it again without one.")
    # `zipfile` cannot bound what the other methods unpack to.
    if member.compress_type not in (zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED):
        return Blocked(name, "it is packed in an unusual way. Zip it again with Deflate.")
    return File(name, member.file_size, partial(archive.open, member), is_packed=True)


def _parts(member: zipfile.ZipInfo) -> list[str]:
    name = member.filename
    with contextlib.suppress(UnicodeError):  # a name in a legacy code page stays as it is
        if not member.flag_bits & _UTF8_FLAG:
            name = name.encode("cp437").decode()  # macOS writes UTF-8 without saying so
        name = name.replace("\\", "/")  # PowerShell; in Asian code pages it is half a letter
    parts = (part for part in name.split("/") if part not in ("", ".", ".."))
    return list(islice(parts, 2 * MAX_DEPTH + 2))  # deeper ones are never reached


@contextlib.contextmanager
def _explained() -> Iterator[None]:
    try:
        yield
    except OSError as error:
        raise Unreadable(_cannot_read(error)) from error
    except _DAMAGE as error:
        raise Unreadable("the zip is damaged, or is no zip. Ask for it again.") from error


def _cannot_read(error: OSError) -> str:
    return f"it cannot be read: {error.strerror or error}."
