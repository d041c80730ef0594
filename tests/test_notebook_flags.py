"""Flags read what a notebook's features depend on, and not its author's experiments."""

import json

import pytest
from contest_support import run_here
from notebook_support import LOAD, notebook, parsed

from featdojo.contest import submissions
from featdojo.evaluator.notebook.listing import Cell, Stop, join
from featdojo.evaluator.submission import Submission
from featdojo.leaderboard.flags import submission_flags

HEAD = f"""{LOAD}
import sys, joblib
from sklearn.decomposition import PCA
from sklearn.tree import DecisionTreeClassifier as Tree
COLAB = "google.colab" in sys.modules
SEED, W = 0, []
pca = PCA(2, random_state=SEED).fit(X_train)
def features(X):
    X = X.copy()
    X[0] += len(W)
    return pca.transform(X)
"""
TABLE = str([n * 7919 % 1009 for n in range(300)])
MODEL = "Tree().fit(X_train, X_train[:, 0] > 0)"
EXPERIMENTS = {
    "plain": ["tree = Tree(random_state=SEED)\nF = features(X_train)", "tree.fit(F, y_train)"],
    "saved": ["tree = Tree().fit(X_train, y_train)", "joblib.dump(tree, 'tree')"],
    "a helper": [
        "def evaluate(f, X, y):\n A = X_train[:9]\n return Tree().fit(f(X), y)",
        "evaluate(features, X_train, y_train)",
    ],
    "with the judge's fit": [
        "def fit(X): pca.fit(X)", "def run():\n fit(X_train)\n Tree().fit(X_train, y_train)\nrun()",
    ],
    "a method": [
        "class S:\n def f(self, X): return X\n def test(self): Tree().fit(X_train, y_train)",
        "s = S()\ns.test()\ndef features(X): return s.f(X)",
    ],
    "a result named fit": ["fit = Tree().fit(features(X_train), y_train)"],
    "a helper named fit": ["def fit(X, y, depth): return Tree(max_depth=depth).fit(X, y)"],
    "a loader": [
        "def load(s): return np.load(f'data/X_{s}.npy'), np.load(f'data/y_{s}.npy')",
        "A, b = load('train')\ndef run(p, X, y): Tree().fit(p.transform(X), y)", "run(pca, A, b)",
    ],
    "its own files": [
        "A, b = joblib.load('C:/mine')\ndef run(p, X, y): Tree().fit(p.transform(X), y)",
        "run(pca, A, b)",
    ],
    "a loop variable in common": [
        "for i in range(3): W.append(i)",
        "for i in (1, 2): Tree(max_depth=i).fit(X_train, y_train)",
    ],
    "a name used again": ["W = Tree()\nW.fit(X_train, y_train)", "W = []"],
    "an older version": [f"def features(X): return {MODEL}.apply(X)", "def features(X): return X"],
    "a table of results": [f"RESULTS = {TABLE}", "print(np.mean(RESULTS), X_train.shape)"],
    "left out": [f"# skip-execution\nW = {MODEL}"],
}  # fmt: skip
ROUTES = {
    "set": ["W = VALUE"],
    "in a cell of its own": ["V = VALUE", "W = [V]"],
    "appended": ["W.append(VALUE)"],
    "an alias": ["v = W", "v.append(VALUE)", "v = y_train"],
    "a container": ["d = {'w': W}", "for v in d.values(): v += [VALUE]"],
    "captured": ["v = []\nW = [v]", "v.append(VALUE)"],
    "a helper's argument": ["def put(box, item): box.append(item)", "put(W, VALUE)"],
    "a helper's global": ["def put(item, y):\n global W\n W = item", "put(VALUE, y_train)"],
    "a method": ["class A:\n def put(self, v): self.v = v\nW = A()", "W.put(VALUE)"],
    "the data": ["v = X_train.reshape(-1)", "v[0] = len(VALUE)", "W = X_train"],
    "a default": ["V = VALUE\ndef features(X, v=V): return X", "V = 0"],
    "a call further up": ["V = VALUE\ndef get(): return V", "W = get()", "V = 0"],
    "by name": ["V = VALUE", "globals()['W'] = globals()['V']"],
    "a file": ["joblib.dump(VALUE, 'w')", "W = joblib.load('w')"],
    "a function's attribute": ["def f(): return f.v", "g = f\ng.v = VALUE", "W = f()"],
    "a function that lost its name": ["def features(X): return VALUE", "features = 0"],
    "a fit that lost its name": ["def fit(X): W.append(VALUE)", "def fit(a, b, c): pass"],
    "a module": ["import numpy\nnumpy.w = VALUE", "W = np.w"],
    "the main guard": ["if __name__ == '__main__':\n W = VALUE"],
    "a loop that never runs": ["W = VALUE", "for W in []: pass"],
    "beside a broken cell": ["W = (", "W = VALUE"],
}


@pytest.mark.parametrize("name", EXPERIMENTS)
def test_an_experiment_raises_no_flag(name):
    assert submission_flags(parsed(HEAD, *EXPERIMENTS[name])) == []


@pytest.mark.parametrize("name", ROUTES)
@pytest.mark.parametrize(
    ("value", "kind"), [(MODEL, "supervised_model"), (TABLE, "pasted_data")], ids=["model", "data"]
)
def test_what_can_reach_the_features_is_flagged(name, value, kind):
    cells = [cell.replace("VALUE", value) for cell in ROUTES[name]]
    (flag,) = submission_flags(parsed(HEAD, *cells))
    number = 2 + next(at for at, cell in enumerate(cells) if value in cell)
    assert flag.kind == kind and f"nb.ipynb, cell {number}, line" in flag.evidence


def test_what_comes_after_a_sessions_last_call_hides_nothing():
    cells = HEAD, f"def fit(X): W.append({MODEL})", "task.score(features)\ndef fit(X): pass"
    code = join([*(Cell("cell 1", source) for source in cells), Stop(1, ()).as_cell()])
    assert [flag.kind for flag in submission_flags(Submission("a.py", code))] == [
        "supervised_model"
    ]


def test_a_collected_notebook_is_stored_as_it_was_handed_in(round_, tmp_path):
    round_.join("ana")
    content = json.loads(notebook(HEAD, "print(y_train)", shown={1: "[0 1]"}))
    (tmp_path / "ana.ipynb").write_text(json.dumps(content), encoding="utf-8")
    run_here("contest", "add", round_.folder, "diagonal", tmp_path / "ana.ipynb")
    with round_.open() as contest:
        assert json.loads(submissions.upload(contest.classroom, 1)) == content
        assert submissions.find(contest.classroom, 1).verdict == "ok"
        assert "print(y_train)" in submissions.program(contest.classroom, 1).code
