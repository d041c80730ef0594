"""`featdojo score --watch`, with the ways in which editors save."""

import json
import os
import signal
import subprocess
import sys
import threading

import psutil
import pytest
from support import make_judge, wait_until

from featdojo.practice import watch
from featdojo.practice.watch import Notice, Watcher

pytestmark = pytest.mark.usefixtures("own_home")


@pytest.fixture
def own_home(tmp_path, monkeypatch, sandbox):
    monkeypatch.setenv("FEATDOJO_HOME", str(tmp_path / "home"))


def columns(count):
    return f"def features(X):  # größe\n    return X[:, [0] * {count}]\n"


def width(event):
    return event.result.levels["depth4"].features


def scored(events):
    return next(event for event in events if not isinstance(event, Notice))


def later(action):
    threading.Timer(0.3, action).start()


@pytest.fixture
def watched(kit, sandbox):
    path = kit.write("solution.py", columns(1))
    events = iter(Watcher(make_judge(sandbox), path))
    assert width(scored(events)) == 1
    yield path, events
    events.close()


def test_saves_in_place_and_by_rename_are_scored(kit, watched):
    path, events = watched
    kit.write("solution.py", columns(2))
    assert width(scored(events)) == 2
    kit.write("solution.py~", columns(3)).replace(path)
    assert width(scored(events)) == 3


def test_a_save_that_changes_nothing_is_not_scored(kit, watched):
    kit.write("solution.py", columns(1))
    later(lambda: kit.write("solution.py", columns(2)))
    assert width(scored(watched[1])) == 2


@pytest.mark.parametrize("half", [None, "", "def features(X"])
def test_a_half_written_or_briefly_missing_file_goes_unmentioned(kit, watched, monkeypatch, half):
    monkeypatch.setattr(watch, "SETTLE_SECONDS", 60)
    monkeypatch.setattr(watch, "SLOW_SECONDS", 60)
    path, events = watched
    path.unlink() if half is None else kit.write("solution.py", half)
    later(lambda: kit.write("solution.py", columns(2)))
    assert width(next(events)) == 2


def test_watching_goes_on_after_a_failure_and_a_lost_file(kit, watched):
    path, events = watched
    kit.write("solution.py", "def features(X):\n    return 1 / 0\n")
    assert "line 2" in scored(events).result.message
    path.unlink()
    assert "Waiting" in next(events).text
    kit.write("solution.py", columns(2))
    assert width(scored(events)) == 2


@pytest.mark.skipif(sys.platform == "win32", reason="Ctrl-C cannot be sent to one process")
@pytest.mark.parametrize("sandboxed", ["on", "off"])
def test_a_save_ends_an_endless_run_and_ctrl_c_leaves_nothing_behind(kit, sandboxed):
    endless = "def features(X):\n    while True:\n        pass\n"
    kit.write("solution.py", endless)
    (temp := kit.folder / "temp").mkdir()
    env = {"FEATDOJO_SANDBOX": sandboxed, "LC_ALL": "C", "PYTHONUTF8": "0", "TMPDIR": str(temp)}
    with psutil.Popen(
        kit.command("score", "diagonal", "solution.py", "--watch", "--json"),
        cwd=kit.folder,
        env={**os.environ, **env},
        stdout=subprocess.PIPE,
        stderr=subprocess.PIPE,
        encoding="ascii",
        preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL),
    ) as process:
        try:
            assert any("Still scoring" in line for line in process.stderr)
            for run in (1, 2):
                kit.write("solution.py", columns(run))
                result = json.loads(process.stdout.readline())
                assert (result["run"], result["levels"]["depth4"]["features"]) == (run, run)
            assert result["last"]["run"] == 1
            kit.write("solution.py", endless)
            assert any("Still scoring" in line for line in process.stderr)
            family = process.children(recursive=True)
        finally:
            process.send_signal(signal.SIGINT)
        output, errors = process.communicate(timeout=60)
    assert (process.returncode, output, errors.strip()) == (130, "", "Stopped.")
    assert family and not list(temp.iterdir())
    wait_until(lambda: not any(member.is_running() for member in family))
