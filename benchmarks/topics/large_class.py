"""`rank` on the entries of the topic `judging`, and on ten times as many."""

from collections.abc import Iterator

from benchmarks import entries, sides, tasks
from benchmarks.lab import SCALES, Lab
from benchmarks.tables import SCALING, Table, scaling_rows


def measure(lab: Lab) -> Iterator[Table]:
    task, size = tasks.redrawn(lab, "factory", 1), lab.size(24, 1)
    took = (sides.rank_and_pool(lab, task, entries.varied(lab, size * s), 1) for s in SCALES)
    method = f"{size} and {10 * size} `factory` entries as a class writes them, none cached."
    yield Table(
        "Ten times the class", method, SCALING, scaling_rows({sides.RANK: sides.POOL}, *took)
    )
