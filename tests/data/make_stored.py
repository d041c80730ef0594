"""Write the files that a coach and a class would store, with the featdojo of this Python.

    python tests/data/make_stored.py NEW_FOLDER

All data is generated. Only commands are used, so any release from 0.2.0 on can run this.
"""

import json
import os
import shutil
import subprocess
import sys
import tempfile
import zipfile
from pathlib import Path

import numpy as np
import pandas as pd

GENERATORS = {
    "dots": """
def generate(split, rng):
    X = rng.normal(size=(120, 2)).round(2)
    return X, 1 * (rng.normal(X[:, 0] - X[:, 1], 0.5) > 0)
""",
    "orders": """
import pandas as pd

def generate(split, rng):
    a, b = rng.normal(size=(2, 120)).round(2)
    day = pd.date_range("2024-01-01", periods=120)
    town = rng.choice(["Ayr", "Łódź"], 120)
    X = pd.DataFrame({"a": a, "b": b, "day": day, "town": town, "size": pd.Categorical(town)})
    return X, 1 * (rng.normal(a - b, 0.5) > 0)
""",
}
IMPORTED = {"shop": [], "river": ["--time", "day"], "clinic": ["--group", "patient"]}
RANKED = ["dots", "orders", "shop", "clinic"]
CONTEST = ["dots", "river", "clinic"]
PRACTISED = ["dots", "orders", "shop"]


def tilted(slope):
    columns = 'X[["a", "b"]].to_numpy() if hasattr(X, "columns") else X'
    return f"def features(X):\n    a, b = ({columns}).T\n    return a - {slope} * b\n"


def write(name, text):
    Path(name).parent.mkdir(parents=True, exist_ok=True)
    Path(name).write_text(text, encoding="utf-8")


def run(*arguments):
    command = [sys.executable, "-m", "featdojo", *arguments]
    return subprocess.run(command, check=True, stdout=subprocess.PIPE).stdout


def printed(*arguments):
    return json.loads(run(*arguments, "--json"))


def table(rows=400):
    rng = np.random.default_rng(0)
    a, b = rng.normal(size=(2, rows)).round(2)
    columns = {
        "a": a,
        "b": b,
        "town": rng.choice(["Ayr", "Łódź", None], rows),
        "size": pd.Categorical(rng.choice(["small", "large"], rows)),
        "day": pd.Timestamp("2024-01-01") + pd.to_timedelta(np.arange(rows) // 2, "D"),
        "patient": rng.integers(50, size=rows),
        "y": 1 * (rng.normal(a - b, 0.5) > 0),
    }
    return pd.DataFrame(columns)


def make_tasks():
    table().to_parquet("table.parquet")
    for name, options in IMPORTED.items():
        source = ["--data", "table.parquet", "--target", "y", "--seed", "0"]
        run("task", "new", name, *source, *options)
    Path("table.parquet").unlink()
    for name, generator in GENERATORS.items():
        write(f"{name}/generator.py", generator.lstrip())
        write(f"{name}/task.toml", f'format = 1\ntitle = "{name}"\nclasses = ["no", "yes"]\n')
    for name in (*IMPORTED, *GENERATORS):
        write(f"{name}/statement.md", f"# {name}\n\nGenerated data.\n")
        write(f"{name}/starter/solution.py", tilted(0))
        write(f"{name}/solutions/reference.py", tilted(1))


def make_entries():
    write("entries/ana.py", tilted(0.8))
    cell = {"cell_type": "code", "metadata": {}, "outputs": [], "execution_count": None}
    cells = [{**cell, "source": source} for source in ("SLOPE = 0.4", tilted("SLOPE"))]
    notebook = {"nbformat": 4, "nbformat_minor": 4, "metadata": {}, "cells": cells}
    write("entries/ben.ipynb", json.dumps(notebook))


def make_ranking(task):
    path = Path(f"{task}.json")
    run("rank", f"./{task}", "entries", "--trust", "--save", path)
    path.write_text(json.dumps(json.loads(path.read_bytes()) | {"task_source": task}))
    return figures(printed("board", path))


def make_contest():
    run("contest", "init", "round", "--duration", "3h", "--trust", "--task", *CONTEST)
    for task in CONTEST:
        run("contest", "add", "round", task, "entries", "--join", "--trust")
        drop_kit(Path("round", "tasks", task, "workspace.zip"))
    standings = ("contest", "standings", "round")
    return {"live": figures(printed(*standings)), "final": figures(printed(*standings, "--final"))}


def drop_kit(workspace):
    with zipfile.ZipFile(workspace) as archive:
        kept = {n: archive.read(n) for n in archive.namelist() if n.endswith((".md", ".featdojo"))}
    with zipfile.ZipFile(workspace, "w") as archive:
        for name, content in kept.items():
            archive.writestr(name, content)


def make_history(task):
    for entry in ("ana.py", "ben.ipynb"):
        run("score", f"./{task}", f"entries/{entry}")
    return printed("history", f"./{task}")


def figures(value):
    """Without what depends on the machine or on wording."""
    if isinstance(value, list):
        return list(map(figures, value))
    if not isinstance(value, dict):
        return value
    loose = {"seconds", "peak_memory_mib", "cached", "provenance", "warnings", "notes", "title"}
    return {key: figures(inner) for key, inner in value.items() if key not in loose}


def main(out):
    out.mkdir()
    with tempfile.TemporaryDirectory() as scratch:
        os.chdir(scratch)
        os.environ["FEATDOJO_HOME"] = str(Path("home").resolve())
        make_tasks()
        make_entries()
        found = {
            "rankings": {task: make_ranking(task) for task in RANKED},
            "contest": make_contest(),
            "history": {task: make_history(task) for task in PRACTISED},
        }
        shutil.rmtree("home/cache")
        shutil.make_archive(str(out / "files"), "zip")
        os.chdir(out)
    write("printed.json", json.dumps(found) + "\n")


if __name__ == "__main__":
    main(Path(sys.argv[1]).resolve())
