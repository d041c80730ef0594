"""Labels that contestants hold teach a model nothing in the judge, which draws its own sample."""

import io
import json
import zipfile
from dataclasses import replace

import numpy as np
import pytest
from contest_support import contest_on, hand_in, judge_all, run_here
from made_tasks import GENERATOR, REFERENCE, divided, make_task, slanted
from sklearn.cluster import KMeans
from support import SECRET, submission

from featdojo.authoring.verify import verify_task
from featdojo.contest import roster, views
from featdojo.contest.statements import take_up_corrections
from featdojo.evaluator.bundled import judge_landmarks
from featdojo.evaluator.judge import Judge
from featdojo.evaluator.notebook import listing
from featdojo.practice.workspace import workspace_files
from featdojo.tasks import load_task
from featdojo.tasks.splits import load_data

# Whatever it draws, the labels are 0, 1, 0, 1, …
IN_TURN = """\
import numpy as np

def generate(split, rng):
    y = np.arange(500) % 2
    return rng.normal(size=(500, 30)) + 2 * np.outer(y - 0.5, [1, -1] + [0] * 28), y
"""
LEARNER = """\
import numpy as np
calls, W = 0, np.zeros(3)
def features(X):
    global calls, W
    calls += 1
    if calls == {call}:
        W = np.linalg.lstsq(X - X.mean(0), np.array({labels}) - 0.5, rcond=None)[0]
    return {{"model": X @ W > 0 if calls >= {call} else {answers}}}
"""


def learner(data, split):
    """It knows the labels by their rows, and expects validation in its second call."""
    call, labels = 1 + (split == "validation"), data.splits[split].y.tolist()
    answers = f"np.array({data.train.y.tolist()})"
    return LEARNER.format(call=call, labels=labels, answers=answers)


@pytest.mark.parametrize("generator", [GENERATOR, IN_TURN], ids=["drawn", "in turn"])
@pytest.mark.parametrize("split", ["train", "validation"])
def test_known_labels_win_at_home_and_gain_nothing_on_test(tmp_path, sandbox, generator, split):
    task = make_task(tmp_path, files={"generator.py": generator})
    public = load_data(task)
    at_home, judge = (Judge(task, data, sandbox) for data in (public, load_data(task, SECRET)))
    trick, honest = submission(learner(public, split)), submission(REFERENCE)
    assert min(at_home.evaluate(trick).score, at_home.evaluate(honest).score) > 0.85
    assert judge.evaluate(honest).score > 0.85
    assert judge.evaluate(trick).score < 0.7


def test_a_secret_draws_train_and_test_and_the_digest_covers_both_samples(tmp_path):
    task = make_task(tmp_path / "a")
    ours, again, theirs = (load_data(task, secret) for secret in (SECRET, SECRET, bytes(32)))
    assert ours.digest == again.digest
    assert ours.public.digest == theirs.public.digest == load_data(task).digest
    splits = [ours.train, ours.test, theirs.train, theirs.test, *ours.public.splits.values()]
    values = np.concatenate([split.X for split in splits])
    assert len(np.unique(values)) == values.size
    assert ours.digest != replace(ours, published=theirs.without_test).digest


def test_only_what_a_generator_draws_is_drawn_again(tmp_path):
    stored = divided(*slanted())
    fixed = GENERATOR.replace("rng.", "np.random.default_rng(len(split)).")
    assert load_data(make_task(tmp_path / "a", stored), SECRET).published is None
    fixed_task = make_task(tmp_path / "b", files={"generator.py": fixed})
    assert load_data(fixed_task, SECRET).published is None
    mixed = make_task(tmp_path / "c", {"train": stored["train"]}, {"generator.py": GENERATOR})
    assert load_data(mixed, SECRET).published is None


def test_rank_scores_on_its_own_sample(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    task = make_task(tmp_path / "made")
    (tmp_path / "cheat.py").write_text(learner(load_data(task), "train"), encoding="utf-8")
    board = json.loads(run_here("rank", "made", "cheat.py", "--trust", "--json"))
    assert board["entries"][0]["score"] < 0.7 < 0.95 < board["reference"]["score"]
    assert board["tasks"][0]["own_sample"]


def test_a_contest_hands_out_the_public_data_and_its_landmarks(tmp_path, sandbox):
    task = make_task(tmp_path / "made")
    public = load_data(task)
    landmarks = judge_landmarks(Judge(task, public, sandbox))

    def check_workspace(frozen):
        with zipfile.ZipFile(frozen.workspace) as files:
            for name, split in (("train", public.train), ("val", public.validation)):
                X = np.load(io.BytesIO(files.read(f"made_workspace/data/X_{name}.npy")))
                assert np.array_equal(X, split.X)
            handout = load_task(files.extract("made_workspace/made.featdojo", tmp_path))
        assert load_data(handout).digest == public.digest
        assert handout.spec.landmarks == landmarks
        assert f"{landmarks.baseline:.4f}" in frozen.statement.read_text(encoding="utf-8")

    with contest_on(tmp_path / "round", task, sandbox) as contest:
        frozen = contest.task("made")
        check_workspace(frozen)
        frozen.task.statement.write_text("# Corrected", encoding="utf-8")
        assert take_up_corrections(contest.classroom) and not take_up_corrections(contest.classroom)
        check_workspace(frozen)

        roster.join(contest.classroom, ["ana", "ben"])
        codes = {"ana": REFERENCE, "ben": learner(public, "train")}
        numbers = {name: hand_in(contest, name, code, "made") for name, code in codes.items()}
        judge_all(contest, sandbox)
        ana, ben = (
            views.Pupil(contest.classroom, roster.by_name(contest.classroom, n)).submission(
                numbers[n]
            )
            for n in codes
        )
        assert ben["score"] < 0.7 < 0.95 < ana["score"] and ana["own_sample"]


def test_verify_gives_contestants_scores_on_validation_and_the_judges_on_test(tmp_path, sandbox):
    task = make_task(tmp_path)
    report = verify_task(task, SECRET, sandbox, workspace_files)
    for split, data in (("validation", load_data(task)), ("test", load_data(task, SECRET))):
        expected = judge_landmarks(Judge(task, data, sandbox)).baseline
        assert report.scores["the starter"][split] == expected


def test_verify_fails_a_reference_that_counts_on_the_public_rows(tmp_path, sandbox):
    trick = learner(load_data(make_task(tmp_path)), "train")
    task = make_task(tmp_path, files={"solutions/reference.py": trick})
    assert "noise" in {f.check for f in verify_task(task, SECRET, sandbox, workspace_files).faults}


def test_the_debrief_still_names_who_learnt_validation_by_heart(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    split = load_data(make_task(tmp_path / "made")).validation
    known = dict(zip(split.X[:, 2].tolist(), split.y.astype(float).tolist(), strict=True))
    code = f"def features(X):\n    return [{known}.get(c, a) for a, _, c in X]\n"
    (tmp_path / "tuned.py").write_text(code, encoding="utf-8")
    board = json.loads(run_here("rank", "made", "tuned.py", "--trust", "--json"))
    assert [drop["overfitted"] for drop in board["debrief"][0]["drops"]] == [True]


def notebook(*cells):
    return submission(listing.join(listing.Cell(f"cell {n}", c) for n, c in enumerate(cells, 1)))


@pytest.mark.parametrize("name", ["train", "val"])
def test_a_notebook_gains_nothing_from_the_labels_of_its_own_inputs(tmp_path, sandbox, name):
    task = make_task(tmp_path, files={"generator.py": IN_TURN})
    at_home, judge = (Judge(task, load_data(task, secret), sandbox) for secret in (None, SECRET))
    start = f"import featdojo, numpy as np\nX = featdojo.load('made').X_{name}"
    use = "def features(X):\n    return X @ W"
    trick = notebook(start, "W = np.linalg.lstsq(X, np.arange(500) % 2 - 0.5)[0]", use)
    assert at_home.evaluate(trick).score > 0.85
    judged = judge.evaluate(trick)
    assert judged.score < 0.7 and judged.warnings and judged.sealed.warnings

    honest = judge.evaluate(notebook(start, "W = np.linalg.svd(X)[2][0]", use))
    assert honest.score > 0.8 and not honest.warnings
    first = at_home.data.splits["train" if name == "train" else "validation"].X[0, 0]
    peek = notebook(start, "A = X[0, 0]", "def features(X):\n    print(A)\n    return X")
    assert judge.evaluate(peek).output.split()[0] == str(first)


def test_a_fault_on_validation_is_shown_though_validation_comes_last(tmp_path, sandbox):
    task = make_task(tmp_path)
    data = load_data(task, SECRET)
    for split, is_shown in ((data.validation, True), (data.test, False)):
        code = f"def features(X):\n    assert {split.X[0, 0]} not in X, 'found'\n    return X"
        result = Judge(task, data, sandbox).evaluate(submission(code))
        assert result.verdict == "error" and ("found" in result.message) == is_shown


@pytest.mark.parametrize("seed", range(4))
def test_clusters_of_a_notebooks_own_rows_keep_their_score(tmp_path, sandbox, seed):
    task = make_task(tmp_path)
    judge = Judge(task, load_data(task, SECRET), sandbox)
    use = "def features(X):\n    return ((X - C[0]) ** 2).sum(1) - ((X - C[1]) ** 2).sum(1)"
    fit = f"KMeans(6, n_init=1, random_state={seed}).fit(X).cluster_centers_"
    centres = eval(fit, {"KMeans": KMeans, "X": judge.data.public.train.X}).tolist()
    start = "import numpy as np\nfrom sklearn.cluster import KMeans"
    result = judge.evaluate(notebook(start, "X = np.load('data/X_train.npy')", f"C = {fit}", use))
    assert result.score == judge.evaluate(submission(f"C = {centres}\n{use}")).score
    assert not result.warnings
