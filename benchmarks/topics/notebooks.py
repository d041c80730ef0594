"""What it costs to hand in the workspace's notebook in place of its script."""

import json
from collections.abc import Iterator
from functools import partial
from pathlib import Path

from benchmarks import sides
from benchmarks.lab import Lab, Scores, kit, unused
from benchmarks.tables import Table, at_most, seconds

TASKS = ("diagonal", "factory", "flights")
TARGET_SECONDS = 0.5


def edit(folder: Path) -> None:
    """So that the cache answers for neither file."""
    comment = f"# {unused('edit')}\n"
    with open(folder / "solution.py", "a", encoding="utf-8") as script:
        script.write(comment)
    notebook = json.loads((folder / "notebook.ipynb").read_bytes())
    notebook["cells"].append({"cell_type": "code", "source": comment})
    (folder / "notebook.ipynb").write_text(json.dumps(notebook), encoding="utf-8")


def score(task: str, file: Path) -> Scores:
    return Scores(starter=sides.score(Path(task), file)[file.stem])


def measure(lab: Lab) -> Iterator[Table]:
    rows = []
    for task in TASKS[: lab.size(len(TASKS), 1)]:
        kit("start", task, folder := Path(unused("workspace")))
        files = {name: folder / name for name in ("solution.py", "notebook.ipynb")}
        commands = {name: partial(score, task, file) for name, file in files.items()}
        lab.in_turns(commands, 1, before=partial(edit, folder))  # the first run fits the model
        script, notebook = lab.in_turns(commands, 5, before=partial(edit, folder)).values()
        extra = at_most(seconds(notebook.seconds - script.seconds), TARGET_SECONDS)
        rows.append([f"`{task}`", seconds(script.seconds), seconds(notebook.seconds), *extra])
    yield Table(
        "The starter as a notebook",
        "`featdojo score` on the two files that `featdojo start` writes. Each run is of new code "
        "with the same matrix, so no fit hides the time that the cells take.",
        ["Task", "`solution.py`", "`notebook.ipynb`", "Difference", "Target"],
        rows,
    )
