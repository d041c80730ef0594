"""The commands that judge nothing: how soon they answer, and which libraries they import."""

import contextlib
import os
import re
import sqlite3
import subprocess
import sys
from collections.abc import Iterator
from functools import partial
from pathlib import Path

from benchmarks import entries
from benchmarks.lab import SCALES, Lab, Timing, floor, kit, kit_json, require
from benchmarks.tables import SCALING, Table, beside, mark, scaling_rows

HEAVY = ("numpy", "pandas", "sklearn", "scipy", "pyarrow", "matplotlib", "flask")
LEAN = ("--help", "tasks", "hint factory 1")
BARE = "`python -c pass`"


def heavy_imports(command: str) -> list[str]:
    words = [sys.executable, "-X", "importtime", "-m", "featdojo", *command.split()]
    log = subprocess.run(words, check=True, capture_output=True, encoding="utf-8").stderr
    imported = set(re.findall(r"^import time:.*\| +(\w+)", log, re.MULTILINE))
    require("click" in imported, "Python's log of imports was not understood.")
    return [name for name in HEAVY if name in imported]


def fill_history(lab: Lab, runs: int) -> None:
    """One real run on `factory`, and copies of its row until there are this many."""
    kit("score", "factory", entries.write_one(entries.light(lab, "factory", 1)[0]))
    path = Path(os.environ["FEATDOJO_HOME"], "history.sqlite")
    with contextlib.closing(sqlite3.connect(path, isolation_level=None)) as history:
        history.execute("PRAGMA synchronous = OFF")
        history.execute(
            "CREATE TEMP TABLE last AS "
            "SELECT * FROM runs WHERE task = 'factory' ORDER BY number DESC LIMIT 1"
        )
        while history.execute(
            "UPDATE last SET number = number + 1 WHERE number < ?", [runs]
        ).rowcount:
            history.execute("INSERT INTO runs SELECT * FROM last")
    require(len(kit_json("history", "factory")["runs"]) == runs, "The history was not filled.")


def with_history(lab: Lab, runs: int) -> dict[str, Timing]:
    fill_history(lab, runs)
    commands = ("tasks", "history factory", "history factory --all")
    sides = {f"`{command}`": partial(kit, *command.split()) for command in commands}
    return lab.in_turns({**sides, BARE: partial(floor, "pass")}, 5)


def measure(lab: Lab) -> Iterator[Table]:
    kit("hint", "factory")
    sides = {command: partial(kit, *command.split()) for command in (*LEAN, "doctor")}
    took, rows = lab.in_turns({**sides, BARE: partial(floor, "pass")}, 5), []
    for command in sides:
        heavy = heavy_imports(command)
        target = mark(not {"pandas", "sklearn"} & {*heavy}) if command in LEAN else ""
        imports = ", ".join(heavy) or "none"
        rows.append([f"`{command}`", *beside(took[command], took[BARE]), imports, target])
    yield Table(
        "Starting up",
        f"The target: neither pandas nor scikit-learn is imported. Looked for: {', '.join(HEAVY)}.",
        ["Command", "Time", BARE, "Ratio", "Heavy imports", "Target"],
        rows,
    )

    runs = lab.size(100, 3)
    usual, large = (with_history(lab, runs * scale) for scale in SCALES)
    floors = {case: BARE for case in usual if case != BARE}
    method = f"With {runs} and {10 * runs:,} runs in the history."
    yield Table("Ten times the history", method, SCALING, scaling_rows(floors, usual, large))
