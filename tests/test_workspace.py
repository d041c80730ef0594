"""`featdojo start`: what it writes, and that its notebook works."""

import io
import json
import os
import re
import zipfile

import nbformat
import numpy as np
import pandas as pd
import pytest
from nbclient import NotebookClient

from featdojo.errors import FeatdojoError
from featdojo.evaluator.judge import Judge
from featdojo.evaluator.submission import parse_submission, read_submission
from featdojo.leaderboard.flags import submission_flags
from featdojo.practice import history
from featdojo.practice.starter_notebook import setup_code
from featdojo.practice.workspace import choose_folder, workspace_files
from featdojo.tasks import builtin_tasks, load_task
from featdojo.tasks.handout import handout_bytes
from featdojo.tasks.spec import Landmarks
from featdojo.tasks.splits import load_data

# A kernel that lacks the kit, and whose upload button hands over the workspace's files.
AS_ON_COLAB = """
import importlib.util, os, shutil, sys, types
installed = os.path.dirname(os.path.dirname(importlib.util.find_spec("featdojo").origin))
if installed.endswith("-packages"):
    print("cannot hide the kit")
sys.path[:] = [path for path in sys.path if path != installed or path.endswith("-packages")]
uploads = {uploads!r}[installed.endswith("-packages") :]
colab = sys.modules["google.colab"] = types.ModuleType("google.colab")
colab.files = types.SimpleNamespace(upload=lambda: shutil.copy(uploads.pop(0), "."))
get_ipython().register_magic_function(lambda line: print("pip", line), magic_name="pip")
"""


@pytest.fixture
def own_task(kit):
    kit.write("mytask/task.toml", 'format = 1\ntitle = "Über <b>"\nclasses = ["nö", "<i>ja"]\n')
    kit.write("mytask/statement.md", "# Über\n")
    kit.write("mytask/starter/solution.py", "def features(X):\n    return X\n")
    kit.write("mytask/solutions/reference.py", "# CANARY\nfeatures = lambda X: X.sum(axis=1)\n")
    kit.write(
        "mytask/generator.py",
        """
        def generate(split, rng):  # CANARY
            X = rng.normal(size=(200, 3))
            return X, (X.sum(axis=1) > 0).astype(int)
        """,
    )
    return kit.folder / "mytask"


def run_notebook(notebook, folder, first=""):
    """What each code cell showed. The score is printed last, as JSON."""
    notebook = nbformat.reads(notebook.decode(), as_version=4)
    nbformat.validate(notebook)
    last = "import json; print(json.dumps([task.score(features).score, featdojo.__file__]))"
    notebook.cells = [*map(nbformat.v4.new_code_cell, [first]), *notebook.cells]
    notebook.cells.append(nbformat.v4.new_code_cell(last))
    NotebookClient(notebook, timeout=300, resources={"metadata": {"path": folder}}).execute()
    outputs = [output for cell in notebook.cells for output in cell.get("outputs", [])]
    assert any("image/png" in output.get("data", {}) for output in outputs)
    return *json.loads(outputs[-1].text), "".join(output.get("text", "") for output in outputs)


def test_start_writes_a_workspace_and_never_overwrites(kit):
    kit.run("start", "diagonal")
    folder, data = kit.folder / "diagonal", load_data(load_task("diagonal"))
    assert np.array_equal(np.load(folder / "data/X_train.npy"), data.train.X)
    assert np.array_equal(np.load(folder / "data/y_val.npy"), data.validation.y)
    page = (folder / "statement.html").read_text(encoding="utf-8")
    baseline = load_task("diagonal").spec.landmarks.baseline
    for part in ("data:image/png", "max_depth=20", "300 seconds", f"{baseline:.4f}"):
        assert part in page

    (folder / "solution.py").write_bytes(b"mine")
    (folder / "notebook.ipynb").unlink()
    assert kit.run("start", "diagonal").stdout.count("Wrote") == 1
    assert (folder / "solution.py").read_bytes() == b"mine"
    assert "another task" in kit.run("start", "rings", "diagonal").stdout


def test_start_writes_the_primer(kit):
    kit.run("start", "primer")
    primer = kit.folder / "primer" / "primer.ipynb"
    assert nbformat.read(primer, as_version=4).cells
    primer.write_bytes(b"mine")
    kit.run("start", "primer")
    assert primer.read_bytes() == b"mine"


def test_quick_commands_stay_light_with_a_history_and_a_coachs_task(kit, own_task, sandbox):
    kit.write("mytask/hints.md", "## Look\nAt the sum.")
    task = load_task(own_task)
    (kit.folder / "mine.featdojo").write_bytes(handout_bytes(task, Landmarks(0.5, 0.9)))
    for scored in (load_task(kit.folder / "mine.featdojo"), load_task("diagonal")):
        starter = read_submission(scored.starter, scored.limits)
        history.record(scored, starter, Judge(scored, load_data(scored), sandbox).evaluate(starter))
    for command in ("tasks", "hint ./mytask", "hint mine.featdojo", "history ./mytask --show 1"):
        imports = kit.run(*command.split(), env={"PYTHONPROFILEIMPORTTIME": "1"}).stderr
        names = {line.rpartition("|")[2].strip() for line in imports.splitlines()}
        assert "click" in names and not names & {"numpy", "pandas", "sklearn"}, command


def test_a_workspace_never_lies_in_a_task(own_task, monkeypatch):
    task, beside = load_task(own_task), own_task.with_name("mytask_workspace")
    for here in (own_task.parent, own_task, own_task / "starter"):
        monkeypatch.chdir(here)
        assert choose_folder(task, None).resolve() == beside
    for owner, folder in [(task, own_task / "data"), (load_task("rings"), own_task)]:
        with pytest.raises(FeatdojoError, match="belongs to a task"):
            choose_folder(owner, folder)


def all_files(files):
    for name, content in files.items():
        yield name, content
        if zipfile.is_zipfile(io.BytesIO(content)):
            with zipfile.ZipFile(io.BytesIO(content)) as archive:
                yield from all_files({n: archive.read(n) for n in archive.namelist()})


def test_a_coachs_task_works_on_colab_without_its_secrets(kit, own_task):
    before = sorted(own_task.rglob("*"))
    kit.run("start", "./mytask", env={"LC_ALL": "C", "PYTHONUTF8": "0"})
    assert sorted(own_task.rglob("*")) == before
    folder = kit.folder / "mytask_workspace"
    files = {path.name: path.read_bytes() for path in folder.rglob("*") if path.is_file()}
    for name, content in all_files(files):
        assert b"# CANARY" not in content and "_content" not in name
    assert b"<i>" not in files["statement.html"] and "nö".encode() in files["statement.html"]

    (colab := kit.folder / "colab").mkdir()
    uploads = [str(folder / name) for name in ("featdojo-kit.zip", "mytask.featdojo")]
    first = AS_ON_COLAB.format(uploads=uploads)
    score, package, printed = run_notebook(files["notebook.ipynb"], colab, first)
    assert score == kit.json("score", "./mytask", folder / "notebook.ipynb")["score"]
    if "cannot hide the kit" in printed:
        pytest.skip("the upload is tested with an editable install")
    assert package.startswith(os.path.join(colab, ".kit"))
    assert "scikit-learn" in (colab / ".kit/requirements.txt").read_text(encoding="utf-8")


def test_the_handout_is_asked_for_where_the_kit_is_installed(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    code = setup_code(["featdojo-kit.zip", "mine.featdojo"]).replace("%pip", "#")
    with pytest.raises(AssertionError, match=r"mine\.featdojo must lie beside"):
        exec(code, {})


@pytest.mark.parametrize("name", ["engines", "mangoes", "cube"])
def test_the_starter_notebook_runs(name, tmp_path):
    task = load_task(name)
    notebook = workspace_files(task, task.spec.landmarks)["notebook.ipynb"]
    score, _, _ = run_notebook(notebook, tmp_path)
    assert score == pytest.approx(task.spec.landmarks.baseline, abs=1e-3)


@pytest.mark.parametrize("task", builtin_tasks(), ids=lambda task: task.name)
def test_the_starter_notebook_is_the_starter(task, sandbox):
    files, data = workspace_files(task, task.spec.landmarks), load_data(task)
    assert not re.search(rb"pip install[^\\]*featdojo", files["notebook.ipynb"])
    if data.train.is_table:
        table = pd.read_parquet(io.BytesIO(files["data/X_train.parquet"]))
        pd.testing.assert_frame_equal(table, data.train.X)
    notebook = parse_submission("notebook.ipynb", files["notebook.ipynb"], task.limits)
    assert not notebook.problem
    assert submission_flags(notebook, starter=read_submission(task.starter, task.limits)) == []
    judge = Judge(task, data, sandbox)
    ours, starter = judge.check(notebook), judge.check(read_submission(task.starter, task.limits))
    assert ours.ok and ours.signatures == starter.signatures and ours.warnings == starter.warnings
