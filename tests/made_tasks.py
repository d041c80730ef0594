"""Small task folders, made to order."""

import numpy as np
import tomli_w

from featdojo.tasks import load_task
from featdojo.tasks.storage import Split, write_split

SPLITS = ("train", "validation", "test")
STARTER = "def features(X):\n    return X[:, :1]\n"
REFERENCE = '"""The difference."""\n\n\ndef features(X):\n    return X[:, 0] - X[:, 1]\n'
GENERATOR = """\
import numpy as np

def generate(split, rng):
    X = rng.uniform(size=(500, 3))
    return X, (X[:, 0] > X[:, 1]).astype(int)
"""


def slanted(rows=1500):
    X = np.random.default_rng(0).uniform(size=(rows, 3))
    return X, (X[:, 0] > X[:, 1]).astype(int)


def divided(X, y):
    """Train, validation and test as 60, 20 and 20 in a hundred, in the order given."""
    whole = Split(X, np.asarray(y))
    parts = np.split(np.arange(len(whole)), [len(whole) * 3 // 5, len(whole) * 4 // 5])
    return dict(zip(SPLITS, map(whole.take, parts), strict=True))


def make_task(folder, splits=None, files=None, **settings):
    """A sound task, but for what is passed. With no splits it is generated; None drops a file."""
    problem = {} if settings.get("problem") == "regression" else {"classes": ["no", "yes"]}
    contents = {
        "task.toml": tomli_w.dumps({"format": 1, "title": "Made", **problem, **settings}),
        "statement.md": "# Made\n",
        "starter/solution.py": STARTER,
        "solutions/reference.py": REFERENCE,
        "generator.py": None if splits else GENERATOR,
        **(files or {}),
    }
    for name, text in contents.items():
        if text is not None:
            (folder / name).parent.mkdir(parents=True, exist_ok=True)
            (folder / name).write_text(text, encoding="utf-8")
    for name, split in (splits or {}).items():
        (folder / "data").mkdir(exist_ok=True)
        write_split(folder / "data" / f"{name}.npz", split)
    return load_task(folder)
