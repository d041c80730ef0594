"""Time `featdojo explain` against a cold `featdojo score` of the same `factory` entry.

    python benchmarks/explain.py [ROUNDS]

Each command is a new process. The task's data is already generated, and each round has new code,
so no result comes from the cache. The commands take turns; the best time of each counts.
"""

import os
import subprocess
import sys
import tempfile
from pathlib import Path
from time import perf_counter

ENTRIES = {  # features: the code, and the largest ratio allowed
    16: ("np.hstack([X.min(axis=1), X.max(axis=1)])", 5),
    187: ("X.std(axis=2)", 10),
}


def timed(folder, *arguments):
    """Wall-clock seconds, and the CPU seconds of the command's own process and those it awaits."""
    environment = {**os.environ, "FEATDOJO_HOME": str(folder / "home")}
    command = [sys.executable, "-m", "featdojo", *arguments]
    start, before = perf_counter(), os.times()
    subprocess.run(command, cwd=folder, env=environment, check=True, capture_output=True)
    return perf_counter() - start, sum(os.times()[2:4]) - sum(before[2:4])


def main(rounds):
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        entry = folder / "entry.py"
        entry.write_text("def features(X): return X[:, 0, 0]", encoding="utf-8")
        timed(folder, "explain", "factory", entry.name)
        print("features   score  explain  ratio  CPU ratio  target")
        for width, (expression, target) in ENTRIES.items():
            times = {"score": [], "explain": []}
            for turn in range(rounds):
                code = f"import numpy as np\ndef features(X): return {expression}  # {turn}"
                entry.write_text(code, encoding="utf-8")
                for command, taken in times.items():
                    taken.append(timed(folder, command, "factory", entry.name))
            (floor, floor_cpu), (ours, cpu) = (min(taken) for taken in times.values())
            ratios = f"{ours / floor:5.1f}x {cpu / (floor_cpu or float('nan')):9.1f}x"
            print(f"{width:8} {floor:6.2f}s {ours:7.2f}s {ratios} {target:6}x")


if __name__ == "__main__":
    main(int(sys.argv[1]) if len(sys.argv) > 1 else 3)
