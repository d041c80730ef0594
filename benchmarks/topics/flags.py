"""Looking for copied entries, beside Python's own parser on the same files."""

from collections.abc import Iterator
from functools import partial

from benchmarks import rankings, sides
from benchmarks.lab import SCALES, Lab, Timing, floor, require
from benchmarks.tables import SCALING, Table, scaling_rows

FLOORS = {"`rank` again": "`ast.parse`"}


def time_flags(lab: Lab, board: rankings.Ranked) -> dict[str, Timing]:
    files = f"pathlib.Path('{board.entries}').iterdir()"
    parse = f"import ast, pathlib\nfor path in {files}: ast.parse(path.read_bytes())"
    commands = {
        "`rank` again": partial(sides.rank_again, board.task, board.entries),
        "`ast.parse`": partial(floor, parse),
    }
    return lab.in_turns(commands, 2)


def wrongly_flagged(board: dict) -> int:
    """How many entries are flagged without being a copy or its original. All those must be."""
    flagged = {name for flag in board["flags"] for name in flag["names"]}
    twins = {f"student{n - back}" for n in range(9, len(board["entries"]), 10) for back in (0, 1)}
    require(twins <= flagged, f"These copies have no flag: {twins - flagged}")
    return len(flagged - twins)


def measure(lab: Lab) -> Iterator[Table]:
    rows, wrong = [], 0
    for size, features in [(lab.size(100, 10), 8), (lab.size(20, 2), 30)]:
        took = [time_flags(lab, rankings.ranked(lab, size * scale, features)) for scale in SCALES]
        wrong += sum(wrongly_flagged(timings["`rank` again"].value) for timings in took)
        rows += scaling_rows(FLOORS, *took, f"{size} entries of {2 * features + 6} lines")
    yield Table(
        "Flags",
        "Every result is cached, so what is left is the flags and the standings. A tenth of the "
        f"entries are renamed copies. All of these were flagged, and {wrong} others.",
        SCALING,
        rows,
    )
