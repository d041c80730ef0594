"""A task from an .npz file that brings its own splits."""

from pathlib import Path

import numpy as np
import tomli_w

from featdojo.errors import FeatdojoError
from featdojo.tasks.storage import Split, write_split

KEYS = {"train": "train", "validation": "val", "test": "test"}


def import_npz(folder: Path, path: Path) -> None:
    if folder.exists():
        raise FeatdojoError(f"{folder} exists already. Choose another name.")
    with np.load(path) as arrays:
        parts = {name: (arrays[f"X_{key}"], arrays[f"y_{key}"]) for name, key in KEYS.items()}
    classes = np.unique(np.concatenate([y for _, y in parts.values()]))
    (folder / "data").mkdir(parents=True)
    (folder / "starter").mkdir()
    for name, (X, y) in parts.items():
        write_split(folder / "data" / f"{name}.npz", Split(X, np.searchsorted(classes, y)))
    spec = {"format": 1, "title": folder.name, "classes": [str(name) for name in classes]}
    files = {
        "task.toml": tomli_w.dumps(spec),
        "statement.md": f"# {folder.name}\n",
        "starter/solution.py": "def features(X):\n    return X.reshape(len(X), -1)\n",
    }
    for name, text in files.items():
        (folder / name).write_text(text, encoding="utf-8")
