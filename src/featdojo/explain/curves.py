"""Training against validation score as a model grows: by depth, by pruning, by rows."""

from collections.abc import Callable, Iterable, Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from typing import Any, TypeVar

import numpy as np

from featdojo.evaluator.threads import core_count
from featdojo.explain.rows import Rows
from featdojo.tasks.storage import Array

PRUNING_STEPS = 60

Scorer = Callable[[Array, Array], float]  # truth, then predictions
In = TypeVar("In")
Out = TypeVar("Out")


@dataclass(frozen=True)
class Curve:
    varied: str
    sizes: tuple[int, ...]
    train: tuple[float, ...]
    validation: tuple[float, ...]


def in_threads(work: Callable[[In], Out], items: Iterable[In]) -> list[Out]:
    """Trees grow without the GIL, so threads use every core and copy no data."""
    pool = ThreadPoolExecutor(core_count())
    try:
        return list(pool.map(work, items))
    finally:
        pool.shutdown(wait=False, cancel_futures=True)


def refit(model: Any, rows: Rows, **changes: Any) -> Any:
    """A new model with the same settings, apart from `changes`."""
    weights = {} if rows.weights is None else {"sample_weight": rows.weights}
    return type(model)(**{**model.get_params(deep=False), **changes}).fit(rows.X, rows.y, **weights)


def depth_curve(
    model: Any,
    train: Rows,
    validation: Rows,
    score: Scorer,
    depths: Sequence[int],
    grown: Sequence[Any] = (),
) -> Curve:
    """One fit for each depth, unless one of `grown`, which are fitted on `train`, is deep enough.

    The top of a tree is the tree of that depth, but for how ties between equal splits fell.
    """

    def point(depth: int) -> tuple[int, float, float]:
        deep = [one for one in grown if depth_limit(one) >= depth]
        fitted = min(deep, key=depth_limit) if deep else refit(model, train, max_depth=depth)
        seen, unseen = (score(r.y, _predict_at(depth, fitted, r.X)) for r in (train, validation))
        return depth, seen, unseen

    return _curve("depth", in_threads(point, sorted(depths, reverse=True)))  # slowest first


def depth_limit(model: Any) -> float:
    return float(model.max_depth or np.inf)


def _predict_at(depth: int, model: Any, X: Array) -> Array:
    """What a tree or a forest answers when it is cut off at this depth."""
    if depth >= depth_limit(model):
        return np.asarray(model.predict(X))
    trees, votes = getattr(model, "estimators_", [model]), 0
    for one in trees:
        tree, stand_in = one.tree_, np.arange(one.tree_.node_count)
        for forks in _layers(tree)[depth:]:
            stand_in[tree.children_left[forks]] = stand_in[forks]
            stand_in[tree.children_right[forks]] = stand_in[forks]
        votes += tree.value[stand_in[one.apply(X)], 0]
    return _answers(model, np.divide(votes, len(trees)))


def _answers(model: Any, values: Array) -> Array:
    """From rows of class shares, or of one mean each."""
    has_classes = hasattr(model, "classes_")
    return np.asarray(model.classes_[values.argmax(axis=1)] if has_classes else values[:, 0])


def _layers(tree: Any) -> list[Array]:
    """The nodes that split, by depth."""
    layers, nodes = [], np.array([0])
    while len(forks := nodes[tree.children_left[nodes] > 0]):
        layers.append(forks)
        nodes = np.concatenate([tree.children_left[forks], tree.children_right[forks]])
    return layers


def learning_curve(model: Any, parts: Sequence[Rows], validation: Rows, score: Scorer) -> Curve:
    """One point for each of these training sets."""
    points = [(len(part), *_scores(refit(model, part), part, validation, score)) for part in parts]
    return _curve("training rows", points)


def pruning_curve(model: Any, train: Rows, validation: Rows, score: Scorer) -> Curve:
    """Points of a fitted tree's cost-complexity pruning path, from the root alone to all of it.

    They are the trees that `ccp_alpha` gives. Reading them off the fitted tree saves a fit each.
    """
    tree = model.tree_
    answers = _answers(model, tree.value[:, 0])
    ends = [(rows.y, model.apply(rows.X)) for rows in (train, validation)]
    is_leaf, points = tree.children_left < 0, {}
    for stand_in in _pruned(tree, tree.impurity[0] * np.geomspace(1e-6, 1, PRUNING_STEPS)):
        leaves = len(np.unique(stand_in[is_leaf]))
        if leaves not in points:
            seen, unseen = (score(y, answers[stand_in[end]]) for y, end in ends)
            points[leaves] = leaves, seen, unseen
    return _curve("leaves", points.values())


def _pruned(tree: Any, alphas: Array) -> Iterable[Array]:
    """For the whole tree and then each alpha: the node that answers for each node once pruned."""
    left, right = tree.children_left, tree.children_right
    risk = tree.impurity * tree.weighted_n_node_samples / tree.weighted_n_node_samples[0]
    layers = _layers(tree)
    yield np.arange(tree.node_count)
    for alpha in alphas:
        as_leaf, stand_in = risk + alpha, np.arange(tree.node_count)
        cost = as_leaf.copy()
        for forks in reversed(layers):
            cost[forks] = np.minimum(as_leaf[forks], cost[left[forks]] + cost[right[forks]])
        for forks in layers:
            cut = forks[(cost[forks] == as_leaf[forks]) | (stand_in[forks] != forks)]
            stand_in[left[cut]] = stand_in[right[cut]] = stand_in[cut]
        yield stand_in


def _scores(model: Any, train: Rows, validation: Rows, score: Scorer) -> tuple[float, float]:
    return score(train.y, model.predict(train.X)), score(validation.y, model.predict(validation.X))


def _curve(varied: str, points: Iterable[tuple[int, float, float]]) -> Curve:
    sizes, train, validation = zip(*sorted(points), strict=True)
    return Curve(varied, sizes, train, validation)
