"""The floor of judging: plain scikit-learn, with no sandbox and no checks.

    plain.py TASK SPLIT PROCESSES ENTRY...

Prints each entry's score on SPLIT. For `test` it scores validation too, as the judge does.
"""

import io
import json
import multiprocessing
import runpy
import sys
from pathlib import Path

import numpy as np


def read(task, names):
    splits = {}
    for name in names:
        with np.load(Path(task, "data", f"{name}.npz")) as stored:
            if "table" in stored:
                import pandas as pd

                splits[name] = pd.read_parquet(io.BytesIO(stored["table"])), stored["y"]
            else:
                splits[name] = stored["X"], stored["y"]
    return splits


def extract(entry, splits):
    features = runpy.run_path(str(entry))["features"]
    return [(np.asarray(features(X)).reshape(len(y), -1), y) for X, y in splits.values()]


def score(entry, splits):
    """On the last of the splits, after training on the first."""
    from sklearn.metrics import roc_auc_score
    from sklearn.tree import DecisionTreeClassifier

    train, *others = extract(entry, splits)
    levels = []
    for depth in (4, 20):
        tree = DecisionTreeClassifier(max_depth=depth, random_state=2024).fit(*train)
        levels.append([roc_auc_score(y, tree.predict(matrix)) for matrix, y in others])
    return np.mean(levels, axis=0)[-1]


def _judge(entry):
    return Path(entry).stem, score(entry, SPLITS)


if __name__ == "__main__":
    import sklearn.metrics
    import sklearn.tree  # noqa: F401  (before the fork, so that the workers share it)

    task, split, processes, *entries = sys.argv[1:]
    SPLITS = read(task, dict.fromkeys(["train", "validation", split]))
    if processes == "1":
        print(json.dumps(dict(map(_judge, entries))))
    else:
        with multiprocessing.get_context("fork").Pool(int(processes)) as pool:
            print(json.dumps(dict(pool.imap_unordered(_judge, entries))))
