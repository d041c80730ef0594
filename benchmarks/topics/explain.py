"""`explain` against a cold `score` of the same `factory` entry."""

from collections.abc import Iterator
from functools import partial

from benchmarks import entries, sides, tasks
from benchmarks.lab import Lab, kit
from benchmarks.tables import Table, at_most, count, ratio, seconds

TARGETS = {16: 5, 187: 10}  # by the number of features


def measure(lab: Lab) -> Iterator[Table]:
    task, rows = tasks.redrawn(lab, "factory", 1), []
    for width, target in TARGETS.items():
        entry = entries.write_one(entries.program(*entries.BY_WIDTH[width]))
        commands = {
            "plain": partial(sides.script, task, entry),
            "score": partial(sides.score, task, entry),
            "explain": partial(kit, "explain", task, entry, "--html", "report.html"),
        }
        took = lab.in_turns(commands, 1, before=partial(entries.edit, entry))
        times = [seconds(timing.seconds) for timing in took.values()]
        rows.append([count(width), *times, *at_most(ratio(took["explain"], took["score"]), target)])
    yield Table(
        "Explaining a score",
        "A `factory` entry, edited before each run. `explain` writes its report.",
        ["Features", "Plain script", "Cold `score`", "`explain`", "Against `score`", "Target"],
        rows,
    )
