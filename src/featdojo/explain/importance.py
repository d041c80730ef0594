"""Which columns a model leans on in training, and which it really needs on new samples."""

from dataclasses import dataclass
from typing import Any

import numpy as np

from featdojo.explain.dataset import Dataset
from featdojo.explain.impurity import threshold_curve
from featdojo.tasks import Level
from featdojo.tasks.storage import Array

SHOWN = 12
SHUFFLES = 3


@dataclass(frozen=True)
class Importance:
    column: int
    share: float  # of the model's reliance in training; see `reliance`
    loss: float  # how much worse the validation score gets when the column is shuffled


def reliance(dataset: Dataset, level: Level) -> tuple[str, Array]:
    """What the measure is called, and each column's share of it. It uses training data only."""
    model, rows = dataset.model(level), dataset.small_train
    if level.is_tree:
        return "Impurity importance", model.feature_importances_
    if hasattr(model, "coef_"):
        name = "Weight × spread"
        sizes = np.abs(np.atleast_2d(model.coef_)).mean(axis=0) * rows.X.std(0, dtype=np.float64)
    else:
        name = "Best single cut"
        sizes = np.array([threshold_curve(x, rows.y, dataset.criterion).removed for x in rows.X.T])
    return name, sizes / (sizes.sum() or 1)


def importances(dataset: Dataset, level: Level, shares: Array) -> list[Importance]:
    """The columns with the largest shares, each with its permutation importance."""
    top = [int(i) for i in np.argsort(-shares, kind="stable")[:SHOWN] if shares[i] > 0]
    losses = _permutation_losses(dataset, dataset.model(level), top)
    return [Importance(i, float(shares[i]), loss) for i, loss in zip(top, losses, strict=True)]


def _permutation_losses(dataset: Dataset, model: Any, columns: list[int]) -> list[float]:
    rows, rng = dataset.small_validation, np.random.default_rng(0)
    X = rows.X.copy()

    def merit() -> float:
        return dataset.task.metric.merit(dataset.score(rows.y, model.predict(X)))

    def loss(column: int) -> float:
        shuffled = 0.0
        for _ in range(SHUFFLES):
            X[:, column] = rng.permutation(rows.X[:, column])
            shuffled += merit() / SHUFFLES
        X[:, column] = rows.X[:, column]
        return round(intact - shuffled, 10)

    intact = merit()
    return [loss(column) for column in columns]
