"""Groups and times stay with a task's splits, and keep a contest's two parts apart."""

import json

import numpy as np
import pandas as pd
import pytest
from contest_support import contest_on, hand_in, judge_all, run_here
from hypothesis import given
from hypothesis import strategies as st
from made_tasks import GENERATOR, divided, make_task, slanted
from support import SECRET, altered, submission

from featdojo.contest import boards, roster, submissions
from featdojo.contest.parts import public_rows
from featdojo.errors import FeatdojoError
from featdojo.evaluator.judge import Judge
from featdojo.leaderboard.ranking import read_ranking
from featdojo.tasks import load_task
from featdojo.tasks.handout import handout_bytes
from featdojo.tasks.spec import Landmarks
from featdojo.tasks.splits import load_data
from featdojo.tasks.storage import Split

TASK = load_task("diagonal")
ENTRY = 'def features(X):\n    return X["b"] - X["a"]\n'


@pytest.fixture
def imported(tmp_path, monkeypatch):
    """Makes a task of 60 generated patients, each of whom is ill on all six visits or on none."""
    monkeypatch.chdir(tmp_path)
    rng, patient = np.random.default_rng(0), np.tile(np.arange(60), 6)
    a, ill = rng.normal(size=60)[patient], patient % 2
    columns = {"patient": patient, "day": np.arange(360) // 3, "height": 150 + patient // 2 + a / 9}
    table = pd.DataFrame({**columns, "a": a, "b": rng.normal(a + ill), "ill": ill})
    table.to_csv("clinic.csv", index=False)

    def make(*options):
        source = ("--data", "clinic.csv", "--target", "ill", "--seed", 0)
        run_here("task", "new", "clinic", *source, *options)
        return load_task("clinic")

    return make


def exported(task, tmp_path):
    (tmp_path / "out.featdojo").write_bytes(handout_bytes(task, Landmarks(0.5)))
    return load_task(tmp_path / "out.featdojo")


def test_groups_are_stored_and_exported_but_are_no_input(imported, tmp_path, sandbox):
    task = imported("--group", "patient", "--drop", "patient")
    data = load_data(task, SECRET)
    for split in data.splits.values():
        assert split.times is None
        assert set(np.unique(split.groups, return_counts=True)[1]) == {6}
        assert split.X.groupby(split.groups)["a"].nunique().max() == 1
    assert task.spec.allow_batch_dependence
    assert load_data(exported(task, tmp_path)).digest == load_data(task).digest
    looks = "def features(X):\n    print(*X, X.attrs, X.index[-1])\n    return X['a']"
    output = Judge(task, data, sandbox).evaluate(submission(looks)).output
    assert output.splitlines()[0] == f"day height a b {{}} {len(data.train) - 1}"


def test_a_task_with_times_is_strict_unless_it_says_otherwise(imported, tmp_path):
    task = imported("--time", "day")
    train, validation, test = load_data(task, SECRET).splits.values()
    assert train.times.max() < validation.times.min() <= validation.times.max() < test.times.min()
    assert np.array_equal(test.times, test.X["day"])
    toml, line = task.folder / "task.toml", "allow_batch_dependence = false\n"
    text = toml.read_text(encoding="utf-8")
    assert line in text
    for new, is_lax in (("", False), (line.replace("false", "true"), True)):
        toml.write_text(text.replace(line, new), encoding="utf-8")
        task = load_task("clinic")
        assert task.spec.allow_batch_dependence is is_lax
        assert exported(task, tmp_path).spec.allow_batch_dependence is is_lax


def test_probing_the_public_score_tells_nothing_of_private_patients(imported, tmp_path, sandbox):
    task = imported("--group", "patient")
    with contest_on(tmp_path / "round", task, sandbox) as contest:
        frozen = contest.task("clinic")
        data = frozen.load_data()
        patients = data.test.X["patient"].to_numpy()
        ill = sorted(set(data.train.X["patient"][data.train.y == 1]))
        roster.join(contest.classroom, [f"eve {p}" for p in set(patients.tolist())])
        probe = "def features(X):\n    return X['patient'].isin({})"
        numbers = {
            patient: hand_in(contest, f"eve {patient}", probe.format([*ill, patient]), "clinic")
            for patient in set(patients.tolist())
        }
        judge_all(contest, sandbox)
        scores = {
            p: submissions.find(contest.classroom, n).public_score for p, n in numbers.items()
        }
        private = set(patients[~frozen.public].tolist())
        assert len(private) == 6
        assert all((score == 0.5) == (patient in private) for patient, score in scores.items())

        (part,), (ranking,) = boards.final_board(contest).tasks, boards.rankings(contest)
        assert np.array_equal(part.groups, data.test.groups[~frozen.public])
        assert np.array_equal(ranking.task_results().groups, part.groups)


def test_a_contests_public_part_is_the_earlier_one(imported, tmp_path, sandbox):
    with contest_on(tmp_path / "round", imported("--time", "day"), sandbox) as contest:
        frozen = contest.task("clinic")
        days = frozen.load_data().test.X["day"]
        assert days[frozen.public].max() < days[~frozen.public].min()
        assert frozen.public.mean() == 0.5 and not frozen.task.spec.allow_batch_dependence


def test_a_ranking_keeps_its_groups(imported, tmp_path):
    imported("--group", "patient")
    (tmp_path / "ana.py").write_text(ENTRY, encoding="utf-8")
    assert "in 12 groups" in run_here("rank", "clinic", "ana.py", "--trust", "--save", "a.json")
    assert "in 12 groups" in run_here("board", "a.json")
    saved = json.loads((tmp_path / "a.json").read_bytes())
    assert saved["format"] == 2
    (tmp_path / "a.json").write_text(json.dumps(saved | {"groups": saved["labels"][:-8]}))
    with pytest.raises(FeatdojoError, match="damaged"):
        read_ranking(tmp_path / "a.json")


def test_a_generator_may_return_groups_by_any_name(tmp_path):
    def data(groups):
        generator = GENERATOR.replace("(int)", f"(int), {groups}")
        return load_data(make_task(tmp_path, files={"generator.py": generator}), SECRET)

    for split in data("np.where(X[:, 2] < 0.5, 'low', 'high')").splits.values():
        assert len(set(zip(split.groups, split.X[:, 2] < 0.5, strict=True))) == 2
    for wrong in ("[1, 2]", "X", "[None] * 500", "1, 2"):
        with pytest.raises(FeatdojoError, match="groups"):
            data(wrong)


@pytest.mark.parametrize("wrong", [{"groups": np.arange(3)}, {"times": np.full(300, np.nan)}])
def test_stored_groups_and_times_must_fit(tmp_path, wrong):
    splits = divided(*slanted())
    splits["test"] = Split(splits["test"].X, splits["test"].y, **wrong)
    with pytest.raises(FeatdojoError, match=f"test split: `{next(iter(wrong))}`"):
        load_data(make_task(tmp_path, splits), SECRET)


@given(st.integers(0, 999), st.integers(30, 200), st.floats(0.2, 0.8), st.booleans())
def test_whole_groups_are_dealt_near_the_share_in_each_class(seed, count, share, regression):
    rng = np.random.default_rng(seed)
    groups = np.repeat(np.arange(count) * 7, rng.integers(1, 12, count))
    classes = groups % 3
    y = rng.normal(classes, 0.01) if regression else classes
    task = altered(TASK, classes=()) if regression else TASK
    public = public_rows(task, Split(y, y, groups), share, rng)
    assert not set(groups[public]) & set(groups[~public])
    assert public.mean() == pytest.approx(share, abs=0.04)
    for label in range(3):
        assert public[classes == label].mean() == pytest.approx(
            share, abs=0.2 if regression else 0.1
        )


@given(st.lists(st.tuples(st.integers(0, 9), st.booleans()), min_size=1), st.floats(0.1, 0.9))
def test_times_are_cut_as_near_the_share_as_can_be_scored(rows, share):
    times, y = np.array(rows).T
    cuts = [times <= last for last in times]
    fit = [cut for cut in cuts if len(set(y[cut])) == len(set(y[~cut])) == 2]
    best = min((abs(cut.mean() - share) for cut in fit), default=1)
    if best > 0.2:
        with pytest.raises(FeatdojoError, match="an earlier and a later part"):
            public_rows(TASK, Split(y, y, times=times), share, None)
    else:
        public = public_rows(TASK, Split(y, y, times=times), share, None)
        assert times[public].max() < times[~public].min()
        assert abs(public.mean() - share) == pytest.approx(best)


@pytest.mark.parametrize(
    ("groups", "words"),
    [([0] * 20, "two different"), ([0, 1] * 10, "two different"), ([0] * 18 + [1, 1], "nearest")],
)
def test_groups_that_cannot_be_divided_are_refused(groups, words):
    y = np.arange(20) % 2
    with pytest.raises(FeatdojoError, match=f"by whole groups.*{words}"):
        public_rows(TASK, Split(y, y, np.array(groups)), 0.5, np.random.default_rng(0))
