"""Opening a handout: a zip from someone else, of which only the expected files are believed."""

import hashlib
import io
import re
import zipfile
from pathlib import Path

from featdojo import home
from featdojo.errors import FeatdojoError

MAX_DATA_BYTES = 2 << 30  # of one split, unpacked
MAX_OTHER_BYTES = 32 << 20  # of all other files together
MAX_FILES = 100

DATA_FILES = ("data/train.npz", "data/validation.npz")
REQUIRED = ("task.toml", "starter/solution.py", *DATA_FILES)
# A plain file name, and not one that Windows takes for a device.
PICTURE = re.compile(
    r"(?!(con|prn|aux|nul|com\d|lpt\d) *\.)\w[\w .()-]{0,99}\.(png|jpe?g|gif)", re.I
)


def unpack_handout(path: Path) -> Path:
    """A task folder in the cache, made from the handout. It never holds a generator."""
    with open(path, "rb") as file:
        folder = (
            home.cache_dir() / "handouts" / hashlib.file_digest(file, "sha256").hexdigest()[:32]
        )
        try:
            with zipfile.ZipFile(file) as archive:
                for member in _members(archive, path):
                    _unpack(archive, member, folder / member.filename, path)
        except FeatdojoError:
            raise
        except Exception as error:  # zipfile and zlib each have their own errors
            raise FeatdojoError(
                f"{path} is damaged, or is not a handout ({error}). Download it again."
            ) from error
    return folder


def _members(archive: zipfile.ZipFile, path: Path) -> list[zipfile.ZipInfo]:
    names = archive.namelist()
    if lacking := [name for name in REQUIRED if name not in names]:
        raise FeatdojoError(
            f"{path} is not a handout: it has no {lacking[0]}. "
            "A coach makes one with `featdojo task export`."
        )
    if len(names) > MAX_FILES:
        raise FeatdojoError(f"{path} holds more than the {MAX_FILES} files that a handout may.")
    wanted = {
        name for name in names if name in (*REQUIRED, "statement.md") or PICTURE.fullmatch(name)
    }
    members = [archive.getinfo(name) for name in sorted(wanted)]
    # Other methods unpack a whole block at once, however large it turns out.
    if any(m.compress_type not in (zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED) for m in members):
        raise ValueError("an unknown kind of compression")
    refuse_oversize({member.filename: member.file_size for member in members}, str(path))
    return members


def refuse_oversize(sizes: dict[str, int], origin: str) -> None:
    """`sizes` are those of a handout's files, unpacked."""
    for name in DATA_FILES:
        if sizes.get(name, 0) > MAX_DATA_BYTES:
            raise FeatdojoError(
                f"{origin}: {name} is larger than the {MAX_DATA_BYTES >> 30} GiB that a handout "
                "may hold."
            )
    if sum(size for name, size in sizes.items() if name not in DATA_FILES) > MAX_OTHER_BYTES:
        raise FeatdojoError(
            f"{origin}: the statement, pictures and starter are larger than the "
            f"{MAX_OTHER_BYTES >> 20} MiB that a handout may hold."
        )


def _unpack(archive: zipfile.ZipFile, member: zipfile.ZipInfo, target: Path, path: Path) -> None:
    if target.is_file() and target.stat().st_size == member.file_size:
        return
    with archive.open(member) as file:
        content = file.read(member.file_size + 1)  # never more than was declared
    if member.filename in DATA_FILES:
        with zipfile.ZipFile(io.BytesIO(content)) as arrays:  # an .npz is a zip in its turn
            refuse_oversize({member.filename: sum(a.file_size for a in arrays.filelist)}, str(path))
    try:
        home.write_atomically(target, content)
    except OSError as error:
        raise FeatdojoError(
            f"Cannot unpack {path} into {home.cache_dir()}: {error.strerror}. "
            "Set FEATDOJO_HOME to a folder that you can write to."
        ) from error
