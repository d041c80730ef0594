"""How `rank` grows with the rows and with the entries, against the process pool's growth."""

from collections.abc import Iterator
from pathlib import Path

from benchmarks import entries, sides, tasks
from benchmarks.lab import SCALES, Lab
from benchmarks.tables import SCALING, Table, at_most, ratio, scaling_rows

FLOOR = {sides.RANK: sides.POOL}
ROUNDS = {1: 2, 10: 1}  # by scale


def task_of(lab: Lab, kind: str, scale: int) -> Path:
    return (tasks.own if kind == "table" else tasks.redrawn)(lab, kind, scale)


def measure(lab: Lab) -> Iterator[Table]:
    size, rows = lab.size(8, 2), []
    for kind in ("factory", "table"):
        codes = entries.light(lab, kind, size)
        took = (sides.rank_and_pool(lab, task_of(lab, kind, s), codes, ROUNDS[s]) for s in SCALES)
        rows += scaling_rows(FLOOR, *took, kind)
    method = f"{size} light entries, none cached. {tasks.describe(lab, 'table')}"
    yield Table("Ten times the rows", method, SCALING, rows)

    size, rows, ratios = lab.size(12, 1), [], []
    for kind in ("factory", "table", "diagonal"):
        task, codes = task_of(lab, kind, 1), entries.light(lab, kind, 10 * size)
        few, many = (sides.rank_and_pool(lab, task, codes[: size * s], 3) for s in SCALES)
        rows += scaling_rows(FLOOR, few, many, kind)
        ratios.append([kind, *at_most(ratio(many[sides.RANK], many[sides.POOL]), 1.3)])
    method = f"{size} and {10 * size} light entries, on which the judge's own costs show most."
    yield Table("Ten times the entries", method, SCALING, rows)
    method = f"The {10 * size} entries of that run."
    yield Table("Many light entries", method, ["Task", "Against the pool", "Target"], ratios)
