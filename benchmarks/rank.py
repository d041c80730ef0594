"""`rank` on uncached entries, beside plain scikit-learn without a sandbox; and its peak memory.

Every side is a whole command, on the same entries and splits, and must give the same scores.
"""

import json
import os
import statistics
import subprocess
import sys
import tempfile
import time
from pathlib import Path

import numpy as np
import psutil
from factory_entries import write_entries

from featdojo.evaluator.threads import core_count
from featdojo.leaderboard.judging import ranking_secret
from featdojo.tasks import load_task
from featdojo.tasks.splits import load_data

ROUNDS = 3
KIT = [sys.executable, "-m", "featdojo"]


def timed(*command):
    start = time.perf_counter()
    output = subprocess.run(list(map(str, command)), check=True, capture_output=True).stdout
    return time.perf_counter() - start, json.loads(output)


def make_uncached(entries):
    for path in entries.glob("*.py"):
        with open(path, "a", encoding="utf-8") as file:
            file.write(f"# {time.time_ns()}\n")


def rank(task, entries):
    make_uncached(entries)
    seconds, board = timed(*KIT, "rank", task, entries, "--json")
    assert all(entry["isolated"] and not entry["cached"] for entry in board["entries"])
    return seconds, {entry["name"]: entry["score"] for entry in board["entries"]}


def compare_speed(folder):
    entries, splits = folder / "entries", folder / "splits.npz"
    write_entries(entries, 24)
    data = load_data(load_task("factory"), ranking_secret(load_task("factory")))
    np.savez(splits, **{f"{k}_{n}": getattr(s, k) for n, s in data.splits.items() for k in "Xy"})
    rank("factory", write_entries(folder / "warm-up", 1)[0].parent)  # baseline and reference
    plain = [sys.executable, Path(__file__).with_name("plain_loop.py"), splits, entries]
    sides = {
        "plain loop": lambda: timed(*plain, 1),
        "process pool": lambda: timed(*plain, core_count()),
        "featdojo rank": lambda: rank("factory", entries),
    }
    runs = [{name: run() for name, run in sides.items()} for _ in range(ROUNDS)]
    assert all(scores == runs[0]["plain loop"][1] for run in runs for _, scores in run.values())
    medians = {name: statistics.median(run[name][0] for run in runs) for name in sides}
    for name, seconds in medians.items():
        print(f"{name:14} {seconds:6.2f} s  {medians['plain loop'] / seconds:.2f}x the plain loop")


def peak_memory(folder, count):
    """The most that the judge, its server and its children held together (PSS), in MiB.

    The entries are alike, since among different ones the peak depends on which run side by side.
    """
    entries = folder / f"memory-{count}"
    paths = write_entries(entries, count)
    for path in paths:
        path.write_bytes(paths[6].read_bytes())
    make_uncached(entries)
    command = [*KIT, "rank", "factory", str(entries), "--json"]
    judge, own, total = psutil.Popen(command, stdout=subprocess.DEVNULL), 0, 0
    while judge.poll() is None:
        try:
            sizes = [p.memory_full_info().pss for p in (judge, *judge.children(recursive=True))]
        except psutil.Error:
            continue
        own, total = max(own, sizes[0]), max(total, sum(sizes))
        time.sleep(0.02)
    print(f"{count:4} entries: peak {own >> 20} MiB in the judge, {total >> 20} MiB in all")


def cost_of_one_more_entry(folder):
    def cpu_seconds(count):
        entries = folder / f"diagonal-{count}"
        entries.mkdir()
        for number in range(count):
            code = f"def features(X):\n    return X[:, 0] - X[:, 1] * {1 + number / 1000}\n"
            (entries / f"{number}.py").write_text(code, encoding="utf-8")
        before = os.times()
        rank("diagonal", entries)
        return sum(os.times()[2:4]) - sum(before[2:4])

    _, few, many = map(cpu_seconds, (1, 20, 220))
    print(f"one more diagonal entry: {(many - few) / 200 * 1000:.0f} ms of CPU time")


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch:
        os.environ["FEATDOJO_HOME"] = os.path.join(scratch, "home")
        compare_speed(Path(scratch))
        cost_of_one_more_entry(Path(scratch))
        for count in (24, 240):
            peak_memory(Path(scratch), count)
