"""The analysis of any fitted tree: textbook figures, and agreement with scikit-learn."""

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from sklearn import datasets
from sklearn.ensemble import RandomForestClassifier, RandomForestRegressor
from sklearn.metrics import accuracy_score, mean_squared_error
from sklearn.model_selection import train_test_split
from sklearn.tree import DecisionTreeClassifier, DecisionTreeRegressor

from featdojo.errors import FeatdojoError
from featdojo.explain.charts import plot_thresholds
from featdojo.explain.columns import constant_columns, twin_groups, used_columns
from featdojo.explain.curves import depth_curve, pruning_curve
from featdojo.explain.impurity import gain, threshold_curve, weighted_impurity
from featdojo.explain.page import draw_tree
from featdojo.explain.rows import Rows
from featdojo.explain.staircases import best_formula, find_staircase
from featdojo.explain.trees import Tree

seeds = st.integers(0, 10**6)


def grown(X, y, depth=None, kind=DecisionTreeClassifier, **settings):
    return kind(max_depth=depth, random_state=0, **settings).fit(X, y)


def halves(X, y, **options):
    X_train, X_val, y_train, y_val = train_test_split(X, y, random_state=0, **options)
    return Rows(X_train, y_train), Rows(X_val, y_val)


def noisy(seed, gaps=0.0):
    rng = np.random.default_rng(seed)
    X = rng.normal(size=(120, 3)).round(2)
    y = np.digitize(X[:, 0] + rng.normal(size=120), [-0.5, 0.5])
    X[rng.random(X.shape) < gaps * y[:, None]] = np.nan
    return X, y


def test_textbook_diagonal():
    X = np.random.default_rng(0).uniform(size=(2000, 2))
    train, held = halves(X, X[:, 0] > X[:, 1], test_size=0.5)
    model = grown(train.X, train.y)
    curve = depth_curve(model, train, held, accuracy_score, [1, 2, 4, 8])
    assert curve.validation == pytest.approx([0.729, 0.857, 0.951, 0.976], abs=5e-4)
    assert [Tree(grown(train.X, train.y, d)).leaves for d in curve.sizes] == [2, 4, 13, 30]
    formula = best_formula(train, find_staircase(model).columns)
    assert str(formula) == "a - b"
    train, held = (Rows(formula(*rows.X.T)[:, None], rows.y) for rows in (train, held))
    assert depth_curve(model, train, held, accuracy_score, [1]).validation == (1.0,)


@pytest.mark.parametrize(
    "model",
    [
        DecisionTreeClassifier(min_samples_leaf=40, random_state=0),
        DecisionTreeRegressor(min_samples_leaf=40, random_state=0),
        RandomForestClassifier(3, min_samples_leaf=40, max_features=None, random_state=0),
        RandomForestRegressor(3, min_samples_leaf=40, random_state=0),
    ],
    ids=lambda model: type(model).__name__,
)
def test_the_top_of_a_deep_model_scores_as_a_shallow_one(model):
    rng = np.random.default_rng(0)
    X = rng.normal(size=(2000, 3))
    train, held = halves(X, 2 * np.digitize(X.sum(axis=1) + rng.normal(size=2000), [-1, 1]))
    refitted, cut_back = (
        depth_curve(model, train, held, mean_squared_error, [1, 2, 3, 20], deep)
        for deep in ([], [model.fit(train.X, train.y)])
    )
    assert cut_back.validation == pytest.approx(refitted.validation)
    assert cut_back.train == pytest.approx(refitted.train) and len(set(cut_back.train)) > 2


def test_textbook_iris():
    iris = datasets.load_iris()
    tree = Tree(grown(iris.data, iris.target, 2), iris.feature_names, iris.target_names)
    assert list(map(str, tree.rules())) == [
        "if petal width (cm) ≤ 0.8: setosa",
        "if 0.8 < petal width (cm) ≤ 1.75: versicolor",
        "if petal width (cm) > 1.75: virginica",
    ]
    assert sum(max(rule.leaf.counts) for rule in tree.rules()) == 144
    second = tree.node(tree.node().children[1])
    leaves = [tree.node(child) for child in second.children]
    assert [round(node.impurity, 4) for node in (second, *leaves)] == [0.5, 0.168, 0.0425]
    assert round(weighted_impurity([leaf.counts for leaf in leaves]), 4) == 0.1103
    curve = threshold_curve(iris.data[50:, 3], iris.target[50:])
    assert (curve.best_threshold, curve.lowest) == pytest.approx((1.75, 0.1103), abs=5e-5)
    assert "0.1103" in plot_thresholds(curve)._repr_html_()
    drawing = draw_tree(tree, iris.data[100])._repr_html_()
    assert "0 / 49 / 5" in drawing and "petal width (cm) is 2.5, which is &gt; 1.75" in drawing


def test_textbook_breast_cancer():
    data = datasets.load_breast_cancer()
    train, held = halves(data.data, data.target, test_size=0.3, stratify=data.target)
    model = grown(train.X, train.y)
    curve = depth_curve(model, train, held, accuracy_score, range(1, 7))
    assert curve.validation == pytest.approx([0.889, 0.906, 0.901, 0.906, 0.912, 0.906], abs=5e-4)
    assert curve.train[-1] == 1
    tree = Tree(model, data.feature_names)
    assert tree.question(tree.node()) == "worst perimeter ≤ 106.1"
    assert round(threshold_curve(train.X[:, tree.node().column], train.y).lowest, 4) == 0.1236
    assert np.sort(model.feature_importances_)[:-4:-1].round(3).tolist() == [0.8, 0.066, 0.042]
    assert len(used_columns(model)) == 11


def test_textbook_diabetes():
    X, y = datasets.load_diabetes(return_X_y=True, scaled=False)
    tree = Tree(grown(X[:, [2]], y, 2, DecisionTreeRegressor), ["bmi"])
    assert list(map(str, tree.rules())) == [
        "if bmi ≤ 24.35: 105.04",
        "if 24.35 < bmi ≤ 27.25: 143.96",
        "if 27.25 < bmi ≤ 33.15: 191.56",
        "if bmi > 33.15: 264.23",
    ]
    assert threshold_curve(X[:, 2], y, "squared_error").best_threshold == pytest.approx(27.25)


@pytest.mark.parametrize(
    ("groups", "bits", "gini"),
    [
        ([(4, 0), (2, 4)], 0.42, 0.2133),
        ([(5, 0), (2, 5)], 0.4764, 0.248),
        ([(4, 3), (3, 2)], 0.0006, 0.0004),
    ],
)
def test_textbook_gains(groups, bits, gini):
    assert (round(gain(groups, "entropy"), 4), round(gain(groups), 4)) == (bits, gini)


@given(seeds, st.sampled_from(["gini", "entropy", "squared_error"]))
def test_the_lowest_point_of_a_curve_is_the_split_of_a_stump(seed, criterion):
    X, y = noisy(seed)
    kind = DecisionTreeRegressor if criterion == "squared_error" else DecisionTreeClassifier
    stump = grown(X[:, :1], y, 1, kind, criterion=criterion).tree_
    curve = threshold_curve(X[:, 0], y, criterion)
    assert curve.before == pytest.approx(stump.impurity[0])
    assert curve.lowest == pytest.approx(stump.impurity[1:] @ stump.n_node_samples[1:] / len(y))


@pytest.mark.parametrize("label", [0, 1])
def test_missing_values_join_the_better_side(label):
    curve = threshold_curve([1, 2, np.nan, 3, 4], [0, 0, label, 1, 1])
    assert (curve.best_threshold, curve.lowest) == (2.5, 0)


@given(seeds)
def test_paths_end_where_the_model_ends(seed):
    X, y = noisy(seed, gaps=0.2)
    tree = Tree(grown(X, y, 5))
    assert [tree.path(row)[-1].node.index for row in X[:20]] == tree.model.apply(X[:20]).tolist()


def test_a_path_says_which_way_a_missing_value_went():
    tree = Tree(grown(np.array([[1], [2], [3], [4], [np.nan]]), [0, 0, 1, 1, 1], 1), ["a"])
    assert tree.path([np.nan])[0].reason == 'a is missing, which counts as no to "a ≤ 2.5?"'


def test_rules_say_where_missing_values_go():
    X = np.array([[1], [2], [3], [4], [np.nan], [np.nan]])
    rules = [Tree(grown(X, [*y]), ["x"], gappy={0}).rules() for y in ("aabbaa", "aaaabb")]
    assert list(map(str, rules[0])) == ["if x ≤ 2.5 (or missing): a", "if x > 2.5: b"]
    assert list(map(str, rules[1])) == ["if x is not missing: a", "if x is missing: b"]


@pytest.mark.parametrize("kind", [DecisionTreeClassifier, DecisionTreeRegressor])
def test_pruning_gives_the_trees_of_ccp_alpha(kind):
    train, held = halves(*noisy(1), test_size=0.3)
    model = grown(train.X, train.y, kind=kind)
    alphas = model.cost_complexity_pruning_path(train.X, train.y).ccp_alphas
    pruned = [grown(train.X, train.y, kind=kind, ccp_alpha=a) for a in (0, *alphas + 1e-9)]
    real = {m.get_n_leaves(): mean_squared_error(held.y, m.predict(held.X)) for m in pruned}
    curve = pruning_curve(model, train, held, mean_squared_error)
    assert (curve.sizes[0], curve.sizes[-1]) == (1, model.get_n_leaves()) and len(curve.sizes) > 5
    assert curve.validation == pytest.approx([real[leaves] for leaves in curve.sizes])


@given(seeds)
def test_twins_are_monotone_transforms_and_nothing_else(seed):
    x, z = np.random.default_rng(seed).normal(size=(2, 500))
    gappy = np.where(z > 1, np.nan, x)
    columns = [x, 3 - x, np.exp(x), x**2, x > 0, z, x + z / 50, gappy, -gappy, x <= 0, 0 * x, 0 * x]
    X = np.column_stack(columns)
    assert twin_groups(X) == [[0, 1, 2], [4, 9], [7, 8]]
    assert constant_columns(X) == [10, 11]


def test_a_border_along_the_axes_is_no_staircase():
    X = np.random.default_rng(0).uniform(size=(1000, 2))
    assert find_staircase(grown(X, (X[:, 0] > 0.3) & (X[:, 1] > 0.6))) is None


def test_an_unfitted_tree_is_refused():
    with pytest.raises(FeatdojoError, match=r"\.fit\(X, y\)"):
        Tree(DecisionTreeClassifier())
