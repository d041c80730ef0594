"""Tasks drawn from the run's seed. Their splits are stored, so that every side reads the same."""

import runpy
import shutil
from functools import cache
from pathlib import Path

import numpy as np
import pandas as pd

from benchmarks.lab import Lab, kit

CHECKOUT = Path(__file__).parents[1]
SPLITS = ("train", "validation", "test")
TRIVIAL = "def features(X):\n    return [0] * len(X)\n"
ROWS = {"table": 10_000, "array": 5_000}
CONTENT = {"table": "rows of dates, text and numbers", "array": "signals of 20 × 3 values"}


@cache
def redrawn(lab: Lab, name: str, scale: int) -> Path:
    """A built-in task with new draws from its generator, `scale` times as many."""
    folder, rng = Path(f"{name}_x{scale}"), lab.rng(name)
    shutil.copytree(CHECKOUT / "tasks" / name, folder)
    shutil.copytree(CHECKOUT / "starter_kits" / name, folder / "starter")
    shutil.copytree(CHECKOUT / "solutions" / name, folder / "solutions")
    generate = runpy.run_path(str(folder / "generator.py"))["generate"]
    (folder / "generator.py").unlink()
    (folder / "data").mkdir()
    rows = slice(100 if lab.quick else None)
    for split in SPLITS:
        draws = [[array[rows] for array in generate(split, rng)] for _ in range(scale)]
        X, y = map(np.concatenate, zip(*draws, strict=True))
        np.savez(folder / "data" / f"{split}.npz", X=X, y=y)
    _judge_landmarks(folder)
    return folder


def customers(rng: np.random.Generator, rows: int) -> pd.DataFrame:
    """Dates, text, numbers and gaps. Who leaves depends on the price per visit, with noise."""
    price, visits = rng.lognormal(3, 1, rows).round(2), rng.poisson(4, rows)
    leaves = price / (1 + visits) * rng.lognormal(0, 0.5, rows) > 4
    return pd.DataFrame(
        {
            "when": pd.Timestamp("2020-01-01") + pd.to_timedelta(rng.integers(0, 10**8, rows), "s"),
            "city": rng.choice(["Zürich", "São Paulo", "Köln", "Oslo"], rows),
            "price": price,
            "weight": np.where(rng.random(rows) < 0.1, np.nan, rng.normal(70, 9, rows).round(1)),
            "visits": visits,
            "member": rng.random(rows) < 0.3,
            "y": np.where(leaves, "left", "stayed"),
        }
    )


@cache
def source(lab: Lab, kind: str, scale: int) -> Path:
    """What a coach gives to `task new`: a `table` of customers, or an `array` of signals."""
    rng, rows = lab.rng(kind), lab.size(ROWS[kind], 500) * scale
    if kind == "table":
        path = Path(f"customers_x{scale}.csv")
        customers(rng, rows).to_csv(path, index=False)
        return path
    path, y = Path(f"signals_x{scale}.npz"), rng.integers(0, 2, rows)
    X = rng.normal(size=(len(y), 20, 3)) * (1 + 0.2 * y[:, None, None])
    np.savez(path, X=X.astype(np.float32), y=y)
    return path


def task_new(lab: Lab, folder: Path | str, data: Path) -> None:
    target = ["--target", "y"] if data.suffix == ".csv" else []
    kit("task", "new", folder, "--data", data, *target, "--seed", lab.seed, "--title", folder)


@cache
def own(lab: Lab, kind: str, scale: int) -> Path:
    """The task that `task new` makes of `source`."""
    folder = Path(f"{kind}_x{scale}")
    task_new(lab, folder, source(lab, kind, scale))
    _judge_landmarks(folder)
    kit("score", folder, folder / "starter" / "solution.py")  # the baseline on validation
    return folder


def describe(lab: Lab, kind: str) -> str:
    rows, content = lab.size(ROWS[kind], 500), CONTENT[kind]
    return f"`task new` made the {kind} task from {rows:,} {content}."


def _judge_landmarks(folder: Path) -> None:
    """The baseline and the worked solutions are judged once per task, so no timing holds them."""
    (trivial := Path("trivial.py")).write_text(TRIVIAL, encoding="utf-8")
    kit("rank", folder, trivial)
