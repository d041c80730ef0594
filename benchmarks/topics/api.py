"""The Python API in IPython, as in a notebook. `connect` is in the topic `pages`."""

from collections.abc import Iterator
from functools import partial

from IPython.core.interactiveshell import InteractiveShell
from traitlets.config import Config

import featdojo
from benchmarks import entries, sides, tasks
from benchmarks.floors import plain
from benchmarks.lab import SCALES, Lab, Scores, Timing, unused
from benchmarks.tables import SCALING, Table, scaling_rows

FLOORS = {"`load`": "read the splits", "`score`": "scikit-learn", "`explain`": "scikit-learn"}


def time_calls(lab: Lab, kind: str, scale: int) -> dict[str, Timing]:
    folder, names = tasks.own(lab, kind, scale), ("train", "validation")
    task, splits = featdojo.load(folder), plain.read(folder, names)
    code, turn = entries.light(lab, kind, 1)[0], {}
    shell = InteractiveShell.instance(config=Config(HistoryManager={"enabled": False}))
    shell.reset()
    shell.push({"task": task})

    def run_cell(source: str) -> object:
        shell.run_cell(source, store_history=True).raise_error()
        return shell.user_ns.get("answer")

    def edit() -> None:
        """Within the function, since the comments around one are not sent to the judge."""
        turn["file"] = entries.write_one(code.replace("return", f"{unused('edit')} = 0; return"))
        entries.forget_fits()
        run_cell(turn["file"].read_text(encoding="utf-8"))

    def score() -> Scores:
        return Scores(
            entry=sides.judged_afresh(run_cell("answer = task.score(features)").to_json())
        )

    def explain() -> Scores:
        explained = run_cell("answer = task.explain(features)")
        explained.save("report.html")
        return Scores(entry=explained.score)

    calls = {
        "read the splits": partial(plain.read, folder, names),
        "`load`": lambda: featdojo.load(folder).X_train,
        "scikit-learn": lambda: Scores(entry=plain.score(turn["file"], splits)),
        "`score`": score,
        "`explain`": explain,
    }
    if scale == 1:  # the first calls import libraries and start the sandbox
        lab.in_turns(calls, 1, before=edit)
    return lab.in_turns(calls, 3 if scale == 1 else 1, before=edit)


def measure(lab: Lab) -> Iterator[Table]:
    rows = []
    for kind in ("table", "array"):
        rows += scaling_rows(FLOORS, *(time_calls(lab, kind, scale) for scale in SCALES), kind)
    yield Table(
        "The Python API",
        "IPython cells with a new function each round, once the libraries are imported and the "
        f"sandbox runs. {tasks.describe(lab, 'table')} {tasks.describe(lab, 'array')}",
        SCALING,
        rows,
    )
