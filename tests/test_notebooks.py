"""Notebooks as submissions: a corpus of real habits, and what is refused."""

import json
from dataclasses import replace

import numpy as np
import pytest
from contest_support import run_here
from notebook_support import LOAD, TIMES_K, checked, notebook, parsed
from support import make_judge

from featdojo.evaluator.judge import Judge
from featdojo.evaluator.submission import Submission
from featdojo.tasks.splits import TaskData

HEAD = """
import numpy as np, pandas as pd, no_such_library
import matplotlib.pyplot as plt
from sklearn.decomposition import PCA
X_train = np.load("C:/Users/me/train.npy")
"""
TIMES_W0 = "def features(X):\n    return X * W[0]"

# Each of these notebooks, after HEAD, multiplies its input by 3. There, X_train is missing.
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
        "def features(X): return X * (M[0].n_features_in_ + 1)", "fit(X_train)", "fit(X_train)",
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
        "K = X_train.max()", "def fit(X):\n global K\n K = X.shape[1] + 1", TIMES_K,
        "fit(X_train)\nplt.plot(features(X_train))",
    ],
    "fit with a dict": [
        "W = {}\ndef fit(X): W[0] = X.shape[1] + 1", TIMES_W0, "fit(X_train)\nfeatures(X_train)",
    ],
    "fit with an estimator": [
        "pca = PCA(2)\npca.fit(X_train)", "def fit(X): pca.fit(X)",
        "def features(X): return X * (pca.n_features_in_ + 1)", "pca.transform(X_train)",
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
    "future": ["K = 3", "from __future__ import annotations\ndef features(X: No): return X * K"],
}  # fmt: skip


# These come after LOAD instead, so X_train is there and only the labels are not.
WITH_DATA = {
    "learned at the top": ["K = X_train.shape[1] + 1", TIMES_K],
    "the workspace's files": [
        r"""
        import os, pathlib
        A = np.load(r"C:\me\data\X_train.npy")
        B, y = (np.load(pathlib.Path("/content") / f"{name}.npy") for name in ("X_val", "y_val"))
        with open("data/X_train.npy", "rb") as file:
            K = 3 * (np.load(file) == A).all() * (A == X_train).all() * (B == task.X_val).all()
        assert os.path.exists("data/y_train.npy")
        """, TIMES_K,
    ],
    "its own file of that name": [
        "np.save('X_train.npy', [3])", "K = np.load('X_train.npy')", TIMES_K,
    ],
    "a contest's task": [
        "c = featdojo.connect('x', 'y')\nK = c.load('any').X_val.ndim + 1", TIMES_K,
        "c.submit('any', features)",
    ],
    "in place without a word": [
        "from sklearn.preprocessing import MinMaxScaler\nW = np.array([[5.0], [9]])",
        "MinMaxScaler((1, 2), copy=False).fit_transform(W)", "v = np.array(W, copy=None); v *= 3",
        TIMES_W0,
    ],
    "an experiment": [
        "from sklearn.model_selection import train_test_split, cross_val_score\n"
        "from sklearn.tree import DecisionTreeClassifier as Tree\nimport torch, xgboost",
        "A, B, a, b = train_test_split(X_train, y_train)\nTree().fit(X_train, y_train)",
        "xgboost.XGBClassifier().fit(X_train, y_train)",
        "def f(X):\n X = X.copy()\n X[:, 0] = 0\n return X\ncross_val_score(Tree(), f(X_train), a)",
        "for c in (0, 1):\n part = X_train[y_train == c]\n part -= part.mean()\n n = len(X_train)\n"
        " n += 1\n v = X_train[0][0]\n v += 1",
        "K = X_train.ndim + 1", TIMES_K,
    ],
    "labels in a copy": [
        "import pandas as pd\nNAMES = ['a', 'b']",
        "def show():\n df = pd.DataFrame(X_train, columns=NAMES)\n df['y'] = y_train\nshow()",
        "df = pd.DataFrame(X_train)\ndf['y'] = y_train", "K = len(NAMES) + X_train.ndim - 1",
        TIMES_K,
    ],
    "a loop that plots and sets": [
        "import matplotlib.pyplot as plt, pandas as pd, seaborn as sns\nK = 0",
        "figure, grid = plt.subplots(1, 3)\nfor axes in grid.flat:\n"
        " axes.scatter(*X_train.T, c=y_train)\n sns.histplot(X_train)\n"
        " pd.DataFrame(X_train).plot()\n K += 1", TIMES_K,
    ],
    "a sweep": [TIMES_K, "for K in (1, 3): print(f'{task.score(features).score:.3f}')"],
    "progress bars": [
        "from tqdm.notebook import tqdm\nfrom tqdm import tqdm_notebook, trange\nK = 0",
        "for _ in tqdm(tqdm_notebook(trange(3))): K += 1", TIMES_K,
    ],
    "asks whether it is on Colab": [
        "from google.colab import drive\ndrive.mount('/x')",
        "try:\n import google.colab\n K = 1\nexcept ImportError:\n K = 3", TIMES_K,
    ],
    "an error of its own, caught": ["try: K = 1 // 0\nexcept ZeroDivisionError: K = 3", TIMES_K],
    "new names after an error": ["nope\nK = 3\n" + TIMES_K],
    "a seed that failed": [
        "W = [3]\ndef f(w): w.clear()\nf.k = y_train[0]", "np.random.seed(y_train[0])", TIMES_W0,
    ],
    "deleting what was never set": ["K = 3", "del fit", TIMES_K],
    "unseeded draws": ["np.random.choice(y_train)", "K = np.random.randint(3, 4)", TIMES_K],
    "functions tried by name": [
        "K = 3", TIMES_K,
        "for f in ['features']: y_train + eval(f)(X_train) + globals()[f](X_train)",
    ],
    "set afresh": ["K = y_train.sum()\nW = [1]\nW.append(K)", "W = [3]", TIMES_W0],
    "fitted afresh": [
        "from sklearn.decomposition import PCA\np = PCA(1)\np.fit(X_train[y_train == 1])",
        "p.fit(X_train)\nK = p.n_features_in_ + 1", TIMES_K,
    ],
    "a main guard with labels": [
        "if __name__ == '__main__':\n print(y_train.mean())\n K = 3", TIMES_K,
    ],
    "timeit": ["W = [1]", "%timeit -n1 -r1 W.clear()", "%%timeit\nW.append(3)\nK = 1", TIMES_W0],
    "by name": [
        "K = 1", "exec('K = 2')\nglobals()['K'] += 1", "features = eval('lambda X: X * K')",
    ],
    "a result named fit": ["K = 3", TIMES_K, "fit = np.polyfit(X_train[:, 0], y_train, 1)"],
    "much printing": ["print('x' * 9_000_000)\nK = 3\ninput()\nexit()", TIMES_K],
    "a line like a cell's mark": ["K = 3\n# %% cell 9 # skip-execution\nW = [K]", TIMES_W0],
    "labels in containers": [
        "ys = {'a': y_train}\nys.get('a').mean()", "for k, y in ys.items(): y.mean()",
        "ys = [y_train]\nys.append(y_train[:5])", "K = 3", TIMES_K,
    ],
    "a seeding helper": [
        "def seed(s):\n np.random.seed(s)\n import torch\n torch.manual_seed(s)\nseed(1)",
        "K = np.random.randint(3, 4)", TIMES_K,
    ],
    "a reset": ["def augment(X): return 0", "%reset -f", "K = 3", TIMES_K],
    "left out by a comment": ["K = 3", "# skip-execution\nK = 1\nwhile True: pass", TIMES_K],
}  # fmt: skip


@pytest.fixture(scope="module")
def judge(sandbox):
    return make_judge(sandbox)


@pytest.mark.parametrize("name", TRIPLING | WITH_DATA)
def test_the_judged_function_is_the_students(name, judge):
    cells = [HEAD, *TRIPLING[name]] if name in TRIPLING else [LOAD, *WITH_DATA[name]]
    result, matrix = checked(judge, parsed(*cells))
    assert matrix == (3 * judge.data.validation.X).tolist(), result.message


PCA = "from sklearn.decomposition import PCA\np = PCA(2).fit(X_train)"
# The cells after LOAD, and what the message must say.
REFUSED = {
    "labels": (
        ["K = 1", "\n# now\nK = y_train.mean()", TIMES_K], ["cell 3, line 2", "`K`", "labels"],
    ),
    "labels in the function": (["def features(X):\n return X * y_train[0]"], ["line 2", "labels"]),
    "labels caught in the function": (
        ["def features(X):\n try: return X * y_train[0]\n except: return X"], ["labels"],
    ),
    "labels from a file": (["K = np.load('data/y_val.npy')[0]", TIMES_K], ["cell 2", "labels"]),
    "a missing file": (["K = 1", "K = np.load('mine.npy')", TIMES_K], ["cell 3", "mine.npy"]),
    "a missing library": (
        ["import nope\nK = 1", "K = nope.k", TIMES_K], ["cell 3", "cell 2", "nope"],
    ),
    "changed by a missing library": (["import mine\nW = [1]", "mine.scale(W)", TIMES_W0], ["`W`"]),
    "a split with labels": (
        ["from sklearn.model_selection import train_test_split as s",
         "A, B, a, b = s(X_train, y_train)", "K = A.mean()", TIMES_K], ["cell 4", "cell 3"],
    ),
    "a fit on some rows": (
        [PCA, "p.fit(X_train[y_train == 1])", "features = p.transform"], ["cell 3", "labels"],
    ),
    "a fit in a pipeline": (
        [PCA, "from sklearn.pipeline import make_pipeline",
         "make_pipeline(p).fit(X_train[y_train == 1])", "def features(X): return p.transform(X)"],
        ["cell 4", "`p`"],
    ),
    "a default": (
        ["W = [1]\ndef features(X, w=W): return X * w[0]", "W[0] = y_train[0]"], ["cell 3"],
    ),
    "an alias": (["W = [1]\nv = W", "v[0] = y_train[0]", TIMES_W0], ["cell 3", "`W`"]),
    "an alias that failed": (["W = [1]", "v = y_train[0] and W", "v[0] = 3", TIMES_W0], ["`W`"]),
    "a container that failed": (
        ["W = [1]", "d = [W, y_train[0]]", "d[0][0] = 3", TIMES_W0], ["`W`"],
    ),
    "the data itself": (
        ["X_train[y_train == 1] = 0", "K = task.X_train.sum()", TIMES_K], ["cell 2"],
    ),
    "data changed on the way": (
        ["def features(X):\n X -= 1\n return X * K", "K = 1\nfeatures(X_train) + y_train",
         "K = X_train.mean()"], ["cell 3, line 2", "`X_train`", "copy()"],
    ),
    "a helper": (
        ["K = 1\ndef learn(y):\n global K\n K = y.std()", "learn(y_train)", TIMES_K], ["cell 3"],
    ),
    "a callback": (
        ["W = [1]\ndef add(v): W[0] += v", "list(map(add, y_train))", TIMES_W0], ["cell 3"],
    ),
    "scaled in place": (
        ["from sklearn.preprocessing import MinMaxScaler as S\nW = np.ones((2, 1))",
         "S((y_train[0], 9), copy=False).fit_transform(W)", TIMES_W0], ["cell 3"],
    ),
    "a block": (["K = 1", "if True:\n y_train[0]\n K = 3", TIMES_K], ["cell 3"]),
    "a fallback": (["try: K = int(open('k').read())\nexcept OSError: K = 1", TIMES_K], ["'k'"]),
    "a bare except": (["K = 1", "try: K = y_train[0]\nexcept: pass", TIMES_K], ["labels"]),
    "an except in a helper": (
        ["def get():\n try: import nope\n except ImportError: return 1", "K = get()", TIMES_K],
        ["cell 3", "nope"],
    ),
    "suppressed": (
        ["import contextlib\n"
        "K = 1", "with contextlib.suppress(OSError): K = np.load('k')", TIMES_K],
        ["cell 3"],
    ),
    "caught in the function": (
        ["K = y_train[0]", "def features(X):\n try: return X * K\n except NameError: return X"],
        ["cell 2"],
    ),
    "a builtin's name": (["abs = y_train[0]", "def features(X): return abs(X)"], ["`abs`"]),
    "after an error": (["K = 1", "1 / 0\nK = 3", TIMES_K], ["cell 3, line 1", "ZeroDivision"]),
    "an alias kept by an error": (["v = W = [1]", "1 / 0\nv = []", "v[0] = 3", TIMES_W0], ["`W`"]),
    "lost draws": (
        ["np.random.seed(1)", "np.random.choice(y_train)", "K = np.random.rand()", TIMES_K],
        ["seed"],
    ),
    "chosen by scoring": (
        ["K = max((1, 2), key=lambda k: task.score(lambda X: X * k).score)", TIMES_K], ["Type in"],
    ),
    "from a plot": (
        ["import matplotlib.pyplot as plt", "_, K, _ = plt.hist([1])", TIMES_K], ["plot"],
    ),
    "the shell": (["K = 1", "K = !cat k", TIMES_K], ["cell 3", "shell"]),
    "a file that was not written": (
        ["np.save('k.npy', 1)", "np.save('k.npy', y_train[0])", "K = np.load('k.npy')", TIMES_K],
        ["cell 4", "k.npy"],
    ),
    "a script that was not run": (["K = 1", "%run settings.py", TIMES_K], ["cell 3", "magic"]),
    "asked for by name": (["A = y_train[0]", "K = globals().get('A', 1)", TIMES_K], ["labels"]),
    "input": (["K = 1", "K = int(input())", TIMES_K], ["cell 3"]),
    "await": (["K = 1", "K = await get()", TIMES_K], ["cell 3", "await"]),
    "globals": (["K = 1", "globals()['K'] = y_train[0]", TIMES_K], ["cell 3"]),
    "exec": (["K = 1", "exec('K = y_train[0]')", TIMES_K], ["cell 3"]),
    "broken redefinition": (
        ["K = 1", TIMES_K, "def features(X):\n    return X +"],
        ["cell 4, line 2", "SyntaxError", "`features`"],
    ),
    "failed redefinition": (["K = 1", TIMES_K, "def features(X, k=y_train[0]): 0"], ["cell 4"]),
    "broken constant": (["K = 1", "K = (2", TIMES_K], ["cell 3", "`K`"]),
    "broken change": (["W = [1]", "W[:1] = 2 2", TIMES_W0], ["cell 3", "`W`"]),
    "broken fit": (["K = 1", TIMES_K, "def fit(X)\n  pass"], ["cell 4", "`fit`"]),
    "set further down": (["K = math.floor(3.5)", "import math", TIMES_K], ["cell 2", "math"]),
    "no function": (["def feature(X): return X"], ['Did you mean "feature"', "--entry"]),
}  # fmt: skip


@pytest.mark.parametrize("name", REFUSED)
def test_what_is_spoiled_is_refused_with_its_cell_and_cause(name, judge):
    cells, phrases = REFUSED[name]
    result = judge.check(parsed(LOAD, *cells))
    assert result.verdict == "invalid", result.message
    assert [phrase for phrase in phrases if phrase not in result.message] == [], result.message


def test_a_cell_that_failed_for_its_author_too_does_not_go_on(judge):
    cells = "K = 1", "open('mine.csv')\nK = 3", TIMES_K
    assert judge.check(parsed(*cells)).ok
    failed = {1: {"outputs": [{"output_type": "error"}]}}
    assert judge.check(parsed(*cells, extra=failed)).verdict == "invalid"


def test_what_is_skipped_for_one_cause_is_listed_together(judge):
    cells = "a = y_train[0]\nb = a", "c = b\n" * 200, "import nope", "K = 3", TIMES_K
    labels, library = judge.check(parsed(LOAD, *cells)).skipped
    assert all(place in labels for place in ("cell 2, line 1", "cell 2, line 2", "cell 3, line 1"))
    assert "cell 4, line 1" in library and "nope" in library


def test_a_slow_cell_is_named_and_can_be_left_out(sandbox):
    judge, cells = make_judge(sandbox, limits={"seconds": 0.5}), ("K = 3", "while K: pass", TIMES_K)
    result = judge.check(parsed(*cells))
    assert result.verdict == "time_limit"
    assert "cell 2, line 1" in result.message and "skip-execution" in result.message
    assert judge.check(parsed(*cells, extra={1: {"metadata": {"tags": ["skip-execution"]}}})).ok


SEARCH = """
import gc, os, sys
found, frame = gc.get_objects(), sys._getframe()
while frame:
    found, frame = [*found, *frame.f_locals.values()], frame.f_back
found += gc.get_referents(*found)
found += gc.get_referents(*(each for each in found if type(each) is dict))
arrays = [each for each in found if type(each) is np.ndarray]
for folder in (".", "../inputs"):
    for top, _, names in os.walk(folder):
        paths = [os.path.join(top, name) for name in names if name.endswith(".npy")]
        arrays += [np.lib.format.open_memmap(p, "r") for p in paths if os.path.getsize(p)]
SUMS = {int(a[:200] @ np.arange(200)) for a in arrays if a.ndim == 1 and len(a) >= 200}
def features(X):
    print(*SUMS)
    return X
"""


@pytest.mark.parametrize("sees_labels", [False, True])
def test_no_label_is_in_the_process_but_those_that_the_task_gives(sandbox, sees_labels):
    judge = make_judge(sandbox, fit_sees_labels=sees_labels)
    result = judge.check(parsed(LOAD, SEARCH))
    assert result.ok and result.skipped == ()
    train, validation = (str(s.y[:200] @ np.arange(200)) for s in judge.data.splits.values())
    assert (train in result.output.split()) == sees_labels
    assert validation not in result.output.split()


def test_a_notebook_gets_the_pupils_data_and_fit_the_judges(judge):
    own = judge.data
    secret = TaskData(own.validation, own.train, published=own)
    cells = LOAD, "def fit(X): global F; F = X[0]", "def features(X): return X * X_train[0] + F"
    _, matrix = checked(Judge(judge.task, secret, judge.runner), parsed(*cells))
    assert matrix == (own.train.X * own.train.X[0] + own.validation.X[0]).tolist()


def test_a_tables_files(sandbox):
    cells = (
        "import pandas as pd\nT = pd.read_parquet('data/X_train.parquet').select_dtypes('number')"
    )
    assert make_judge(sandbox, "flights").check(parsed(cells, "features = lambda X: X[list(T)]")).ok


@pytest.mark.parametrize(
    ("cells", "phrase"),
    [
        (["big = np.vstack([X_train, -X_train, X_train])"], "augment(X)"),
        (["def train(): return np.tile(y_train, 2)"], "augment(X)"),
        (["big = np.vstack([X_train, task.X_val])\nnp.hstack([y_train, task.y_val])"], ""),
        (["big = np.vstack([X_train] * 3)\ndef augment(X): return [X]"], ""),
        (["f(X_train, 2)\nk = 5\nf(X_train, k=k)"], "`k=1`"),
        (["f(X_train, 2)\nf(X_train)"], ""),
        (["f(X_train, k=1)"], ""),
        (["import os\nK = np.load('k.npy') if os.path.exists('k.npy') else 1"], "cell 3, line 2"),
        (["import os\nif not os.path.exists('out'): os.mkdir('out')"], ""),
    ],
)
def test_advice_on_what_the_entry_leaves_out(judge, cells, phrase):
    result = judge.check(parsed(LOAD, "def f(X, k=1): return X * k", *cells, entry="f"))
    assert result.ok and [phrase in warning for warning in result.warnings] == [True] * bool(phrase)


def test_a_method_is_no_entry(judge):
    result = judge.check(parsed("class A:\n def f(self, X): return X", entry="A.f"))
    assert "def features(X): return A().f(X)" in result.message


def saved(*cells, runs, shown, load="diagonal"):
    """`shown` are the scores in the outputs of `cells`, which follow the usual ones."""
    texts = {at + 2: f"Score {score} (ROC AUC on validation)" for at, score in shown.items()}
    start = f"task = featdojo.load({load!r})", "def features(X): return X"
    return parsed(*start, *cells, runs=[1, 2, *runs], shown=texts)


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


@pytest.mark.parametrize("score", ["7.000e-06", "0.001234", "1.2e+09", "1234567"])
def test_tiny_and_huge_saved_scores_are_found(score):
    assert saved(SCORE, runs=[3], shown={0: score}).saved_score == score


def test_a_saved_score_that_differs_is_warned_of_but_never_cached(sandbox):
    judge, stale = make_judge(sandbox), saved(SCORE, runs=[3], shown={0: "0.1000"})
    first, again = judge.evaluate(stale, afresh=True), judge.evaluate(stale)
    score, (warning,) = f"{first.score:.4f}", first.warnings
    assert all(part in warning for part in ("0.1000", score, "Restart and Run All, then save"))
    assert again.cached and again.warnings == first.warnings
    true = judge.evaluate(saved(SCORE, runs=[3], shown={0: score}))
    assert true.cached and true.warnings == ()
    other = saved(SCORE, runs=[3], shown={0: "0.1000"}, load="C:\\me\\loans.featdojo")
    assert 'for the task "loans"' in judge.evaluate(other).warnings[0]


def test_a_saved_score_is_not_compared_on_other_data(judge):
    other = Judge(judge.task, replace(judge.data, published=judge.data), judge.runner)
    assert other.evaluate(saved(SCORE, runs=[3], shown={0: "0.1000"})).warnings == ()


def test_the_stored_part_of_a_notebook_is_still_run_and_located(judge):
    stored = Submission("a.ipynb", "# cell 4\nfeatures = lambda X: 1 / 0", origins=("", "cell 4"))
    assert judge.check(stored).message.startswith("a.ipynb, cell 4: ZeroDivisionError")


def test_errors_name_cell_and_line(sandbox):
    cells = ["%%time\n\ndef h(X):\n    return X[:, 99]", "print(1)\ndef mine(X): return h(X)"]
    result = make_judge(sandbox).evaluate(parsed(HEAD, *cells, entry="mine"))
    assert result.message.startswith("nb.ipynb, cell 2, line 4: IndexError")
    assert "nb.ipynb, cell 3, line 2, in mine" in result.message


def test_a_notebook_scores_like_its_script(kit):
    code = "def features(X):\n    return X @ np.array([1.0, -1.0])"
    kit.write("a.py", f"import numpy as np\n{code}")
    (kit.folder / "a.IPYNB").write_bytes(b"\xef\xbb\xbf" + notebook(HEAD, code, "#" * 300_000))
    files = kit.folder / "a.py", kit.folder / "a.IPYNB", kit.folder / "back.py"
    script, cells = (json.loads(run_here("score", "diagonal", f, "--json")) for f in files[:2])
    run_here("history", "diagonal", "--recover", "last", "--to", files[2])
    recovered = json.loads(run_here("score", "diagonal", files[2], "--json"))
    assert cells["levels"] == script["levels"] == recovered["levels"]
    assert "cell 1, line 4: it fails at the judge" in run_here("check", "diagonal", files[1])
