"""The submission contract, and scores that equal plain scikit-learn's."""

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from sklearn.decomposition import PCA
from sklearn.linear_model import LinearRegression
from sklearn.metrics import roc_auc_score, root_mean_squared_error
from sklearn.tree import DecisionTreeClassifier
from support import altered, make_judge, submission

from featdojo.evaluator.judge import Judge
from featdojo.evaluator.scoring import metric_score
from featdojo.tasks import Level, load_task
from featdojo.tasks.splits import TaskData
from featdojo.tasks.storage import Split

HEADER = "import numpy as np, pandas as pd\n"


@pytest.fixture(scope="module")
def judge(sandbox):
    return make_judge(sandbox)


def plain_scores(train, y_train, held_out, y_held_out):
    trees = {f"depth{d}": DecisionTreeClassifier(max_depth=d, random_state=2024) for d in (4, 20)}
    return {
        name: roc_auc_score(y_held_out, tree.fit(train, y_train).predict(held_out))
        for name, tree in trees.items()
    }


def level_scores(result):
    assert result.ok, result.message
    return {name: level.score for name, level in result.levels.items()}


EXPRESSIONS = [
    "X",
    "X[:, ::-1]",
    "np.asfortranarray(X)",
    "X.astype(np.float32) * 1.1",
    "(X * 1e17).astype(np.int64) + 1",
    "X > 0",
    "1 + X * 1e-6",
    "np.c_[X[:, 0] - X[:, 1], X ** 2]",
    "pd.DataFrame({'a': X[:, 0], 'b': (X[:, 1] * 9).astype(int), 'c': X[:, 1] > 0})",
    "(X * 3).round().tolist()",
]
cases = given(seed=st.integers(0, 2**32), expression=st.sampled_from(EXPRESSIONS))


def random_data(seed, label):
    rng = np.random.default_rng(seed)
    width = rng.integers(2, 7)
    inputs = [rng.normal(size=(rng.integers(60, 300), width)) for _ in range(3)]
    return TaskData(*(Split(X, label(X[:, 0] - X[:, 1] + rng.normal(size=len(X)))) for X in inputs))


def both_ways(sandbox, task, data, expression):
    code = f"{HEADER}def features(X):\n    return {expression}\n"
    exec(code, scope := {})
    matrices = [scope["features"](split.X.copy()) for split in (data.train, data.test)]
    return Judge(task, data, sandbox).evaluate(submission(code)), *matrices


@cases
def test_tree_scores_equal_scikit_learns_to_the_last_bit(sandbox, seed, expression):
    data = random_data(seed, lambda signal: (signal > 0).astype(int))
    result, train, test = both_ways(sandbox, load_task("diagonal"), data, expression)
    expected = plain_scores(train, data.train.y, test, data.test.y)
    assert level_scores(result) == expected
    assert result.score == np.mean(list(expected.values()))


@cases
def test_linear_scores_equal_scikit_learns_to_the_last_bit(sandbox, seed, expression):
    data = random_data(seed, lambda signal: signal)
    levels = (Level("line", "LinearRegression"),)
    task = altered(load_task("diagonal"), problem="regression", metric="rmse", levels=levels)
    result, train, test = both_ways(sandbox, task, data, expression)
    predicted = LinearRegression().fit(train, data.train.y).predict(test)
    assert result.score == root_mean_squared_error(data.test.y, predicted)


@pytest.mark.parametrize(
    ("expression", "name"),
    [
        ("d", "column 0"),
        ("d[:, None]", "column 0"),
        ("d > 0", "column 0"),
        ("d.astype('>f8')", "column 0"),
        ("d.astype(np.longdouble)", "column 0"),
        ("d.astype(object)", "column 0"),
        ("np.matrix(d).T", "column 0"),
        ("list(d)", "column 0"),
        ("[(v,) for v in d]", "column 0"),
        ("[None if v < 0 else v for v in d]", "column 0"),
        ("np.where(d < 0, np.nan, d)", "column 0"),
        ("pd.Series(d)", "column 0"),
        ("pd.DataFrame(d)", "column 0"),
        ("scipy.sparse.csr_matrix(d[:, None])", "column 0"),
        ("scipy.sparse.coo_array(d[:, None])", "column 0"),
        ("pd.Series(d, name='gap')", "gap"),
        ("pd.DataFrame({'gap': d}, index=np.arange(len(d))[::-1])", "gap"),
        ("pd.DataFrame({'gap': pd.array(d > 0, dtype='boolean')})", "gap"),
        ("pd.DataFrame({'gap': pd.Series(d).astype('Float64').where(d > 0)})", "gap"),
        ("pd.DataFrame({'gap': pd.Categorical((d > 0) * 1)})", "gap"),
        ("pd.DataFrame({('a', 'b'): d})", "a b"),
        ("{'gap': d}", "gap"),
        ("{'gap': pd.Series(d).astype('Float64').where(d > 0)}", "gap"),
        ("{'größe 差': list(d)}", "größe 差"),
        ("[{'gap': v} for v in d]", "gap"),
        ("np.rec.fromarrays([d], names='gap')", "gap"),
    ],
)
def test_every_return_type(judge, expression, name):
    code = f"{HEADER}import scipy.sparse\ndef features(X):\n d = X[:, 0] - X[:, 1]\n return "
    result = judge.evaluate(submission(code + expression))
    assert (result.score, result.warnings) == (1.0, ()), result.message
    assert list(result.levels["depth4"].importances) == [name]


def test_calls_come_in_order_each_with_its_own_copy(sandbox):
    judge = make_judge(sandbox, on_test=True)
    first = [float(split.X[0, 0]) for split in judge.data.splits.values()]
    result = judge.evaluate(
        submission(f"""
        EXPECTED = [("fit", {first[0]}), ("augment", {first[0]}), ("features", {first[0]}),
                    ("features", {first[0]}), ("features", {first[0]}), ("features", {first[1]}),
                    ("features", {first[2]})]
        def note(name, X):
            if EXPECTED:
                assert (name, X[0, 0]) == EXPECTED.pop(0)
        def fit(X):
            note("fit", X)
            X[:] = 0
        def augment(X):
            note("augment", X)
            return [X, X[:]]
        def features(X):
            note("features", X)
            X[:, 0] -= X[:, 1]
            return X[:, 0]
        """)
    )
    assert result.ok and result.score > 0.99, result


def test_probes_cannot_change_a_score(sandbox):
    judge = make_judge(sandbox, on_test=True)
    counting = """
        calls = 0
        def features(X):
            global calls
            calls += 1
            if calls > 3:
                raise RuntimeError("only three calls were expected")
            return X
        """
    result = judge.evaluate(submission(counting))
    assert result.score == judge.evaluate(submission("features = lambda X: X")).score


def test_features_are_computed_once_unless_they_ask_for_the_level(judge):
    once = judge.evaluate(submission("def features(X, k=2):\n print(len(X), k)\n return X"))
    assert once.output == "1000 2\n1000 2\n"
    code = "def features(X, level):\n return X[:, 0] - X[:, 1] if level == 'depth4' else X"
    split = judge.evaluate(submission(code))
    assert level_scores(split) == {"depth4": 1.0, "depth20": once.levels["depth20"].score}
    assert [level.features for level in split.levels.values()] == [1, 2]


@pytest.mark.parametrize("copies", ["[X + 0.1, X * 2]", "(c for c in [X + 0.1, X * 2])"])
def test_augmented_rows_follow_the_originals_with_their_labels(judge, copies):
    code = f"""
        from sklearn.decomposition import PCA
        features = PCA(2)
        def augment(X):
            return {copies}
        """
    train, validation = judge.data.train, judge.data.validation
    pca = PCA(2).fit(train.X)
    rows = np.vstack([pca.transform(X) for X in (train.X, train.X + 0.1, train.X * 2)])
    expected = plain_scores(rows, np.tile(train.y, 3), pca.transform(validation.X), validation.y)
    result = judge.evaluate(submission(code))
    assert level_scores(result) == expected
    assert set(result.levels["depth4"].importances) <= {"pca0", "pca1"}


@pytest.mark.parametrize(
    "code",
    [
        "def fit(X, y):\n assert y.shape == (1000,)\ndef features(X):\n return X",
        "from sklearn.feature_selection import SelectKBest\nfeatures = SelectKBest(k=1)",
    ],
)
def test_labels_come_only_where_the_task_says_so(sandbox, judge, code):
    assert make_judge(sandbox, fit_sees_labels=True).evaluate(submission(code)).ok
    refused = judge.evaluate(submission(code))
    assert not refused.ok and "no labels" in refused.message


def test_a_table_arrives_as_a_dataframe(sandbox):
    def split(hours):
        table = pd.DataFrame({"at": pd.to_datetime(hours, unit="h"), "kind": ["a", None] * 24})
        return Split(table, (hours % 24 > 11).astype(int))

    data = TaskData(split(np.arange(48)), split(np.arange(48, 96)))
    code = "def features(X):\n X['at'] = X['at'].dt.hour\n return X[['at']]"
    assert Judge(load_task("diagonal"), data, sandbox).evaluate(submission(code)).score == 1.0


def test_named_columns_are_aligned_between_splits(judge):
    code = """
        calls = 0
        def features(X):
            global calls
            calls += 1
            columns = [("gap", X[:, 0] - X[:, 1]), ("sum", X.sum(axis=1))]
            return dict(columns if calls % 2 else columns[::-1])
        """
    result = judge.evaluate(submission(code))
    assert (result.score, result.warnings) == (1.0, ())


@pytest.mark.parametrize(
    "body",
    [
        "np.c_[X, np.random.rand(len(X)), [random.random() for _ in X]]",
        "X @ UNSEEDED",
        "{name: X[:, len(name) % 2] for name in set('a bb ccc dddd e ff g hh'.split())}",
    ],
)
def test_a_run_repeats_exactly_with_and_without_the_sandbox(judge, portable, body):
    code = submission(
        f"{HEADER}import random\nUNSEEDED = np.random.default_rng().normal(size=(2, 3))\n"
        f"def features(X):\n return {body}"
    )
    here, there = judge.evaluate(code), make_judge(portable).evaluate(code)
    assert here.ok and here.levels == there.levels and not there.isolated


def test_main_guard_dataclasses_and_the_feature_library(judge):
    code = """
        from __future__ import annotations
        import dataclasses, inspect, pickle
        from featdojo.features import differences

        @dataclasses.dataclass
        class Settings:
            scale: float = 1.0

        from scipy.stats import *  # it has a function named fit
        augment = "a variable, not a function"

        def features(X):
            assert pickle.loads(pickle.dumps(Settings())) == Settings()
            assert "differences" in inspect.getsource(features)
            return differences(X)

        if __name__ == "__main__":
            raise RuntimeError
        """
    assert judge.evaluate(submission(code)).score == 1.0


@given(st.lists(st.integers(0, 3000), min_size=4, max_size=4), st.sampled_from([bool, int, float]))
def test_the_metric_is_roc_auc_score_to_the_last_bit(counts, kind):
    truth = np.repeat([0, 0, 1, 1, 0, 1], [*counts, 1, 1]).astype(kind)
    predicted = np.repeat([0, 1, 0, 1, 1, 1], [*counts, 1, 1]).astype(kind)
    for guess in (predicted, np.zeros_like(truth), np.ones_like(truth)):
        assert metric_score(load_task("diagonal").spec, truth, guess) == roc_auc_score(truth, guess)
