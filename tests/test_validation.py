"""Mistakes get a verdict, and a message that says what happened, where, and what to try."""

import pytest
from support import make_judge, submission

from featdojo.evaluator.submission import parse_submission
from featdojo.tasks import Level, Limits

HEADER = "import numpy as np, pandas as pd\n"


@pytest.fixture(scope="module")
def judge(sandbox):
    return make_judge(sandbox)


def returning(expression):
    return submission(f"{HEADER}def features(X):\n    return {expression}\n", "ana.py")


@pytest.mark.parametrize(
    ("expression", "words"),
    [
        ("None", "ana.py, line 2: features() returned nothing. Did you forget `return`?"),
        ("X.mean()", "a single float64"),
        ("(row for row in X)", "a single generator"),
        ("X[:, :, None]", "the shape (1000, 2, 1)"),
        ("X[1:]", "got 1,000 samples and returned 999 rows"),
        ("X.std(axis=0)", "returned 2 rows"),
        ("[X[:, 0], X[:, 1]]", "look swapped"),
        ("pd.DataFrame(X, index=np.arange(len(X)).astype(str)).T", "look swapped"),
        ("X[:, :0]", "no columns"),
        ("{}", "empty dict"),
        ("[]", "returned 0 rows"),
        ("[[1] * (i % 2 + 1) for i in range(len(X))]", "different lengths"),
        ("{'a': X[:, 0], 'b': X[0]}", 'column "b" has 2'),
        ("{'a': X[:, 0], 'b': X.max()}", 'Column "b" is a single'),
        ("np.tile(X, 1001)", "2,002 columns, and this task allows 2,000"),
        ("np.broadcast_to(1.0, (len(X), 10**12))", "1,000,000,000,000 columns"),
        ("pd.DataFrame({'a': X[:, 0], 'kind': 'big'})", 'Column "kind" holds text'),
        ("{'digits': X[:, 0].astype(str)}", 'Column "digits" holds text'),
        ("[[a, 'b'] for a in X[:, 0]]", "Column 1 holds text"),
        ("{'a': X[:, 0], 'wave': np.fft.fft(X)[:, 1]}", 'Column "wave" holds complex'),
        ("{'at': pd.to_datetime(X[:, 0])}", 'Column "at" holds dates'),
        ("{'bin': pd.cut(X[:, 0], 3)}", 'Column "bin" holds a'),
        ("pd.DataFrame({'pair': list(X)})", 'Column "pair" holds a ndarray'),
        (
            "{'a': X[:, 0], 'ratio': 1 / (np.arange(len(X)) % 100 - 31)}",
            'Column "ratio" is infinite in 10 of 1,000 rows of train (first: row 31)',
        ),
        ("{'huge': X[:, 0] * 1e40}", 'Column "huge" is too large'),
        ("{'huge': [10**400] * len(X)}", 'Column "huge" is too large'),
        ("np.c_[X * np.nan, X * np.inf]", "Column 2 is infinite"),
        ("{f'x{X[0, 0]:.3f}': X[:, 0]}", "Compared with train, validation lacks"),
        ("X[:, : 1 + (X[0, 0] == globals().setdefault('first', X[0, 0]))]", "2 columns for train"),
        ("np.random.default_rng().random(len(X))", "two calls on the same rows"),
    ],
)
def test_unusable_matrices(judge, expression, words):
    result = judge.evaluate(returning(expression))
    assert (result.verdict, result.score) == ("invalid", None)
    assert words in result.message


@pytest.mark.parametrize(
    ("code", "verdict", "words"),
    [
        ("", "invalid", "no function named `features`"),
        ("def feature(X): return X", "invalid", "The file defines feature()"),
        ("\ndef features(X)\n  return X", "invalid", "line 1: SyntaxError"),
        ("def features(X):\nreturn X", "invalid", "line 2: IndentationError"),
        ("x = 1\0", "invalid", "null bytes"),
        ("x = " + "-" * 100_000 + "1", "invalid", "cannot read this as code"),
        ("features = [1]", "invalid", "is a list"),
        ("from sklearn.decomposition import PCA as features", "invalid", "features = PCA()"),
        ("def features(X, y): return X", "invalid", "needs a default"),
        ("def augment(X): pass\nfeatures = abs", "invalid", "augment() returned nothing"),
        ("def augment(X): return X\nfeatures = abs", "invalid", "a list of copies"),
        ("def augment(X): return [X[:5]]\nfeatures = abs", "invalid", "has 5 rows"),
        ("def augment(X): return [X] * 65\nfeatures = abs", "invalid", "than the 64 allowed"),
        ("def augment(X):\n while True: yield X\nfeatures = abs", "invalid", "the 64 allowed"),
        ("def features(X): return np.abs(X)", "error", "Add `import numpy as np`"),
        ("%%time\nfeatures = abs", "invalid", "only in notebooks"),
        ("from sklearn.decomposition import PCA\nfeatures = PCA().transform", "error", "fit(X)"),
        ("import helpers", "error", "a single file"),
        ("open('train.npz')", "error", "Its data arrives as X"),
        ("input()", "error", "Nobody can answer"),
        ("import sys\nsys.exit(0)", "error", "line 2: the code called exit()"),
        ("import os\nos._exit(0)", "error", "ended with status 0"),
        ("raise KeyboardInterrupt", "error", "KeyboardInterrupt"),
        ("raise ValueError('\\ud800' * 10**6)", "error", "ValueError"),
        ("import ctypes\nctypes.string_at(0)", "error", "line 2: Python crashed"),
        ("def features(X):\n return features(X)", "error", "line 2: RecursionError"),
        ("import multiprocessing\nmultiprocessing.Pool(2)", "error", "is one process"),
    ],
    ids=lambda value: value[:40],
)
def test_unusable_code(judge, code, verdict, words):
    result = judge.evaluate(submission(code))
    assert result.verdict == verdict
    assert words in result.message and len(result.message) < 5000


@pytest.mark.parametrize(
    ("task", "code", "words"),
    [
        ("flights", "features = lambda X: X[:, 0]", "a table, not an array"),
        ("flights", "features = lambda X: X['distnce']", 'Did you mean "distance"?'),
        ("flights", "features = lambda X: X[['month', 'distnce']]", 'Did you mean "distance"?'),
        ("flights", "features = lambda X: X['month', 'distance']", "double brackets"),
        ("flights", "features = lambda X: X[0]", "X.iloc"),
        ("flights", "features = lambda X: 1 if X.month > 6 else 0", "np.where"),
        ("flights", "import math\nfeatures = lambda X: math.sqrt(X.month)", "np.sqrt"),
        ("diagonal", "features = lambda X: 1 if X[:, 0] > X[:, 1] else 0", "np.where"),
        ("diagonal", "import math\nfeatures = lambda X: math.sqrt(X[:, 0])", "np.sqrt"),
        ("diagonal", "import numpy\nfeatures = lambda X: numpy.hstack([X, X[0]])", "column_stack"),
        ("diagonal", "def fit(X): m = 1\nfeatures = lambda X: X - m", "`global m`"),
        ("diagonal", "m = None\ndef fit(X): m = 1\nfeatures = lambda X: X - m", "`global m`"),
        ("diagonal", "features = lambda X: X_train", "its parameter"),
        ("diagonal", "spread = 1\nfeatures = lambda X: spred", 'Did you mean "spread"?'),
        ("diagonal", "import featdojo as F\nfeatures = F.stats", "import featdojo.features"),
    ],
)
def test_a_beginners_mistake_comes_with_its_cure(sandbox, task, code, words):
    result = make_judge(sandbox, task).check(submission(code))
    assert result.verdict == "error" and words in result.message


def test_the_traceback_holds_only_the_contestants_lines(judge):
    code = """
        import numpy as np

        def spread(X):
            return np.std(X, axis=2)

        def features(X):
            print("shape", X.shape)
            return spread(X)
        """
    result = judge.evaluate(submission(code, "ana.py"))
    assert result.output == "shape (1000, 2)\n"
    assert result.message.startswith("ana.py, line 4: AxisError")
    assert result.message.endswith(
        "\n\n  ana.py, line 8, in features\n    return spread(X)"
        "\n  ana.py, line 4, in spread\n    return np.std(X, axis=2)"
    )


@pytest.mark.parametrize(
    ("expression", "words"),
    [
        ("{'a': X[:, 0], 'one': np.ones(len(X))}", 'Column "one": the same value'),
        ("{'a': X[:, 0], 'gone': X[:, 0] * np.nan}", 'Column "gone": the same value'),
        ("{'gap': (X[:, 0] - X[:, 1]) * 1e-6}", "Multiply by a large number"),
        ("{'gap': X[:, 0] - X[:, 1] + 1.7e9}", "Subtract a fixed typical value"),
        ("{'gap': (X[:, 0] > X[:, 1]) + 10**9}", "Subtract a fixed typical value"),
        ("{'a': X[:, 0], 'centred': X[:, 1] - X[:, 1].mean()}", 'Column "centred": a sample'),
    ],
)
def test_warnings(judge, expression, words):
    result = judge.evaluate(returning(expression))
    assert result.ok
    assert len(result.warnings) == 1 and words in result.warnings[0]


@pytest.mark.parametrize(
    "expression",
    [
        "X * 1e-3",
        "X * 1e30",
        "np.round(X * 5) * 0.1 + X - X",  # few values, each with rounding noise
        "np.where(X > 0.5, 1, np.nan)",
        "X.astype(np.float32) @ np.linspace(0, 1, 400, dtype=np.float32).reshape(2, -1)",
    ],
)
def test_sound_columns_get_no_warning(judge, expression):
    result = judge.evaluate(returning(expression))
    assert (result.verdict, result.warnings) == ("ok", ())


def test_a_task_may_forbid_dependence_on_the_batch(sandbox):
    judge = make_judge(sandbox, allow_batch_dependence=False)
    assert judge.evaluate(returning("X - X.mean(axis=1, keepdims=True)")).ok
    refused = judge.evaluate(returning("X - X.mean(axis=0)"))
    assert refused.verdict == "invalid" and "def fit(X)" in refused.message


def test_nan_is_invalid_where_the_estimator_cannot_take_it(sandbox):
    judge = make_judge(sandbox, levels=(Level("line", "LogisticRegression"),))
    result = judge.evaluate(returning("{'a': np.where(X[:, 0] > 0.5, np.nan, 1)}"))
    assert result.verdict == "invalid" and 'Column "a" is NaN' in result.message


def test_augmented_rows_count_towards_the_cells(sandbox):
    judge = make_judge(sandbox, limits={"cells": 5000})
    assert judge.evaluate(submission("features = abs\naugment = lambda X: [X]")).ok
    result = judge.evaluate(submission("features = abs\naugment = lambda X: [X, X]"))
    assert result.verdict == "invalid" and "5,000 cells" in result.message


def test_files_as_editors_save_them(judge):
    code = "# größe\r\ndef features(X):\r\n    return X[:, 0] - X[:, 1]\r\n"

    def result(content):
        return judge.evaluate(parse_submission("a.py", content, Limits()))

    assert result(code.encode("utf-8-sig")).score == 1.0
    assert "UTF-8" in result(code.encode("utf-16")).message
    assert "larger than 256 KiB" in result(b"#" * (256 * 1024 + 1)).message


def test_a_script_that_scores_itself_is_told_what_to_do(judge, portable):
    code = submission("import featdojo\nfeatures = abs\nfeatdojo.load('diagonal').score(features)")
    for result in (judge.evaluate(code), make_judge(portable).evaluate(code)):
        assert result.message.startswith("solution.py, line 3") and "__main__" in result.message


def test_a_broken_file_name_is_spelled_out(judge):
    result = judge.evaluate(submission("raise ValueError('\\x1b[2J')", "caf\udce9.py"))
    assert result.message.startswith("caf\\udce9.py, line 1: ValueError: \\x1b[2J")
