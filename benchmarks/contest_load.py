"""A live contest under load, on loopback: 300 contestants send 3,000 different entries.

Uploads outrun the judge, so it is busy throughout. Meanwhile every contestant, signed in on a
connection of their own, reloads the live board every 10 seconds, as the page does by itself.
"""

import http.client
import json
import os
import re
import statistics
import subprocess
import sys
import tempfile
import threading
import time
import urllib.parse
from collections import defaultdict
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import psutil

from featdojo.contest import queue, submissions
from featdojo.contest.folder import Contest

CONTESTANTS, EACH = 300, 10
RELOAD_SECONDS = 10
UPLOAD_SECONDS = 5  # between two uploads of one contestant
GIVE_UP_SECONDS = 900
KIT = [sys.executable, "-m", "featdojo", "contest"]

timings, failures, judged_all = defaultdict(list), [], threading.Event()


class Browser:
    def __init__(self, address, code):
        self.line, self.cookie = http.client.HTTPConnection(address, timeout=60), ""
        self.code = code

    def sign_in(self):
        token = re.search('csrf_token" value="(.*?)"', self.ask("sign-in", "/sign-in"))[1]
        form = urllib.parse.urlencode({"csrf_token": token, "code": self.code})
        self.ask("sign-in", "/sign-in", form, expected=302)

    def ask(self, kind, path, body=None, expected=200):
        headers = {"Cookie": self.cookie, "Authorization": f"Bearer {self.code}"}
        headers["Content-Type"] = "application/x-www-form-urlencoded"
        start = time.perf_counter()
        try:
            self.line.request("POST" if body else "GET", path, body, headers)
            reply = self.line.getresponse()
            text = reply.read().decode()
        except (OSError, http.client.HTTPException) as error:
            failures.append((kind, error))
            return self.line.close()
        timings[kind].append(time.perf_counter() - start)
        self.cookie = reply.getheader("Set-Cookie", self.cookie).partition(";")[0]
        if reply.status != expected:
            failures.append((kind, reply.status))
        return text


def play(number, address, code):
    browser = Browser(address, code)
    time.sleep(number / CONTESTANTS * RELOAD_SECONDS)
    browser.sign_in()
    for step in range(GIVE_UP_SECONDS // UPLOAD_SECONDS):
        if step < EACH:
            slope = 0.5 + (number * EACH + step) / (CONTESTANTS * EACH)
            entry = f"def features(X):\n    return X[:, 0] - {slope} * X[:, 1]\n"
            browser.ask("upload", "/api/tasks/diagonal/submit?filename=a.py", entry)
        if step % (RELOAD_SECONDS // UPLOAD_SECONDS) == 0:
            browser.ask("board", "/board")
            browser.ask("own page", "/tasks/diagonal")
        if judged_all.wait(UPLOAD_SECONDS):
            return


def watch(folder, server):
    """The server's memory each time another fifth is judged, and how often the judge was idle."""
    total, memory, idle, start = CONTESTANTS * EACH, {}, [], time.monotonic()
    with Contest(folder) as contest:
        query = "SELECT count(*) FROM judgements WHERE verdict IS NOT NULL"
        before = contest.db.value(query)
        while 5 not in memory and time.monotonic() - start < GIVE_UP_SECONDS:
            time.sleep(0.5)
            idle.append(not queue.length(contest))
            memory.setdefault(
                5 * (contest.db.value(query) - before) // total, server.memory_info().rss
            )
        judged_all.set()
        verdicts = [record.verdict for record in submissions.listing(contest)]
    seconds = time.monotonic() - start
    print(f"{verdicts.count('ok'):,} of {total:,} judged ok in {seconds:.0f} s")
    print(f"the queue was empty {statistics.mean(idle):.0%} of the time")
    print("server MiB after each fifth:", [size >> 20 for fifth, size in memory.items() if fifth])


def main(folder):
    init = [*KIT, "init", folder, "--task", "diagonal", "--duration", "3h"]
    subprocess.run(init, check=True, capture_output=True)
    names = [f"team {number}" for number in range(CONTESTANTS)]
    codes = json.loads(subprocess.check_output([*KIT, "join", folder, *names, "--json"]))
    with psutil.Popen([*KIT, "serve", folder, "--port", "0"], stdout=subprocess.PIPE) as server:
        address = re.search(r"127\.0\.0\.1:\d+", server.stdout.readline().decode())[0]
        try:
            with ThreadPoolExecutor(CONTESTANTS) as pool:
                games = [pool.submit(play, n, address, c) for n, c in enumerate(codes.values())]
                watch(folder, server)
            for game in games:
                game.result()
        finally:
            server.terminate()
    for kind, seconds in timings.items():
        cuts = statistics.quantiles(seconds, n=100)
        middle, slow = (f"{cuts[at] * 1000:5.0f} ms" for at in (49, 94))
        print(f"{kind:9} {len(seconds):6,} requests  median {middle}  95th percentile {slow}")
    print(f"failed requests: {len(failures)} {failures[:5] or ''}")


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch:
        os.environ["FEATDOJO_HOME"] = os.path.join(scratch, "home")
        main(Path(scratch, "contest"))
