"""The blind recipes of `task verify`: what they find, what they miss, and what they accept."""

import numpy as np
import pandas as pd
import pytest
from made_tasks import divided, make_task, slanted
from support import SECRET

from featdojo.authoring.verify import verify_task
from featdojo.authoring.verify.blind import blind_scores
from featdojo.practice.workspace import workspace_files
from featdojo.tasks.estimators import ESTIMATORS
from featdojo.tasks.metrics import METRICS

ROWS = 600
RECIPES = {"statistics", "best few", "linear"}
STRIPES = "def features(X):\n    return (X[:, 0] * 50 + X[:, 1] * 37) % 1\n"


@pytest.fixture
def rng():
    return np.random.default_rng(1)


@pytest.fixture
def scores(tmp_path):
    def run(X, y, **settings):
        return blind_scores(make_task(tmp_path, **settings).spec, divided(X, y))

    return run


def test_an_easy_task_rated_olympiad_is_a_fault_but_still_runs(kit):
    make_task(kit.folder / "mine", difficulty="olympiad")
    report = kit.json("task", "verify", "mine", status=1)
    assert [fault["check"] for fault in report["faults"]] == ["difficulty"]
    assert set(report["blind"]) == RECIPES and min(report["blind"].values()) > 80
    printed = kit.run("task", "verify", "mine", status=1).stdout
    assert all(f"{points:.1f}" in printed for points in report["blind"].values())
    assert kit.json("score", "mine", "mine/solutions/reference.py")["verdict"] == "ok"


def test_a_hard_task_may_be_rated_olympiad(tmp_path, sandbox, rng):
    X = rng.uniform(size=(1500, 3))
    splits = divided(X, ((X[:, 0] * 50 + X[:, 1] * 37) % 1 > 0.5).astype(int))
    task = make_task(tmp_path, splits, {"solutions/reference.py": STRIPES}, difficulty="olympiad")
    report = verify_task(task, SECRET, sandbox, workspace_files)
    assert report.status("difficulty") == "ok" and max(report.blind.values()) < 20


@pytest.mark.parametrize(
    ("files", "settings"),
    [({"solutions/reference.py": None}, {}), ({}, {"points": {"zero": 0.2, "full": 1.0}})],
    ids=["no reference", "fixed scale"],
)
def test_points_follow_the_scale(tmp_path, sandbox, files, settings):
    task = make_task(tmp_path, divided(*slanted(ROWS)), files, **settings)
    report = verify_task(task, SECRET, sandbox, workspace_files)
    zero = 0.2 if settings else report.scores["the starter"]["validation"]
    expected = {name: (s - zero) / (1 - zero) * 100 for name, s in report.blind_scores.items()}
    assert report.blind == pytest.approx(expected) and set(expected) == RECIPES
    assert report.status("difficulty") == "ok"


def samples(kind, y, rng):
    """Samples of this kind, in which a plain statistic shows the label."""
    noise = rng.normal(size=(ROWS, 5, 40))
    when = pd.Timestamp("2024-01-01", tz="UTC") + pd.to_timedelta(rng.integers(300, size=ROWS), "D")
    phase = rng.uniform(0, 7, (ROWS, 1))
    odd = {"empty": np.nan, "same": "a", "wait": when - when[0], "wild": noise[:, 0, 0] * 1e300}
    word = np.where(y, rng.choice(["a", "c"], ROWS), rng.choice(["b", "d"], ROWS))
    return {
        "text": pd.DataFrame({**odd, "word": pd.Categorical(word), "none": None}),
        "dates": pd.DataFrame(
            {"when": (when + pd.to_timedelta(y * 9, "h")).where(phase[:, 0] > 0.1)}
        ),
        "gaps": pd.DataFrame({"a": pd.array(np.where(y, None, 3), "Int64"), "b": noise[:, 0, 0]}),
        "array of text": word,
        "one number": y + noise[:, 0, 0] / 10,
        "signal": np.sin(np.arange(40) * (1 + y[:, None] / 2) + phase) + noise[:, 0] / 3,
        "complex": np.exp(1j * phase) * (1 + y[:, None]),
        "channels": noise + (np.arange(5)[:, None] < 2) * y[:, None, None] * noise[:, :1] * 3,
        "image": np.cumsum(noise > 0, axis=2).astype(np.uint8) % (2 + y[:, None, None]) > 0,
        "points": noise[:, :2].transpose(0, 2, 1) * np.where(y[:, None, None], [1, 3], [1, 1]),
    }[kind]


@pytest.mark.parametrize(
    "kind",
    [
        "text",
        "dates",
        "gaps",
        "array of text",
        "one number",
        "signal",
        "complex",
        "channels",
        "image",
        "points",
    ],
)
def test_they_find_a_plain_statistic_in_any_kind_of_sample(kind, scores, rng):
    y = rng.integers(2, size=ROWS)
    found = scores(samples(kind, y, rng), y, limits={"features": 2})
    assert found["best few"] > 0.9 and found["linear"] > 0.9, found


@pytest.mark.parametrize("shape", [(3,), (100,), (4, 30), (1, 1), (70, 70)], ids=str)
def test_they_learn_nothing_from_the_labels_of_validation(shape, scores, rng):
    found = scores(rng.normal(size=(ROWS, *shape)), rng.integers(2, size=ROWS))
    assert all(abs(score - 0.5) < 0.15 for score in found.values()), found


@pytest.mark.parametrize("X", [np.ones((12, 4)), np.full((12, 2, 3), np.nan)], ids=["same", "NaN"])
def test_samples_that_say_nothing_score_as_a_guess(X, scores):
    assert set(scores(X, np.arange(12) % 2).values()) == {0.5}


def test_the_limit_on_features_binds(scores, rng):
    X = rng.uniform(-1, 1, size=(ROWS, 30))
    y = (X[:, [3, 11, 27]] > 0) @ [1, 2, 4]
    one, three = (scores(X, y, classes=list("abcdefgh"), limits={"features": n}) for n in (1, 3))
    assert one["best few"] < 0.5 and three["best few"] > 0.9


def test_the_limit_on_rows_binds(scores, rng):
    X = rng.uniform(size=(ROWS, 1))
    y = (X[:, 0] * 10).astype(int) % 2
    few = scores(X, y, allow_resample=True, limits={"rows": 4})
    assert max(few.values()) < 0.7 < scores(X, y)["best few"]


@pytest.mark.parametrize("name", ESTIMATORS)
def test_they_work_with_every_estimator(name, scores):
    X, y = slanted(200)
    known = ESTIMATORS[name]
    params = {"random_state": 1} if known.is_random else {}
    params |= {"forest": {"n_estimators": 5}, "boosting": {"max_iter": 30}}.get(known.family, {})
    settings = {"levels": [{"name": "only", "estimator": name, "params": params}]}
    if known.problem == "regression":
        found = scores(X, X[:, 0] - X[:, 1], problem="regression", metric="mae", **settings)
        assert max(found.values()) < 0.15
    else:
        assert min(scores(X, y, **settings).values()) > 0.8


def test_each_level_has_its_own_target_and_weight(scores, rng):
    X = rng.uniform(size=(ROWS, 4))
    y = np.column_stack([X[:, 0] * X[:, 1], rng.normal(size=ROWS)])
    levels = [
        {"name": name, "estimator": "LinearRegression", "target": name, "weight": weight}
        for name, weight in (("area", 3), ("noise", 1))
    ]
    found = scores(X, y, problem="regression", targets=["area", "noise"], levels=levels)
    noise = METRICS["rmse"].score(divided(X, y)["validation"].y[:, 1], np.zeros(ROWS // 5))
    assert found["best few"] == pytest.approx(noise / 4, rel=0.1)


def test_a_model_that_cannot_be_fitted_scores_as_a_guess(scores, rng):
    X = rng.uniform(size=(ROWS, 2))
    level = {"name": "only", "estimator": "KNeighborsRegressor", "params": {"n_neighbors": 9}}
    settings = {"allow_resample": True, "limits": {"rows": 8}, "levels": [level]}
    found = scores(X, X[:, 0], problem="regression", **settings)
    assert list(found.values()) == pytest.approx([X[:, 0].std()] * 3, rel=0.25)
