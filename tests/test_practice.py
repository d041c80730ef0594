"""Points, the change from earlier runs, the history and hints."""

import contextlib
import sqlite3
from concurrent.futures import ThreadPoolExecutor

import pytest
from support import make_judge, submission

from featdojo.evaluator.bundled import judge_landmarks
from featdojo.practice import hints, history, store
from featdojo.practice.feedback import give_feedback
from featdojo.practice.progress import points
from featdojo.tasks import builtin_tasks, load_task
from featdojo.tasks.spec import Landmarks

RAW = "def features(X):\n    return X\n"
GOOD = "def features(X):  # größer → besser\n    return X[:, 0] - X[:, 1]\n"
WINDOWS = {"FEATDOJO_SANDBOX": "off", "LC_ALL": "C", "PYTHONUTF8": "0", "PYTHONCOERCECLOCALE": "0"}


@pytest.fixture(autouse=True)
def own_home(tmp_path, monkeypatch, sandbox):
    monkeypatch.setenv("FEATDOJO_HOME", str(tmp_path / "home"))
    (tmp_path / "home").mkdir()


def score(judge, code):
    entry = submission(code)
    return give_feedback(judge, entry, judge.evaluate(entry))


def test_the_best_version_comes_back_without_a_sandbox_or_utf8(kit):
    env = {**WINDOWS, "PYTHONIOENCODING": "ascii"}
    good = kit.write("lösung.py", GOOD)
    first = kit.json("score", "diagonal", good, env=env)
    assert {"verdict", "message", "warnings", "isolated", "score", "levels"} < set(first)
    assert (first["run"], first["last"], first["isolated"]) == (1, None, False)
    kit.write("lösung.py", RAW)
    said = kit.run("score", "diagonal", good, env=env).stdout
    assert "Points 0.0" in said and "worse, by more than noise" in said

    kit.write("run_1.py", "mine")
    kit.run("history", "diagonal", "--recover", "best", env=env)
    assert (kit.folder / "run_1_2.py").read_bytes() == GOOD.encode()
    kit.run("history", "diagonal", "--recover", "2", "--to", "run_1.py", status=2)
    assert (kit.folder / "run_1.py").read_bytes() == b"mine"
    assert kit.run("history", "diagonal", "--show", "last").stdout == RAW
    assert "1 to 2" in kit.run("history", "diagonal", "--show", "3", status=2).stderr
    assert "best" in kit.run("history", "diagonal", env=env).stdout
    assert kit.json("history", "diagonal")["best"] == 1

    listed = {task["name"]: task for task in kit.json("tasks")["tasks"]}
    assert (listed["diagonal"]["best_points"], listed["diagonal"]["runs"]) == (first["points"], 2)
    assert listed["rings"]["best_points"] is None
    assert f"{first['points']:.1f}" in kit.run("tasks", env=env).stdout


def test_a_run_is_compared_with_the_last_and_the_best(sandbox):
    judge = make_judge(sandbox)
    score(judge, GOOD)
    score(judge, RAW)
    assert score(judge, "def features(X):\n    1 / 0\n").last is None
    swapped = score(judge, "def features(X):\n    return X[:, ::-1]\n")
    assert (swapped.run, swapped.last.run, swapped.best.run) == (4, 2, 1)
    assert not swapped.last.beyond_noise
    assert swapped.best.beyond_noise and not swapped.best.better
    assert score(judge, "def features(X):\n    return X[:, ::-1]\n") == swapped


def test_a_lower_error_is_better(sandbox):
    judge = make_judge(sandbox, "diabetes")
    score(judge, "def features(X):\n    return X['age']\n")
    best = score(judge, judge.task.reference.read_text(encoding="utf-8"))
    assert best.last.change < 0 and best.last.better and best.points == 100
    assert history.best(judge.task, history.attempts(judge.task)).number == 2


def test_runs_on_other_levels_are_not_compared(sandbox):
    score(make_judge(sandbox), GOOD)
    changed = score(make_judge(sandbox, levels=load_task("diagonal").levels[:1]), RAW)
    assert (changed.run, changed.best) == (2, None)


def test_landmarks_are_never_judged_for_the_sake_of_points(sandbox):
    judge = make_judge(sandbox, landmarks=None)
    assert score(judge, GOOD).points is None
    judge_landmarks(judge)
    assert score(judge, GOOD).points > 90


def test_a_rounded_landmark_still_gives_0_and_100_points():
    task, landmarks = load_task("diagonal"), Landmarks(0.333333, 0.666667)
    assert [points(task, score, landmarks) for score in (1 / 3, 2 / 3, 0.1, 1)] == [0, 100, 0, 100]


def test_simultaneous_runs_are_all_kept(sandbox):
    judge = make_judge(sandbox)
    result = judge.evaluate(submission(RAW))
    versions = [submission(f"{RAW}# {number}") for number in range(12)]
    with ThreadPoolExecutor(4) as pool:
        runs = list(pool.map(lambda code: history.record(judge.task, code, result), versions))
    assert sorted(run.number for run in runs) == list(range(1, 13))
    assert [history.code_of(judge.task, run) for run in runs] == [v.code for v in versions]


def overwrite(old, new):
    store.path().write_bytes(store.path().read_bytes().replace(old, new))


def execute(statement):
    with contextlib.closing(sqlite3.connect(store.path(), isolation_level=None)) as database:
        database.execute(statement)


@pytest.mark.parametrize(
    ("harm", "cause"),
    [
        (lambda: store.path().write_bytes(b"not a database" * 100), "damaged"),
        (lambda: (store.path().unlink(), store.path().mkdir()), "FEATDOJO_HOME"),
        (lambda: execute("PRAGMA user_version = 99"), "newer featdojo"),
        (lambda: execute("UPDATE runs SET predictions = x'c1'"), "damaged"),
        (lambda: execute("UPDATE runs SET score = 'high'"), "damaged"),
        (lambda: execute("UPDATE runs SET time = 'noon'"), "damaged"),
        (lambda: overwrite(b"CREATE TABLE runs", b"CREATE \xffABLE runs"), "damaged"),
    ],
)
def test_trouble_with_the_history_does_not_cost_the_score(sandbox, harm, cause):
    judge = make_judge(sandbox)
    score(judge, RAW)
    harm()
    feedback = score(judge, GOOD)
    assert cause in feedback.history_error and feedback.points > 90


@pytest.mark.parametrize("lock", ["BEGIN EXCLUSIVE", "BEGIN"])
def test_a_history_that_another_program_holds_loses_nothing(sandbox, monkeypatch, lock):
    monkeypatch.setattr(store, "BUSY_SECONDS", 0.01)
    judge = make_judge(sandbox)
    score(judge, RAW)
    with contextlib.closing(sqlite3.connect(store.path(), isolation_level=None)) as other:
        other.execute(lock)
        other.execute("SELECT * FROM runs").fetchall()
        feedback = score(judge, GOOD)
    assert "Close the program" in feedback.history_error and feedback.points > 90
    assert score(judge, GOOD).last.run == 1


def test_a_hint_that_cannot_be_remembered_is_still_the_next_one(kit):
    hints.mark_seen(load_task("diagonal"), 1)
    execute("CREATE TRIGGER no BEFORE INSERT ON hints BEGIN SELECT RAISE(FAIL, 'no'); END")
    assert "Hint 2 of" in kit.run("hint", "diagonal").stdout


def test_commands_work_with_a_home_that_cannot_be_written(kit):
    env = {"FEATDOJO_HOME": str(kit.write("file", "") / "home")}
    result = kit.json("score", "diagonal", kit.write("solution.py", GOOD), env=env)
    assert result["score"] > 0.9 and "FEATDOJO_HOME" in result["history_error"]
    assert "hint diagonal 2" in kit.run("hint", "diagonal", env=env).stdout
    assert "Hint 2 of" in kit.run("hint", "diagonal", "2", env=env).stdout


def test_recovered_code_keeps_the_encoding_that_it_names():
    code = "# coding: latin-1\nNAME = 'größe'\n"
    assert history.as_file(code) == code.encode("latin-1")


def test_hints_come_one_at_a_time_and_end_in_the_editorial(kit):
    *ladder, editorial = hints.read_hints(load_task("diagonal"))
    assert "one at a time" in kit.run("hint", "diagonal", "2", status=2).stderr
    for position, hint in enumerate(ladder):
        said = kit.run("hint", "diagonal", env=WINDOWS).stdout
        assert [other for other in ladder if other.text in said] == [hint]
        assert ("gives the solution away" in said) == (position == len(ladder) - 1)
    assert ladder[0].text in kit.run("hint", "diagonal", "1").stdout
    seen = kit.run("hint", "diagonal", "--seen").stdout
    assert all(hint.text in seen for hint in ladder) and editorial.text not in seen
    assert editorial.text in kit.run("hint", "diagonal").stdout
    assert hints.seen(load_task("rings")) == 0


def test_every_builtin_task_has_hints():
    for task in builtin_tasks():
        *ladder, editorial = hints.read_hints(task)
        assert len(ladder) >= 3 and editorial.is_editorial


def test_check_shows_the_cells_of_a_notebook(kit):
    cells = ["SCALE = 2", "print('scratch')", "def features(X):\\n    return X * SCALE"]
    listed = ", ".join(f'{{"cell_type": "code", "source": "{cell}"}}' for cell in cells)
    kit.write("mine.ipynb", f'{{"nbformat": 4, "cells": [{listed}]}}')
    said = kit.run("check", "diagonal", "mine.ipynb", "--show-code").stdout
    assert "# %% cell 1\nSCALE = 2" in said and "valid" in said
    assert kit.json("check", "diagonal", "mine.ipynb", "--show-code")["code"].strip() in said
