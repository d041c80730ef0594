"""The metrics. Each owns its score, its resampling, its chance level and its format.

NumPy is imported inside the methods, since listing tasks must stay quick.
"""

from __future__ import annotations

import math
from abc import ABC, abstractmethod
from collections.abc import Callable, Iterable
from typing import TYPE_CHECKING, Literal, NamedTuple

from featdojo.tasks.points import points_between
from featdojo.text import score_text

if TYPE_CHECKING:
    from featdojo.tasks.storage import Array

Z_95 = 1.959964

Problem = Literal["classification", "regression"]
# Adds up a value of each row (the last axis) over each of many resamples (the new last axis).
Total = Callable[["Array"], "Array"]


class Spread(NamedTuple):
    """How unsure some scores are."""

    errors: Array  # standard errors
    quantile: Array | float = Z_95  # how many of them make 95%
    group_size: float = 1  # rows that may all go wrong together


class Metric(ABC):
    label: str
    meaning: str  # for pupils: how the score comes about
    problem: Problem
    higher_is_better: bool
    perfect: float
    worst: float
    needs_two_classes = False
    is_area_under_roc = False
    is_mean_of_classes = False  # of their hit rates; if so, each class is resampled alone

    @abstractmethod
    def score(self, truth: Array, predicted: Array) -> float:
        """Equal to scikit-learn's."""

    @abstractmethod
    def resampled(self, truth: Array, predicted: Array, total: Total) -> Array:
        """The score on each resample. Axes of `predicted` before that of the rows are kept."""

    @abstractmethod
    def chance(self, truth: Array, train: Array) -> float:
        """The score on `truth` of a good guess that ignores the features, given training labels."""

    @abstractmethod
    def interval(self, truth: Array, scores: Array, spread: Spread) -> Array:
        """The lower and upper ends, on a scale that suits the metric."""

    def percentile_interval(self, truth: Array, scores: Array, resampled: Array) -> Array:
        """The ends that boards of format 1 show."""
        return middle(resampled)

    @abstractmethod
    def tolerance(self, score: float, share: float) -> float:
        """How far off a score is when it is off by this share."""

    @property
    def better(self) -> str:
        return "higher" if self.higher_is_better else "lower"

    def text(self, score: float, sign: str = "") -> str:
        """A score, or with the sign "+" a change of one, as it is shown."""
        return score_text(score, sign)

    def merit(self, score: float) -> float:
        """The score as it is compared: higher is better, and float dust is rounded away."""
        return round(score if self.higher_is_better else -score, 12)

    def points(self, score: float, zero: float, full: float) -> float:
        return points_between(self.merit(score), self.merit(zero), self.merit(full))

    def merits(self, scores: Array) -> Array:
        return (scores if self.higher_is_better else -scores).round(12)


class Rate(Metric):
    """A score of class labels, from 0 to 1."""

    problem, higher_is_better, perfect, worst = "classification", True, 1.0, 0.0

    def one_mistake(self, counts: Array) -> float:
        """About what the first mistake costs, given the size of each class that occurs."""
        return float((1 / counts).sum() / len(counts) ** 2)

    def interval(self, truth: Array, scores: Array, spread: Spread) -> Array:
        """Wilson's interval, at the sample size that gives this standard error.

        Resampling cannot draw mistakes that it has not seen, so it is too sure of a score near 1.
        """
        import numpy as np

        mistake = self.one_mistake(np.unique(truth, return_counts=True)[1]) * spread.group_size
        variance, flawless = scores * (1 - scores), np.full(scores.shape, mistake)
        pull = np.divide(spread.errors**2, variance, out=flawless, where=variance > 0)
        pull *= spread.quantile**2
        reach = np.sqrt(pull * variance + pull**2 / 4)
        return np.asarray((scores + pull / 2 + np.array([-reach, reach])) / (1 + pull))

    def percentile_interval(self, truth: Array, scores: Array, resampled: Array) -> Array:
        import numpy as np

        low, high = middle(resampled)
        lower, upper = self.interval(truth, scores, Spread(resampled.std(axis=-1)))
        return np.array([np.minimum(low, lower), np.maximum(high, upper)])

    def tolerance(self, score: float, share: float) -> float:
        return share

    def text(self, score: float, sign: str = "") -> str:
        return score_text(score, sign, tiny=5e-5)


class Accuracy(Rate):
    label = "accuracy"
    meaning = "Accuracy is the share of all samples that are right, so common classes count most."

    def score(self, truth: Array, predicted: Array) -> float:
        return float((truth == predicted).mean())

    def resampled(self, truth: Array, predicted: Array, total: Total) -> Array:
        return _mean(truth == predicted, total)

    def chance(self, truth: Array, train: Array) -> float:
        return max(float((truth == label).mean()) for label in _classes(truth))

    def one_mistake(self, counts: Array) -> float:
        return float(1 / counts.sum())


class BalancedAccuracy(Rate):
    label = "balanced accuracy"
    meaning = (
        "Balanced accuracy is the mean of the shares that are right in each class, so a rare class "
        "counts as much as a common one."
    )
    is_mean_of_classes = True

    def score(self, truth: Array, predicted: Array) -> float:
        hits, actual, _ = _class_counts(truth, predicted)
        return float((hits[actual > 0] / actual[actual > 0]).mean())

    def resampled(self, truth: Array, predicted: Array, total: Total) -> Array:
        hits, members = truth == predicted, (truth == label for label in _classes(truth))
        return _mean_share((total(hits & rows), total(rows)) for rows in members)

    def chance(self, truth: Array, train: Array) -> float:
        return 1 / len(_classes(truth))


class RocAuc(BalancedAccuracy):
    """Hard answers make a curve of one point, and the area under it is the balanced accuracy."""

    label = "ROC AUC"
    meaning = (
        "On the model's hard answers, ROC AUC is the mean of the shares that are right in each "
        "class, so a rare class counts as much as a common one."
    )
    needs_two_classes = is_area_under_roc = True

    def score(self, truth: Array, predicted: Array) -> float:
        import numpy as np

        if not 0 < np.count_nonzero(truth) < len(truth):
            return math.nan
        false_alarms, hits = (np.mean(predicted[truth == label] == 1) for label in (0, 1))
        return float(np.trapezoid([0, hits, 1], [0, false_alarms, 1]))


class F1(Rate):
    label = "F1"
    meaning = (
        "F1 is about the second class (label 1): twice the samples of it that are found, divided "
        "by its samples plus the answers that name it. Misses and false alarms both cost."
    )
    needs_two_classes = True

    def score(self, truth: Array, predicted: Array) -> float:
        actual, answered = truth == 1, predicted == 1
        return float(2 * (actual & answered).sum() / max(1, actual.sum() + answered.sum()))

    def resampled(self, truth: Array, predicted: Array, total: Total) -> Array:
        return _mean_share([_f1_terms(truth == 1, predicted == 1, total)])

    def chance(self, truth: Array, train: Array) -> float:
        share = float((truth == 1).mean())  # always answering 1 is the best guess
        return 2 * share / (1 + share)

    def one_mistake(self, counts: Array) -> float:
        return float(1 / (2 * counts[-1]))


class MacroF1(Rate):
    label = "macro F1"
    meaning = (
        "Macro F1 is the mean of each class's F1: twice its samples that are found, divided by its "
        "samples plus the answers that name it. A rare class counts as much as a common one."
    )

    def score(self, truth: Array, predicted: Array) -> float:
        hits, actual, answered = _class_counts(truth, predicted)
        either = actual + answered
        return float((2 * hits[either > 0] / either[either > 0]).mean())

    def resampled(self, truth: Array, predicted: Array, total: Total) -> Array:
        labels = sorted({*_classes(truth), *_classes(predicted)})
        return _mean_share(_f1_terms(truth == c, predicted == c, total) for c in labels)

    def chance(self, truth: Array, train: Array) -> float:
        return 1 / len(_classes(truth))  # by answering each class as often as it occurs


class Error(Metric):
    """A typical size of the errors, in the target's own unit."""

    problem, higher_is_better, perfect, worst = "regression", False, 0.0, math.inf

    def interval(self, truth: Array, scores: Array, spread: Spread) -> Array:
        """It reaches further up, since a sample that lacks the rare large errors looks sure."""
        import numpy as np

        reach = spread.quantile * spread.errors / np.where(scores > 0, scores, 1)
        return np.asarray(scores * np.array([1 / (1 + reach), 1 + reach + reach**2]))

    def tolerance(self, score: float, share: float) -> float:
        return share * score


class Rmse(Error):
    label = "RMSE"
    meaning = (
        "RMSE squares each error before it takes the mean, so a few large errors cost more than "
        "many small ones."
    )

    def score(self, truth: Array, predicted: Array) -> float:
        import numpy as np

        return float(np.sqrt((_errors(truth, predicted) ** 2).mean()))

    def resampled(self, truth: Array, predicted: Array, total: Total) -> Array:
        return _mean((predicted.astype(float) - truth) ** 2, total) ** 0.5

    def chance(self, truth: Array, train: Array) -> float:
        return float(((truth - train.mean(dtype=float)) ** 2).mean() ** 0.5)


class Mae(Error):
    label = "MAE"
    meaning = "MAE is the mean size of the errors, so one twice as large costs twice as much."

    def score(self, truth: Array, predicted: Array) -> float:
        return float(abs(_errors(truth, predicted)).mean())

    def resampled(self, truth: Array, predicted: Array, total: Total) -> Array:
        return _mean(abs(predicted.astype(float) - truth), total)

    def chance(self, truth: Array, train: Array) -> float:
        import numpy as np

        return float(abs(truth - np.median(train.astype(float))).mean())


METRICS: dict[str, Metric] = {
    "roc_auc": RocAuc(),
    "balanced_accuracy": BalancedAccuracy(),
    "accuracy": Accuracy(),
    "f1": F1(),
    "f1_macro": MacroF1(),
    "rmse": Rmse(),
    "mae": Mae(),
}


def middle(resampled: Array) -> Array:
    """The lower and upper end of the middle 95%, along the last axis."""
    import numpy as np

    return np.asarray(np.quantile(resampled, [0.025, 0.975], axis=-1))


def _errors(truth: Array, predicted: Array) -> Array:
    """In scikit-learn's precision: that of the floats among the two, or else float64."""
    import numpy as np

    floats = [side.dtype for side in (truth, predicted) if side.dtype.kind == "f"]
    precision = np.result_type(*floats) if floats else float
    return np.asarray(truth.astype(precision) - predicted.astype(precision))


def _classes(labels: Array) -> list[int]:
    import numpy as np

    return np.flatnonzero(np.bincount(labels.ravel().astype(int))).tolist()


def _class_counts(truth: Array, predicted: Array) -> list[Array]:
    """For each class: its samples that are found, all its samples, and the answers that name it."""
    import numpy as np

    size = int(max(truth.max(), predicted.max())) + 1
    counted = (truth[truth == predicted], truth, predicted)
    return [np.bincount(labels.astype(int), minlength=size) for labels in counted]


def _f1_terms(actual: Array, answered: Array, total: Total) -> tuple[Array, Array]:
    return 2 * total(actual & answered), total(actual) + total(answered)


def _mean(values: Array, total: Total) -> Array:
    import numpy as np

    return np.asarray(total(values) / total(np.ones(values.shape[-1], bool)))


def _mean_share(fractions: Iterable[tuple[Array, Array]]) -> Array:
    """The mean of the fractions, leaving out each 0 / 0. It is 0 where none is left."""
    import numpy as np

    shares, counted = np.zeros(1), np.zeros(1)
    for part, whole in fractions:
        shares, counted = shares + part / np.maximum(whole, 1), counted + (whole > 0)
    return np.asarray(shares / np.maximum(counted, 1))
