"""Files that the user asks a command to write: checked before the work, and written whole."""

import contextlib
import os
import secrets
import shutil
import tempfile
from collections.abc import Iterable, Iterator
from pathlib import Path

from featdojo.errors import FeatdojoError


def check_output(option: str, path: Path, inputs: Iterable[Path] = ()) -> None:
    """Refuse a file or folder that is an input or cannot be written. This leaves no trace."""
    with _explained(f"{option} {path}"):
        if exists := path.exists():
            if any(os.path.exists(other) and path.samefile(other) for other in inputs):
                raise FeatdojoError(f"{option} {path}: that is an input. Choose another name.")
            if _is_stream(path):
                return
        place = Path(os.path.realpath(path))
        if exists and place.is_file():
            open(place, "ab").close()
            place = place.parent  # the draft goes there
        with contextlib.suppress(FileNotFoundError):
            place.stat()  # fails on a loop of links, or a file in place of a folder
        tempfile.TemporaryFile(dir=next(p for p in (place, *place.parents) if p.exists())).close()


def write_output(path: Path, content: bytes, *, private: bool = False) -> None:
    """Whatever stops this, the file is as it was or complete. Missing folders are made."""
    with _explained(str(path)):
        if _is_stream(path):
            path.write_bytes(content)
            return
        place = Path(os.path.realpath(path))
        place.parent.mkdir(parents=True, exist_ok=True)
        draft = place.with_name(f".draft-{secrets.token_hex(6)}")
        try:
            draft.touch(0o600 if private else 0o666, exist_ok=False)
            if place.exists() and not private:
                shutil.copymode(place, draft)
            draft.write_bytes(content)
            draft.replace(place)
        finally:
            draft.unlink(missing_ok=True)


def _is_stream(path: Path) -> bool:
    """Such as /dev/stdout or a named pipe, which must be written to and not replaced."""
    return path.exists() and not (path.is_file() or path.is_dir())


@contextlib.contextmanager
def _explained(what: str) -> Iterator[None]:
    try:
        yield
    except OSError as error:
        may_be_open = os.name == "nt" and isinstance(error, PermissionError)  # in Excel, say
        advice = " Is it open in another program?" * may_be_open
        raise FeatdojoError(f"{what}: cannot write there: {error.strerror}.{advice}") from error
