"""`resample(X, y)` chooses the training rows, and its labels reach nothing else."""

import numpy as np
import pandas as pd
import pytest
from made_tasks import divided, make_task, slanted
from sklearn.metrics import roc_auc_score
from sklearn.tree import DecisionTreeClassifier
from support import SECRET, make_judge, submission

from featdojo.evaluator.judge import Judge
from featdojo.tasks import Level
from featdojo.tasks.splits import load_data

RAW = "import numpy as np\ndef features(X):\n    return X\n"
NEAREST = (Level("nearest", "KNeighborsClassifier", {"n_neighbors": 1}),)


def with_resample(returned):
    return submission(f"{RAW}def resample(X, y):\n    return {returned}\n")


@pytest.mark.parametrize(
    "returned",
    ["X, y", "X[::7], y[::7]", "np.r_[X, X[:, ::-1]], np.r_[y, 1 - y]", "X, y, 1 + 9 * y"],
)
def test_the_score_equals_scikit_learns_on_the_returned_rows(sandbox, returned):
    judge = make_judge(sandbox, on_test=True, allow_resample=True)
    train, test = judge.data.train, judge.data.test
    training = eval(returned, {"np": np, "X": train.X, "y": train.y})
    tree = DecisionTreeClassifier(max_depth=4, random_state=2024).fit(*training)
    result = judge.evaluate(with_resample(returned))
    assert result.levels["depth4"].score == roc_auc_score(test.y, tree.predict(test.X))


def test_tables_and_several_targets_can_be_resampled(sandbox, tmp_path):
    X, _ = slanted()
    levels = [{"name": t, "target": t, "estimator": "LinearRegression"} for t in "ab"]
    settings = {"problem": "regression", "targets": ["a", "b"], "levels": levels}
    splits = divided(pd.DataFrame(X, columns=list("pqr")), X[:, :2] * 3)
    task = make_task(tmp_path, splits, allow_resample=True, **settings)
    judge = Judge(task, load_data(task, SECRET), sandbox)
    twice = "X.iloc[[*range(9)] * 2], y[[*range(9)] * 2] + {}, np.ones(18)"
    assert judge.evaluate(with_resample(twice.format(0))).score == pytest.approx(0, abs=1e-9)
    assert judge.evaluate(with_resample(twice.format(2))).score == pytest.approx(2)


def test_labels_and_scored_rows_never_meet(sandbox):
    code = """
    labels, batches = None, []
    def resample(X, y):
        global labels
        labels = y
        assert all(len(batch) == len(X) and (batch == X).all() for batch in batches)
        return X[:50], y[:50]
    def features(X):
        batches.append(X.copy())
        assert labels is None or len(X) == 50
        return X
    """
    assert make_judge(sandbox, on_test=True, allow_resample=True).evaluate(submission(code)).ok


@pytest.mark.parametrize(
    ("returned", "cause"),
    [
        ("X", "must return (X, y)"),
        ("X, y[:5]", "labels need the shape"),
        ("X[:9], y[:9], [1]", "weights need the shape"),
        ("X[:9], y[:9] + 2", "labels other than"),
        ("X[:9], ['yes'] * 9", "numbers"),
        ("X[:0], y[:0]", "between 1 and"),
        ("X[:151], y[:151]", "allows 150"),
        ("X[:9], y[:9], np.ones(9)", "takes no weights"),
        ("X[:9, :1], y[:9]", "columns"),
    ],
)
def test_a_wrong_answer_is_named(sandbox, returned, cause):
    judge = make_judge(sandbox, allow_resample=True, levels=NEAREST, limits={"rows": 150})
    result = judge.evaluate(with_resample(returned))
    assert result.verdict == "invalid" and cause in result.message


def test_rows_that_the_model_cannot_use_are_the_entrys_fault(sandbox):
    five = (Level("five", "KNeighborsClassifier", {}),)
    judge = make_judge(sandbox, allow_resample=True, levels=five)
    assert judge.evaluate(with_resample("X[:2], y[:2]")).verdict == "invalid"
    weighted = make_judge(sandbox, allow_resample=True)
    assert weighted.evaluate(with_resample("X, y, y - 1.0")).verdict == "invalid"


def test_the_row_limit_holds_without_resample_too(sandbox):
    judge = make_judge(sandbox, allow_resample=True, limits={"rows": 150})
    assert "resample" in judge.evaluate(submission(RAW)).message
    assert judge.evaluate(with_resample("X[:150], y[:150]")).ok


def test_where_it_is_not_allowed_it_is_not_called(sandbox):
    judge = make_judge(sandbox)
    result = judge.evaluate(with_resample("1 / 0"))
    assert result.score == judge.evaluate(submission(RAW)).score and result.warnings
    assert not judge.evaluate(submission(f"{RAW}def resample(signal, n): ...")).warnings
