"""Plausible entries, drawn from the run's seed: each is the code of a solution file."""

import itertools
import shutil
from collections.abc import Iterable
from pathlib import Path

from benchmarks.lab import Lab, unused
from featdojo.home import cache_dir

PREPARATIONS = (
    "X",
    "X - X.mean(axis=(1, 2), keepdims=True)",
    "(X - X.mean(axis=(1, 2), keepdims=True)) / X.std(axis=(1, 2), keepdims=True)",
    "np.diff(X, axis=2)",
)
SUMMARIES = (
    "Z.std(axis=2)",
    "np.hstack([Z.min(axis=1), Z.max(axis=1)])",
    "np.c_[Z.mean(axis=1), Z.std(axis=1), np.abs(np.diff(Z, axis=1)).mean(axis=1)]",
    "np.hstack(list(np.quantile(Z, [0, {share}, 0.5, 1 - {share}, 1], axis=1)))",
    "np.abs(np.fft.rfft(Z, axis=1))[:, 1:{bins}].reshape(len(Z), -1)",
    "Z[:, ::{step}].reshape(len(Z), -1)",
)
STEPS = (
    "{} * X[:, 0] - {} * X[:, 1]",
    "np.hypot(X[:, 0] - {}, X[:, 1] - {})",
    "np.maximum(X[:, 0] ** {}, X[:, 1] ** {})",
    "(X[:, 1] + {}) / (X[:, 0] + {})",
)
BENDS = ("np.sin", "np.cos", "np.square", "np.arctan")
LIGHT = {  # by the kind of task
    "diagonal": "X[:, 0] - {} * X[:, 1]",
    "array": "X.std(axis=1) - {} * X[:, 0]",
    "factory": "X[:, :, 4].min(axis=1) - {} * X[:, :, 3].max(axis=1)",
    "table": "np.c_[X.price / ({} + X.visits), X.weight, X.when.dt.hour, X.city == 'Oslo']",
}
BY_WIDTH = {  # the lines of a `factory` entry with this many features
    16: (f"Z = {PREPARATIONS[2]}", f"return {SUMMARIES[1]}"),
    187: ("return X.std(axis=2)",),
}


def program(*lines: str) -> str:
    body = "".join(f"    {line}\n" for line in lines)
    return f"import numpy as np\n\n\ndef features(X):\n{body}"


def varied(lab: Lab, count: int) -> list[str]:
    """For arrays of three axes: each summary after each preparation, with drawn settings."""
    rng, codes = lab.rng("varied"), []
    kinds = itertools.cycle(itertools.product(SUMMARIES, PREPARATIONS))
    for summary, preparation in itertools.islice(kinds, count):
        share, bins, step = rng.integers(5, 45) / 100, rng.integers(6, 13), rng.integers(12, 21)
        summary = summary.format(share=share, bins=bins, step=step)
        scale = rng.uniform(1, 2)  # equal matrices would be fitted only once
        codes.append(program(f"Z = {preparation}", f"return {scale} * {summary}"))
    return codes


def light(lab: Lab, kind: str, count: int) -> list[str]:
    """Entries that cost little to run, so that the judge's own costs show."""
    numbers = lab.rng(kind).uniform(0.5, 1.5, count)
    return [program(f"return {LIGHT[kind].format(number)}") for number in numbers]


def with_copies(lab: Lab, count: int, features: int) -> list[str]:
    """Longer entries for `diagonal`. Every tenth is the one before it, with other names."""
    rng, codes = lab.rng(f"{features} features"), []
    for number in range(count):
        lines = ["columns = {}"]
        for at in range(features):
            step = rng.choice(STEPS).format(*rng.uniform(0.1, 3, 2).round(3))
            lines += [f"part{at} = {step}", f"columns['f{at}'] = {rng.choice(BENDS)}(part{at})"]
        own = program(*lines, "return columns")
        codes.append(codes[-1].replace("part", "piece") if number % 10 == 9 else own)
    return codes


def write(codes: Iterable[str]) -> Path:
    """A new folder with `student0.py`, `student1.py` and so on."""
    folder = Path(unused("entries"))
    folder.mkdir()
    for number, code in enumerate(codes):
        (folder / f"student{number}.py").write_text(code, encoding="utf-8")
    return folder


def write_one(code: str) -> Path:
    return write([code]) / "student0.py"


def edit(entries: Path) -> None:
    """Make a file, or each in a folder, as good as new: no cache can answer for it."""
    comment(entries)
    forget_fits()


def forget_fits() -> None:
    shutil.rmtree(cache_dir() / "fits", ignore_errors=True)


def comment(entries: Path) -> None:
    """Add a new comment. The code runs again, but its matrices were fitted before."""
    for path in [entries] if entries.is_file() else entries.glob("*.py"):
        with path.open("a", encoding="utf-8") as file:
            file.write(f"# {unused('edit ')}\n")
