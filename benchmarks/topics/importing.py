"""`task new` on large CSV files as people save them, against pandas reading the same file."""

from collections.abc import Iterator
from functools import partial
from pathlib import Path

import numpy as np
import pandas as pd

from benchmarks import tasks
from benchmarks.lab import Lab, floor, unused
from benchmarks.tables import Table, at_most, ratio, seconds
from featdojo.authoring.importing import import_task
from featdojo.authoring.request import Request

TARGET = 3
GERMAN = {"sep": ";", "decimal": ",", "encoding": "cp1252"}


def tables(rng: np.random.Generator, rows: int) -> Iterator[tuple[str, pd.DataFrame, dict]]:
    """Each table's name, contents, and the options with which pandas writes and reads it."""
    numbers = pd.DataFrame({f"x{at}": rng.normal(size=rows).round(4) for at in range(10)})
    yield "Decimal numbers", numbers.assign(y=rng.integers(0, 2, rows)), {}
    counts = pd.DataFrame({f"n{at}": rng.poisson(2 + at, rows) for at in range(16)})
    yield "Whole numbers", counts.assign(y=rng.poisson(200, rows)), {}
    mixed = tasks.customers(rng, rows)
    yield "Dates, text, numbers and gaps", mixed, {}
    german = mixed.assign(when=mixed["when"].dt.strftime("%d.%m.%Y %H:%M"))
    yield "The same from German Excel", german, GERMAN
    notes = np.where(rng.random(rows) < 0.001, "called,\nno answer", "")
    typed = mixed.assign(price=mixed["price"].map("${:,.2f}".format), note=notes)
    yield "Typed in, with `$1,234.50` and notes", typed, {}


def measure(lab: Lab) -> Iterator[Table]:
    size, path, rows = lab.size(1_000_000, 2_000), Path("import.csv"), []
    for name, table, options in tables(lab.rng("importing"), size):
        table.to_csv(path, index=False, **options)
        ways = {
            "script": partial(floor, f"import pandas; pandas.read_csv('{path}', **{options})"),
            "command": lambda: tasks.task_new(lab, unused("task"), path),
            "read_csv": partial(pd.read_csv, path, **options),
            "call": lambda: import_task(Path(unused("task")), [path], Request(target="y")),
        }
        script, command, read_csv, call = lab.in_turns(ways, 1).values()
        rows.append([name])
        for ours, plain in [(command, script), (call, read_csv)]:
            rows[-1] += [seconds(ours.seconds), *at_most(ratio(ours, plain), TARGET)]
    yield Table(
        "Importing a table",
        f"`task new` on a CSV file of {size:,} rows, against `pandas.read_csv`, which leaves dates "
        "and prices as text. As a call, neither side pays for its imports.",
        ["Table", "As a command", "Ratio", "Target", "As a call", "Ratio", "Target"],
        rows,
    )
