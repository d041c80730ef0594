"""Whether the splits load, are the same each time, and hold every class."""

import json
import os
import subprocess
import sys
import tempfile
from collections.abc import Iterator
from typing import get_args

import numpy as np

from featdojo.authoring.verify.findings import Finding
from featdojo.errors import FeatdojoError
from featdojo.tasks import Task
from featdojo.tasks.splits import SplitName, Splits, load_split, load_test, require_same_layout
from featdojo.text import listed

# Another process also shows what depends on the order of a set, or on the working folder.
REDRAW = """
import json, sys
from pathlib import Path
from featdojo.tasks import load_task
from featdojo.tasks.splits import load_split, load_test
folder, secret, names = json.load(sys.stdin)
task, secret = load_task(Path(folder)), bytes.fromhex(secret)
splits = (load_test(task, secret) if name == "test" else load_split(task, name) for name in names)
print("\\n" + " ".join(split.digest for split in splits))
"""


def load_splits(task: Task, secret: bytes) -> tuple[Splits, list[Finding]]:
    """The splits that can be used, and what is wrong with the others."""
    splits: Splits = {}
    faults: dict[str, Finding] = {}
    for name in get_args(SplitName):
        try:
            split = load_test(task, secret) if name == "test" else load_split(task, name)
            require_same_layout(task, name, split, splits)
            splits[name] = split
        except FeatdojoError as error:
            remedy = "Mend the data file, or make the task anew with `task new`."
            if _is_generated(task, name):
                remedy = "Mend generator.py, and verify again."
            cause = str(error).replace(f", {name} split", "")  # said once, if splits share it
            faults[cause] = Finding("data", cause if cause in faults else str(error), remedy)
    return splits, list(faults.values())


def _is_generated(task: Task, name: SplitName) -> bool:
    is_stored = (task.folder / "data" / f"{name}.npz").is_file()
    return not is_stored and (task.folder / "generator.py").is_file()


def check_reproducible(task: Task, splits: Splits, secret: bytes) -> Iterator[Finding]:
    """Draw the generated splits again, in a new process with an empty cache."""
    names = [name for name in splits if _is_generated(task, name)]
    if not names:
        return
    with tempfile.TemporaryDirectory() as scratch:
        redrawn = subprocess.run(
            [sys.executable, "-X", "utf8", "-c", REDRAW],
            input=json.dumps([str(task.folder), secret.hex(), names]),
            env={**os.environ, "FEATDOJO_HOME": scratch, "PYTHONHASHSEED": "random"},
            cwd=scratch,
            capture_output=True,
            encoding="utf-8",
            errors="replace",
        )
    if redrawn.returncode:
        cause = redrawn.stderr.strip().rpartition("\n")[2].rpartition("FeatdojoError: ")[2]
        yield Finding(
            "reproducible",
            f"The generator fails when it is run again from another folder. {cause}",
            "Keep the files that it reads beside it, and find them with `Path(__file__).parent`.",
        )
        return
    digests = dict(zip(names, redrawn.stdout.split()[-len(names) :], strict=True))
    if changed := [name for name in names if digests[name] != splits[name].digest]:
        yield Finding(
            "reproducible",
            f"With the same seed, a second run of the generator gave other data for "
            f"{listed(changed)}.",
            "Draw only from the `rng` that generate() is given: not from `np.random`, `random`, "
            "the clock, the order of a set, or files outside the task's folder.",
        )


def check_classes(task: Task, splits: Splits) -> Iterator[Finding]:
    classes = task.spec.classes
    counts = {n: np.bincount(s.y.astype(int), minlength=len(classes)) for n, s in splits.items()}
    for name, count in counts.items():
        if missing := np.flatnonzero(count == 0).tolist():
            elsewhere = sum(int(other[missing].sum()) for other in counts.values())
            names = listed([f'"{classes[code]}"' for code in missing])
            yield Finding(
                "classes",
                f"The {name} split has no sample of {names}. The other splits have {elsewhere:,}.",
                "Add samples, merge or drop rare classes, or split at random, which is stratified.",
            )
