"""No acknowledged submission is lost or counted twice, whatever happens to the server."""

import http.client
import itertools
import json
import os
import random
import shutil
import subprocess
import threading
import time
from collections import Counter
from concurrent.futures import ThreadPoolExecutor

import pytest
from contest_support import Mock, free_port, serving, tilted
from support import wait_until

from featdojo.contest import queue, submissions
from featdojo.errors import FeatdojoError, JudgeError
from featdojo.remote import Server
from featdojo.web.access import RECEIVED_HEADER

KILLS = int(os.environ.get("FEATDOJO_TEST_KILLS", 4))


def stored(round_):
    """Each submission's code by its number, once all are judged."""
    with round_.open() as contest:
        wait_until(lambda: not queue.waiting(contest.classroom), seconds=60 + 10 * KILLS)
        assert contest.db.value("PRAGMA integrity_check") == "ok"
        records = submissions.listing(contest.classroom)
        assert {record.verdict for record in records} == {"ok"}
        return {
            record.id: submissions.program(contest.classroom, record.id).code for record in records
        }


def test_kill_9_under_load(round_):
    codes, port = round_.join(*"abcdefgh"), free_port()
    round_.reschedule(submissions_per_task=100_000)
    acknowledged, done, rng = [], threading.Event(), random.Random(0)

    def keep_sending(name):
        line = Server(f"127.0.0.1:{port}", codes[name])
        for count in itertools.takewhile(lambda _: not done.is_set(), itertools.count()):
            code = tilted(1, f"{name} {count}")
            try:
                acknowledged.append((line.upload("diagonal", "a.py", code.encode())["id"], code))
            except FeatdojoError as refusal:
                assert "3 submissions waiting" in str(refusal)
            time.sleep(0.05)

    with ThreadPoolExecutor(len(codes)) as pool:
        senders = [pool.submit(keep_sending, name) for name in codes]
        try:
            for _ in range(KILLS):
                with serving(round_.folder, port=port) as server:
                    enough = len(acknowledged) + rng.randrange(1, 20)
                    wait_until(lambda enough=enough: len(acknowledged) >= enough)
                    server.kill()
        finally:
            done.set()
        with serving(round_.folder, port=port):
            for sender in senders:
                sender.result()
            assert sorted(stored(round_).items()) == sorted(acknowledged)
    print(f"{len(acknowledged)} acknowledged across {KILLS} kills")


def test_parallel_uploads_cannot_pass_the_quota_or_count_twice(round_):
    codes = round_.join("ana", "ben")
    round_.reschedule(submissions_per_task=3)

    def upload(name, code):
        try:
            return Server(server.url, codes[name]).upload("diagonal", "a.py", code.encode())["id"]
        except FeatdojoError as error:
            return str(error)

    with serving(round_.folder) as server, ThreadPoolExecutor(20) as pool:
        different = Counter(pool.map(upload, ["ana"] * 40, map(tilted, range(1, 41))))
        same = set(pool.map(upload, ["ben"] * 20, [tilted(1)] * 20))
        assert different.pop("You have used all 3 submissions for diagonal.") == 37
        assert len(same) == 1 and stored(round_).keys() == {*different, *same}


@pytest.fixture
def small_disk(tmp_path):
    (disk := tmp_path / "disk").mkdir()
    mount = ["mount", "-t", "tmpfs", "-o", "size=12m", "tmpfs", disk]
    if not shutil.which("mount") or subprocess.run(mount, capture_output=True).returncode:
        pytest.skip("needs the right to mount a small file system")
    yield disk
    subprocess.run(["umount", "--lazy", disk], check=True)


def test_a_full_disk_refuses_in_words_and_loses_nothing(small_disk):
    round_ = Mock.copied_to(small_disk / "mock")
    round_.reschedule(submissions_per_task=1000)
    codes, acknowledged = round_.join(*map(str, range(100))).values(), {}
    ballast = small_disk / "ballast"
    ballast.write_bytes(bytes(5 << 20))

    def upload(note):
        entry = tilted(1, f"{note} {random.Random(note).randbytes(50_000).hex()}")
        acknowledged[next(lines).upload("diagonal", "a.py", entry.encode())["id"]] = entry

    everything_there = {"TMPDIR": str(small_disk), "FEATDOJO_HOME": str(small_disk / "home")}
    with serving(round_.folder, env=everything_there) as server:
        lines = (Server(server.url, code) for code in itertools.cycle(codes))
        with pytest.raises(JudgeError, match="NOT accepted"):
            for count in range(1000):
                upload(count)
        shown = [next(lines).overview()["tasks"][0]["submissions"] for _ in codes]
        assert sum(map(len, shown)) == len(acknowledged) > 5
        assert next(lines).board()["entries"]
        ballast.unlink()
        upload("afterwards")
        assert stored(round_) == acknowledged


def test_a_client_cannot_set_its_own_receipt_time(round_):
    code = round_.join("ana")["ana"]
    round_.reschedule(start=-60, end=-1)
    headers = {"Authorization": f"Bearer {code}", RECEIVED_HEADER: str(time.time() - 600)}
    with serving(round_.folder) as server:
        line = http.client.HTTPConnection(server.url.removeprefix("http://"))
        line.request("POST", "/api/tasks/diagonal/submit?filename=a.py", tilted(1), headers)
        assert b"ended for you" in line.getresponse().read()


@pytest.mark.parametrize(("sent", "stated"), [(50 << 20, 50 << 20), (0, 1 << 40)])
def test_an_upload_far_past_the_limit_is_refused_in_words(round_, sent, stated):
    headers = {"Authorization": f"Bearer {round_.join('ana')['ana']}", "Content-Length": stated}
    with serving(round_.folder) as server:
        line = http.client.HTTPConnection(server.url.removeprefix("http://"))
        line.request("POST", "/api/tasks/diagonal/submit?filename=a.ipynb", bytes(sent), headers)
        reply = line.getresponse()
        assert reply.status == 413 and "larger than 20 MiB" in json.load(reply)["error"]


def test_a_second_server_on_one_folder_is_refused(round_, kit):
    with serving(round_.folder):
        refusal = kit.run("contest", "serve", round_.folder, "--port", 0, "--trust", status=2)
    assert "another process" in refusal.stderr
