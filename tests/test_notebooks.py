"""Notebooks as submissions: a corpus of real habits, and what is refused."""

import collections
import contextlib
import copy

import numpy as np
import pytest
from notebook_support import TIMES_K, X, notebook, run, sliced
from support import make_judge

from featdojo.evaluator.notebook.libraries import CHANGING_METHODS

HEAD = """
import numpy as np, pandas as pd, no_such_library
import matplotlib.pyplot as plt
from sklearn.decomposition import PCA
X_train = np.load("C:/Users/me/train.npy")
"""
TIMES_W0 = "def features(X):\n    return X * W[0]"

# Each of these notebooks, after HEAD, multiplies its input by 3.
TRIPLING = {
    "magics": ["%matplotlib inline\n!pip install x \\\n  y\nK = 3\nnp.mean?\nls = !ls", TIMES_K],
    "timed cell": ["%%time\nK = 3", "%%capture out\n" + TIMES_K],
    "timed lines": ["%time a = 1\nK = %time a + 2\n%timeit features(X_train)", TIMES_K],
    "other languages": ["K = 3", "%%bash\nK=4", "%%writefile a.py\nK = 5", TIMES_K],
    "percent in code": ["K = (7\n% 4)\ns = '''\n!a\n%b'''\nK += len(s) - 6", TIMES_K],
    "shell in a block": ["if True:\n    !ls\n    K = 3", TIMES_K],
    "await": ["import asyncio\nawait asyncio.sleep(1)\nK = 3", TIMES_K],
    "semicolons": ["é = 'é'; K = 3; plt.plot(X_train);", TIMES_K],
    "windows line ends": ["K = 3\r\nplt.show()\r\n", TIMES_K],
    "last wins": ["K = X_train.max()", "def features(X): return 0", TIMES_K, "K = 3"],
    "captured default": ["K = 3", "def features(X, k=K): return X * k", "K = X_train.max()"],
    "captured function": [
        "def f(X): return X * 3", "features = f", "def f(X): return X_train",
    ],
    "late helper": ["def features(X): return h(X)", "h = abs", "def h(X): return X * 3"],
    "method": ["W = []", "W.append(3)", "plt.plot(X_train * W)", TIMES_W0],
    "list from a string": ["W = '1'.split()", "W.insert(0, 3)", TIMES_W0],
    "array from brackets": ["W = np.r_[1, 2]", "W.fill(3)", TIMES_W0],
    "a table of results": [
        "K = np.int8(3)", TIMES_K, "low = np.inf\nlow -= X_train.min()",
        "rows = [{'f': features, 'score': np.nan}]\nrows[0]['score'] = X_train.sum()",
    ],
    "bound method": ["W = []\nadd = W.append", "add(3)", TIMES_W0],
    "locals named like globals": [
        "out = X_train * 2",
        "def features(X):\n for i in range(3):\n  if i: out += X\n  else: out = +X\n return out",
    ],
    "numbers taken from a list": [
        "W = [3]\ndef h(X, w):\n w -= 1\n return X * w", "plt.plot(h(X_train, W[0]))",
        "for w in W: w += len(X_train)", TIMES_W0,
    ],
    "fit with a dict of estimators": [
        "M = {}\ndef fit(X): M[0] = PCA(1).fit(X)",
        "def features(X): return X * M[0].n_features_in_", "fit(X_train)", "fit(X_train)",
    ],
    "item": ["W = np.ones(2)", "W[0] = 3", "print(W.dot(X_train))", TIMES_W0],
    "alias": ["W = [1]", "v = W", "v[0] = 3", "v = X_train\nv[0] = 0", TIMES_W0],
    "view": ["W = np.ones(2)", "v = W.reshape(1, 2)", "v *= 3", TIMES_W0],
    "container": ["W = [1]", "d = {'w': W}", "for v in d.values(): v[0] = 3", TIMES_W0],
    "out": ["W = np.ones(2)", "np.multiply(W, 3, out=W)", TIMES_W0],
    "out without its name": ["W = np.full(2, 9)", "np.clip(W, 0, 3, W)", TIMES_W0],
    "in place by a variable": [
        "W, yes = pd.Series([np.nan]), True", "W.fillna(3, inplace=yes)", TIMES_W0,
    ],
    "shuffled by a generator": [
        "W = [1, 3]\nrng = np.random.default_rng(3)", "rng.shuffle(W)", TIMES_W0,
    ],
    "functions as keys": [
        "def f(X): return X * K", "ALL = {f: 'f'}", "K = 3",
        "def features(X): return sum(g(X) for g in ALL)",
    ],
    "a loop over pairs": ["for i, K in enumerate([[3]]): pass", "plt.plot(X_train, K)", TIMES_K],
    "drawn by another library": ["import seaborn\nW = [3]", "seaborn.histplot(W)", TIMES_W0],
    "loop": ["for i in X_train: plt.plot(i)", "K = 0\nfor i in range(3): K += i", TIMES_K],
    "call sets a global": ["K = 1", "def up():\n global K\n K += 1", "up()", "up()", TIMES_K],
    "call changes one argument": [
        "W, V = [1], [2]\ndef put(a, b): a[0] = b[0] + 1", "put(W, V)\nput(X_train, V)",
        "def features(X): return X * (W[0] + V[0] - 2)",
    ],
    "called by a library": ["W = []\ndef add(v): W.append(v)", "list(map(add, [3]))", TIMES_W0],
    "registry": [
        "ALL = []\ndef register(f):\n ALL.append(f)\n return f", "K = 3",
        "@register\ndef a(X): return X * K", "def features(X): return sum(f(X) for f in ALL)",
    ],
    "decorator": [
        "import functools\ndef times(k):\n def deco(f):\n  @functools.wraps(f)\n"
        "  def g(X): return f(X) * k\n  return g\n return deco",
        "K = 3", "@times(\n K)\ndef features(X): return X", "K = 9",
    ],
    "class": [
        "class C:\n k = 1\n def more(self): self.k += STEP\n"
        " @property\n def v(self): return self.k",
        "STEP = 2\nc = C()", "c.more()", "STEP = 5\nK = c.v", TIMES_K,
    ],
    "class attribute": ["class C: k = 1", "C.k = 3", "def features(X): return X * C.k"],
    "closure": [
        "def make():\n k = 2\n def up():\n  nonlocal k\n  k += 1\n return up, lambda X: X * k",
        "up, features = make()", "up()",
    ],
    "star": ["from fastai import *\nfrom math import *", "K = floor(pi)", TIMES_K],
    "star over a builtin": ["from numpy import *", "def features(X): return X * sum([[1], [2]])"],
    "submodule": ["import xml.dom\nimport xml", "K = xml.dom.Node.TEXT_NODE", TIMES_K],
    "seed": [
        "np.random.seed(5)\nnp.random.choice(len(X_train))", "np.random.seed(0)",
        "np.random.randint(9)", "K = np.random.randint(9) + 3", "np.random.shuffle(X_train)",
        TIMES_K,
    ],
    "generator": ["it = iter([1, 3])", "next(it)", "K = next(it)", TIMES_K],
    "fit with global": [
        "K = X_train.max()", "def fit(X):\n global K\n K = X.shape[1]", TIMES_K,
        "fit(X_train)\nplt.plot(features(X_train))",
    ],
    "fit with a dict": [
        "W = {}\ndef fit(X): W[0] = X.shape[1]", TIMES_W0, "fit(X_train)\nfeatures(X_train)",
    ],
    "fit with an estimator": [
        "pca = PCA(2)\npca.fit(X_train)", "def fit(X): pca.fit(X)",
        "def features(X): return X * pca.n_features_in_", "pca.transform(X_train)",
    ],
    "pipeline": [
        "from sklearn.pipeline import make_pipeline\n"
        "from sklearn.preprocessing import FunctionTransformer", "def f(X): return X * K",
        "features = make_pipeline(FunctionTransformer(f))", "K = 3",
        "F = features.fit_transform(X_train)\nF[0] = 1",
    ],
    "own transformer": [
        "from sklearn.base import TransformerMixin\nclass T(TransformerMixin):\n"
        " def fit(self, X):\n  self.k_ = K\n  return self\n"
        " def transform(self, X): return X * self.k_",
        "features = T()", "K = 3", "features.fit(X_train).transform(X_train)",
    ],
    "partial": [
        "from functools import partial\ndef f(X, a): return X * a * K",
        "features = partial(f, a=1)", "K = 3",
    ],
    "names reused for results": [
        "def fit(X):\n global K\n K = 3", TIMES_K,
        "features = features(X_train)\nfit = PCA().fit(features)\naugment = True",
    ],
    "scoring in the notebook": [
        "import featdojo\ntask = featdojo.load('factory')\nK = 3\nNAMES = ['a']",
        "def features(X): return X * K * len(NAMES)", "best = {'k': K, 'names': NAMES}",
        "best['score'] = task.score(features)\ndf = pd.DataFrame(features(X_train), columns=NAMES)",
        "df['y'] = task.y_train\nfrom sklearn.tree import DecisionTreeClassifier as T\nT().fit(df)",
    ],
    "broken scratch": ["K = 3", "plt.plot(K, lw=", "def g(:\n  K = 4", "1 / 0\nnope()", TIMES_K],
    "broken, then mended": ["def features(X:", "K = 3", TIMES_K],
    "broken scratch with an import": [
        "import numpy as np\nplt.plot(X_train", "def features(X): return np.abs(X) * 3",
    ],
    "a training helper named fit": [
        "K = 3", TIMES_K, "def fit(model, X, y): return model.fit(features(X_train), y)",
    ],
    "display": ["def features(X):\n display(X.shape)\n return X * 3"],
    "a trial with a harmless switch": [
        "K = 3\ndef features(X, show=False): return X * K", "features(X_train, show=True)",
    ],
    "a switch beside a trial": [
        "p = PCA(1)\ndef fit(X): p.fit(X)\ndef features(X, k=3): return X * k * p.n_components_",
        "for k in (1, 2): features(X_train, k), fit(X_train)",
    ],
    "main guard": ["K = 1\nif __name__ == '__main__':\n    K = 3", TIMES_K],
    "import further down": ["K = math.floor(3.5)", "import math", TIMES_K],
    "future": ["K = 3", "from __future__ import annotations\ndef features(X: No): return X * K"],
}  # fmt: skip


@pytest.mark.parametrize("name", TRIPLING)
def test_the_slice_is_the_students_function(name):
    submission = sliced(HEAD, *TRIPLING[name])
    assert submission.problem == ""
    assert run(submission.code).tolist() == (3 * X).tolist()


# The cells after HEAD, and what the message must say.
REFUSED = {
    "fitted outside": (
        ["pca = PCA(2)", "\n# now\npca.fit(X_train)", "def features(X): return pca.transform(X)"],
        ["cell 3, line 2", "`pca`", "cell 1, line 4", "numpy.load", "def fit(X):", "global pca"],
    ),
    "a fitted model's method": (
        ["pca = PCA(2)", "pca.fit(X_train)", "features = pca.transform"], ["cell 3", "def fit(X)"],
    ),
    "a fitted model as a default": (
        ["p = PCA(2)", "p.fit(X_train)", "def features(X, p=p): return p.transform(X)"], ["cell 3"],
    ),
    "counted over the data": (
        ["W = []\ndef count(row): W.append(1)", "X_train.apply(count)", TIMES_W0], ["cell 3"],
    ),
    "the task's data": (
        ["import featdojo\nt = featdojo.load('x')", "K = t.X_train.std()", TIMES_K],
        ["cell 3, line 1", "featdojo.load", "global K"],
    ),
    "through an alias": (["W = [1]\nv = W", "v[0] = X_train[0]", TIMES_W0], ["cell 3", "`W`"]),
    "through a call": (
        ["def learn(X):\n global K\n K = X.std()", "K = 1\nlearn(X_train)", TIMES_K],
        ["cell 3, line 2"],
    ),
    "left by a trial run": (
        ["def fit(X):\n global m\n m = X.std()", "fit(X_train)", "K = m", TIMES_K],
        ["cell 4, line 1"],
    ),
    "learned behind a switch": (
        ["K = 1\ndef features(X, train=False):\n global K\n if train: K = X.std()\n return X * K",
         "features(X_train, True)"],
        ["cell 3", "`K`", "def fit(X):"],
    ),
    "fitted behind a switch": (
        ["p = PCA(2)\ndef features(X, train=False):\n if train: p.fit(X)\n return p.transform(X)",
         "features(X_train, train=True)"],
        ["cell 3", "`p`", "def fit(X):"],
    ),
    "a block": (["if True:\n K = 3\n print(X_train)", TIMES_K], ["set it outside"]),
    "a sweep": ([TIMES_K, "for K in (1, 2): features(X_train)"], ["1: this statement sets `K`"]),
    "a helper's name reused": (
        ["f = abs\ndef features(X): return f(X)", "with open('a') as f: pass"], ["another name"],
    ),
    "the wrong X": (
        ["def features(X):\n return X_train"],
        ["cell 2, line 2: this line uses `X_train`", "in place of `X_train`", "learned"],
    ),
    "chosen by scoring": (
        ["K = max((1, 2), key=lambda k: X_train.task.score(make(k)))", TIMES_K], ["type it in"],
    ),
    "fit without global": (
        ["def fit(X): K = X.std()", "K = X_train.std()", TIMES_K], ["Add `global K`", "cell 3"],
    ),
    "the width": (["n = X_train.shape[1]", "K = np.hanning(n)", TIMES_K], ["from `X.shape`"]),
    "column names": (["K = [c for c in X_train.columns if c]", TIMES_K], ["`X.columns`"]),
    "learned column names": (
        ["D = pd.get_dummies(X_train)", "K = D.columns", TIMES_K], ["def fit(X):"],
    ),
    "more than the width": (["K = X_train.sum() / X_train.shape[1]", TIMES_K], ["def fit(X):"]),
    "a fallback": (["try: K = int(open('k').read())\nexcept OSError: K = 1", TIMES_K], ["`open`"]),
    "the shell": (["K = 1", "K = !cat k", TIMES_K], ["cell 3", "shell"]),
    "another file": (["%run helpers.py", TIMES_K], ["cell 2", "another file"]),
    "await": (["K = await get()", TIMES_K], ["cell 2", "await"]),
    "exec": (["K = 1", "exec('K = 2')", TIMES_K], ["cell 3", "exec"]),
    "globals": (["K = 1", "globals()['K'] = 2", TIMES_K], ["cell 3", "globals"]),
    "globals updated": (["K = 1", "globals().update(K=2)", TIMES_K], ["cell 3", "globals"]),
    "eval inside": (["K = 1", "def features(X):\n return eval('X * K')"], ["cell 3, line 2"]),
    "broken redefinition": (
        ["K = 1", TIMES_K, "def features(X):\n    return X +"],
        ["cell 4, line 2", "SyntaxError", "`features`"],
    ),
    "broken constant": (["K = 1", "K = (2", TIMES_K], ["cell 3", "`K`"]),
    "broken change": (["W = [1]", "W[:1] = 2 2", TIMES_W0], ["cell 3", "`W`"]),
    "broken fit": (["K = 1", TIMES_K, "def fit(X)\n  pass"], ["cell 4", "`fit`"]),
    "set further down": (["K = a + 1", "a = 1", TIMES_K], ["cell 2, line 1", "cell 3, line 1"]),
    "no function": (["def feature(X): return X"], ['Did you mean "feature"', "--entry"]),
}  # fmt: skip


@pytest.mark.parametrize("name", REFUSED)
def test_what_cannot_come_along_is_named(name):
    cells, phrases = REFUSED[name]
    problem = sliced(HEAD, *cells).problem
    assert [phrase for phrase in phrases if phrase not in problem] == [], problem


def test_cells_that_ran_out_of_order_are_refused_only_if_it_matters():
    assert "was run later" in sliced("K = 1", "K = 3", TIMES_K, runs=[9, 2, 3]).problem
    assert sliced("K = 3", "K = 3", TIMES_K, runs=[9, 2, 3]).problem == ""
    assert sliced("a = 1", "K = 3 * a", TIMES_K, runs=[9, 5, 1]).problem == ""
    assert sliced("K = 1", "K = 3", TIMES_K, "restarted = 1", runs=[9, 2, 3, 3]).problem == ""


def test_a_value_that_came_from_a_cell_below_is_refused():
    cells = "a = 1", "K = 3 * a", "a = 2", TIMES_K
    assert "got it from cell 3" in sliced(*cells, runs=[1, 9, 3, 4]).problem
    assert sliced(*cells, runs=[1, 2, 9, 4]).problem == ""


def test_a_cell_that_was_skipped_is_refused_only_if_it_matters():
    for skipped in ("K = 5", "if K: K += 1", "def augment(X): return [X]"):
        problem = sliced("K = 3", skipped, TIMES_K, runs=[1, None, 2]).problem
        assert problem.startswith("cell 2, line 1 has not been run")
    assert sliced("K = 3", "K = 3\nprint(K)", TIMES_K, runs=[1, None, 2]).problem == ""
    assert sliced("a = 1", "K = 3", TIMES_K, runs=[1, None, 2]).problem == ""
    assert "K = 5" in sliced("K = 3", TIMES_K, "K = 5", runs=[1, 2, None]).code


# As IPython 7 (Colab) and 9 draw it, and after an error that pandas has handled.
@pytest.mark.parametrize(
    "traceback",
    [
        ["\x1b[0;32m----> 2\x1b[0;31m \x1b[0mnope\x1b[0m\x1b[0;34m(\x1b[0m)\x1b[0m\n"],
        ["Cell In[2], line 2\n\x1b[32m----> \x1b[39m\x1b[32m2\x1b[39m \x1b[43mnope\x1b[49m()"],
        ["-> 3805 return loc", "KeyError  Traceback (most recent call last)", "----> 2 nope()"],
    ],
)
def test_a_cell_that_failed_counts_up_to_its_error(traceback):
    def problem(cell):
        return sliced("K = 3", cell, TIMES_K, runs=[1, 2, 3], tracebacks={1: traceback}).problem

    assert problem("a = 1\nnope()\nK = 5").startswith("cell 2, line 3 has not been run")
    assert problem("a = 1\nnope()\nK = 5").count("failed at line 2") == 1
    assert problem("K = 5\nnope()\na = 1") == problem("a = 1\nmended = 1\nK = 5") == ""


def test_a_line_that_failed_is_not_said_to_be_unrun():
    cells, failed = ("W = [1, 3]", "W.remove(1)", TIMES_W0), {1: ["----> 1 W.remove(1)"]}
    assert "line 1 failed" in sliced(*cells, runs=[1, 3, 4], tracebacks=failed).problem


def saved(*cells, runs, shown, load="diagonal"):
    """`shown` are the scores in the outputs of `cells`, which follow the usual ones."""
    texts = {at + 2: f"Score {score} (ROC AUC on validation)" for at, score in shown.items()}
    start = f"task = featdojo.load({load!r})", "def features(X): return X"
    return sliced(*start, *cells, runs=[1, 2, *runs], shown=texts)


SCORE = "task.score(features)"


@pytest.mark.parametrize(
    ("cells", "runs", "expected"),
    [
        ([SCORE, f"print({SCORE})"], [3, 4], "0.2000"),
        ([SCORE, SCORE], [4, 3], "0.1000"),
        ([SCORE, SCORE], [9, 2], "0.2000"),  # after a restart
        ([SCORE, "task.score(other)"], [3, 4], "0.1000"),
        ([SCORE, f"{SCORE}\ntask.score(other)"], [3, 4], ""),
        ([SCORE, f"for K in (1, 2): best = {SCORE}\nbest"], [3, 4], ""),
    ],
)
def test_the_last_saved_score_of_the_entry_is_found(cells, runs, expected):
    assert saved(*cells, runs=runs, shown={0: "0.1000", 1: "0.2000"}).saved_score == expected


def test_a_saved_score_that_differs_is_warned_of_but_never_cached(sandbox):
    judge, stale = make_judge(sandbox), saved(SCORE, runs=[3], shown={0: "0.1000"})
    first, again = judge.evaluate(stale, afresh=True), judge.evaluate(stale)
    score, (warning,) = f"{first.score:.4f}", first.warnings
    assert all(part in warning for part in ("0.1000", score, "Restart and Run All, then save"))
    assert again.cached and again.warnings == first.warnings
    true = judge.evaluate(saved(SCORE, runs=[3], shown={0: score}, load="renamed.featdojo"))
    assert true.cached and true.warnings == ()
    other = saved(SCORE, runs=[3], shown={0: "0.1000"}, load="C:\\me\\loans.featdojo")
    assert 'for the task "loans"' in judge.evaluate(other).warnings[0]


def test_an_unknown_modules_call_is_kept_if_it_is_there_for_its_effect():
    code = sliced("import mine\nW = [1]", "mine.scale(W)\nsize = mine.size(W)", TIMES_W0).code
    assert "mine.scale" in code and "mine.size" not in code


@pytest.mark.parametrize(
    "value",
    [[2, 1], {0: 1}, {0, 1}, collections.deque([2, 1]), collections.Counter([0]), np.array([2, 1])],
    ids=lambda value: type(value).__name__,
)
def test_every_method_that_changes_its_object_is_known(value):
    changing = set()
    for name in {n for n in dir(value) if n[0] != "_"} - {"dump", "tofile", "tostring"}:
        for arguments in ((), (0,), ([5],), ({5: 5},), (0, 5)):
            tried = copy.copy(value)
            with contextlib.suppress(Exception):
                getattr(tried, name)(*arguments)
            changing |= {name} if repr(tried) != repr(value) else set()
    assert changing and changing <= CHANGING_METHODS


def test_a_change_that_a_later_run_undid_is_refused():
    assert "changes `W`" in sliced("W = [1]", "W[0] = 3", TIMES_W0, runs=[9, 2, 3]).problem
    cells = "W = {}", "W[0] = 1", "W[0] = 3", TIMES_W0
    assert "changes `W`" in sliced(*cells, runs=[1, 9, 3, 4]).problem
    assert sliced("W = {}", "W[1] = 1", "W[0] = 3", TIMES_W0, runs=[1, 9, 3, 4]).problem == ""


def test_a_fit_with_labels_is_kept_if_it_learns():
    for body in ("global W; W = y", "W[0] = y[0]"):
        assert "def fit" in sliced("W = [1]", f"def fit(X, y): {body}", TIMES_W0).code


def test_a_fit_with_labels_may_be_tried_out():
    cells = "p = PCA()\ndef fit(X, y): p.fit(X, y)", "fit(X_train, 1)", "features = lambda X: p"
    assert sliced(HEAD, *cells).problem == ""


def test_errors_name_cell_and_line(sandbox):
    cells = ["%%time\n\ndef h(X):\n    return X[:, 99]", "print(1)\ndef mine(X): return h(X)"]
    result = make_judge(sandbox).evaluate(sliced(HEAD, *cells, entry="mine"))
    assert result.message.startswith("nb.ipynb, cell 2, line 4: IndexError")
    assert "nb.ipynb, cell 3, line 2, in mine" in result.message


def test_a_notebook_scores_like_its_script(kit):
    code = "def features(X):\n    return X @ np.array([1.0, -1.0])"
    kit.write("a.py", f"import numpy as np\n{code}")
    (kit.folder / "a.IPYNB").write_bytes(b"\xef\xbb\xbf" + notebook(HEAD, code, "#" * 300_000))
    script, cells = (kit.json("score", "diagonal", name) for name in ("a.py", "a.IPYNB"))
    assert cells["levels"] == script["levels"]
