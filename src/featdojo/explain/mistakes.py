"""Which validation samples a model gets wrong."""

from dataclasses import dataclass

import numpy as np

from featdojo.explain.dataset import Dataset
from featdojo.tasks.storage import Array

SHOWN = 4
MOST_CLASSES = 26
EXACT = 1e-9  # an error below this share of the target's spread is rounding


@dataclass(frozen=True)
class Confusion:
    counts: Array  # a row for each true class, a column for each answer

    @classmethod
    def of(cls, truth: Array, predicted: Array, classes: int) -> "Confusion":
        cells = truth.astype(int) * classes + predicted.astype(int)
        return cls(np.bincount(cells, minlength=classes**2).reshape(classes, classes))

    @property
    def rates(self) -> dict[int, float]:
        """The share that is recognised, of each class that occurs."""
        totals = self.counts.sum(axis=1)
        return {int(c): float(self.counts[c, c] / totals[c]) for c in np.flatnonzero(totals)}

    @property
    def hardest(self) -> list[int]:
        """The classes that fit into a table: all, or those that are missed most."""
        rates = self.rates
        return sorted(sorted(range(len(self.counts)), key=lambda c: rates.get(c, 2))[:MOST_CLASSES])

    def mistaken_for(self, label: int) -> int:
        return int(np.where(np.arange(len(self.counts)) == label, -1, self.counts[label]).argmax())


@dataclass(frozen=True)
class Mistake:
    row: int
    truth: float
    answer: float
    level: str
    contrast: int | None  # a row with the same truth, or nearly, that goes well


def worst_mistakes(dataset: Dataset) -> list[Mistake]:
    """The largest errors or, for classes, the surest wrong answers of each class in turn."""
    y = dataset.validation.y
    answers = np.array([dataset.predicted(level) for level in dataset.levels], dtype=np.float64)
    if dataset.classifies:
        errors = (answers != y) * 1.0
        badness = _doubt(dataset) if dataset.has_probabilities else errors.mean(axis=0)
    else:
        errors = np.abs(answers - y)
        badness = errors.mean(axis=0)
    wrong = errors.max(axis=0) > EXACT * y.std()
    rows = np.flatnonzero(wrong)[np.argsort(-badness[wrong], kind="stable")]
    if dataset.classifies:
        rows = _classes_in_turn(rows, y)
    good = ~wrong if dataset.classifies else badness <= np.quantile(badness, 0.25)
    mistakes = []
    for row in rows[:SHOWN].tolist():
        level = int(errors[:, row].argmax())
        good[row] = False
        fitting = np.flatnonzero(good & (y == y[row]) if dataset.classifies else good)
        order = np.lexsort((badness[fitting], np.abs(y[fitting] - float(y[row]))))
        contrast = int(fitting[order[0]]) if len(fitting) else None
        good[fitting[order[:1]]] = False
        name = dataset.levels[level].name
        mistakes.append(Mistake(row, float(y[row]), float(answers[level, row]), name, contrast))
    return mistakes


def _doubt(dataset: Dataset) -> Array:
    """How little probability the levels give to each sample's true class."""
    rows, belief = dataset.validation, np.zeros(len(dataset.validation))
    for model in map(dataset.model, dataset.levels):
        belief += (model.predict_proba(rows.X) * (model.classes_ == rows.y[:, None])).sum(axis=1)
    return 1 - belief / len(dataset.levels)


def _classes_in_turn(rows: Array, y: Array) -> Array:
    turn = np.zeros(len(rows))
    for label in np.unique(y[rows]):
        members = y[rows] == label
        turn[members] = np.arange(members.sum())
    return rows[np.argsort(turn, kind="stable")]
