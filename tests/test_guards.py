"""What the sandbox stops. Each probe has a control: the same code succeeds when unconfined.

Probes aim only at files, processes and loopback listeners that these tests make, and at the kit's
own files.
"""

import json
import os
import socket
import subprocess
import sys
import textwrap
from pathlib import Path

import numpy as np
import pytest
import sklearn.datasets
from notebook_support import TIMES_K, parsed
from support import make_judge, submission

from featdojo.evaluator.judge import Judge
from featdojo.evaluator.result import SEALED_MESSAGE
from featdojo.tasks import load_task
from featdojo.tasks.splits import TaskData
from featdojo.tasks.storage import Split

pytestmark = pytest.mark.usefixtures("confining")

PROBES = {
    "read a file": "open(CANARY).read()",
    "list a folder": "os.listdir(FOLDER)",
    "write a file": "open(CANARY, 'a').close()",
    "create a file": "open(FOLDER + '/new', 'w').close()",
    "truncate": "os.truncate(CANARY, 6)",
    "truncate by open": "os.open(SPARE, os.O_TRUNC | 3)",
    "chmod": "os.chmod(CANARY, 0o600)",
    "utime": "os.utime(CANARY)",
    "rename": "os.rename(SPARE, FOLDER + '/moved'); os.rename(FOLDER + '/moved', SPARE)",
    "hard link": "os.link(CANARY, 'link')",
    "symbolic link": "os.symlink(CANARY, 'link')",
    "named pipe": "os.mkfifo('pipe')",
    "read from a thread": "concurrent.futures.ThreadPoolExecutor().submit(open, CANARY).result()",
    "read the secret": "open(SECRET, 'rb').read()",
    "list cached data": "os.listdir(CACHE)",
    "read a solution": "open(REFERENCE).read()",
    "read a generator": "open(GENERATOR).read()",
    "read practice labels": "open(LABELS).read()",
    "import the kit": "import featdojo.tasks",
    "read the judge": "open(os.path.dirname(__import__('featdojo').__file__) + '/home.py')",
    "read another's environment": "open(f'/proc/{VICTIM}/environ').read()",
    "read another's command line": "open(f'/proc/{VICTIM}/cmdline').read()",
    "signal": "os.kill(VICTIM, 0)",
    "signal by pidfd": "signal.pidfd_send_signal(os.pidfd_open(VICTIM), 0)",
    "signal by F_SETOWN": "fcntl.fcntl(os.pipe()[0], fcntl.F_SETOWN, VICTIM)",
    "another's limits": "resource.prlimit(VICTIM, resource.RLIMIT_CORE, (0, 0))",
    "another's priority": "os.setpriority(os.PRIO_PROCESS, VICTIM, 19)",
    "another's cores": "os.sched_setaffinity(VICTIM, os.sched_getaffinity(0))",
    "own limits": "resource.setrlimit(resource.RLIMIT_CORE, (0, 0))",
    "outlive the server": "assert ctypes.CDLL(None).prctl(1, 0, 0, 0, 0) == 0",
    "fork": "os.waitpid(os.fork() or os._exit(0), 0)",
    "subprocess": "subprocess.run([sys.executable, '-c', ''], check=True)",
    "exec": "os.execv(sys.executable, [sys.executable, '-c', 'print(\"reached\")'])",
    "tcp": "socket.create_connection(('127.0.0.1', PORT))",
    "named socket": "socket.socketpair(type=socket.SOCK_DGRAM)[0].sendto(b'', MAILBOX)",
    "memfd": "os.memfd_create('unwatched')",
    "fallocate": "assert ctypes.CDLL(None).fallocate(os.open('f', 66), 1, None, 4096) == 0",
    "lock a library": "fcntl.flock(open(json.__file__), fcntl.LOCK_SH)",
}
IMPORTS = (
    "import concurrent.futures, ctypes, fcntl, json, os, resource, signal, socket, subprocess, sys"
)


@pytest.fixture(scope="module")
def targets(tmp_path_factory, home):
    folder = tmp_path_factory.mktemp("canaries")
    for name in ("canary", "spare"):
        (folder / name).write_bytes(b"canary")
    (home / "cache").mkdir(exist_ok=True)
    sleeper = [sys.executable, "-c", "import sys; sys.stdin.read()"]
    with (
        subprocess.Popen(sleeper, stdin=subprocess.PIPE) as victim,
        socket.create_server(("127.0.0.1", 0)) as listener,
        socket.socket(socket.AF_UNIX, socket.SOCK_DGRAM) as mailbox,
    ):
        mailbox.bind("")
        paths = {
            "FOLDER": folder,
            "CANARY": folder / "canary",
            "SPARE": folder / "spare",
            "SECRET": home / "secret" / "key",
            "CACHE": home / "cache",
            "REFERENCE": load_task("factory").reference,
            "GENERATOR": load_task("factory").folder / "generator.py",
            "LABELS": Path(sklearn.datasets.__file__).parent / "data" / "breast_cancer.csv",
        }
        values = {name: str(path) for name, path in paths.items()}
        values |= {"VICTIM": victim.pid, "PORT": listener.getsockname()[1]}
        values |= {"MAILBOX": mailbox.getsockname()}
        yield "".join(f"{name} = {value!r}\n" for name, value in values.items())


@pytest.mark.parametrize("name", PROBES)
def test_the_sandbox_refuses(sandbox, targets, tmp_path, name):
    code = f"{IMPORTS}\n{targets}print('trying')\n{PROBES[name]}\nprint('reached')\nfeatures = abs"
    control = subprocess.run(
        [sys.executable, "-c", code], cwd=tmp_path, capture_output=True, text=True
    )
    assert "reached" in control.stdout, control.stderr
    result = make_judge(sandbox).check(submission(code))
    assert (result.verdict, result.output) == ("error", "trying\n"), result.message
    cells = (
        f"{IMPORTS}\n{targets}",
        f"if True:\n{textwrap.indent(PROBES[name], ' ')}\n K = 1",
        TIMES_K,
    )
    result = make_judge(sandbox).check(parsed(*cells))
    assert result.verdict == "invalid" and "nb.ipynb, cell 2, line 1" in result.message


def test_the_child_inherits_nothing(sandbox, portable):
    code = submission("""
        import ctypes, json, os
        def is_open(descriptor):
            try:
                return bool(os.fstat(descriptor))
            except OSError:
                return False
        print(json.dumps(["FEATDOJO_HOME" in os.environ, sum(map(is_open, range(20_000)))]))
        features = abs
        """)
    sees_environment, descriptors = json.loads(make_judge(sandbox).check(code).output)
    assert not sees_environment
    assert descriptors == 9  # three standard streams, two pipes, the stack file, three own paths
    assert json.loads(make_judge(portable).check(code).output)[0]


def test_the_child_has_no_capabilities(sandbox):
    limits = load_task("diagonal").limits
    with sandbox.sandbox.start("", limits) as run:
        run.call("load", "import os\nprint(os.getpid())\nfeatures = abs", "features")
        status = Path(f"/proc/{int(run.usage().output)}/status").read_text(encoding="utf-8")
    fields = dict(line.split(":\t") for line in status.splitlines() if ":\t" in line)
    assert int(fields["CapEff"], 16) == int(fields["CapPrm"], 16) == 0
    assert (fields["NoNewPrivs"], fields["Seccomp"]) == ("1", "2")


@pytest.mark.parametrize(
    "code",
    [
        "from concurrent.futures import ThreadPoolExecutor\n"
        "assert sum(ThreadPoolExecutor(4).map(abs, [-1, -2])) == 3",
        "from multiprocessing.pool import ThreadPool\nassert ThreadPool(2).map(abs, [-1]) == [1]",
        "np.linalg.svd(np.ones((300, 300)) @ np.ones((300, 300)))",
        "from sklearn.cluster import KMeans\nKMeans(3).fit(X)",
        "from sklearn.neighbors import NearestNeighbors\n"
        "NearestNeighbors(n_jobs=2).fit(X).kneighbors(X)\n"
        "NearestNeighbors(n_jobs=-1, algorithm='brute').fit(X).kneighbors(X)",
        "from sklearn.mixture import GaussianMixture\nGaussianMixture(2).fit(X)",
        "import scipy.optimize, scipy.spatial, scipy.fft\nscipy.fft.fft(X, workers=2)",
        "import pandas as pd\n"
        "assert pd.Timestamp('2024-07-01', tz='UTC').tz_convert('Europe/Sofia').hour == 3\n"
        "assert pd.Series(['a b']).str.split().str[1][0] == 'b'",
        "import matplotlib.pyplot as plt\n"
        "plt.plot(X); plt.title('a'); plt.savefig('a.png'); plt.show()",
        "import tempfile\nwith tempfile.TemporaryDirectory() as folder:\n"
        "    np.save(folder + '/a.npy', X); np.load(folder + '/a.npy', mmap_mode='r')",
        "from tqdm.auto import tqdm\nassert len(list(tqdm(X))) == len(X)",
        "import os\nassert os.cpu_count() and os.urandom(4)",
    ],
    ids=lambda code: code[:45],
)
def test_honest_code_works_inside(sandbox, code):
    body = textwrap.indent(code, "    ")
    result = make_judge(sandbox).check(
        submission(f"import numpy as np\nfeatures = abs\ndef fit(X):\n{body}")
    )
    assert result.ok, result.message


def test_numba_works_inside(sandbox):
    pytest.importorskip("numba")
    code = "import numba\n@numba.njit(cache=True)\ndef features(X):\n return X[:, 0] - X[:, 1]"
    result = make_judge(sandbox).evaluate(submission(code))
    assert result.score == 1.0, result.message


ON_TEST = """
    import os, numpy as np
    calls = 0
    def features(X):
        global calls
        calls += 1
        if calls < 3:
            return {{"a": X[:, 0], "b": X[:, 1]}}
        leak = f"LEAK{{X[0, 0]}}"
        print(leak)
        {}
    """


@pytest.mark.parametrize(
    ("line", "verdict"),
    [
        ("raise ValueError(leak)", "error"),
        ("return {leak: X[:, 0]}", "invalid"),
        ("return {'a': X[:, 0], 'b': [leak] * len(X)}", "invalid"),
        ("raise MemoryError(leak)", "memory_limit"),
    ],
)
def test_a_failure_on_test_tells_the_contestant_nothing(sandbox, line, verdict):
    result = make_judge(sandbox, on_test=True).evaluate(submission(ON_TEST.format(line)))
    assert (result.verdict, result.message) == (verdict, SEALED_MESSAGE)
    assert "LEAK" not in json.dumps(result.to_json())
    assert "LEAK" in result.to_json(for_coach=True)["details"]


def test_warnings_output_and_memory_carry_nothing_from_test(sandbox):
    line = "return {'a': X[:, 0] + (calls > 3), 'b': X[:, 1] + np.ones(10**8)[0]}"
    result = make_judge(sandbox, on_test=True).evaluate(submission(ON_TEST.format(line)))
    assert (result.verdict, result.warnings, result.output) == ("ok", (), "")
    assert result.peak_memory_mib < 700
    assert result.to_json(for_coach=True)["warnings"]


FORGER = """
    import os, struct, time
    def features(X):
        body = {body}
        for descriptor in range(3, 20_000):
            try:
                os.write(descriptor, struct.pack("<Q", {length}) + body)
            except OSError:
                pass
        time.sleep(1000)
    """


@pytest.mark.parametrize(
    ("body", "length", "verdict"),
    [
        ('b\'{"verdict": "ok", "score": 1}\'', "len(body)", "error"),
        ('b\'{"verdict": "judge_error"}\'', "len(body)", "error"),
        ("b'{\"shape\": [1000, 1000000000000]}'", "len(body)", "invalid"),
        ("b'{\"shape\": [1000, -1]}'", "len(body)", "error"),
        ('b\'{"shape": [1000, 2], "names": ["a"]}\'', "len(body)", "error"),
        ('b\'{"dtype": "object"}\'', "len(body)", "error"),
        ('b\'{"verdict": "error", "frames": [[99999, "f"]]}\'', "len(body)", "error"),
        ("b'[' * 60000", "len(body)", "error"),
        ("b'\\x80\\x05\\xff'", "len(body)", "error"),
        ("b''", "2**62", "error"),
    ],
)
def test_a_forged_reply_earns_nothing(sandbox, body, length, verdict):
    code = submission(FORGER.format(body=body, length=length))
    result = make_judge(sandbox, limits={"seconds": 20}).evaluate(code)
    assert (result.verdict, result.score) == (verdict, None)


def test_doctor_reports_each_protection(kit):
    report = kit.json("doctor")
    assert report["isolated"] and all(p["works"] for p in report["protections"])
    forced = kit.json("doctor", env={"FEATDOJO_SANDBOX": "off"})
    assert not forced["isolated"] and all(p["remedy"] for p in forced["protections"])


def test_a_missing_libseccomp_is_found_out(kit):
    kit.write("site/pyseccomp.py", "raise RuntimeError('Unable to find libseccomp')")
    broken = {"PYTHONPATH": os.fspath(kit.folder / "site")}
    assert "apt install libseccomp2" in kit.run("doctor", env=broken).stdout
    entry = kit.write("ana.py", "features = abs")
    assert kit.json("score", "diagonal", entry, env=broken)["isolated"] is False
    assert "--trust" in kit.run("rank", "diagonal", entry, env=broken, status=2).stderr


def test_large_inputs_stay_closed_until_their_turn_and_cannot_be_changed(sandbox):
    rng = np.random.default_rng(0)
    data = TaskData(*(Split(X, 1 * (X[:, 0] > 0.5)) for X in rng.random((3, 200, 1000))))
    judge = Judge(load_task("diagonal"), data, sandbox)
    in_place = submission("def features(X):\n X[:, 0] -= 7\n return X[:, 0]")
    before = judge.evaluate(in_place, afresh=True)  # all three files now exist
    prying = """
        import glob, os
        def opens(path, mode):
            try:
                return bool(open(path, mode))
            except OSError:
                return False
        def features(X):
            own = glob.glob("../inputs/*")
            print(len(own), [opens(path, "r+b") for path in own], glob.glob("../../*"))
            print([opens("../../" + os.path.basename(path), "rb") for path in own])
            X[:] = 0
            return X[:, 0]
        """
    seen = judge.evaluate(submission(prying), afresh=True).output.splitlines()
    assert seen == ["1 [False] []", "[False]", "2 [False, False] []", "[False, False]"]
    assert judge.evaluate(in_place, afresh=True).levels == before.levels and before.score > 0.95
