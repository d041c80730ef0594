"""Flags for many generated entries, beside Python's own parser and the time to judge them.

A tenth of the entries are renamed copies, which must be the only ones flagged. The first few are
really judged; the rest get generated column signatures, since judging them all would take minutes.
"""

import ast
import os
import random
import tempfile
import time

from msgspec.structs import replace

from featdojo.evaluator.judge import Judge
from featdojo.evaluator.sandbox.launcher import Sandbox
from featdojo.evaluator.submission import Submission, read_submission
from featdojo.leaderboard.flags import find_flags
from featdojo.tasks import load_task
from featdojo.tasks.splits import load_data

JUDGED = 10
STEPS = (
    "np.abs(np.diff(Z[:, ::{n}, {ring}], axis=1))",
    "np.sort(Z[:, :, {ring}], axis=1)[:, {n}:]",
    "(Z[:, :, {ring}] - np.roll(Z[:, :, {other}], {n}, axis=1))",
    "np.abs(np.fft.rfft(Z[:, :, {ring}], axis=1))[:, :{n}]",
)


def solution(rng, features):
    lines = ["import numpy as np", "def features(X):", "    columns = {}"]
    lines += [
        "    Z = (X - X.mean(axis=(1, 2), keepdims=True)) / X.std(axis=(1, 2), keepdims=True)"
    ]
    for number in range(features):
        numbers = {"ring": rng.randrange(8), "other": rng.randrange(8), "n": rng.randrange(2, 60)}
        summary = rng.choice(["mean", "std", "min", "max"])
        lines += [f"    part{number} = {rng.choice(STEPS).format(**numbers)}"]
        lines += [f"    columns['f{number}'] = part{number}.{summary}(axis=1)"]
    return "\n".join([*lines, "    return columns", ""])


def generated(count, features, columns, result):
    rng, entries = random.Random(count), []
    for number in range(count):
        if number % 10 == 9:
            _, original, twin = entries[-1]
            code = original.code.replace("part", "piece")
        else:
            code = solution(rng, features)
            twin = replace(result, signatures=dict.fromkeys("ab", rng.randbytes(8 * columns)))
        entries.append((f"student{number}", Submission("solution.py", code), twin))
    return entries


def timed(function, *arguments):
    start = time.perf_counter()
    value = function(*arguments)
    return time.perf_counter() - start, value


def parse_all(entries):
    for _, submission, _ in entries:
        ast.parse(submission.code)


def main():
    task = load_task("factory")
    with Sandbox() as sandbox:
        judge = Judge(task, load_data(task, bytes(32)), sandbox)
        files = [read_submission(path, task.limits) for path in (task.starter, *task.ladder)]
        bundled = [(file.filename, file, judge.evaluate(file)) for file in files]
        sample = [Submission("a.py", solution(random.Random(n), 8)) for n in range(JUDGED)]
        seconds, results = timed(lambda: dict(judge.evaluate_all(sample)))
        assert all(result.ok for result in results.values())
    print(f"Judging: {seconds / JUDGED * 1000:.0f} ms an entry of 21 lines, on all cores")
    print("entries  lines  columns    flags  / parsing  / judging")
    for count, features, columns in [(1000, 8, 8), (4000, 8, 8), (1000, 8, 2000), (1000, 30, 30)]:
        entries = generated(count, features, columns, results[0])
        floor, _ = timed(parse_all, entries)
        took, flags = timed(find_flags, task, entries, bundled)
        assert [len(flag.names) for flag in flags] == [2] * (count // 10)
        print(
            f"{count:7,} {5 + 2 * features:6} {columns:8,} {took:6.2f} s {took / floor:9.1f}x "
            f"{took / (seconds / JUDGED * count):10.1%}"
        )


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as home:
        os.environ["FEATDOJO_HOME"] = home
        main()
