"""Inputs as files, written once for all children. An array is then mapped, copy-on-write."""

import contextlib
import pickle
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
    """The split's inputs in `folder`, written on first use. None for a small array."""
    if not split.is_table and split.X.nbytes < SMALL_BYTES:
        return None
    with _lock:
        written = _files.setdefault(split, {})
        if folder not in written or not written[folder].exists():
            path = folder / f"{secrets.token_hex(16)}.{'pickle' if split.is_table else 'npy'}"
            try:
                with open(path, "wb") as file:
                    if split.is_table:
                        pickle.dump(split.X, file, protocol=5)
                    else:
                        np.save(file, split.X)
            except OSError:
                _remove(path)
                raise
            weakref.finalize(split, _remove, path)
            written[folder] = path
        return written[folder]


def _remove(path: Path) -> None:
    with contextlib.suppress(OSError):
        path.unlink()
