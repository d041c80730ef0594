"""`task.toml`, splits and secrets."""

import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor

import pytest
from support import SECRET, make_judge, submission

from featdojo.errors import FeatdojoError
from featdojo.home import installation_secret
from featdojo.tasks import Level, load_task
from featdojo.tasks.splits import load_data

BASE = "format = 1\ntitle = 'Mine'\nclasses = ['a', 'b']\n"
LEVEL = "[[levels]]\nname = 'x'\n"
GENERATOR = (
    "def generate(split, rng):\n    X = rng.random((50, 2))\n    return X, 1 * (X[:, 0] > 0.5)"
)


def own_task(kit, settings=BASE, generator=GENERATOR):
    kit.write("mine/generator.py", generator)
    return load_task(kit.write("mine/task.toml", settings).parent)


@pytest.mark.parametrize(
    ("settings", "words"),
    [
        (BASE + "metrik = 'rmse'", 'unknown key "metrik". Did you mean "metric"?'),
        (BASE + "[limits]\nsecond = 1", 'Did you mean "seconds"?'),
        (BASE + "[limits]\nseconds = -1", "limits.seconds"),
        (BASE + "[limits]\nseconds = nan", "limits.seconds"),
        (BASE + "metric = 'rmse'", "is not one of: roc_auc"),
        (BASE + LEVEL + "estimator = 'DecisionTree'", 'Did you mean "DecisionTree'),
        (BASE + LEVEL + "estimator = 'RandomForestClassifier'", "`random_state`"),
        (BASE + LEVEL + "estimator = 'HistGradientBoostingClassifier'", "`random_state`"),
        (BASE + "[points]\nzero = 0.9\nfull = 0.6", "higher than `points.zero`"),
        (BASE + "[points]\nzero = 0.9", "`points.full` is missing"),
        (BASE.replace("'b'", "'b', 'c'") + "metric = 'f1'", "f1 needs two classes"),
        (BASE + "[limits]\nmetric = 'f1'", "Move it above the first section"),
        (BASE + "levels = 3", "levels"),
        (BASE + "x = " + "[" * 5000, "task.toml"),
        (BASE.replace("1", "2"), "from a newer featdojo"),
        ("title = 'Mine'", "`format = 1`"),
        ("format = 1\ntitle = 'Mine'", "two or more `classes`"),
        ("format = = 1", "line 1"),
    ],
    ids=lambda value: value[-30:],
)
def test_a_bad_task_toml_is_explained(kit, settings, words):
    with pytest.raises(FeatdojoError) as caught:
        own_task(kit, settings)
    assert words in str(caught.value)


def test_all_faults_of_a_task_toml_come_in_one_run(kit):
    settings = """
        titel = "Mine"
        classes = ["a", "a", "b"]
        metric = "acuracy"
        difficulty = "hard"
        allow_resample = "yes"
        points = { zero = 75, full = 0.98 }
        limits = { seconds = "60", rows = 0, feature = 4 }
        [[levels]]
        name = "one"
        estimator = "RandomForestClassifier"
        params = { max_dept = 3, n_estimators = -1 }
        [[levels]]
        name = "two words"
        estimator = "Ridge"
        weight = 0
    """
    with pytest.raises(FeatdojoError) as caught:
        own_task(kit, settings)
    faults = str(caught.value).splitlines()
    expected = ["format = 1", '"titel"', "`title`", "share a name", '"acuracy"', '"hard"', '"yes"']
    expected += ["is 75", "higher than", "limits.seconds", "limits.rows", '"feature"', "`weight`"]
    expected += ["random_state", '"max_dept"', "n_estimators", '"two words"', '"Ridge" is not']
    assert [sum(words in fault for fault in faults) for words in expected] == [1] * len(faults)


@pytest.mark.parametrize(
    ("generator", "words"),
    [
        ("def generate(split, rng):\n    return 1 / 0", "line 2: ZeroDivisionError"),
        (GENERATOR.replace("1 *", "2 *"), "labels must be 0 to 1"),
        (GENERATOR.replace("1 *", "0 *"), "needs two classes"),
        (GENERATOR.replace("return X", "return X[1:]"), "49 samples"),
        ("raise SystemExit('no data')", "line 1: SystemExit: no data"),
        (
            "import pandas as pd\ngenerate = lambda *_: (pd.DataFrame({'a': [[1], [2]]}), [0, 1])",
            'column "a" holds lists',
        ),
        (GENERATOR.replace("2))", "len(split)))"), "validation samples have the shape (10,)"),
    ],
)
def test_a_bad_generator_is_explained(kit, generator, words):
    with pytest.raises(FeatdojoError) as caught:
        load_data(own_task(kit, generator=generator))
    assert words in str(caught.value)


@pytest.mark.parametrize("params", [{"depth": 4}, {"max_depth": -1}])
def test_bad_hyperparameters_are_the_tasks_fault(sandbox, params):
    judge = make_judge(sandbox, levels=(Level("x", "DecisionTreeClassifier", params),))
    with pytest.raises(FeatdojoError, match='Level "x" of the task is wrong'):
        judge.evaluate(submission("features = abs"))


def test_a_fixed_test_split_is_shuffled_with_its_labels(kit):
    fixed = (
        "import numpy as np\ndef generate(split, rng):\n return np.arange(50), np.arange(50) // 25"
    )
    test = load_data(own_task(kit, generator=fixed), SECRET).test
    assert sorted(test.X) == list(range(50)) != list(test.X)
    assert (test.y == test.X // 25).all()


def test_first_runs_at_the_same_time_agree_on_one_secret(tmp_path, monkeypatch):
    monkeypatch.setenv("FEATDOJO_HOME", str(tmp_path / "new"))
    with ThreadPoolExecutor(8) as pool:
        (secret,) = set(pool.map(lambda _: installation_secret(), range(8)))
    assert len(secret) == 32


def test_wrong_calls_exit_with_2_and_name_the_cause(kit):
    entry = kit.write("a.py", "features = abs")
    assert 'Did you mean "factory"?' in kit.json("score", "factroy", entry, status=2)["error"]
    assert "does not exist" in kit.json("score", "factory", "b.py", status=2)["error"]
    assert 'Did you mean "score"?' in kit.run("scor", status=2).stderr


@pytest.mark.parametrize("arguments", [["--help"], ["tasks"], ["hint", "diagonal"]])
def test_quick_commands_import_nothing_heavy(arguments):
    command = [sys.executable, "-X", "importtime", "-m", "featdojo", *arguments]
    imports = subprocess.run(command, capture_output=True, text=True, check=True).stderr
    names = {line.rpartition("|")[2].strip() for line in imports.splitlines()}
    assert "click" in names and not names & {"numpy", "pandas", "sklearn"}
