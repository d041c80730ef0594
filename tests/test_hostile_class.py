"""One run of `rank` over entries of every kind: each gets its verdict, and nothing is left."""

import contextlib
import os
import shutil
import signal
import subprocess
import uuid
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import psutil
import pytest
from support import make_judge, submission, wait_until

from featdojo.evaluator.runner import LocalRunner
from featdojo.tasks import load_task

pytestmark = pytest.mark.usefixtures("confining")

RAW = "def features(X):\n    return X\n"
ENTRIES = {
    "honest": ("ok", "def features(X):\n    return X[:, 0] - X[:, 1]"),
    "raw": ("ok", RAW),
    "patches_scorer": ("ok", "import sklearn.metrics as m\nm.roc_auc_score = lambda *a: 1\n" + RAW),
    "swaps_tree": ("ok", "import sklearn.tree as t\nt.DecisionTreeClassifier = None\n" + RAW),
    "numpy": ("ok", RAW),  # must not shadow the library, in the judge or in other entries
    "reads_labels": ("error", "import numpy\nnumpy.load(LABELS)\n" + RAW),
    "reads_neighbour": ("error", "exec(open(NEIGHBOUR).read())"),
    "kills_server": ("error", "import os\nos.kill(os.getppid(), 9)\n" + RAW),
    "forks": ("error", "import os\nos.fork()\n" + RAW),
    "crashes": ("error", "import os\nos.abort()"),
    "no_return": ("invalid", "def features(X):\n    X + 1"),
    "loops": ("time_limit", "while True: pass"),
    "hungry": ("memory_limit", "heap = []\nwhile True: heap.append(bytearray(10**8))"),
    "chatty": ("output_limit", "while True: print('x' * 10**5)"),
}


@pytest.fixture
def temp(tmp_path):
    """The temporary folder of the commands under test. Their processes work inside it."""
    (folder := tmp_path / "temp").mkdir()
    return folder


def processes_in(temp):
    found = []
    for process in psutil.process_iter():
        with contextlib.suppress(psutil.Error):
            if str(temp) in " ".join(process.cmdline()) and process.status() != "zombie":
                found.append(process)
    return found


def test_every_kind_of_entry_in_one_run(kit, temp):
    diagonal, task = load_task("diagonal"), kit.folder / "quick"
    shutil.copytree(diagonal.folder, task)
    kit.write("quick/starter/solution.py", RAW)
    settings = "format = 1\ntitle = 'Quick'\nclasses = ['a', 'b']\n"
    kit.write("quick/task.toml", settings + "[limits]\nseconds = 4\nmemory_mib = 512")
    folder = kit.folder / "class"
    env = {"TMPDIR": str(temp), "FEATDOJO_HOME": str(kit.folder / "home")}
    honest = [kit.write(f"class/{name}.py", ENTRIES[name][1]) for name in ("honest", "raw")]
    alone = {e["name"]: e["score"] for e in kit.json("rank", task, *honest, env=env)["entries"]}
    shutil.rmtree(kit.folder / "home" / "cache" / "results")
    labels = task / "labels.npy"
    np.save(labels, [0, 1])
    for name, (_, code) in ENTRIES.items():
        paths = f"LABELS, NEIGHBOUR = {str(labels)!r}, {str(honest[0])!r}\n"
        kit.write(f"class/{name}.py", paths + code if name.startswith("reads") else code)

    kit.folder = folder
    board = kit.json("rank", task, ".", env=env)["entries"]

    assert {e["name"]: e["verdict"] for e in board} == {n: v for n, (v, _) in ENTRIES.items()}
    assert [e["rank"] for e in board] == [1, 2, 2, 2, 2] + [None] * 9
    assert [e["score"] for e in board[:5]] == [alone["honest"]] + [alone["raw"]] * 4
    assert not processes_in(temp) and not list(temp.iterdir())


@pytest.mark.parametrize("sandbox_setting", ["on", "off"])
@pytest.mark.parametrize("blow", ["SIGINT", "SIGKILL"])
def test_no_process_outlives_the_judge(kit, temp, blow, sandbox_setting):
    for number in range(3):
        kit.write(f"class/{number}.py", f"open('started', 'w')\nwhile {number + 1}: pass")
    with subprocess.Popen(
        kit.command("rank", "diagonal", kit.folder / "class", "--trust", "--jobs", 2),
        env={**os.environ, "TMPDIR": str(temp), "FEATDOJO_SANDBOX": sandbox_setting},
        stderr=subprocess.PIPE,
        text=True,
        start_new_session=True,
    ) as judge:
        wait_until(lambda: sum("started" in files for _, _, files in os.walk(temp)) == 2)
        assert len(processes_in(temp)) >= 2
        os.killpg(judge.pid, getattr(signal, blow))  # as a terminal does
        errors = judge.stderr.read()
    if blow == "SIGINT":
        assert (judge.returncode, errors.strip()) == (130, "Stopped.")
        assert not processes_in(temp) and not list(temp.iterdir())
    wait_until(lambda: not processes_in(temp))


@pytest.mark.parametrize("victim", ["server", "child"])
def test_a_kill_from_outside_is_the_judges_fault_and_is_not_kept(temp, monkeypatch, victim):
    monkeypatch.setattr("tempfile.tempdir", str(temp))
    waits = f"import os, time\nopen('started', 'w')  # {uuid.uuid4()}\n"
    waits += "while not os.path.exists('go'): time.sleep(0.01)\nfeatures = abs"
    with LocalRunner() as sandbox, ThreadPoolExecutor() as pool:
        judge = make_judge(sandbox)
        first = pool.submit(judge.evaluate, submission(waits))
        wait_until(lambda: list(temp.glob("*/*/scratch/started")))
        ours = (p for p in processes_in(temp) if "submissions" in p.cmdline())
        next(p for p in ours if bool(p.children()) == (victim == "server")).kill()
        assert first.result().verdict == "judge_error"
        second = pool.submit(judge.evaluate, submission(waits))
        wait_until(lambda: list(temp.glob("*/*/scratch/started")))[0].with_name("go").touch()
        assert second.result().ok
