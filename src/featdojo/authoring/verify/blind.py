"""How hard a task is: the score of recipes that know nothing about it."""

import warnings
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, replace

import msgspec
import numpy as np
from sklearn.tree import DecisionTreeRegressor

from featdojo.authoring.verify.columns import joined
from featdojo.authoring.verify.findings import Finding
from featdojo.authoring.verify.statistics import generic_statistics, thinned
from featdojo.evaluator.models import Training, Unfittable, fit
from featdojo.evaluator.predictions import unpack
from featdojo.evaluator.scoring import labels, mean_score, metric_score
from featdojo.tasks import Level, Task, TaskSpec
from featdojo.tasks.metrics import METRICS
from featdojo.tasks.splits import SplitName, Splits
from featdojo.tasks.storage import Array, Split

MAX_POINTS = 50  # that a recipe may earn on an olympiad task
MAX_ROWS: dict[SplitName, int] = {"train": 8000, "validation": 4000}
MAX_CELLS = 6_000_000  # of each split
FITTED_CELLS = 300_000  # a deep tree is slow on more
SIZES = (1, 2, 4, 8, 24)  # of "the best few"
MIN_ROWS_TO_DIVIDE = 50
GREEDY_STEPS = 8
BINS = 32
MAX_TARGETS = 6


@dataclass(frozen=True, eq=False)
class Trial:
    """One level, with the labels of the training rows and then those of the rows to score."""

    spec: TaskSpec
    level: Level
    y: Array
    train_rows: int

    def score(self, columns: Array) -> float:
        rows = min(self.train_rows, self.spec.limits.rows or self.train_rows)
        inputs = {"train": columns[:rows], "validation": columns[self.train_rows :]}
        spec, y = msgspec.structs.replace(self.spec, levels=(self.level,)), self.y[:rows]
        truth = labels(spec, self.level, self.y[self.train_rows :])
        try:
            fitted = fit(Training(spec, {self.level.name: inputs}, y, None, self.y))
        except Unfittable:  # such as too few rows for its neighbours
            return METRICS[spec.metric].chance(truth, labels(spec, self.level, y))
        predicted = unpack(fitted.predictions[self.level.name]["validation"])
        return metric_score(spec, truth, predicted)

    def targets(self) -> Array:
        """What there is to learn on train, centred: a number, or a column for each class."""
        y = labels(self.spec, self.level, self.y[: self.train_rows])[:, None].astype(np.float64)
        if self.spec.classes:
            y = y == np.unique(y)
            y = y[:, 1:] if y.shape[1] == 2 else y
        return np.asarray((y - y.mean(axis=0)) / np.where(y.std(axis=0) > 0, y.std(axis=0), 1))


def blind_scores(spec: TaskSpec, splits: Splits) -> dict[str, float]:
    """Each recipe's score on validation, with the task's own models, metric and limits."""
    train, validation = (_sample(spec, splits[name], most) for name, most in MAX_ROWS.items())
    both, rows = joined([train, validation]), len(train)
    scores: dict[str, list[float]] = {"statistics": [], "best few": [], "linear": []}
    with warnings.catch_warnings(action="ignore"), np.errstate(all="ignore"):
        pool = generic_statistics(both.X, rows)
        learnt: dict[str | None, tuple[Array, Array]] = {}
        for level in spec.levels:
            trial = Trial(spec, level, both.y, rows)
            if level.target not in learnt:
                targets = trial.targets()
                learnt[level.target] = _by_use(pool[:rows], targets), _ridge(pool, targets)
            order, outputs = learnt[level.target]
            scores["statistics"].append(trial.score(_plainest(trial, pool)))
            scores["best few"].append(trial.score(_best_few(trial, pool[:, order])))
            scores["linear"].append(trial.score(_as_features(trial, outputs)))
    return {name: mean_score(spec, by_level) for name, by_level in scores.items()}


def check_difficulty(task: Task, points: Mapping[str, float]) -> Iterator[Finding]:
    best = max(points, key=points.__getitem__)
    if task.spec.difficulty == "olympiad" and points[best] > MAX_POINTS:
        yield Finding(
            "difficulty",
            f'The blind recipe "{best}" earns {points[best]:.1f} points without knowing anything '
            f"about the task. An olympiad task allows {MAX_POINTS}.",
            "Let the label depend on something that generic statistics miss, or write "
            '`difficulty = "medium"` in task.toml.',
        )


def _sample(spec: TaskSpec, split: Split, most: int) -> Split:
    """Rows at random, few and small enough to be quick. One of each class comes first."""
    X, order = thinned(split.X), np.random.default_rng(0).permutation(len(split))
    if spec.classes:
        firsts = np.unique(split.y[order], return_index=True)[1]
        order = np.concatenate([order[firsts], np.delete(order, firsts)])
    rows = min(most, MAX_CELLS * len(X) // max(1, X.size))
    return Split(X, split.y).take(order[:rows])


def _plainest(trial: Trial, pool: Array) -> Array:
    return pool[:, : min(trial.spec.limits.features, FITTED_CELLS // trial.train_rows)]


def _best_few(trial: Trial, ranked: Array) -> Array:
    """As many of the first columns as do best on a held-out third of train."""
    rows, merit = trial.train_rows, METRICS[trial.spec.metric].merit
    sizes = sorted({min(size, trial.spec.limits.features, ranked.shape[1]) for size in SIZES})
    inner = replace(trial, y=trial.y[:rows], train_rows=rows * 2 // 3)
    if rows < MIN_ROWS_TO_DIVIDE:
        return ranked[:, : sizes[0]]
    return ranked[:, : max(sizes, key=lambda size: merit(inner.score(ranked[:rows, :size])))]


def _by_use(pool: Array, targets: Array) -> Array:
    """The best columns. Each of the first adds most to a small tree on those before it."""
    if targets.shape[1] > MAX_TARGETS:
        targets = targets @ np.random.default_rng(0).normal(size=(targets.shape[1], MAX_TARGETS))
    bins = np.zeros(pool.shape, np.uint8)
    for edge in np.quantile(pool[:1000], np.arange(1, BINS) / BINS, axis=0):
        bins += pool > edge
    alone = gains = _gains(bins, targets, np.zeros(len(pool), np.intp))
    chosen: list[int] = []
    for _ in range(min(GREEDY_STEPS, pool.shape[1])):
        gains[chosen] = -np.inf
        chosen.append(int(gains.argmax()))
        tree = DecisionTreeRegressor(max_leaf_nodes=2 + 2 * len(chosen), random_state=0)
        leaves = tree.fit(pool[:, chosen], targets).apply(pool[:, chosen])
        gains = _gains(bins, targets, np.unique(leaves, return_inverse=True)[1])
    rest = np.argsort(-gains / (gains.max() or 1) - alone / (alone.max() or 1), kind="stable")
    return np.concatenate([chosen, rest[~np.isin(rest, chosen)]])[: max(SIZES)]


def _gains(bins: Array, targets: Array, leaves: Array) -> Array:
    """For each column, the squared error that its best cut in every leaf would remove."""
    gains, width = np.zeros(bins.shape[1]), bins.shape[1]
    for leaf in range(leaves.max() + 1):
        inside = targets[leaves == leaf]
        cells = (bins[leaves == leaf] + BINS * np.arange(width)).ravel()
        left = _left_of_each_cut(cells, width, None)
        centred = (inside - inside.mean(axis=0)).T
        sums = [_left_of_each_cut(cells, width, np.repeat(one, width)) for one in centred]
        balance = np.maximum(left * (len(inside) - left) / len(inside), 1)
        gains += (np.square(sums).sum(axis=0) / balance).max(axis=1)
    return gains


def _left_of_each_cut(cells: Array, width: int, weights: Array | None) -> Array:
    return np.bincount(cells, weights, BINS * width).reshape(width, BINS).cumsum(axis=1)


def _ridge(pool: Array, targets: Array) -> Array:
    """Ridge regression's outputs. That of a training row is fitted to all rows but itself."""
    train = pool[: len(targets)]
    strengths, directions = np.linalg.eigh((train.T @ train).astype(np.float32))
    strengths, turned = strengths.clip(0), pool @ directions
    train, fits = turned[: len(targets)], []
    squares, pulls = train**2, train.T @ targets
    for penalty in len(targets) * np.logspace(-4, 1, 6):
        outputs = turned @ (pulls / (strengths + penalty)[:, None])
        leverage = (squares @ (1 / (strengths + penalty)))[:, None]
        errors = (targets - outputs[: len(targets)]) / (1 - leverage - 1 / len(targets))
        outputs[: len(targets)] = targets - errors
        fits.append((np.square(errors).sum(), outputs))
    best: Array = min(fits, key=lambda one: one[0])[1]
    return np.nan_to_num(best, posinf=0, neginf=0)


def _as_features(trial: Trial, outputs: Array) -> Array:
    """Trees get coarse values, since a deep one would learn the noise in fine ones."""
    cuts = trial.level.traits.is_tree
    if outputs.shape[1] > (1 if cuts else trial.spec.limits.features):
        return np.asarray(outputs.argmax(axis=1, keepdims=True))
    if cuts:
        shares = np.linspace(0, 1, 2 + int(trial.train_rows**0.4))[1:-1]
        return np.searchsorted(np.quantile(outputs[: trial.train_rows], shares), outputs)
    return outputs
