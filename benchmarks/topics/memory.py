"""The judge's peak memory, against three times the task's data plus the libraries, per job."""

import contextlib
import json
import re
import subprocess
import sys
import time
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from functools import cache
from pathlib import Path

import psutil

from benchmarks import entries, sides, tasks
from benchmarks.floors import plain
from benchmarks.lab import CORES, KIT, SCALES, Lab, Scores, require, running
from benchmarks.tables import Figure, Table, count, mark, mib

ARRAY_LIBRARIES = "numpy, sklearn.tree, sklearn.metrics"
TABLE_LIBRARIES = f"{ARRAY_LIBRARIES}, pandas, pyarrow.dataset, pyarrow.parquet"
# Trees pass over constant columns, so the fit stays short.
PADDED = "return np.pad(X[:, 0], ((0, 0), (0, {} - 8)), constant_values=1)"
WIDTHS = {1: 1496, 10: 1200}  # by scale: as many values as the data; near the limit on cells
SAMPLE_SECONDS = 0.01


def held(pid: int, file: str, keys: str) -> int:
    """The bytes under these keys of a process's file in /proc."""
    listing = Path(f"/proc/{pid}/{file}").read_text(encoding="utf-8")
    return 1024 * sum(map(int, re.findall(rf"^(?:{keys}):\s+(\d+)", listing, re.MULTILINE)))


def held_by_all(process: psutil.Process) -> int:
    """Shared pages count once. Plain PSS would split the libraries with unrelated processes."""
    family = [process, *process.children(recursive=True)]
    working = sum(held(each.pid, "smaps_rollup", "Pss_Anon|Pss_Shmem") for each in family)
    return working + held(process.pid, "status", "RssFile")


@cache
def footprint(libraries: str) -> int:
    return peaks(sys.executable, "-c", f"import time, {libraries}; time.sleep(0.2)")[0]


def peaks(*command: object) -> tuple[int, int, str]:
    """The peak of the command's own process, that of all its processes, and its output."""
    own = together = 0
    with running(*command) as process, ThreadPoolExecutor(1) as reader:
        printed = reader.submit(process.stdout.read)
        while process.poll() is None:
            with contextlib.suppress(psutil.NoSuchProcess, FileNotFoundError, ProcessLookupError):
                own = max(own, process.memory_info().rss)
                together = max(together, held_by_all(process))
            time.sleep(SAMPLE_SECONDS)
    if process.returncode:
        raise subprocess.CalledProcessError(process.returncode, command, printed.result())
    return own, together, printed.result()


def data_bytes(task: Path) -> int:
    return sum(
        y.nbytes + (X.nbytes if hasattr(X, "nbytes") else int(X.memory_usage(deep=True).sum()))
        for X, y in plain.read(task, tasks.SPLITS).values()
    )


def row(name: str, task: Path, codes: list[str], jobs: int) -> list[Figure | str]:
    folder, data = entries.write(codes), data_bytes(task)
    entries.edit(folder)
    judge, together, board = peaks(*KIT, "rank", task, folder, "--jobs", jobs, "--json")
    _, floor, scores = peaks(*sides.pool_command(task, folder, jobs))
    ours = Scores({e["name"]: sides.judged_afresh(e) for e in json.loads(board)["entries"]})
    require(ours.matches(Scores(json.loads(scores))), f"The scores differ: {ours}, {scores}")
    libraries = footprint(TABLE_LIBRARIES if name.startswith("table") else ARRAY_LIBRARIES)
    allowed = jobs * (3 * data + libraries)
    sizes = [mib(size) for size in (data, libraries, floor, allowed)]
    marked = [cell for size in (judge, together) for cell in (mib(size), mark(size <= allowed))]
    return [name, count(len(codes)), count(jobs), *sizes, *marked]


def cases(lab: Lab) -> Iterator[tuple[str, Path, list[str], int]]:
    narrow = entries.program(*entries.BY_WIDTH[16])
    for scale, width in WIDTHS.items():
        wide = entries.program(PADDED.format(width))
        rows = ", ten times the rows" * (scale > 1)
        factory, table = tasks.redrawn(lab, "factory", scale), tasks.own(lab, "table", scale)
        yield f"`factory`, 16 features{rows}", factory, [narrow], 1
        yield f"`factory`, {width:,} features{rows}", factory, [wide], 1
        yield f"table, 4 features{rows}", table, entries.light(lab, "table", 1), 1
    for scale in SCALES:
        codes = entries.light(lab, "factory", lab.size(12, 1) * scale)
        yield "`factory`, 1 feature", tasks.redrawn(lab, "factory", 1), codes, CORES


def measure(lab: Lab) -> Iterator[Table]:
    headings = ["Case", "Entries", "Jobs", "Data", "Libraries", "Plain scikit-learn", "Allowed"]
    yield Table(
        "Peak memory of `rank`",
        "Allowed, per job: 3x the task's data plus the libraries. These are the RSS of a Python "
        "that has imported NumPy and scikit-learn's trees and metrics, and for a table pandas and "
        "Arrow. The judge is the RSS of the command's own process. In all, as for plain "
        "scikit-learn, adds what its descendants hold, with shared pages counted once. Sampled "
        f"every {SAMPLE_SECONDS * 1000:.0f} ms. Wide entries are padded with constant columns.",
        [*headings, "The judge", "Target", "In all", "Target"],
        [row(*case) for case in cases(lab)],
    )
