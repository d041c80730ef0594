"""Opening a handout: a zip from someone else, of which only the expected files are believed."""

import hashlib
import io
import re
import zipfile
import zlib
from pathlib import Path
from typing import IO, Any

from featdojo import home
from featdojo.errors import FeatdojoError
from featdojo.text import WINDOWS_DEVICE

MAX_DATA_BYTES = 2 << 30  # of one split, unpacked
MAX_OTHER_BYTES = 32 << 20  # of all other files together
MAX_FILES = 100

DATA_FILES = ("data/train.npz", "data/validation.npz")
REQUIRED = ("task.toml", "starter/solution.py", *DATA_FILES)
# A plain file name, and not one that Windows takes for a device.
PICTURE = re.compile(rf"(?!{WINDOWS_DEVICE} *\.)\w[\w .()-]{{0,99}}\.(png|jpe?g|gif)", re.I)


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
    refuse_oversize({member.filename: unpacked_size(member) for member in members}, str(path))
    return members


def unpacked_size(member: zipfile.ZipInfo) -> int:
    # Other methods unpack a whole block at once, however large it turns out.
    if member.compress_type not in (zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED):
        raise ValueError("an unknown kind of compression")
    return member.file_size


def parquet_size(source: Path | IO[bytes], limit: int) -> int:
    """About the bytes that the table fills once it is read. Counting may stop above `limit`."""
    import pyarrow.parquet as pq

    meta = pq.read_metadata(source)
    groups = list(map(meta.row_group, range(meta.num_row_groups)))
    widths = [max(8, column.length or 0) for column in meta.schema]
    cells = (g.column(at).num_values * width for g in groups for at, width in enumerate(widths))
    size = max(sum(cells), sum(group.total_byte_size for group in groups))
    if size > limit:
        return int(size)
    # The file holds a repeated text once, and the table in every row.
    texts = [column.path for column in meta.schema if column.physical_type == "BYTE_ARRAY"]
    with pq.ParquetFile(source, metadata=meta, read_dictionary=texts) as file:
        # Group by group: older versions of Arrow cannot join the dictionaries inside lists.
        tables = (file.read_row_group(at, texts) for at in range(len(groups)) if texts)
        chunks = (chunk for table in tables for column in table for chunk in column.chunks)
        return int(max(size, sum(map(_repeated_text_size, chunks))))


def _repeated_text_size(array: Any) -> int:
    """Of an Arrow array, at any depth of lists, maps and records."""
    import pyarrow as pa
    import pyarrow.compute as pc

    if pa.types.is_dictionary(array.type):
        return pc.sum(pc.binary_length(array.dictionary).take(array.indices)).as_py() or 0
    if pa.types.is_struct(array.type):
        return sum(map(_repeated_text_size, array.flatten()))
    return _repeated_text_size(array.values) if pa.types.is_nested(array.type) else 0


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


def _split_size(content: bytes) -> int:
    """An .npz is a zip in its turn, and a table in it is packed once more."""
    import numpy as np

    from featdojo.tasks.storage import arrow_file

    with np.load(io.BytesIO(content)) as arrays:
        size = sum(map(unpacked_size, arrays.zip.filelist))
        if size > MAX_DATA_BYTES or "table" not in arrays:
            return size
        return parquet_size(arrow_file(arrays["table"]), MAX_DATA_BYTES)


def _unpack(archive: zipfile.ZipFile, member: zipfile.ZipInfo, target: Path, path: Path) -> None:
    if target.is_file() and zlib.crc32(target.read_bytes()) == member.CRC:
        return
    with archive.open(member) as file:
        content = file.read(member.file_size + 1)  # never more than was declared
    if member.filename in DATA_FILES:
        refuse_oversize({member.filename: _split_size(content)}, str(path))
    try:
        home.write_atomically(target, content)
    except OSError as error:
        raise FeatdojoError(
            f"Cannot unpack {path} into {home.cache_dir()}: {error.strerror}. "
            "Set FEATDOJO_HOME to a folder that you can write to."
        ) from error
