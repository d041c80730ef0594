"""`rank` on a class's uncached entries, beside RAMP and an unsandboxed process pool."""

from collections.abc import Iterator

from benchmarks import entries, ramp, sides, tasks
from benchmarks.lab import CORES, Lab, require
from benchmarks.tables import Table, at_least, at_most, ratio, seconds

RANK, POOL = "`featdojo rank`", "Process pool, no sandbox (the floor)"
RAMP, TUNED = "`ramp-test --submission ALL`", "The same, tuned to keep the training features"


def measure(lab: Lab) -> Iterator[Table]:
    task, size = tasks.redrawn(lab, "factory", 1), lab.size(24, 3)
    folder = entries.write(entries.varied(lab, size))
    program, kit = ramp.install(), ramp.write_kit(task, folder)
    contenders = {
        RAMP: lambda: ramp.judge_all(program, kit, "usual"),
        TUNED: lambda: ramp.judge_all(program, kit, "tuned"),
        POOL: lambda: sides.pool(task, folder),
        RANK: lambda: sides.rank(task, folder),
    }
    took = lab.in_turns(contenders, 3, before=lambda: entries.edit(folder))
    yield Table(
        "Judging",
        f"{size} different `factory` entries, none cached. Each side is a whole command on the "
        f"same entries and splits, and gave the same scores. RAMP {ramp.VERSION} has the same "
        f"NumPy and scikit-learn. It uses one core, and the others {CORES}.",
        ["Side", "Time", "CPU time"],
        [[name, seconds(timing.seconds), seconds(timing.cpu)] for name, timing in took.items()],
    )

    again = lab.in_turns({RANK: lambda: sides.rank_again(task, folder)}, 3)[RANK]
    require(sides.board_scores(again.value).matches(took[RANK].value), "Cached scores differ.")
    commented = lab.in_turns({RANK: contenders[RANK]}, 3, before=lambda: entries.comment(folder))
    yield Table(
        "Judging against its targets",
        "From the same run, and from `rank` again on the same entries, unchanged or commented.",
        ["`rank`", "Ratio", "Target"],
        [
            ["Speed against RAMP", *at_least(ratio(took[RAMP], took[RANK]), 2)],
            ["Speed against tuned RAMP", *at_least(ratio(took[TUNED], took[RANK]), 2)],
            ["Time against the pool", *at_most(ratio(took[RANK], took[POOL]), 1.05)],
            ["Speed after a new comment in each", *at_least(ratio(took[RANK], commented[RANK]), 2)],
            ["Speed when no entry has changed", *at_least(ratio(took[RANK], again), 10)],
        ],
    )
