"""The model is fitted in a process of its own, under the entry's time limit, and only once."""

import subprocess
import sys
import time
from concurrent.futures import ThreadPoolExecutor

import psutil
import pytest
from support import make_judge, submission, wait_until

from featdojo.evaluator.runner import LocalRunner
from featdojo.tasks import Level


def forest(trees):
    return (Level("forest", "RandomForestClassifier", {"n_estimators": trees, "random_state": 0}),)


# Few and small trees would fit at once. These take minutes, and little memory.
ENDLESS = (
    Level(
        "slow",
        "RandomForestClassifier",
        {"n_estimators": 5000, "max_depth": 3, "max_features": 1.0, "random_state": 0},
    ),
)
NOISE = "import numpy as np\ndef features(X):\n    return np.sin(X[:, :1] * np.arange(1, 200))\n"
RAW = "def features(X):\n    return X\n"


@pytest.fixture(params=["on", "off"])
def own_runner(request, monkeypatch):
    monkeypatch.setenv("FEATDOJO_SANDBOX", request.param)
    with LocalRunner() as runner:
        yield runner


def busy_fitter():
    """The process below this one that has been computing for a while."""
    before = {p: sum(p.cpu_times()[:2]) for p in psutil.Process().children(recursive=True)}
    time.sleep(0.2)
    return next((p for p, cpu in before.items() if sum(p.cpu_times()[:2]) > cpu), None)


def test_a_fit_past_the_limit_is_stopped_and_the_next_one_works(own_runner):
    judge = make_judge(own_runner, on_test=True, levels=ENDLESS, limits={"seconds": 1})
    result = judge.evaluate(submission(NOISE))
    assert result.verdict == "time_limit" and "fitted" in result.message and result.seconds >= 1
    assert not busy_fitter()
    assert make_judge(own_runner).evaluate(submission(RAW), afresh=True).ok


def test_a_fit_can_be_cancelled_and_a_wait_costs_it_no_time(sandbox):
    assert make_judge(sandbox, levels=forest(1)).evaluate(submission(RAW), afresh=True).ok
    judge = make_judge(sandbox, levels=ENDLESS, limits={"seconds": 2.5})
    with ThreadPoolExecutor() as pool:
        result = pool.submit(judge.evaluate, submission(NOISE))
        wait_until(lambda: sandbox.fitters._busy)
        fitter = wait_until(busy_fitter)
        fitter.suspend()
        time.sleep(3)
        assert not result.done()
        sandbox.cancel()
        assert result.result().verdict == "judge_error"
    assert not fitter.is_running()


def test_the_fit_shows_in_the_time_and_equal_matrices_are_fitted_once(sandbox, monkeypatch):
    judge = make_judge(sandbox, levels=forest(40))
    first = judge.evaluate(submission(NOISE), afresh=True)
    assert first.seconds > judge.check(submission(NOISE)).seconds
    assert judge.evaluate(submission(NOISE.replace("200", "3"))).predictions != first.predictions

    monkeypatch.setattr(sandbox, "fitters", closed_fitters())
    again = judge.evaluate(submission(f"# tidied\n{NOISE}"))
    assert (again.cached, again.levels) == (False, first.levels)
    hurried = make_judge(sandbox, levels=forest(40), limits={"seconds": first.seconds / 2})
    assert hurried.evaluate(submission(NOISE)).verdict == "time_limit"
    assert judge.evaluate(submission(NOISE), afresh=True).verdict == "judge_error"


def closed_fitters():
    with LocalRunner() as runner:
        return runner.fitters


def test_the_judges_own_process_never_loads_scikit_learn():
    script = (
        "import sys, featdojo\n"
        "from featdojo.evaluator import judge, runner, submission\n"
        "from featdojo.tasks import load_task, splits\n"
        "task, code = load_task('diagonal'), submission.Submission('a.py', 'features = abs')\n"
        "with runner.LocalRunner() as local:\n"
        "    got = judge.Judge(task, splits.load_data(task), local).evaluate(code, afresh=True)\n"
        "assert got.ok and 'sklearn' not in sys.modules\n"
    )
    assert subprocess.run([sys.executable, "-c", script]).returncode == 0
