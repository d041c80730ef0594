"""`task forge`, from the command's start to a verified folder."""

import statistics
from collections.abc import Iterator
from functools import partial

from benchmarks.lab import Lab, kit, timed, unused
from benchmarks.tables import Figure, Table, at_most, seconds

TARGET_SECONDS = 30
KINDS = ("table", "signal", "channels", "image", "points")


def measure(lab: Lab) -> Iterator[Table]:
    rng, rows = lab.rng("forge"), []
    kinds = KINDS[-lab.size(len(KINDS), 1) :]
    for difficulty in ("easy", "olympiad"):
        forges, scores = [], []
        for kind in kinds:
            folder, seed = unused("forged"), rng.integers(2**62)
            options = ("--difficulty", difficulty, "--kind", kind, "--seed", seed)
            forges.append(timed(partial(kit, "task", "forge", folder, *options)).seconds)
            with open(f"{folder}.py", "w", encoding="utf-8") as entry:  # not in the cache
                entry.write("import numpy\ndef features(X): return numpy.zeros(len(X))\n")
            scores.append(timed(partial(kit, "score", folder, entry.name)).seconds)
        forge, score = statistics.median(forges), statistics.median(scores)
        rows.append([difficulty, *at_most(seconds(forge), TARGET_SECONDS), seconds(max(forges))])
        rows[-1] += [seconds(score), Figure(forge / score, "x")]
    yield Table(
        "Forging a task",
        f"One task of each kind ({', '.join(kinds)}), with all rejected draws and `verify`. "
        "The cold `score` is of a constant feature on the same tasks.",
        ["Difficulty", "Median", "Target", "Slowest", "Cold `score`", "Ratio"],
        rows,
    )
