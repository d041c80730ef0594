"""Every built-in task is complete, verifies, and keeps its ladder's order whatever the secret."""

import hashlib
import importlib
import os
import re
from itertools import pairwise

import pytest
from made_tasks import divided, make_task, slanted
from sklearn.metrics import roc_auc_score, root_mean_squared_error
from support import SECRET, submission

from featdojo.authoring.verify import verify_task
from featdojo.evaluator.bundled import judge_bundled
from featdojo.evaluator.judge import Judge
from featdojo.evaluator.submission import read_submission
from featdojo.practice.workspace import workspace_files
from featdojo.tasks import builtin_tasks, load_task
from featdojo.tasks.estimators import ESTIMATORS
from featdojo.tasks.spec import DIFFICULTIES
from featdojo.tasks.splits import load_data

TASKS = builtin_tasks()
GENERATED = [task for task in TASKS if not task.spec.practice_only]
SLOW = {"cube", "factory", "ledgers", "signals"}
# Routine solves these, and the blind recipes must go on showing it.
ROUTINE = {"factory": 95, "signals": 85}

# Published scores and editorials stand on these very samples.
FINGERPRINTS = {
    "diagonal": "a28602c6abf2966f",
    "parity": "4b09e42410796744",
    "haystack": "c55898a7daf488bb",
    "rings": "eb2b4eaa92bd6de9",
    "engines": "d47fcbb4d3cced15",
    "mangoes": "2df2b1db1c290018",
    "cube": "928f6952710a7610",
    "factory": "d01883246d47a7e2",
    "signals": "bb0eeee6230c8bed",
    "frogs": "5c28ef8be7bf0a0d",
    "shells": "91fad0bf69037bf7",
    "decks": "81c56d97cda18359",
    "ledgers": "f01019338a86d860",
    "penpals": "6c7af35b563f08aa",
}


def each(tasks):
    return pytest.mark.parametrize("task", tasks, ids=lambda task: task.name)


def solutions(task):
    return [read_submission(path, task.limits) for path in (task.starter, *task.ladder)]


def test_there_is_a_season_of_tasks():
    assert len(TASKS) >= 12
    assert {task.spec.difficulty for task in TASKS} == set(DIFFICULTIES)


@each(TASKS)
def test_it_is_complete(task):
    statement = task.statement.read_text(encoding="utf-8")
    assert statement.startswith(f"# {task.spec.title}\n")
    assert "\n## Rules\n" in statement and "](picture.png)" in statement
    assert (task.folder / "picture.png").read_bytes().startswith(b"\x89PNG")
    assert task.spec.credit if task.spec.practice_only else "generated" in statement.lower()
    hints = (task.folder / "hints.md").read_text(encoding="utf-8")
    assert len(re.findall(r"^## ", hints, re.MULTILINE)) >= 3
    assert task.is_builtin and task.spec.summary and task.spec.landmarks
    assert task.starter.is_file() and task.reference and len(task.ladder) >= 2
    editorial = (task.solutions / "editorial.md").read_text(encoding="utf-8")
    assert all(path.name in editorial for path in task.ladder)


@each(TASKS)
def test_it_verifies(task, sandbox):
    report = verify_task(task, SECRET, sandbox, workspace_files)
    assert report.faults == []
    assert all(warning.check == "noise" and task.spec.practice_only for warning in report.warnings)
    most = 25 if task.spec.difficulty == "olympiad" else 100
    assert ROUTINE.get(task.name, 0) <= max(report.blind.values()) <= most


@each(GENERATED)
def test_its_ladder_rises_under_five_secrets(task, sandbox):
    if task.name in SLOW and not os.environ.get("FEATDOJO_SLOW_TESTS"):
        pytest.skip("it verifies under one secret; set FEATDOJO_SLOW_TESTS=1 for five more")
    for secret in range(5):
        judge = Judge(task, load_data(task, bytes([secret]) * 32), sandbox)
        results = [solution.result for solution in judge_bundled(judge, "score")[0]]
        assert not any(result.sealed.warnings for result in results)
        scores = [result.score for result in results]
        assert all(a < b for a, b in pairwise(map(task.metric.merit, scores))), scores


def fingerprint(task):
    """Of train and validation, whatever the byte order and pandas' way of storing text."""
    digest = hashlib.sha256()
    for split in load_data(task).splits.values():
        columns = [split.X[name].to_numpy() for name in split.X] if split.is_table else [split.X]
        for values in (*columns, split.y):
            is_text = values.dtype.kind == "O"
            digest.update(
                " ".join(values).encode() if is_text else (values + 0.0).astype("<f8").tobytes()
            )
    return digest.hexdigest()[:16]


@each(GENERATED)
def test_its_public_data_never_changes(task):
    assert fingerprint(task) == FINGERPRINTS[task.name]


def test_factory_is_as_hard_as_the_task_that_it_imitates(sandbox):
    task = load_task("factory")
    judge = Judge(task, load_data(task), sandbox)
    starter, *steps, reference = solutions(task)
    low, high = (
        {name: level.validation_score for name, level in judge.evaluate(file).levels.items()}
        for file in (starter, reference)
    )
    assert low == pytest.approx({"depth20": 0.639, "depth4": 0.604}, abs=0.03)
    assert 0.973 <= high["depth20"] < 0.995 and 0.945 <= high["depth4"] < 0.995
    assert len(steps) >= 3
    shapes = [split.X.shape for split in load_data(task, SECRET).splits.values()]
    assert shapes == [(4000, 187, 8), (2000, 187, 8), (4000, 187, 8)]


@pytest.mark.parametrize("name", ESTIMATORS)
def test_every_estimator_scores_as_in_plain_scikit_learn(name, tmp_path, sandbox):
    X, y = slanted(300)
    known = ESTIMATORS[name]
    regression = known.problem == "regression"
    splits = divided(X, X[:, 0] * X[:, 1] if regression else y)
    params = {"random_state": 1} if known.is_random else {}
    level = {"name": "only", "estimator": name, "params": params}
    task = make_task(tmp_path, splits, problem=known.problem, levels=[level])
    result = Judge(task, load_data(task), sandbox).evaluate(submission("def features(X): return X"))

    train, validation = splits["train"], splits["validation"]
    model = getattr(importlib.import_module(known.module), name)(**params).fit(train.X, train.y)
    metric = root_mean_squared_error if regression else roc_auc_score
    assert result.score == metric(validation.y, model.predict(validation.X))
