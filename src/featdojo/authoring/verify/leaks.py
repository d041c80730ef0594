"""Hidden things in the files that students get: solutions, hints, the generator, test data."""

import re
from collections.abc import Iterator, Mapping
from pathlib import PurePath

import numpy as np

from featdojo.authoring.columns import RawColumns
from featdojo.authoring.verify.findings import Finding
from featdojo.tasks import Task
from featdojo.tasks.splits import Splits
from featdojo.tasks.storage import Array, Split, read_split

PROSE = (".md", ".py", ".txt")  # what an author writes; the kit writes the data files itself
NUMBER = re.compile(r"-?(?:\d+\.?\d*|\.\d+)(?:[eE][-+]?\d{1,2}\b)?")
DIGITS = 5  # printed tables are rounded
LEADING_VALUES = 32  # of a sample, or of the labels
SPARE_DIGITS = 3  # a match must be a thousand times too good for chance


def check_leaks(task: Task, splits: Splits, files: Mapping[str, bytes]) -> Iterator[Finding]:
    """`files` are what students get, by name."""
    if not task.statement.is_file():
        yield Finding("handout", "There is no statement.", f"Write one in {task.statement}.")
    names = {content: name for name, content in reversed(list(files.items()))}
    for content, name in names.items():
        leaks = list(_private_files(task, name, content))
        if name.endswith(PROSE) and "test" in splits:
            numbers = np.array(NUMBER.findall(content.decode(errors="replace")), np.float64)
            leaks += [*_test_samples(splits, numbers), *_test_labels(task, splits, numbers)]
        for leak in leaks:
            yield Finding(
                "handout",
                f"Students get {name}, which holds {leak}.",
                "Take it out. For an example, show a sample from train.",
            )


def _private_files(task: Task, name: str, content: bytes) -> Iterator[str]:
    private = [task.folder / file for file in ("generator.py", "hints.md", "data/test.npz")]
    for path in filter(lambda p: p.is_file(), [*private, *sorted(task.solutions.glob("*"))]):
        if name.endswith(PROSE) and path.suffix in PROSE:
            gist = _gist(path.read_bytes(), path)
            held = bool(gist.strip()) and gist in _lines(content)
        else:
            held = 0 < path.stat().st_size == len(content) and path.read_bytes() == content
        if held:
            yield f"a copy of {path.parent.name}/{path.name}"


def _gist(content: bytes, path: PurePath) -> str:
    """Code from its first function on, since a copy may well lack the docstring or imports."""
    lines = _lines(content)
    return lines[max(0, lines.find("\ndef ")) :] if path.suffix == ".py" else lines


def _lines(content: bytes) -> str:
    """The text, whether or not it is indented, quoted or commented out."""
    lines = (line.strip(" \t#>") for line in content.decode("utf-8-sig", "replace").splitlines())
    return "\n".join(["", *filter(None, lines), ""])


def _test_samples(splits: Splits, numbers: Array) -> Iterator[str]:
    if not numbers.size:
        return
    numbers, samples = _rounded(numbers), _leading_values(splits["test"])
    needed = np.log10(len(samples) * len(numbers)) + SPARE_DIGITS
    candidates = samples[(np.isin(samples, numbers) | np.isnan(samples)).all(axis=1)]
    candidates = candidates[_digits(candidates).sum(axis=1) >= needed]
    shown = [sample for sample in candidates if _occurs(sample[~np.isnan(sample)], numbers)]
    for split in (split for name, split in splits.items() if shown and name != "test"):
        public = {sample.tobytes() for sample in _leading_values(split)}
        shown = [sample for sample in shown if sample.tobytes() not in public]
    if shown:
        start = ", ".join(f"{value:g}" for value in shown[0][:4])
        yield f"{len(shown):,} of the test samples, such as the one with the values {start}"


def _leading_values(split: Split) -> Array:
    X = split.X if split.is_table else split.X.reshape(len(split), -1)[:, :LEADING_VALUES]
    return _rounded(RawColumns(Split(X, split.y)).numbers()[1][:, :LEADING_VALUES])


def _rounded(values: Array) -> Array:
    with np.errstate(all="ignore"):
        values = values.astype(np.float32).astype(np.float64)
        unit = 10 ** (np.floor(np.log10(np.abs(values))) - DIGITS + 1)
        return np.where(values == 0, 0, np.round(values / unit) * unit).astype(np.float32)


def _digits(values: Array) -> Array:
    """How many digits it takes to write each value. A lone one is often just a yes or no."""
    distinct, places = np.unique(np.abs(np.nan_to_num(values)), return_inverse=True)
    written = (f"{value:.{DIGITS - 1}e}".partition("e")[0] for value in distinct)
    lengths = np.array([len(text.replace(".", "").rstrip("0")) for text in written])
    return np.where(lengths == 1, 0.3, lengths)[places].reshape(values.shape)


def _occurs(values: Array, numbers: Array) -> bool:
    """In this order and close together. Dates and names may put other numbers between them."""
    for start in np.flatnonzero(numbers == values[0]):
        nearby = iter(numbers[start : start + len(values) + 12].tolist())
        if all(value in nearby for value in values.tolist()):
            return True
    return False


def _test_labels(task: Task, splits: Splits, numbers: Array) -> Iterator[str]:
    stored = task.folder / "data" / "test.npz"
    if len(numbers) < LEADING_VALUES or not stored.is_file():
        return
    labels = _rounded(read_split(stored).y.ravel()[:LEADING_VALUES])  # in the author's order
    public = (_rounded(s.y.ravel()[:LEADING_VALUES]) for n, s in splits.items() if n != "test")
    telling = np.count_nonzero(np.diff(labels)) >= LEADING_VALUES // 4
    if telling and not any(np.array_equal(labels, other) for other in public):
        runs = np.lib.stride_tricks.sliding_window_view(_rounded(numbers), len(labels))
        if (runs == labels).all(axis=1).any():
            yield "the labels of the test split"
