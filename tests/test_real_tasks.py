"""The rules of real olympiad tasks, each as a task.toml, on small generated data."""

import re

import numpy as np
import pytest
from support import SECRET, submission

from featdojo.authoring.verify import verify_task
from featdojo.evaluator.judge import Judge
from featdojo.evaluator.submission import read_submission
from featdojo.explain.report import explain
from featdojo.practice.workspace import workspace_files
from featdojo.tasks import load_task
from featdojo.tasks.spec import Landmarks
from featdojo.tasks.splits import load_data

TWO, FIVE = "classes = ['a', 'b']\n", "classes = ['a', 'b', 'c', 'd', 'e']\n"
GAP = "X[:, 0] - X[:, 1]"
PROTOTYPES = "def resample(X, y):\n    return X[:150], y[:150]\n"
WEIGHTS = "def resample(X, y):\n    return X, y, 1 + 4 * (X[:, 2] > 0.5)\n"


def level(estimator, params="", name="model", more=""):
    return (
        f"[[levels]]\nname = '{name}'\nestimator = '{estimator}'\nparams = {{{params}}}\n{more}\n"
    )


def case(settings, label, *, shape=(3,), features=f"np.c_[{GAP}, X[:, 2] / 9]", more=""):
    return {"settings": settings, "label": label, "shape": shape, "good": features, "more": more}


TASKS = {
    "save_the_factory": case(
        f"{TWO}metric = 'roc_auc'\n[limits]\nseconds = 300\n"
        + level("DecisionTreeClassifier", "max_depth = 20, random_state = 2024", "deep")
        + level("DecisionTreeClassifier", "max_depth = 4, random_state = 2024", "shallow"),
        f"{GAP} > 0",
        shape=(17, 8),
    ),
    "lost_in_hyperspace": case(
        "problem = 'regression'\ntargets = ['p', 'q', 'r']\n[limits]\nfeatures = 300\n"
        + "".join(
            level("LinearRegression", name=name, more=f"target = '{name}'\nweight = {weight}")
            for name, weight in (("p", 100), ("q", 5), ("r", 0.5))
        ),
        f"np.outer(({GAP}) ** 2, [1, 2, 3]) + rng.normal(0, 0.01, (400, 3))",
        shape=(2, 2, 2, 3),
        features=f"({GAP}) ** 2",
    ),
    "ecg_faults": case(
        f"{FIVE}metric = 'balanced_accuracy'\n[points]\nzero = 0.75\nfull = 0.98\n"
        "[limits]\nfeatures = 4\nseconds = 60\n"
        + level("RandomForestClassifier", "n_estimators = 10, max_depth = 10, random_state = 42"),
        f"np.digitize({GAP}, [-0.4, -0.1, 0.1, 0.4])",
        shape=(150,),
    ),
    "eye_for_features": case(f"{TWO}metric = 'f1'\n" + level("LogisticRegression"), f"{GAP} > 0.2"),
    "data_prototypes": case(
        f"{FIVE}metric = 'accuracy'\nallow_resample = true\n[limits]\nrows = 150\n"
        + level("KNeighborsClassifier", "n_neighbors = 1"),
        f"np.digitize({GAP}, [-0.4, -0.1, 0.1, 0.4])",
        more=PROTOTYPES,
    ),
    "tricy_table": case(
        "problem = 'regression'\nmetric = 'mae'\nallow_resample = true\n"
        + level("HistGradientBoostingRegressor", "max_iter = 20, random_state = 0"),
        f"np.sin(4 * ({GAP})) * 1e-5",
        more=WEIGHTS,
    ),
    "other_classifiers": case(
        f"{FIVE}metric = 'f1_macro'\n" + level("SVC", name="svc") + level("GaussianNB"),
        f"np.digitize({GAP}, [-0.4, -0.1, 0.1, 0.4])",
    ),
}


def written(kit, settings, label, shape, good, more):
    def solution(columns):
        flat = "X = X.reshape(len(X), -1)"
        return f"import numpy as np\ndef features(X):\n    {flat}\n    return {columns}\n{more}"

    kit.write("task/statement.md", "# Generated\n")
    kit.write("task/starter/solution.py", solution("X[:, :1]"))
    kit.write("task/solutions/reference.py", solution(good))
    kit.write(
        "task/generator.py",
        f"""
        import numpy as np
        def generate(split, rng):
            X = rng.random((400, {np.prod(shape)}))
            return X.reshape(400, *{shape}), 1 * ({label})
        """,
    )
    return load_task(kit.write("task/task.toml", f"format = 1\ntitle = 'Real'\n{settings}").parent)


@pytest.mark.parametrize("name", TASKS)
def test_a_real_task_is_verified_scored_and_explained(kit, sandbox, name, monkeypatch):
    task = written(kit, **TASKS[name])
    monkeypatch.setattr("featdojo.authoring.verify.data.check_reproducible", lambda *_: [])  # slow
    report = verify_task(task, SECRET, sandbox, workspace_files)
    assert not report.faults and report.status("noise") == "ok"

    judge, reference = (
        Judge(task, load_data(task), sandbox),
        read_submission(task.reference, task.limits),
    )
    score = judge.evaluate(reference).score
    assert score == report.scores["reference.py"]["validation"]

    explanation = explain(judge, reference, against=read_submission(task.starter, task.limits))
    assert explanation.study.comparison.outcome == "better"
    assert explanation.study.interval.low <= score <= explanation.study.interval.high
    page = re.sub(r"(?s)<style.*?</style>|<[^>]*>", " ", explanation.html())
    statement = workspace_files(task, Landmarks(0.5))["statement.md"].decode()
    assert task.metric.text(score) in page and not re.search(r"\b(nan|inf|None)\b", page)
    assert ("AUC" in page + statement) == (name == "save_the_factory")
    assert ("tree" in page + statement) == (
        name in ("save_the_factory", "ecg_faults", "tricy_table")
    )
    assert ("resample" in statement) == task.spec.allow_resample


def test_every_what_if_uses_the_weights(kit, sandbox):
    """Most training labels are turned around, but count for next to nothing."""
    task = written(
        kit, **case(f"{TWO}allow_resample = true\n" + level("GaussianNB"), "X[:, 0] > 0.5")
    )
    entry = submission("""
        import numpy as np
        def features(X): return X
        def resample(X, y):
            turned = np.arange(len(y)) % 3 > 0
            return X, np.where(turned, 1 - y, y), np.where(turned, 1e-6, 1)
    """)
    [part] = explain(Judge(task, load_data(task), sandbox), entry).study.features
    [(_, curve)], [one] = part.curves, part.levels
    refitted = *curve.validation, part.fewer.trial.after, part.standardised.after, one.regions.score
    assert min(refitted) > 0.8


def test_boosting_takes_gaps_but_no_empty_column(kit, sandbox):
    task = written(kit, **TASKS["tricy_table"])
    judge = Judge(task, load_data(task), sandbox)
    code = "import numpy as np\nfeatures = lambda X: np.where(X < [0, {}, 0], np.nan, X)"
    gappy, empty = (judge.evaluate(submission(code.format(share))) for share in (0.5, 1))
    assert gappy.ok and "Column 1: NaN in every" in empty.message
