"""Scoring a file again each time it is saved.

The file is polled by its name. That needs nothing of the system, sees a save by rename like any
other, and also works on network drives and across WSL, where notifications do not arrive.
"""

import time
from collections.abc import Iterator
from concurrent.futures import Future, ThreadPoolExecutor, wait
from dataclasses import dataclass
from pathlib import Path

from featdojo.errors import FeatdojoError
from featdojo.evaluator.judge import Judge
from featdojo.evaluator.result import Result
from featdojo.evaluator.runner import LocalRunner
from featdojo.evaluator.submission import Submission, read_submission

POLL_SECONDS = 0.01
# A failure may only mean that the editor is half-way through saving, so it is held back this long.
SETTLE_SECONDS = 0.4
SLOW_SECONDS = 2.0


@dataclass(frozen=True)
class Scored:
    submission: Submission
    result: Result


@dataclass(frozen=True)
class Notice:
    text: str


class _Saves:
    """Tells whether a file has been saved since `mark`, without holding it open."""

    def __init__(self, path: Path) -> None:
        self._path = path
        self.mark()

    def _stamp(self) -> tuple[int, ...]:
        try:
            stat = self._path.stat()
        except OSError:
            return ()
        return stat.st_mtime_ns, stat.st_ctime_ns, stat.st_size, stat.st_ino

    def mark(self) -> None:
        self._marked = self._stamp()

    def happened(self) -> bool:
        return self._stamp() != self._marked

    def happens_within(self, seconds: float) -> bool:
        deadline = time.monotonic() + seconds
        while not (saved := self.happened()) and time.monotonic() < deadline:
            time.sleep(POLL_SECONDS)
        return saved


class Watcher:
    """Iterating gives the result of the file as it is, and then that of each new version."""

    def __init__(self, judge: Judge, path: Path, entry: str = "features") -> None:
        self._judge, self._path, self._entry = judge, path, entry
        assert isinstance(judge.runner, LocalRunner)
        self._runner = judge.runner
        self._saves = _Saves(path)
        self._shown: Scored | Notice | None = None
        self._pool = ThreadPoolExecutor()
        self._is_warm = False

    def __iter__(self) -> Iterator[Scored | Notice]:
        try:
            while True:
                version = self._read()
                if isinstance(version, Notice):
                    yield from self._unreadable(version)
                elif self._is_shown(version):
                    self._saves.happens_within(float("inf"))
                else:
                    yield from self._score(version)
        finally:
            self._pool.shutdown(wait=False)

    def _read(self) -> Submission | Notice:
        self._saves.mark()
        try:
            return read_submission(self._path, self._judge.task.limits, self._entry)
        except FeatdojoError as error:
            return Notice(f"{error} Waiting for it.")

    def _is_shown(self, version: Submission) -> bool:
        return isinstance(self._shown, Scored) and self._shown.submission == version

    def _unreadable(self, notice: Notice) -> Iterator[Notice]:
        # It is tried again even with no save: on Windows an editor or a virus scanner may lock it.
        if self._saves.happens_within(SETTLE_SECONDS) or notice == self._shown:
            return
        if self._read() == notice:
            self._shown = notice
            yield notice

    def _score(self, version: Submission) -> Iterator[Scored | Notice]:
        future = self._pool.submit(self._judge.evaluate, version)
        slow_at = time.monotonic() + SLOW_SECONDS
        while not wait([future], POLL_SECONDS).done:
            if self._is_replaced(version):
                self._stop(future)
                return
            if time.monotonic() > slow_at:
                slow_at = float("inf")
                self._shown = Notice("Still scoring. If you save again, it starts over.")
                yield self._shown
        result = future.result()
        if result.cached and not self._is_warm:
            self._pool.submit(self._warm_up, version)
        self._is_warm = True
        if not result.ok:
            self._saves.happens_within(SETTLE_SECONDS)
        if not self._is_replaced(version):
            self._shown = Scored(version, result)
            yield self._shown
            self._saves.happens_within(float("inf"))
            if not result.verdict.is_repeatable:
                self._shown = None  # the machine had a say, so the same code gets another try

    def _warm_up(self, version: Submission) -> None:
        """The cache gave the first answer, so nothing is loaded yet for the first real edit."""
        task, tables = self._judge.task, self._judge.data.train.is_table
        with self._runner.sandbox.start(version.code, task.limits, tables=tables):
            pass

    def _is_replaced(self, version: Submission) -> bool:
        """A notebook's autosave changes the file but not the code, and must not restart a run."""
        return self._saves.happened() and self._read() != version

    def _stop(self, future: Future[Result]) -> None:
        # Its child may not have started yet, hence the repeats.
        deadline = time.monotonic() + SETTLE_SECONDS
        while not future.done() and time.monotonic() < deadline:
            self._runner.cancel()
            wait([future], POLL_SECONDS)
