"""The floor for `rank`: plain scikit-learn with no sandbox, as a loop or as a process pool.

Usage: plain_loop.py SPLITS.npz ENTRIES PROCESSES
"""

import json
import multiprocessing
import runpy
import sys
from pathlib import Path

import numpy as np
from sklearn.metrics import roc_auc_score
from sklearn.tree import DecisionTreeClassifier


def judge(path):
    features = runpy.run_path(str(path))["features"]
    matrices = {split: features(DATA[f"X_{split}"]) for split in ("train", "validation", "test")}
    scores = {"validation": [], "test": []}
    for depth in (4, 20):
        tree = DecisionTreeClassifier(max_depth=depth, random_state=2024)
        tree.fit(matrices["train"], DATA["y_train"])
        for split, found in scores.items():
            found.append(roc_auc_score(DATA[f"y_{split}"], tree.predict(matrices[split])))
    return path.stem, np.mean(scores["test"])


DATA = dict(np.load(sys.argv[1]))
entries, processes = sorted(Path(sys.argv[2]).glob("*.py")), int(sys.argv[3])
if processes == 1:
    print(json.dumps(dict(map(judge, entries))))
else:
    with multiprocessing.get_context("fork").Pool(processes) as pool:
        print(json.dumps(dict(pool.imap_unordered(judge, entries))))
