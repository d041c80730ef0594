"""A live contest under load, on loopback. Uploads outrun the judge, so it is busy throughout."""

import statistics
import threading
import time
from collections import defaultdict
from collections.abc import Callable, Iterator
from concurrent.futures import ThreadPoolExecutor
from functools import partial

import numpy as np
import psutil

from benchmarks import contests, entries
from benchmarks.contests import UPLOAD, Browser, Server
from benchmarks.lab import Lab, kit, require
from benchmarks.tables import Table, at_most, count, mib, seconds

REQUESTS = {"Live board": "/board", "Own submissions": "/tasks/diagonal", "Upload": UPLOAD}
BOARD_TARGET_SECONDS = 0.2


class Crowd:
    """Contestants on a connection each, who upload at every step and reload at every other."""

    def __init__(self, server: Server, bare: Server, step_seconds: float) -> None:
        self.server, self.bare, self.step_seconds = server, bare, step_seconds
        self.waits, self.floor_waits = defaultdict(list), defaultdict(list)
        self.over = threading.Event()

    def play(self, code: str, uploads: list[str], delay: float, *, probes: bool) -> None:
        time.sleep(delay)
        browser, probe, step = Browser(self.server, code), Browser(self.bare), 0
        while step < len(uploads) or not self.over.is_set():
            due = [("Upload", upload) for upload in uploads[step : step + 1]]
            due += [] if step % 2 else [("Live board", None), ("Own submissions", None)]
            for kind, body in due:
                reply = _noting(self.waits[kind], partial(browser.ask, REQUESTS[kind], body))
                if probes:
                    _noting(self.floor_waits[kind], partial(probe.ask, f"/{len(reply)}", body))
            step += 1
            self.over.wait(self.step_seconds)


def _noting(waits: list[float], request: Callable[[], bytes]) -> bytes:
    start = time.perf_counter()
    reply = request()
    waits.append(time.perf_counter() - start)
    return reply


def measure(lab: Lab) -> Iterator[Table]:
    size, each, step = lab.size(300, 10), lab.size(3, 2), lab.size(5, 1)
    contest, codes = contests.empty(size), entries.light(lab, "diagonal", size * each)
    codes = [f"{code}# sent under load\n" for code in codes]  # unlike any in the cache
    with (
        contests.serving(contest) as server,
        contests.serving(None) as bare,
        ThreadPoolExecutor(size + 1) as threads,
    ):
        crowd, start, memory = Crowd(server, bare, step), time.perf_counter(), []
        games = [
            threads.submit(crowd.play, code, codes[n::size], 2 * step * n / size, probes=n % 5 == 0)
            for n, code in enumerate(contest.codes)
        ]
        judged = None
        try:
            while not (judged and judged.done()) and not any(game.done() for game in games):
                memory.append(psutil.Process(server.pid).memory_info().rss)
                if not judged and len(crowd.waits["Upload"]) == len(codes):
                    judged = threads.submit(kit, "contest", "queue", contest.folder, "--judge")
                time.sleep(0.2)
        finally:
            crowd.over.set()
        took = time.perf_counter() - start
        for future in [*games, judged]:
            future.result()
    require(contest.require_all_ok() == len(codes), "A submission is missing.")

    rows = []
    for kind in REQUESTS:
        ours, floor = crowd.waits[kind], crowd.floor_waits[kind]
        slow, floor_slow = (seconds(float(np.percentile(waits, 95))) for waits in (ours, floor))
        medians = [seconds(statistics.median(waits)) for waits in (floor, ours)]
        marked = at_most(slow, BOARD_TARGET_SECONDS) if kind == "Live board" else [slow, ""]
        rows.append([kind, count(len(ours)), *medians, floor_slow, *marked])
    fifths = ", ".join(str(mib(int(part[-1]))) for part in np.array_split(memory, 5))
    headings = ["Request", "Count", "Floor's median", "Median", "Floor's 95th percentile"]
    yield Table(
        "A live contest under load",
        f"{size} contestants send {len(codes):,} different `diagonal` entries, one each every "
        f"{step} s, and reload the board and their own page every {2 * step} s. Every fifth "
        "repeats each request at a bare Flask and waitress route. All share the same cores. "
        f"No request failed, and all entries were judged within {took:.0f} s. After each fifth of "
        f"that time the server held {fifths}.",
        [*headings, "95th percentile", "Target"],
        rows,
    )
