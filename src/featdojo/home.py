"""Per-user state: where it lives, how it is written, and the installation's secret."""

import contextlib
import os
import secrets
import tempfile
from pathlib import Path

import platformdirs

from featdojo.errors import FeatdojoError

SECRET_BYTES = 32


def data_dir() -> Path:
    """The folder for what cannot be made again, such as the secret."""
    if home := os.environ.get("FEATDOJO_HOME"):
        return Path(home).expanduser().absolute()
    return platformdirs.user_data_path("featdojo", appauthor=False)


def cache_dir() -> Path:
    """The folder for what can be made again. Deleting it loses nothing."""
    if os.environ.get("FEATDOJO_HOME"):
        return data_dir() / "cache"
    return platformdirs.user_cache_path("featdojo", appauthor=False)


def write_atomically(path: Path, content: bytes) -> None:
    """Write a file for this user alone. Readers see all of it or none of it."""
    path.parent.mkdir(parents=True, exist_ok=True)
    descriptor, draft = tempfile.mkstemp(dir=path.parent, prefix=".draft-")
    try:
        with open(descriptor, "wb") as file:
            file.write(content)
        os.replace(draft, path)
    finally:
        Path(draft).unlink(missing_ok=True)


def write_to_cache(path: Path, content: bytes) -> None:
    """Keep something if the disk allows it: a cache only saves time."""
    with contextlib.suppress(OSError):
        write_atomically(path, content)


def new_secret() -> bytes:
    return secrets.token_bytes(SECRET_BYTES)


def installation_secret() -> bytes:
    """The secret from which `rank` draws test splits. It is made on first use."""
    path = data_dir() / "secret" / "key"
    try:
        if not path.exists():
            _create_secret(path)
        secret = path.read_bytes()
    except OSError as error:
        raise FeatdojoError(
            f"Cannot keep the secret for test splits in {path}: {error.strerror}. "
            "Set FEATDOJO_HOME to a folder that you can write to."
        ) from error
    if len(secret) != SECRET_BYTES:
        raise FeatdojoError(
            f"The secret in {path} is damaged. Restore it from a backup, or delete it to start "
            "with new test splits."
        )
    return secret


def _create_secret(path: Path) -> None:
    # Renaming a folder onto a full one fails everywhere, so of two first runs exactly one wins.
    path.parent.parent.mkdir(parents=True, exist_ok=True)
    with contextlib.suppress(OSError):
        path.parent.rmdir()
    with tempfile.TemporaryDirectory(dir=path.parent.parent) as scratch:
        draft = Path(scratch, "secret")
        draft.mkdir(mode=0o700)
        with open(draft / path.name, "wb") as file:
            file.write(new_secret())
            file.flush()
            os.fsync(file.fileno())
        try:
            draft.rename(path.parent)
        except OSError:
            if not path.exists():
                raise
