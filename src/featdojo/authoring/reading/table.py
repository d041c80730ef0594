"""From a grid to samples: which columns are inputs, and which rows belong to which split."""

import re
from dataclasses import replace

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from featdojo.authoring.reading import cells, dates
from featdojo.authoring.reading.grid import (
    BLANK,
    UNKNOWN,
    Column,
    Grid,
    factorised,
    without_trimmings,
)
from featdojo.authoring.reading.samples import Samples
from featdojo.authoring.request import Remarks, Request, counted, quoted, some
from featdojo.errors import FeatdojoError
from featdojo.tasks.splits import SplitName, Splits
from featdojo.tasks.storage import Array, Inputs, Split

SPLIT_WORDS: dict[SplitName, str] = {"train": "train", "validation": "val|dev", "test": "test"}
DATE_WORDS = re.compile("date|^data$|datum|day|fecha|stamp|time|when|дата", re.IGNORECASE)
SERIAL_DAYS = (20_000, 55_000)  # 1954 to 2050, as spreadsheets count
COMPACT_DAYS = (1900_01_01, 2100_12_31)


def table_samples(grid: Grid, request: Request, remarks: Remarks) -> Samples:
    if request.target is None:
        raise FeatdojoError(
            f"Name the column of {grid.origin} to predict, with --target. {grid.listing()}"
        )
    target = grid.find(request.target, "--target")
    options = {
        "--group": request.group,
        "--time": request.time,
        "--split-column": request.split_column,
    }
    key = next((grid.find(name, o) for o, name in options.items() if name is not None), None)
    dropped = _named(grid, request.drop, "--drop")
    as_text = _named(grid, request.text, "--text")
    if target in dropped or target == key:
        raise FeatdojoError(f"The target {quoted(request.target)} cannot be dropped or split by.")
    if key is not None and request.time is None and (request.split_column or key in dropped):
        as_text |= {key}
        dropped |= {key}

    grid = replace(grid, names=_distinct(grid.names, remarks))
    grid = without_trimmings(_labelled(grid, target, target in as_text, remarks), remarks)
    grid = _typed(grid, dropped - {key}, as_text, request, remarks)
    grid = _without_sums(_labelled(grid, target, True, remarks), remarks)
    inputs = [at for at in range(len(grid.names)) if at != target and at not in dropped]
    X, kinds = frame(grid, _useful(grid, inputs, remarks))
    whole = Split(X, _labels(grid, target))
    if request.split_column is not None and key is not None:
        return Samples(_parts(grid, key, whole, remarks), grid.names[target], kinds=kinds)
    order = None if key is None else _ranks(grid, key, is_time=request.time is not None)
    return Samples({"train": whole}, grid.names[target], order, kinds=kinds)


def _named(grid: Grid, names: tuple[str, ...], option: str) -> set[int]:
    """Each name is that of a column or, failing that, several names with commas between."""
    found = set()
    for name in names:
        try:
            found.add(grid.find(name, option))
        except FeatdojoError:
            found.update(grid.find(part, option) for part in name.split(","))
    return found


def _distinct(names: list[str], remarks: Remarks) -> list[str]:
    taken, given = set(names), dict[str, None]()
    renamed = []
    for position, own in enumerate(names, 1):
        name = own
        if not name or name in given:
            name = f"{name or 'column'} {position}"
            while name in taken:
                name += "+"
            taken.add(name)
            renamed += [name] if own else []
        given[name] = None
    if renamed:
        remarks.notes.append(f"Added its position to each name that is repeated: {some(renamed)}.")
    return list(given)


def _labelled(grid: Grid, target: int, as_text: bool, remarks: Remarks) -> Grid:
    """The rows that have a target. Empty rows, footnotes and repeated headers have none."""
    column = grid.columns[target]
    lacking = np.array(column.is_null(nan_is_null=True))
    if cells.is_text(column):
        text = pc.utf8_trim_whitespace(column)
        lacking |= np.asarray(cells.is_among(text, BLANK if as_text else UNKNOWN))
        other = target - 1 if target else len(grid.names) - 1
        if cells.is_text(grid.columns[other]):
            repeats = [pc.equal(grid.columns[at], grid.names[at]) for at in (target, other)]
            lacking |= np.asarray(pc.and_(*repeats).fill_null(False))
    if lacking.all():
        what = f"no value in column {quoted(grid.names[target])}" if len(lacking) else "no rows"
        raise FeatdojoError(f"{grid.origin} has a header, but {what} under it.")
    if lacking.any():
        lost = grid.keep(lacking)
        used = np.flatnonzero(np.any([_has_value(column) for column in lost.columns], axis=0))
        if len(used):
            word, name = lost.cells(used[0])[target], quoted(grid.names[target])
            may_be_class = word.isalpha() and not as_text and word != grid.names[target]
            advice = f" If {quoted(word)} is a class, add --text {name}." if may_be_class else ""
            remarks.warnings.append(
                f"Left out {counted(len(used), 'row')} with no value for the target (first: "
                f"{lost.where(used[0])}).{advice}"
            )
    return grid.keep(~lacking)


def _has_value(column: Column) -> Array:
    if cells.is_text(column):
        return np.asarray(pc.not_equal(pc.utf8_trim_whitespace(column), "").fill_null(False))
    return ~np.asarray(column.is_null(nan_is_null=True))


def _typed(
    grid: Grid, unread: set[int], as_text: set[int], request: Request, remarks: Remarks
) -> Grid:
    """A dropped column is not read, so nothing in it can stop the import."""
    nothing = pa.nulls(len(grid.lines))
    grid = replace(
        grid, columns=[nothing if i in unread else c for i, c in enumerate(grid.columns)]
    )
    columns = cells.typed_columns(grid, as_text, request, remarks)
    for at, name in enumerate(grid.names):
        if _may_be_dates(name, columns[at], COMPACT_DAYS):
            columns[at] = dates.compact_dates(columns[at]) or columns[at]
    return replace(grid, columns=columns)


def _without_sums(grid: Grid, remarks: Remarks) -> Grid:
    """A row of totals that no word marks as one."""
    numeric = [c for c in grid.columns if _kind(c) == "number" and c[-1].is_valid]
    sums = (
        np.isclose(c[-1].as_py(), pc.sum(c[:-1]).as_py() or np.nan, rtol=1e-6, atol=0)
        and c[-1].as_py() > 2 * pc.max(c[:-1]).as_py() > 0
        for c in numeric
    )
    if len(grid.lines) < 10 or 2 * sum(sums) <= len(numeric):
        return grid
    if len(numeric) == 1 and all(column[-1].is_valid for column in grid.columns):  # an outlier
        return grid
    remarks.notes.append(f"{grid.where(-1)}: left out, as it holds totals.")
    return grid.keep(grid.lines != grid.lines[-1])


def _useful(grid: Grid, inputs: list[int], remarks: Remarks) -> list[int]:
    useful = []
    for at in inputs:
        column, name = grid.columns[at], grid.names[at]
        is_unnamed = name in (f"column {at + 1}", "Unnamed: 0")
        if column.null_count == len(column):
            if not is_unnamed:
                remarks.notes.append(f"Left out column {quoted(name)}, which is empty.")
        elif is_unnamed and at == 0 and _kind(column) == "number" and _is_id(column):
            remarks.notes.append("Left out the first column, which only numbers the rows.")
        else:
            useful.append(at)
            _warn_of_disguises(name, column, remarks)
    if not useful:
        raise FeatdojoError(f"{grid.origin} has no column left to make features from.")
    return useful


def _warn_of_disguises(name: str, column: Column, remarks: Remarks) -> None:
    if _may_be_dates(name, column, SERIAL_DAYS):
        remarks.warnings.append(
            f"Column {quoted(name)} was read as numbers, but they look like a spreadsheet's day "
            "numbers. To get dates, format the column as dates and save the file again."
        )
    elif _is_id(column) and len(column) > 10 and pc.all(pc.less(column[:-1], column[1:])).as_py():
        remarks.warnings.append(
            f"Column {quoted(name)} rises with every row, so it tells where each sample stood in "
            f"the file. If it is an id, leave it out with --drop {quoted(name)}."
        )


def _may_be_dates(name: str, column: Column, days: tuple[int, int]) -> bool:
    """Whether numbers have a name that suggests a date, and all lie in this range."""
    if not DATE_WORDS.search(name) or _kind(column) != "number":
        return False
    return all(days[0] <= (end.as_py() or 0) <= days[1] for end in pc.min_max(column).values())


def _is_id(column: Column) -> bool:
    if not (pa.types.is_integer(column.type) or cells.is_text(column)) or column.null_count:
        return False
    return len(pc.unique(head := column[:1000])) == len(head)


def _kind(column: Column) -> str:
    if pa.types.is_timestamp(column.type):
        return "date"
    if pa.types.is_duration(column.type):
        return "duration"
    if pa.types.is_boolean(column.type):
        return "true/false"
    return "text" if cells.is_text(column) else "number"


def frame(grid: Grid, inputs: list[int]) -> tuple[Inputs, dict[str, str]]:
    """These columns as a DataFrame, and what each holds."""
    columns = {grid.names[at]: grid.columns[at] for at in inputs}
    kinds = {name: _kind(column) for name, column in columns.items()}
    for name, column in columns.items():
        if kinds[name] == "true/false" and column.null_count:  # NumPy's bool cannot be missing
            columns[name] = column.cast(pa.float64())
    return pa.table(columns).to_pandas(), kinds


def _labels(grid: Grid, target: int) -> Array:
    column, name = grid.columns[target], quoted(grid.names[target])
    if _kind(column) in ("date", "duration"):
        raise FeatdojoError(
            f"The target {name} holds dates or times. It must hold numbers or classes; if each "
            f"date is a class, add --text {name}."
        )
    if cells.is_text(column):  # rows share their few strings, instead of each making its own
        codes, distinct = factorised(column)
        words: Array = np.array(distinct.to_pylist(), object)
        return words.take(codes)
    labels = np.asarray(column)
    if len(rows := np.flatnonzero(np.isinf(labels))):
        raise FeatdojoError(f"{grid.where(rows[0])}: the target {name} is infinite.")
    return labels


def _ranks(grid: Grid, key: int, *, is_time: bool) -> Array:
    column, name = grid.columns[key], quoted(grid.names[key])
    if len(rows := np.flatnonzero(~_has_value(column))):
        raise FeatdojoError(
            f"{grid.where(rows[0])}: column {name} is empty, so the row has no split."
        )
    if is_time and cells.is_text(column):
        # Such text sorts as time does: 2024-01, 2024-W05, 2024Q1, 09:30.
        shapes = pc.unique(pc.replace_substring_regex(pc.unique(column), r"\d", "0")).to_pylist()
        if len(shapes) > 1 or not re.match("0000|00:00", shapes[0]):
            raise FeatdojoError(
                f"--time needs dates or numbers, but column {name} holds text such as "
                f"{quoted(column[0].as_py())}. Write dates as 2024-01-31."
            )
    elif cells.is_text(column):  # P1 and p1 are one patient
        column = pc.utf8_lower(column)
    return np.asarray(pc.rank(column, tiebreaker="dense"), np.int64) - 1


def _parts(grid: Grid, key: int, whole: Split, remarks: Remarks) -> Splits:
    column = pc.utf8_lower(grid.columns[key].fill_null(""))
    values = sorted(pc.unique(column).to_pylist())
    words = {n: [v for v in values if re.match(start, v)] for n, start in SPLIT_WORDS.items()}
    if odd := [value for value in values if not re.match("|".join(SPLIT_WORDS.values()), value)]:
        row = pc.index(column, odd[0]).as_py()
        raise FeatdojoError(
            f"{grid.where(row)}, column {quoted(grid.names[key])}: {quoted(odd[0])} is not a "
            "split. --split-column needs the values train, validation and test."
        )
    if not words["validation"] and len(words["test"]) > 1:
        words["validation"] = [words["test"].pop(0)]
        remarks.notes.append(
            f"Took {some(words['validation'])} as validation and {some(words['test'])} as test."
        )
    rows = {n: pc.is_in(column, pa.array(own)) for n, own in words.items() if own}
    return {name: whole.take(np.flatnonzero(np.asarray(own))) for name, own in rows.items()}
