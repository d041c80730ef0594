"""From a coach's files to samples and their labels.

CSV, TSV ─► delimited ─┐
xlsx ─► workbook ──────┼─► grid ─► table (cells: numbers, dates) ─┐
Parquet ─► parquet ────┘                                          ├─► Samples
.npz, pickles ─► arrays (pickles) ────────────────────────────────┘
"""

from collections.abc import Sequence
from pathlib import Path

from featdojo.authoring.reading.arrays import read_npz, read_pickles
from featdojo.authoring.reading.delimited import read_delimited
from featdojo.authoring.reading.parquet import read_parquet
from featdojo.authoring.reading.samples import MAX_BYTES, Samples, refuse_size
from featdojo.authoring.reading.table import table_samples
from featdojo.authoring.reading.workbook import WORKBOOKS, read_workbook
from featdojo.authoring.request import Remarks, Request
from featdojo.errors import FeatdojoError

PICKLES = (".pickle", ".pkl", ".pck", ".p")
PARQUET = (".parquet", ".pq")


def read_samples(paths: Sequence[Path], request: Request, remarks: Remarks) -> Samples:
    for path in paths:
        if not (size := path.stat().st_size):
            raise FeatdojoError(f"{path} is empty.")
        refuse_size(path, size, MAX_BYTES)
    suffixes = [path.suffix.lower() for path in paths]
    if all(suffix in PICKLES for suffix in suffixes):
        return read_pickles(paths, request, remarks)
    if len(paths) > 1:
        raise FeatdojoError(
            "Only pickles can come as several files. Put the rows in one table, with a column that "
            "says train, validation or test, and name that column with --split-column."
        )
    if suffixes[0] == ".npz":
        return read_npz(paths[0], request, remarks)
    readers = dict.fromkeys(WORKBOOKS, read_workbook) | dict.fromkeys(PARQUET, read_parquet)
    grid = readers.get(suffixes[0], read_delimited)(paths[0], request, remarks)
    return table_samples(grid, request, remarks)
