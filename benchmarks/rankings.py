"""A class that has been ranked once, for the topics that start from there."""

from dataclasses import dataclass
from functools import cache, partial
from pathlib import Path

from benchmarks import entries, sides, tasks
from benchmarks.lab import Lab, Timing, timed


@dataclass(frozen=True)
class Ranked:
    task: Path
    entries: Path
    saved: Path
    table: Path  # the board as CSV
    judging: Timing


@cache
def ranked(lab: Lab, size: int, features: int) -> Ranked:
    task = tasks.redrawn(lab, "diagonal", 1)
    folder = entries.write(entries.with_copies(lab, size, features))
    saved, table = folder.with_suffix(".json"), folder.with_suffix(".csv")
    entries.edit(folder)
    judging = timed(partial(sides.rank, task, folder, "--save", saved, "--csv", table))
    return Ranked(task, folder, saved, table, judging)


def school(lab: Lab, scale: int) -> Ranked:
    """100 entries of 8 features each, times `scale`."""
    return ranked(lab, lab.size(100, 10) * scale, 8)


def pandas_page(board: Ranked, out: str) -> str:
    """The floor of a board, as a line of Python."""
    return f"import pandas; pandas.read_csv('{board.table}').sort_values('score').to_html('{out}')"
