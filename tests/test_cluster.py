"""Judging on a real Dask cluster, through `rank --scheduler` and through the runner."""

import json
import os
import shutil
import signal
import socket
import subprocess
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace

import msgspec
import pytest
from clusters import Cluster, free_port, wait_for
from support import SECRET, altered, submission

from featdojo.errors import FeatdojoError, JudgeError
from featdojo.evaluator.cluster import connection, roster
from featdojo.evaluator.cluster import runner as cluster_runner
from featdojo.evaluator.judge import Judge
from featdojo.evaluator.runner import open_runner
from featdojo.evaluator.submission import read_submission
from featdojo.evaluator.verdict import Verdict
from featdojo.tasks import Level, load_task
from featdojo.tasks.splits import load_data

pytest.importorskip("distributed")
pytestmark = pytest.mark.usefixtures("confining")

PLAIN = "def features(X):\n    return X\n"
CLASS = {
    "plain": PLAIN,
    "sum": "def features(X):\n    return X[:, 0] + X[:, 1]\n",
    "difference": "def features(X):\n    return X[:, 0] - X[:, 1]\n",
    "raises": "def features(X):\n    return X[:, 99]\n",
    "nothing": "def features(X):\n    pass\n",
}


def slow(code, seconds=1.5):
    return f"{code}import time\nopen('asleep', 'w').close()\ntime.sleep({seconds})\n"


ENDLESS = slow("", 1000)


def afresh(judge):
    return lambda code: judge.evaluate(submission(code), afresh=True)


def diagonal(runner, **settings):
    task = altered(load_task("diagonal"), **settings)
    return Judge(task, load_data(task, SECRET), runner)


def first_on_path(folder):
    rest = filter(None, [os.environ.get("PYTHONPATH")])
    return {"PYTHONPATH": os.pathsep.join([str(folder), *rest])}


def repeatable(result):
    return msgspec.structs.replace(result, seconds=0, peak_memory_mib=0)


def outcomes(board):
    keys = ("rank", "name", "verdict", "message", "score", "levels", "isolated", "cached")
    return [{key: entry[key] for key in keys} for entry in board["entries"]]


@pytest.fixture(scope="module")
def shared(tmp_path_factory):
    """A scheduler and one worker that no test kills."""
    with Cluster(tmp_path_factory.mktemp("cluster")) as cluster:
        cluster.start_scheduler()
        cluster.steady = cluster.start_worker("steady", threads=2)
        yield cluster


@pytest.fixture
def join(shared):
    """Adds workers to the shared cluster for one test."""
    nodes = []

    def start(*arguments, **options):
        nodes.append(shared.start_worker(*arguments, **options))
        return nodes[-1]

    yield start
    for node in nodes:
        node.kill()


@pytest.fixture
def cluster(tmp_path):
    with Cluster(tmp_path) as cluster:
        yield cluster


@pytest.fixture
def threads():
    executor = ThreadPoolExecutor()
    yield executor
    executor.shutdown(wait=False)


def start_rank(kit, address, env):
    return subprocess.Popen(
        kit.command("rank", "diagonal", "class", "--scheduler", address, "--json"),
        cwd=kit.folder,
        env={**os.environ, **env},
        stdout=subprocess.PIPE,
        stderr=subprocess.PIPE,
        encoding="utf-8",
    )


def test_rank_gives_the_local_scores_also_when_a_worker_is_killed(kit, shared, join):
    doomed = join("doomed")
    for name, code in CLASS.items():
        kit.write(f"class/{name}.py", slow(code))
    coach = {"FEATDOJO_HOME": str(kit.folder / "home")}
    results = kit.folder / "home" / "cache" / "results"
    local = kit.json("rank", "diagonal", "class", "--jobs", 8, "--save", "saved", env=coach)
    assert len({entry["score"] for entry in local["entries"]}) == 4

    shutil.rmtree(results)
    coach["FEATDOJO_SANDBOX"] = "off"  # the coach's machine needs no sandbox
    remote = kit.json("rank", "diagonal", "class", "--scheduler", shared.address, env=coach)
    assert outcomes(remote) == outcomes(local)
    assert remote["isolated"]

    for _ in range(4):  # Dask may give every job to the other worker
        shutil.rmtree(results)
        with start_rank(kit, shared.address, coach) as rank:
            wait_for(lambda rank=rank: doomed.sleeping_run() or rank.poll() is not None)
            if was_busy := rank.poll() is None:
                doomed.kill()
            output, news = rank.communicate(timeout=120)
        if was_busy:
            break
    assert rank.returncode == 0, news
    assert outcomes(json.loads(output)) == outcomes(local)
    assert "Lost worker doomed" in news and "Traceback" not in news

    replay = ("board", "saved", "--replay", "--only", "sum", "--scheduler", shared.address)
    replayed = kit.json(*replay, env=coach)
    assert replayed["same"] and not replayed["entries"][0]["cached"]


def test_ctrl_c_ends_the_remote_runs(kit, shared):
    kit.write("class/endless.py", ENDLESS)
    with start_rank(kit, shared.address, {}) as rank:
        run = wait_for(shared.steady.sleeping_run)
        rank.send_signal(signal.SIGINT)
        _, news = rank.communicate(timeout=60)
    assert rank.returncode == 130 and "Traceback" not in news
    assert not run.is_running() and not shared.steady.process.children()


def test_a_table_task_gives_the_local_result_in_every_field(shared, sandbox):
    task = load_task("mangoes")
    data = load_data(task, SECRET)
    starter = read_submission(task.starter, task.limits)
    with open_runner(shared.address) as runner:
        remote = Judge(task, data, runner).evaluate(starter, afresh=True)
    assert remote.ok and data.train.is_table
    assert repeatable(remote) == repeatable(
        Judge(task, data, sandbox).evaluate(starter, afresh=True)
    )


def test_a_worker_needs_and_keeps_no_file(shared, tmp_path):
    task = load_task("diagonal")
    data = load_data(task, SECRET)
    task = replace(task, folder=tmp_path / "gone", starter=tmp_path / "gone.py")
    with open_runner(shared.address) as runner:
        for some in (data, data.without_test):
            results = Judge(task, some, runner).evaluate_all([submission(PLAIN)] * 4, afresh=True)
            assert [result.ok for _, result in results] == [True] * 4
    assert not (shared.steady.folder / "home").exists()


def test_the_cache_is_the_coachs_and_a_rejudge_passes_it(shared):
    clock = submission(f"import time\nprint(time.time())\n{PLAIN}")
    with open_runner(shared.address) as runner:
        judge = diagonal(runner)
        first, again = judge.evaluate(clock), judge.evaluate(clock)
        afresh = judge.evaluate(clock, afresh=True)
    assert (first.cached, again.cached, afresh.cached) == (False, True, False)
    assert first.output == again.output != afresh.output


def test_a_wrong_task_is_the_tasks_fault(shared):
    wrong = Level("wrong", "DecisionTreeClassifier", {"max_depth": -1})
    with open_runner(shared.address) as runner:
        with pytest.raises(FeatdojoError, match='Level "wrong" of the task is wrong'):
            diagonal(runner, levels=(wrong,)).evaluate(submission(PLAIN))
        assert diagonal(runner).evaluate(submission(PLAIN), afresh=True).ok


@pytest.mark.parametrize("number", [signal.SIGKILL, signal.SIGTERM])
def test_a_run_that_is_ended_from_outside_runs_again(shared, threads, number):
    with open_runner(shared.address) as runner:
        result = threads.submit(afresh(diagonal(runner)), slow(PLAIN, 1))
        wait_for(shared.steady.sleeping_run).send_signal(number)
        assert result.result().ok


def test_a_job_that_keeps_losing_the_cluster_ends_as_a_judge_error(cluster, threads, monkeypatch):
    monkeypatch.setattr(cluster_runner, "RESTARTS", 1)
    cluster.start_scheduler()
    doomed = cluster.start_worker("doomed")
    with open_runner(cluster.address, notify=print) as runner:
        result = threads.submit(afresh(diagonal(runner)), ENDLESS)
        wait_for(doomed.sleeping_run)
        doomed.kill()
        assert result.result().verdict is Verdict.JUDGE_ERROR


def test_leaving_the_runner_ends_running_and_waiting_jobs(shared, threads):
    with open_runner(shared.address) as runner:
        judge = diagonal(runner)
        results = [threads.submit(judge.evaluate, submission(ENDLESS)) for _ in range(4)]
        wait_for(shared.steady.sleeping_run)
    results = [*(result.result() for result in results), judge.evaluate(submission(ENDLESS))]
    assert all(r.verdict is Verdict.JUDGE_ERROR and "was stopped" in r.message for r in results)
    assert not shared.steady.process.children()


def test_a_worker_with_other_libraries_is_refused_even_with_trust(shared, join, tmp_path):
    record = tmp_path / "scipy-0.1.dist-info"
    record.mkdir()
    (record / "METADATA").write_text("Name: scipy\nVersion: 0.1\n", encoding="utf-8")
    outdated = join("outdated", **first_on_path(tmp_path))
    news = []
    with open_runner(shared.address, trust=True, notify=news.append) as runner:
        assert runner.slots == 2
        results = diagonal(runner).evaluate_all([submission(PLAIN)] * 6, afresh=True)
        assert all(result.ok for _, result in results)
        assert set(shared.holders_of_data()) == {"steady"}
    assert len(news) == 1 and "outdated" in news[0] and "scipy is 0.1 there" in news[0]
    assert outdated.calls("examine") and not outdated.calls("admit")


def test_a_worker_or_scheduler_without_featdojo_is_named(shared, join, cluster, tmp_path):
    (tmp_path / "featdojo.py").touch()
    join("bare", **first_on_path(tmp_path))
    news = []
    with open_runner(shared.address, notify=news.append):
        assert len(news) == 1 and "needs this release of featdojo" in news[0]
    cluster.start_scheduler(**first_on_path(tmp_path))
    with (
        pytest.raises(FeatdojoError, match="needs this release of featdojo"),
        open_runner(cluster.address),
    ):
        pass


def test_a_worker_ends_its_runs_when_the_lease_runs_out(shared, monkeypatch):
    monkeypatch.setattr(roster, "LEASE_SECONDS", 3)
    monkeypatch.setattr(roster, "POLL_SECONDS", 1000)  # as if the coach had been killed
    with open_runner(shared.address):
        assert shared.steady.process.children()
        wait_for(lambda: not shared.steady.process.children())


def test_a_worker_without_a_sandbox_is_refused_unless_trusted(kit, cluster, threads):
    cluster.start_scheduler()
    exposed = cluster.start_worker("exposed", FEATDOJO_SANDBOX="off")
    kit.write("class/plain.py", PLAIN)
    refusal = kit.run("rank", "diagonal", "class", "--scheduler", cluster.address, status=2).stderr
    assert "exposed" in refusal and "FEATDOJO_SANDBOX is set to off" in refusal
    assert exposed.calls("examine") and not exposed.calls("admit")

    with open_runner(cluster.address, trust=True) as runner:
        result = threads.submit(diagonal(runner).evaluate, submission(slow(PLAIN, 1)))
        wait_for(exposed.sleeping_run).terminate()  # not the submission's fault
        assert result.result().ok and not result.result().isolated
        crash = diagonal(runner).evaluate(submission("import ctypes\nctypes.string_at(0)\n"))
    assert crash.verdict is Verdict.ERROR and "crashed" in crash.message


def test_judging_waits_out_the_loss_of_workers_and_scheduler(cluster, threads):
    scheduler = cluster.start_scheduler()
    same_port = ("--worker-port", free_port())
    first = cluster.start_worker("first", *same_port)
    news = []
    with (
        open_runner(cluster.address, notify=news.append) as contest,
        open_runner(cluster.address, patience=0.5, notify=print) as hurried,
    ):
        result = threads.submit(afresh(diagonal(contest)), slow(PLAIN))
        wait_for(first.sleeping_run)
        first.kill()
        with pytest.raises(JudgeError, match=r"none came back within 0\.5 seconds"):
            diagonal(hurried).evaluate(submission(PLAIN), afresh=True)

        heir = cluster.start_worker("heir", *same_port, FEATDOJO_SANDBOX="off")
        wait_for(lambda: any("heir" in line and "refused" in line for line in news))
        assert not heir.calls("admit")
        heir.kill()
        scheduler.kill()
        wait_for(lambda: any("Lost the scheduler" in line for line in news))
        assert not result.done()

        cluster.start_scheduler()
        cluster.start_worker("last")
        assert result.result(timeout=120).ok and result.result().isolated


def test_a_scheduler_without_workers_is_an_error(cluster, monkeypatch):
    monkeypatch.setattr(roster, "GATHER_SECONDS", 0.5)
    cluster.start_scheduler()
    with pytest.raises(FeatdojoError, match="Start one with"), open_runner(cluster.address):
        pass


@pytest.mark.parametrize(
    "address",
    ["", "8786", "127.0.0.1", "127.0.0.1:99999", "http://127.0.0.1:8787/status", "tcp://[::1"],
)
def test_a_malformed_address_is_named(address):
    with pytest.raises(FeatdojoError, match="not the address of a scheduler"), open_runner(address):
        pass


@pytest.mark.parametrize("is_listening", [False, True])
def test_a_port_without_a_scheduler_is_named(is_listening, monkeypatch):
    monkeypatch.setattr(connection, "CONNECT_SECONDS", 0.5)
    with socket.socket() as silent:
        silent.bind(("127.0.0.1", 0))
        if is_listening:
            silent.listen()
        address = f"127.0.0.1:{silent.getsockname()[1]}"
        with pytest.raises(FeatdojoError, match=f"Cannot reach .*{address}"), open_runner(address):
            pass


def test_tls_without_a_certificate_says_what_to_set(shared):
    address = shared.address.replace("tcp", "tls")
    with pytest.raises(FeatdojoError, match="TLS__CLIENT__CERT"), open_runner(address):
        pass


def test_only_loopback_may_go_without_tls():
    for host in ("127.0.0.1", "[::1]", "localhost"):
        assert connection.parse_address(f"{host}:1") == f"tcp://{host}:1"
    for host in ("192.0.2.1", "0.0.0.0", "judge.example", "localhost.example"):
        assert connection.parse_address(f"tls://{host}:1")
        with pytest.raises(FeatdojoError, match="has no TLS"):
            connection.parse_address(f"{host}:1")


def test_without_dask_the_error_names_the_extra(kit, shared):
    kit.write("class/plain.py", PLAIN)
    kit.write("absent/distributed.py", "raise ModuleNotFoundError('No module named distributed')")
    env = first_on_path(kit.folder / "absent")
    done = kit.run("rank", "diagonal", "class", "--scheduler", shared.address, status=2, env=env)
    assert 'pip install ".[cluster]"' in done.stderr
