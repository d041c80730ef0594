"""Large inputs as files. A child maps one copy-on-write, which is far cheaper than a pipe."""

import contextlib
import secrets
import threading
import weakref
from pathlib import Path

import numpy as np

from featdojo.tasks.storage import Split

SMALL_BYTES = 1 << 20

_lock = threading.Lock()
_files: weakref.WeakKeyDictionary[Split, dict[Path, Path]] = weakref.WeakKeyDictionary()


def batch_file(split: Split, folder: Path) -> Path | None:
    """The split's inputs in `folder`, written on first use. None for a table or a small array."""
    if split.is_table or split.X.nbytes < SMALL_BYTES:
        return None
    with _lock:
        written = _files.setdefault(split, {})
        if folder not in written or not written[folder].exists():
            path = folder / f"{secrets.token_hex(16)}.npy"
            try:
                np.save(path, split.X)
            except OSError:
                _remove(path)
                raise
            weakref.finalize(split, _remove, path)
            written[folder] = path
        return written[folder]


def _remove(path: Path) -> None:
    with contextlib.suppress(OSError):
        path.unlink()
