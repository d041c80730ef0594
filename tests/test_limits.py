"""Every run ends in a verdict, with the sandbox and without it."""

import os

import pytest
from support import SECRET, make_judge, submission

from featdojo.evaluator.judge import Judge
from featdojo.tasks.splits import load_data


@pytest.fixture(params=["sandbox", "portable"])
def either(request):
    return request.getfixturevalue(request.param)


def judged(sandbox, body, **limits):
    code = "import os, tempfile, threading, time, numpy as np\ndef features(X):\n    "
    code += body.replace("\n", "\n    ") + "\n    return X"
    return make_judge(sandbox, limits=limits).evaluate(submission(code))


@pytest.mark.parametrize("body", ["while True: pass", "time.sleep(1000)", "sum(range(10**15))"])
def test_time_limit_names_the_line(either, body):
    result = judged(either, body, seconds=0.3)
    assert result.verdict == "time_limit"
    assert result.message.startswith("solution.py, line 3: still running")


def test_closing_the_pipes_does_not_stop_the_clock(either):
    result = judged(either, "os.closerange(3, 20_000)\ntime.sleep(1000)", seconds=0.3)
    assert result.verdict == "time_limit"


def test_threads_share_the_time_limit(sandbox, confining):
    body = """import hashlib
def spin():
    while True: hashlib.sha256(bytes(10**7))
for _ in range(8): threading.Thread(target=spin).start()
spin()"""
    assert judged(sandbox, body, seconds=0.5).verdict == "time_limit"


@pytest.mark.parametrize(
    "body",
    [
        "np.ones(10**13)",
        "global heap; heap = []\nwhile True: heap.append(np.ones(10**6))",
        "global heap; heap = None\nwhile True: heap = [heap, 'x' * 300]",
    ],
)
def test_memory_limit(either, body):
    result = judged(either, body, memory_mib=128)
    assert result.verdict == "memory_limit" and "128 MiB" in result.message


def test_libraries_do_not_count_against_the_memory_limit(sandbox):
    body = "import pandas, sklearn.decomposition\nnp.ones(10**7) @ np.ones(10**7)"
    assert judged(sandbox, body, memory_mib=300).ok


def test_a_flood_of_threads_is_stopped(sandbox, confining):
    body = """threading.stack_size(1 << 16)
for _ in range(600): threading.Thread(target=time.sleep, args=[100]).start()"""
    assert judged(sandbox, body).verdict == "memory_limit"


@pytest.mark.parametrize(
    "body",
    [
        "while True: print('x' * 1000)",
        "open('big', 'wb').write(bytes(3 << 20))",
        "for n in range(9): open(str(n), 'wb').write(bytes(1 << 19))",
        "for n in range(1100): open(str(n), 'w').close()",
    ],
)
def test_output_limit(either, body):
    result = judged(either, body, output_mib=1, disk_mib=2)
    assert result.verdict == "output_limit" and len(result.output) < 11_000


@pytest.mark.parametrize(
    "body",
    [
        "global held; held = [tempfile.TemporaryFile() for _ in range(9)]\n"
        "for file in held: file.write(bytes(1 << 19))",
        "import ctypes\nfor _ in range(9):\n with tempfile.TemporaryFile() as file:\n"
        "  file.write(bytes(1 << 19)); ctypes.CDLL(None).mmap(None, 1, 1, 1, file.fileno(), None)",
        "for _ in range(3000): os.mkdir('deep'); os.chdir('deep')",
    ],
)
def test_hidden_files_count_and_are_removed(sandbox, confining, body):
    result = judged(sandbox, f"print(os.getcwd())\n{body}", disk_mib=2)
    assert result.verdict == "output_limit"
    assert not os.path.exists(result.output.splitlines()[0])


def test_a_folder_that_shuts_the_judge_out_is_removed(sandbox, confining):
    result = judged(sandbox, "print(os.getcwd())\nos.makedirs('shut', 0o300, exist_ok=True)")
    assert result.verdict == ("ok" if os.geteuid() == 0 else "output_limit")
    assert not os.path.exists(result.output.splitlines()[0])


def test_a_limit_that_is_passed_before_the_test_split_is_not_sealed(either):
    task = make_judge(either, limits={"disk_mib": 1}).task
    code = "for n in 'ab': open(n, 'wb').write(bytes(900_000))\ndef features(X): return X"
    result = Judge(task, load_data(task, SECRET), either).evaluate(submission(code))
    assert result.verdict == "output_limit" and result.fault and not result.sealed.fault
