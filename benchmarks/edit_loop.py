"""From an edit to its score: `score --watch` and a cold `score`, beside a plain script.

The entry has 16 features on `factory`. Each round changes a number in it, so the cache never
answers, and all sides score the same version and must agree. Times are wall-clock medians.
"""

import json
import os
import statistics
import subprocess
import sys
import tempfile
import time
from pathlib import Path

ROUNDS = 9
THINKING_SECONDS = 1.0  # nobody saves again at once; a spare process starts meanwhile
KIT = [sys.executable, "-m", "featdojo"]

ENTRY = """\
import numpy as np


def features(X):
    X = X - X.mean(axis=(1, 2), keepdims=True)
    X = X / (X.std(axis=(1, 2), keepdims=True) + {number})
    return np.hstack([X.min(axis=1), X.max(axis=1)])
"""
PLAIN = """
from sklearn.metrics import roc_auc_score
from sklearn.tree import DecisionTreeClassifier

train, validation = features(np.load("data/X_train.npy")), features(np.load("data/X_val.npy"))
y_train, y_val = np.load("data/y_train.npy"), np.load("data/y_val.npy")
scores = []
for depth in (4, 20):
    tree = DecisionTreeClassifier(max_depth=depth, random_state=2024).fit(train, y_train)
    scores.append(roc_auc_score(y_val, tree.predict(validation)))
print(np.mean(scores))
"""


def timed(*command):
    time.sleep(THINKING_SECONDS)
    start = time.perf_counter()
    output = subprocess.run(command, check=True, capture_output=True).stdout
    return time.perf_counter() - start, json.loads(output)


def judged_score(seconds, result):
    assert not result["cached"] and result["levels"]["depth4"]["features"] == 16
    return seconds, result["score"]


def plain_script(code):
    Path("plain.py").write_text(code + PLAIN, encoding="utf-8")
    return timed(sys.executable, "plain.py")


def cold_score(code):
    Path("cold.py").write_text(code + "# for the cold score\n", encoding="utf-8")
    return judged_score(*timed(*KIT, "score", "factory", "cold.py", "--json"))


def save_to_score(watcher, code):
    time.sleep(THINKING_SECONDS)
    Path("draft.tmp").write_text(code, encoding="utf-8")
    start = time.perf_counter()
    os.replace("draft.tmp", "solution.py")
    line = watcher.stdout.readline()
    return judged_score(time.perf_counter() - start, json.loads(line))


def compare():
    command = [*KIT, "score", "factory", "solution.py", "--watch", "--json"]
    with subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.DEVNULL) as watcher:
        try:
            isolated = json.loads(watcher.stdout.readline())["isolated"]
            rounds = []
            for number in range(1, ROUNDS + 1):
                code = ENTRY.format(number=number / 100)
                rounds.append([plain_script(code), cold_score(code), save_to_score(watcher, code)])
                assert len({score for _, score in rounds[-1]}) == 1
        finally:
            watcher.terminate()
    plain, cold, warm = (statistics.median(side[i][0] for side in rounds) for i in range(3))
    print("In the sandbox" if isolated else "Without the sandbox")
    print(f"  plain script   {plain:6.3f} s")
    print(f"  cold score     {cold:6.3f} s  takes {cold / plain:.2f}x as long (target: 1.15x)")
    print(f"  score --watch  {warm:6.3f} s  is {plain / warm:.1f}x as fast (target: 5x)")


if __name__ == "__main__":
    origin = Path.cwd()
    for setting in ("on", "off"):
        with tempfile.TemporaryDirectory() as scratch:
            os.environ.update(FEATDOJO_HOME=os.path.join(scratch, "home"), FEATDOJO_SANDBOX=setting)
            workspace = Path(scratch, "factory")
            subprocess.run([*KIT, "start", "factory", workspace], check=True, capture_output=True)
            os.chdir(workspace)
            compare()
            os.chdir(origin)
