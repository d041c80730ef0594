"""`ramp-workflow` in an environment of its own, and a kit that holds our task and entries."""

import os
import platform
import re
import shutil
import sys
from importlib.metadata import version
from pathlib import Path

import numpy as np
import platformdirs

from benchmarks.floors import plain
from benchmarks.lab import FLOORS, Scores, run, unused
from benchmarks.tasks import SPLITS

VERSION = "0.7.0"
SHARED = ("numpy", "scipy", "pandas", "scikit-learn")  # in our versions, so that only RAMP differs


def install() -> Path:
    """The `ramp-test` program. Its environment stays in the user's cache for the next run."""
    pins = [f"ramp-workflow=={VERSION}", *(f"{name}=={version(name)}" for name in SHARED)]
    folder = platformdirs.user_cache_path("featdojo-benchmarks") / platform.python_version()
    stamp = folder / "installed.txt"
    if not stamp.exists() or stamp.read_text(encoding="utf-8").split() != pins:
        run(sys.executable, "-m", "venv", "--clear", folder)
        run(folder / "bin" / "python", "-m", "pip", "install", *pins)
        stamp.write_text("\n".join(pins), encoding="utf-8")
    program = folder / "bin" / "ramp-test"
    run(program, "--help")  # its files come into the page cache, as ours have
    return program


def write_kit(task: Path, entries: Path) -> Path:
    kit = Path(unused("ramp_kit"))
    (kit / "data").mkdir(parents=True)
    shutil.copy(FLOORS / "ramp_problem.py", kit / "problem.py")
    train, validation, test = plain.read(task, SPLITS).values()
    np.save(kit / "data" / "train_rows.npy", len(train[1]))
    for at, part in enumerate("Xy"):
        np.save(kit / "data" / f"{part}_train.npy", np.concatenate([train[at], validation[at]]))
        np.save(kit / "data" / f"{part}_test.npy", test[at])
    for entry in entries.glob("*.py"):
        (kit / "submissions" / entry.stem).mkdir(parents=True)
        shutil.copy(entry, kit / "submissions" / entry.stem / "features.py")
    return kit


def judge_all(program: Path, kit: Path, workflow: str) -> Scores:
    environment = os.environ | {"RAMP_WORKFLOW": workflow}
    printed = run(program, "--submission", "ALL", cwd=kit, env=environment)
    uncoloured = re.sub(r"\x1b\[[\d;]*m", "", printed)
    found = re.findall(r"Training submissions/(\w+).*?\btest\s+([\d.]+)", uncoloured, re.DOTALL)
    return Scores({name: float(score) for name, score in found})
