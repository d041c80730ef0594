"""Each metric's score, chance level and format."""

from functools import partial
from itertools import product

import numpy as np
import pytest
from sklearn import metrics

from featdojo.tasks.metrics import METRICS

pytestmark = pytest.mark.filterwarnings("ignore")  # scikit-learn's, on missing classes

THEIRS = {
    "roc_auc": metrics.roc_auc_score,
    "balanced_accuracy": metrics.balanced_accuracy_score,
    "accuracy": metrics.accuracy_score,
    "f1": metrics.f1_score,
    "f1_macro": partial(metrics.f1_score, average="macro"),
    "rmse": metrics.root_mean_squared_error,
    "mae": metrics.mean_absolute_error,
}


def cases(metric, rng):
    """Truth and predictions in every type. The short ones lack classes."""
    if metric.problem == "regression":
        for size, *types in product((1, 7, 20_001), *[("f2", "f4", "f8", "i8", "u1", "?")] * 2):
            yield [(rng.random(size) * 9).astype(kind) for kind in types]
        return
    classes = 2 if metric.needs_two_classes else 11
    for size, *types in product((1, 2, 3, 9, 700), ("i8", "u1", "f4", "?"), ("i8", "u1", "f8")):
        yield [rng.integers(classes, size=size).astype(kind) for kind in types]


@pytest.mark.parametrize("name", METRICS)
def test_scores_equal_scikit_learns_to_the_last_bit(name):
    for truth, predicted in cases(METRICS[name], np.random.default_rng(0)):
        np.testing.assert_equal(
            METRICS[name].score(truth, predicted), THEIRS[name](truth, predicted)
        )


@pytest.mark.parametrize("name", METRICS)
def test_a_resampled_score_is_the_score_of_the_rows_drawn(name):
    metric, rng = METRICS[name], np.random.default_rng(1)
    truth, *entries = rng.integers(2 if metric.needs_two_classes else 9, size=(3, 25))
    drawn = rng.integers(25, size=(20, 25))
    resampled = metric.resampled(truth, np.array(entries), lambda v: v[..., drawn].sum(axis=-1))
    expected = [[metric.score(truth[rows], entry[rows]) for rows in drawn] for entry in entries]
    np.testing.assert_allclose(resampled, expected)


@pytest.mark.parametrize("name", METRICS)
def test_chance_is_what_the_best_blind_guess_scores(name):
    metric, rng = METRICS[name], np.random.default_rng(2)
    if metric.problem == "regression":
        y = rng.exponential(size=20_000)
        guesses = [np.full(len(y), value) for value in np.linspace(0, 2, 41)]
    else:
        y = (rng.random(20_000) < 0.3).astype(int)
        guesses = [rng.random(len(y)) < share for share in np.linspace(0, 1, 11)]
    best = max((metric.score(y, guess) for guess in guesses), key=metric.merit)
    assert metric.chance(y, y) == pytest.approx(best, abs=0.01)


@pytest.mark.parametrize(
    ("name", "score", "shown"),
    [
        ("accuracy", 0.9, "0.9000"),
        ("f1", 0.005, "0.0050"),
        ("rmse", 0.0, "0.0000"),
        ("rmse", 54.32109, "54.3211"),
        ("rmse", 0.00123456, "0.001235"),
        ("rmse", 7.1234e-6, "7.123e-06"),
        ("mae", 1.23456789e9, "1.234568e+09"),
    ],
)
def test_a_score_shows_its_significant_digits(name, score, shown):
    assert METRICS[name].text(score) == shown
