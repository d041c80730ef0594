"""The commands that work on one task, on a coach's own table and array tasks."""

from collections.abc import Iterator
from functools import partial

from benchmarks import entries, sides, tasks
from benchmarks.lab import SCALES, Lab, Timing, floor, kit, unused
from benchmarks.tables import SCALING, Table, scaling_rows

FLOORS = {
    "`task new`": "read the file",
    "`start`": "read the splits",
    "`check`": "extract the features",
    "`score`": "plain script",
    "`explain`": "plain script",
    "`task verify`": "plain script",
    "`task export`": "read the splits",
}
READ_FILE = {
    "table": "import pandas; pandas.read_csv('{}')",
    "array": "import numpy; dict(numpy.load('{}'))",
}


def time_commands(lab: Lab, kind: str, scale: int) -> dict[str, Timing]:
    task, source = tasks.own(lab, kind, scale), tasks.source(lab, kind, scale)
    entry = entries.write_one(entries.light(lab, kind, 1)[0])
    read_splits = f"import plain; splits = plain.read('{task}', ['train', 'validation'])"
    commands = {
        "read the file": partial(floor, READ_FILE[kind].format(source)),
        "`task new`": lambda: tasks.task_new(lab, unused("task"), source),
        "read the splits": partial(floor, read_splits),
        "`start`": lambda: kit("start", task, unused("workspace")),
        "extract the features": partial(floor, f"{read_splits}; plain.extract('{entry}', splits)"),
        "`check`": partial(kit, "check", task, entry),
        "plain script": partial(sides.script, task, entry),
        "`score`": partial(sides.score, task, entry),
        "`explain`": partial(kit, "explain", task, entry, "--html", "report.html"),
        "`task verify`": partial(kit, "task", "verify", task),
        "`task export`": lambda: kit("task", "export", task, f"{unused('handout')}.featdojo"),
    }
    return lab.in_turns(commands, 2 if scale == 1 else 1, before=partial(entries.edit, entry))


def measure(lab: Lab) -> Iterator[Table]:
    for kind in ("table", "array"):
        yield Table(
            f"Commands on the {kind} task",
            f"{tasks.describe(lab, kind)} The floors are scripts. The plain script scores the same "
            "entry with scikit-learn, which is less than `explain` and `task verify` do. The "
            "entry is never cached, but the task's baseline has been judged before.",
            SCALING,
            scaling_rows(FLOORS, *(time_commands(lab, kind, scale) for scale in SCALES)),
        )
