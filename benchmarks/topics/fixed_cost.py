"""What one more entry costs, on a task so small that little else is left."""

from collections.abc import Iterator

from benchmarks import entries, sides, tasks
from benchmarks.lab import Lab
from benchmarks.tables import Table, at_most, seconds

CLOCKS = {"cpu": "The command and its descendants", "machine_cpu": "The whole machine"}


def measure(lab: Lab) -> Iterator[Table]:
    base, more = lab.size(20, 2), lab.size(200, 10)
    task, codes = tasks.redrawn(lab, "diagonal", 1), entries.light(lab, "diagonal", base + more)
    few, many = (sides.rank_and_pool(lab, task, some, 3) for some in (codes[:base], codes))
    rows = []
    for clock, counted in CLOCKS.items():
        ours, floor = (
            seconds((getattr(many[side], clock) - getattr(few[side], clock)) / more)
            for side in (sides.RANK, sides.POOL)
        )
        rows.append([counted, floor, *at_most(ours, 0.040)])
    yield Table(
        "One more `diagonal` entry",
        f"The CPU time of {base + more} uncached entries less that of {base}, per entry. The "
        "descendants are the fork server and its children. The whole machine adds the kernel's "
        "own threads, and whatever else runs.",
        ["CPU time of", "Process pool", "`rank`", "Target"],
        rows,
    )
