"""`task new` on a generated table of a million rows, against pandas reading the same file.

    python benchmarks/import_table.py [ROWS]

Each table is timed as a command (a new process on both sides) and as a call (imports aside).
"""

import subprocess
import sys
import tempfile
import time
from functools import partial
from itertools import count
from pathlib import Path

import numpy as np
import pandas as pd

from featdojo.authoring.importing import import_task
from featdojo.authoring.request import Request

REPEATS = 3
GERMAN = {"sep": ";", "decimal": ",", "encoding": "cp1252"}


def tables(rows):
    """Each table's name, contents, and the options with which pandas writes and reads it."""
    rng = np.random.default_rng(0)
    numbers = pd.DataFrame({f"x{at}": rng.normal(size=rows).round(4) for at in range(10)})
    yield "numbers", numbers.assign(y=rng.integers(0, 2, rows)), {}
    mixed = pd.DataFrame(
        {
            "when": pd.Timestamp("2020-01-01") + pd.to_timedelta(rng.integers(0, 10**8, rows), "s"),
            "city": rng.choice(["Zürich", "São Paulo", "Köln", "Oslo"], rows),
            "price": rng.lognormal(3, 1, rows).round(2),
            "weight": np.where(rng.random(rows) < 0.1, np.nan, rng.normal(70, 9, rows).round(1)),
            "visits": rng.poisson(4, rows),
            "member": rng.random(rows) < 0.3,
            "y": rng.choice(["stayed", "left"], rows),
        }
    )
    yield "mixed", mixed, {}
    yield "German Excel", mixed.assign(when=mixed["when"].dt.strftime("%d.%m.%Y %H:%M")), GERMAN
    counts = pd.DataFrame({f"n{at}": rng.poisson(2 + at, rows) for at in range(16)})
    yield "counts", counts.assign(y=rng.poisson(200, rows)), {}
    notes = np.where(rng.random(rows) < 0.001, "called,\nno answer", "")
    yield "typed in", mixed.assign(price=mixed["price"].map("${:,.2f}".format), note=notes), {}


def best_seconds(*jobs):
    """The jobs take turns, so that a busy moment hits all alike."""
    times = [[] for _ in jobs]
    for _ in range(REPEATS):
        for job, own in zip(jobs, times, strict=True):
            start = time.perf_counter()
            job()
            own.append(time.perf_counter() - start)
    return [min(own) for own in times]


def python(*arguments):
    subprocess.run([sys.executable, *map(str, arguments)], check=True, stdout=subprocess.DEVNULL)


def compare(name, path, options, folders):
    command = ["-m", "featdojo", "task", "new", "--data", path, "--target", "y"]
    ways = {
        "command": (
            partial(python, "-c", f"import pandas; pandas.read_csv({str(path)!r}, **{options})"),
            lambda: python(*command, next(folders)),
        ),
        "call": (
            partial(pd.read_csv, path, **options),
            lambda: import_task(next(folders), [path], Request(target="y")),
        ),
    }
    for way, jobs in ways.items():
        floor, ours = best_seconds(*jobs)
        seconds = f"read_csv {floor:5.2f} s  task new {ours:5.2f} s"
        print(f"{name:13} {way:8} {seconds}  {ours / floor:.2f}x")


def main(rows=1_000_000):
    for name, table, options in tables(rows):
        with tempfile.TemporaryDirectory() as scratch:
            path = Path(scratch, "table.csv")
            table.to_csv(path, index=False, **options)
            compare(name, path, options, (Path(scratch, f"task{n}") for n in count()))


if __name__ == "__main__":
    main(*map(int, sys.argv[1:]))
