"""Unchanged entries are not judged again, and a changed one never gets an old score."""

from dataclasses import replace

import numpy as np
import pytest
from support import make_judge, submission

from featdojo.evaluator import cache
from featdojo.evaluator.judge import Judge
from featdojo.tasks import Level
from featdojo.tasks.storage import Split

CODE = submission("features = abs\ndef gap(X):\n return X[:, 0] - X[:, 1]")


@pytest.fixture(autouse=True)
def own_home(tmp_path, monkeypatch):
    monkeypatch.setenv("FEATDOJO_HOME", str(tmp_path))


def test_equal_code_is_judged_once_and_messages_name_each_file(sandbox):
    judge = make_judge(sandbox)
    first, second = judge.evaluate(CODE), judge.evaluate(replace(CODE, filename="copy.py"))
    assert (first.cached, second.cached) == (False, True)
    assert first.to_json() | {"cached": True} == second.to_json()
    judge.evaluate(submission("1 / 0", "ana.py"))
    again = judge.evaluate(submission("1 / 0", "ben.py"))
    assert (
        again.cached and again.message.startswith("ben.py, line 1") and "ana" not in again.message
    )


def test_any_change_is_judged_afresh(sandbox, portable, monkeypatch):
    judge = make_judge(sandbox)
    judge.evaluate(CODE)
    train = judge.data.train
    one_label_flipped = Split(train.X, np.r_[1 - train.y[:1], train.y[1:]])
    stump = Level("depth4", "DecisionTreeClassifier", {"max_depth": 1, "random_state": 0})
    changed = [
        judge.evaluate(replace(CODE, code=CODE.code + " + 1")),
        judge.evaluate(replace(CODE, entry="gap")),
        make_judge(sandbox, limits={"features": 1}).evaluate(CODE),
        make_judge(sandbox, levels=(stump,)).evaluate(CODE),
        make_judge(sandbox, on_test=True).evaluate(CODE),
        Judge(judge.task, replace(judge.data, train=one_label_flipped), sandbox).evaluate(CODE),
    ]
    if sandbox.isolation.works:
        changed.append(make_judge(portable).evaluate(CODE))
    assert judge.evaluate(CODE).cached
    monkeypatch.setitem(cache.versions(), "scikit-learn", "0.1")
    changed.append(judge.evaluate(CODE))
    assert not any(result.cached for result in changed)


@pytest.mark.parametrize(
    ("code", "verdict"), [("bytearray(10**15)", "memory_limit"), ("import not_yet_there", "error")]
)
def test_what_depends_on_the_machine_is_not_kept(sandbox, code, verdict):
    results = [make_judge(sandbox).evaluate(submission(code)) for _ in range(2)]
    assert [(r.verdict, r.cached) for r in results] == [(verdict, False)] * 2


def test_a_newly_installed_library_starts_afresh(kit):
    entry = kit.write("a.py", "features = abs")
    environment = {
        "PYTHONPATH": str(kit.write("site-packages/old-1.dist-info/METADATA", "").parents[1])
    }
    seen = [kit.json("score", "diagonal", entry, env=environment)["cached"] for _ in range(2)]
    kit.write("site-packages/new-1.dist-info/METADATA", "")
    assert [*seen, kit.json("score", "diagonal", entry, env=environment)["cached"]] == [
        False,
        True,
        False,
    ]


@pytest.mark.parametrize("damage", [lambda b: b[:-9], lambda b: b[:400] + b"\0\1" + b[402:]])
def test_a_damaged_cache_changes_no_score(sandbox, tmp_path, damage):
    before = make_judge(sandbox).evaluate(CODE)
    for path in (tmp_path / "cache").glob("*/*"):
        path.write_bytes(damage(path.read_bytes()))
    after = make_judge(sandbox).evaluate(CODE)
    assert (after.cached, after.score) == (False, before.score)


def test_a_home_that_cannot_be_written_still_scores(sandbox, tmp_path):
    (tmp_path / "cache").touch()
    assert make_judge(sandbox).evaluate(CODE).ok
