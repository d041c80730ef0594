"""Flags must find the disguised copy and the smuggled model, and leave honest work alone."""

import ast
import random
import textwrap
import tracemalloc

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from sklearn.utils import all_estimators
from support import make_judge, submission

from featdojo.evaluator.judged import Judged
from featdojo.evaluator.matrix import Matrix
from featdojo.evaluator.signature import column_signatures, distinct_columns
from featdojo.evaluator.submission import Submission, read_submission
from featdojo.leaderboard.flags import find_flags, submission_flags
from featdojo.tasks import builtin_tasks

ORIGINAL = """
    import numpy as np

    def turned(X, angle):
        return X[:, 0] * np.cos(angle) + X[:, 1] * np.sin(angle)

    def bump(values):
        return np.exp(-((values - 0.4) ** 2) / 0.3)

    def features(X):
        near = bump(turned(X, 0.3))
        far = np.abs(turned(X, 2.2) - 0.1)
        return np.column_stack([near, far, near * far, np.sqrt(far) - near])
"""
DISGUISED = """
    '''All my own work.'''
    import numpy
    from numpy import exp as e

    def features(data):
        # first the distance
        b = numpy.abs(g(data, 2.2) - 0.1)
        tmp = g(data, 0.3)
        a = h(tmp)
        return {"w": 3 * (numpy.sqrt(b) - a), "x": -(a * b), "y": b + 7, "z": a / 2}

    def h(v):
        return e(-((v - 0.4) ** 2) / 0.3)

    def unused(v):
        return v.mean() * v.std() - v.max() / v.min()

    def g(P, t):
        return P[:, 0] * numpy.cos(t) + P[:, 1] * numpy.sin(t)
"""
REWRITTEN = """
    import math
    import numpy as np

    def features(X):
        u, v = (X @ [[math.cos(0.3), math.cos(2.2)], [math.sin(0.3), math.sin(2.2)]]).T
        a = math.e ** (np.square(0.4 - u) * (-1 / 0.3))
        b = np.maximum(v - 0.1, 0.1 - v)
        return np.c_[a - b**0.5, 10 * b, b * a, a, X, np.ones(len(X))]
"""
RNG = random.Random(0)
WEIGHTS = [round(RNG.gauss(0, 1), 6) for _ in range(400)]


def judged_ladder(judge):
    task = judge.task
    paths = {"baseline": task.starter} | {path.stem: path for path in task.ladder}
    files = {name: read_submission(path, task.limits) for name, path in paths.items()}
    return [Judged(name, file, judge.evaluate(file)) for name, file in files.items()]


@pytest.fixture(scope="module")
def flags_of(sandbox):
    def flags(task="diagonal", **codes):
        judge = make_judge(sandbox, task)
        entries = [
            Judged(n, submission(c), judge.evaluate(submission(c))) for n, c in codes.items()
        ]
        assert all(entry.result.ok for entry in entries)
        return find_flags(judge.task, entries, judged_ladder(judge))

    return flags


def kinds(code):
    return [flag.kind for flag in submission_flags(submission(code))]


def renamed(code):
    """Other names for all variables and helpers, no comments, and the functions reversed."""
    tree = ast.parse(code)
    nodes = list(ast.walk(tree))
    own = {n.id for n in nodes if isinstance(n, ast.Name) and isinstance(n.ctx, ast.Store)}
    own |= {n.arg for n in nodes if isinstance(n, ast.arg)}
    own |= {n.name for n in nodes if isinstance(n, ast.FunctionDef)}
    own -= {"features", "fit", "augment", "level"}
    new = {name: f"v{number}" for number, name in enumerate(sorted(own))}
    for node in nodes:
        match node:
            case ast.Name():
                node.id = new.get(node.id, node.id)
            case ast.arg():
                node.arg = new.get(node.arg, node.arg)
            case ast.FunctionDef():
                node.name = new.get(node.name, node.name)
            case ast.Global():
                node.names = [new[name] for name in node.names]
    functions = [node for node in tree.body if isinstance(node, ast.FunctionDef)]
    tree.body = [node for node in tree.body if node not in functions] + functions[::-1]
    return ast.unparse(tree)


@pytest.mark.parametrize("task", builtin_tasks(), ids=lambda task: task.name)
def test_bundled_solutions_raise_no_flag(sandbox, task):
    starter, *ladder = judged_ladder(make_judge(sandbox, task.name))
    assert all(step.result.ok for step in ladder)
    assert find_flags(task, [starter, starter, *ladder], [starter]) == []
    assert find_flags(task, ladder, [starter, *ladder]) == []
    assert all(submission_flags(step.submission) == [] for step in (starter, *ladder))


@pytest.mark.parametrize("name", ["factory", "flights", "haystack", "mangoes", "engines"])
def test_a_renamed_reference_is_flagged(flags_of, name):
    task = next(task for task in builtin_tasks() if task.name == name)
    [flag] = flags_of(name, ana=renamed(task.reference.read_text(encoding="utf-8")))
    assert (flag.kind, flag.names) == ("same_code", ("ana",))
    assert "the bundled reference.py" in flag.evidence


FACTORY_ENTRIES = [
    "m = X.mean(axis=1); s = X.std(axis=1); lo = X.min(axis=1); hi = X.max(axis=1); "
    "return np.hstack([m, s, hi - lo])",
    "m = X.mean(axis=1); s = X.std(axis=1); lo = X.min(axis=1); hi = X.max(axis=1); "
    "r = hi - lo; return np.concatenate([m, s, r], axis=1)",
    "d = np.diff(X, axis=1); rough = np.abs(d).mean(axis=1); level = X.mean(axis=1); "
    "spread = X.std(axis=1); return np.hstack([rough, level, spread])",
    "mu = X.mean(axis=(1, 2), keepdims=True); sd = X.std(axis=(1, 2), keepdims=True); "
    "Z = (X - mu) / sd; top = Z.max(axis=1); return np.hstack([top, Z.min(axis=1)])",
    "Z = X - X.mean(axis=(1, 2), keepdims=True); Z = Z / X.std(axis=(1, 2), keepdims=True); "
    "low = Z.min(axis=1); high = Z.max(axis=1); return np.c_[low, high]",
    "F = np.abs(np.fft.rfft(X, axis=1)); low = F[:, 1:6].reshape(len(X), -1); "
    "energy = (F**2).sum(axis=1); return np.hstack([low, energy])",
]


def test_short_factory_entries_are_flagged_as_copies_and_not_as_each_other(sandbox):
    judge = make_judge(sandbox, "factory")
    unjudged = judge.check(submission("def features(X): return X"))
    head = "import numpy as np\ndef features(X):\n    "
    codes = [head + body.replace("; ", "\n    ") for body in FACTORY_ENTRIES]
    starter, *ladder = (
        path.read_text(encoding="utf-8") for path in (judge.task.starter, *judge.task.ladder)
    )

    def flagged(entries, bundled=()):
        entries, bundled = (
            [Judged(str(at), submission(code), unjudged) for at, code in enumerate(group)]
            for group in (entries, bundled)
        )
        bundled.append(Judged("baseline", submission(starter), unjudged))
        return [flag.names for flag in find_flags(judge.task, entries, bundled)]

    assert flagged(codes, ladder) == []
    for code in codes + ladder:
        assert flagged([code, renamed(code)]) == [("0", "1")]
    for code in ladder:
        assert flagged([renamed(code)], ladder) == [("0",)]
    usual = "a = X.mean(axis=1); b = X.std(axis=1); c = X.max(axis=1); return np.hstack([a, b, c])"
    assert flagged([head + usual.replace("; ", "\n    ")] * 2) == []


def test_a_disguised_copy_gives_one_flag_with_lines_and_counts(flags_of):
    [flag] = flags_of(ana=ORIGINAL, ben=DISGUISED, cy="def features(X): return X[:, 0]")
    assert (flag.kind, flag.names) == ("same_code", ("ana", "ben"))
    assert "ana has 19 operations (solution.py, line 4 to line 12)" in flag.evidence
    assert "ben has 19 of them (solution.py, line 7 to line 19)" in flag.evidence
    assert "the same 4 columns" in flag.evidence


def test_a_copy_with_a_changed_constant_and_an_addition_is_flagged(flags_of):
    changed = ORIGINAL.replace("2.2", "2.3").replace("[near,", "[np.log1p(near) / 3, near,")
    assert [(f.kind, f.names) for f in flags_of(a=ORIGINAL, b=changed)] == [
        ("same_code", ("a", "b"))
    ]


def test_a_rewritten_copy_is_known_by_its_columns(flags_of):
    [flag] = flags_of(ana=ORIGINAL, ben=REWRITTEN)
    assert (flag.kind, flag.names) == ("same_values", ("ana", "ben"))


def test_two_hundred_copies_give_one_flag(sandbox):
    judge = make_judge(sandbox)
    result, code = judge.evaluate(submission(ORIGINAL)), textwrap.dedent(ORIGINAL)
    copies = [
        Judged(f"s{i}", submission(code.replace("near", f"n{i}")), result) for i in range(200)
    ]
    [flag] = find_flags(judge.task, copies, judged_ladder(judge))
    assert len(flag.names) == 200
    assert len(flag.evidence) < 1000


@pytest.mark.parametrize(
    "body",
    [
        "X[:, 0] - X[:, 1]",
        "np.column_stack([X, np.hypot(X[:, 0], X[:, 1]), np.arctan2(X[:, 1], X[:, 0])])",
        "np.c_[X.mean(1), X.std(1), X.min(1), X.max(1), np.median(X, 1), np.ptp(X, 1), X.sum(1)]",
        "(X - X.mean(axis=1, keepdims=True)) / (X.std(axis=1, keepdims=True) + 1e-9)",
        "ff.stats(X) | ff.stats(ff.zscore(X)) | ff.differences(X) | ff.products(X) | ff.sums(X) "
        "| ff.polar(X) | ff.quantiles(ff.minmax(X)) | ff.sorted_values(X) | ff.ratios(X + 1)",
    ],
)
def test_the_same_short_idea_accuses_nobody(flags_of, body):
    code = f"import numpy as np, featdojo.features as ff\ndef features(X):\n    return {body}"
    assert flags_of(ana=code, ben=code, cy=renamed(code)) == []


def test_the_same_recipe_with_other_choices_accuses_nobody(sandbox):
    judge, rng = make_judge(sandbox), random.Random(1)

    def own_work():
        parts = (
            f"np.sort(Z[:, :, {rng.randrange(8)}], axis=1)[:, {rng.randrange(60)}:]"
            f".{rng.choice(['mean', 'std', 'max'])}(axis=1)"
            for _ in range(8)
        )
        head = "import numpy as np\ndef features(X):\n    Z = (X - X.mean()) / X.std()\n"
        return submission(f"{head}    return np.column_stack([{', '.join(parts)}])")

    unjudged = judge.check(submission(""))
    entries = [Judged(f"s{number}", own_work(), unjudged) for number in range(200)]
    assert find_flags(judge.task, entries, []) == []


def test_the_starter_is_discounted(sandbox):
    judge = make_judge(sandbox)
    starter = textwrap.dedent(ORIGINAL) + f"TABLE = {WEIGHTS}\n"
    codes = [starter, *(starter.replace("[near,", f"[X[:, {i}] ** 2, near,") for i in (0, 0, 1))]
    given, *entries = [
        Judged(name, submission(code), judge.evaluate(submission(code)))
        for name, code in zip(["baseline", "ana", "ben", "cy"], codes, strict=True)
    ]
    reference = judged_ladder(judge)[-1]
    assert find_flags(judge.task, entries, [given, reference]) == []
    assert find_flags(judge.task, entries, [reference, given]) == []
    assert {flag.kind for flag in find_flags(judge.task, entries, [])} >= {
        "same_code",
        "pasted_data",
    }


@pytest.mark.parametrize(
    ("head", "model"),
    [
        ("from sklearn.ensemble import RandomForestClassifier", "RandomForestClassifier"),
        ("from sklearn.ensemble import RandomForestClassifier as PCA", "PCA"),
        ("from sklearn.ensemble import *", "RandomForestClassifier"),
        ("import sklearn.ensemble as e", "e.RandomForestClassifier"),
        ("from sklearn import ensemble; A = ensemble.RandomForestClassifier; B = A", "B"),
        ("import sklearn.ensemble as e", "getattr(e, 'RandomForestClassifier')"),
        ("import sklearn.ensemble as e; N = 'Random' + 'Forest'", "getattr(e, f'{N}Classifier')"),
        ("import sklearn.ensemble as e", "vars(e)[''.join(['RandomFor', 'estClassifier'])]"),
        ("import sklearn.ensemble as e", "getattr(e, 'reifissalCtseroFmodnaR'[::-1])"),
        ("import importlib", "importlib.import_module('sklearn.svm').SVC"),
        ("exec('from sklearn.svm import SVC as S')", "S"),
        ("from sklearn.svm import SVC\nclass Mine(SVC): pass", "Mine"),
        ("from sklearn.svm import SVC\ndef make(): return SVC()", "globals()['make']"),
        ("from sklearn.svm import SVC\nif 0: SVC = None", "SVC"),
        ("import sklearn.svm as s\nclass SVC: pass", "s.SVC"),
        ("import xgboost as x", "x.train"),
    ],
)
def test_a_supervised_model_is_found_however_it_is_named(head, model):
    [flag] = submission_flags(submission(f"{head}\ndef features(X):\n    {model}().fit(X)"), "ana")
    assert (flag.kind, flag.names) == ("supervised_model", ("ana",))
    assert "solution.py, line " in flag.evidence


@pytest.mark.parametrize(
    "code",
    [
        "# RandomForestClassifier\ndef features(X): 'Not an SVC.'; return {'SVC': X}",
        "import numpy as np\ndef features(X): return {'Ridge': getattr(np, 'mean')(X)}",
        "import numpy as np\ndef features(X): return {'Ridge': getattr(np, f)(X) for f in F}",
        "from sklearn.tree import DecisionTreeClassifier\ndef features(X): return X",
        "import sklearn.tree as t\ndef try_it(): t.DecisionTreeClassifier()\nfeatures = abs",
        "import sklearn.svm as s\nif __name__ == '__main__':\n    s.SVC()",
        "class PeakClassifier: pass\ndef features(X): Ridge = X.max(); PeakClassifier(Ridge)",
        "import numpy as np\ndef features(X): return np.polyfit(range(9), X.T, 2)",
    ],
)
def test_a_mention_is_not_a_model(code):
    assert kinds(code) == []


def test_all_of_scikit_learn_is_told_apart():
    predictors = {name for name, _ in all_estimators(["classifier", "regressor"])}
    flagged = {
        name
        for name, kind in all_estimators()
        if kinds(f"from {kind.__module__} import {name}\nfeatures = {name}()")
    }
    assert predictors <= flagged
    assert flagged - predictors <= {"NeighborhoodComponentsAnalysis", "PLSSVD"}


@pytest.mark.parametrize(
    "code",
    [
        "(" * 9999,
        "-" * 99999 + "1",
        "x" + ".a" * 99999,
        "1+" * 99999 + "1",
        "\x00",
        "'�'",
        "a = 'xx'\n" + "a = a + a\n" * 99 + "eval(a)",
        "from . import *",
        "x = '\\d'",
        "f(**{**a})",
    ],
    ids=range(10),
)
def test_strange_code_raises_nothing(code, recwarn):
    assert submission_flags(Submission("a.py", code)) == []
    assert not recwarn


@pytest.mark.parametrize(
    "padding",
    [
        f"from {'m' * 50_000} import {', '.join(f'a{i}' for i in range(2000))}",
        f"import {'a . ' * 1500}a",
        f"exec; a = '{'SVC ' * 50}'; [{'a,' * 5000}]",
    ],
    ids=["long module", "many dots", "repeated text"],
)
def test_code_that_multiplies_its_size_takes_little_memory_and_hides_nothing(padding):
    tracemalloc.start()
    try:
        assert "supervised_model" in kinds(f"{padding}\nimport sklearn.svm as s\ns.SVC()")
        assert tracemalloc.get_traced_memory()[1] < 12 << 20
    finally:
        tracemalloc.stop()


def test_deep_or_long_code_hides_nothing():
    inside = "import xgboost\nx = f'{xgboost.train()}'\n"
    assert kinds(inside) == ["supervised_model"]
    assert kinds(f"{inside}# {'{' * 40_000}") == kinds("import a" + ".a" * 9999) == ["unread"]
    assert kinds("import sklearn.svm as s\nx = s.SVC()" + " + 1" * 900) == ["supervised_model"]


def signatures(values):
    return distinct_columns({"level": column_signatures(Matrix(values))}).tolist()


@given(st.integers(0, 999), st.sampled_from([-1e6, -0.3, 1e-6, 7]), st.sampled_from([0, 1, 9]))
def test_signatures_ignore_order_and_scale_but_not_values(seed, scale, decimals):
    rng = np.random.default_rng(seed)
    values = rng.normal(size=(150, 6)).round(decimals)
    values[rng.random(values.shape) < 0.1] = np.nan
    assert len(signatures(values)) == 6
    assert signatures((values[:, ::-1] + 3) * scale) == signatures(values)
    assert set(signatures(rng.permutation(values))).isdisjoint(signatures(values))


@pytest.mark.parametrize("fill", [0, 1.5, np.nan, True])
def test_a_constant_column_has_no_signature(fill):
    assert signatures(np.full((200, 2), fill)) == []
