"""Working through the queue. One process at a time does it: the server, or else a command."""

import contextlib
import logging
import sqlite3
import threading
import time
from collections.abc import Callable, Iterator

from msgspec.structs import replace

from featdojo.contest import queue, submissions
from featdojo.contest.folder import Contest
from featdojo.contest.queue import Queued
from featdojo.errors import FeatdojoError, JudgeError
from featdojo.evaluator.judge import Judge
from featdojo.evaluator.result import Result
from featdojo.evaluator.runner import Runner
from featdojo.evaluator.submission import Submission
from featdojo.evaluator.verdict import Verdict
from featdojo.leaderboard.subset import restrict

log = logging.getLogger(__name__)

POLL_SECONDS = 0.5  # for what other processes put in the queue
TROUBLE_SECONDS = 2


@contextlib.contextmanager
def judging_lock(contest: Contest) -> Iterator[bool]:
    """Whether this process may judge. The system frees the lock when its holder dies."""
    path, locked = contest.folder / "judge.lock", True
    with contextlib.ExitStack() as held:
        try:
            # With no wait at all, two that start together could both be turned away.
            lock = held.enter_context(contextlib.closing(sqlite3.connect(path, timeout=0.1)))
            lock.execute("PRAGMA journal_mode = OFF")
            lock.execute("BEGIN EXCLUSIVE")
        except sqlite3.Error as error:
            if error.sqlite_errorcode != sqlite3.SQLITE_BUSY:
                advice = "It holds nothing: if no server runs, delete it."
                raise FeatdojoError(f"Cannot lock {path}: {error}. {advice}") from error
            locked = False
        yield locked


def judge_waiting(
    contest: Contest,
    runner: Runner,
    jobs: int | None = None,
    advance: Callable[[], None] = lambda: None,
) -> None:
    """Empty the queue. The caller holds the judging lock."""
    with Workers(contest, runner, jobs, advance) as workers:
        while queue.length(contest):
            if workers.trouble:
                raise FeatdojoError(f"{workers.trouble} The rest stays in the queue.")
            time.sleep(0.02)


class Workers:
    """Threads that judge whatever waits. A contestant occupies at most one of them."""

    def __init__(
        self,
        contest: Contest,
        runner: Runner,
        jobs: int | None = None,
        advance: Callable[[], None] = lambda: None,
    ) -> None:
        self.trouble = ""  # why the queue does not move, if it does not
        self._contest, self._bench, self._jobs, self._advance = contest, runner, jobs, advance
        self._judges = {n: Judge(f.task, f.load_data(), runner) for n, f in contest.tasks.items()}
        self._running: set[Queued] = set()
        self._threads: list[threading.Thread] = []
        self._changed = threading.Condition()
        self._stopped = threading.Event()

    def __enter__(self) -> "Workers":
        with self._changed:
            self._hire()
        return self

    def __exit__(self, *_: object) -> None:
        """What is being judged stays in the queue, for the next start."""
        with self._changed:
            self._stopped.set()
            self._changed.notify_all()

    def wake(self) -> None:
        with self._changed:
            self._changed.notify()

    @property
    def running(self) -> set[int]:
        """The submissions that are being judged."""
        return {job.submission for job in self._running.copy()}

    def _hire(self) -> None:
        """A cluster may have grown."""
        while len(self._threads) < (self._jobs or max(1, self._bench.slots)):
            self._threads.append(threading.Thread(target=self._work, daemon=True))
            self._threads[-1].start()

    def _work(self) -> None:
        while not self._stopped.is_set():
            try:
                if job := self._claim():
                    try:
                        self._judge(job)
                    finally:
                        with self._changed:
                            self._running.remove(job)
                            self._changed.notify()
            except Exception as error:  # such as a full disk: nothing is lost, so try again
                trouble = f"Judging is held up: {error}"
                if trouble != self.trouble and not self._stopped.is_set():
                    log.error(trouble)
                self.trouble = trouble
                self._stopped.wait(TROUBLE_SECONDS)

    def _claim(self) -> Queued | None:
        with self._changed:
            if self._stopped.is_set():
                return None
            self._hire()
            busy = [job.contestant for job in self._running if job.contestant and not job.preview]
            candidates = queue.waiting(self._contest, len(self._running) + 1, skip=busy)
            if job := next((job for job in candidates if job not in self._running), None):
                self._running.add(job)
            else:
                self._changed.wait(POLL_SECONDS)
            return job

    def _judge(self, job: Queued) -> None:
        result = self._evaluate(job, submissions.program(self._contest, job.submission))
        if not self._stopped.is_set():
            self._record(job, result)
            self.trouble = ""
            self._advance()

    def _evaluate(self, job: Queued, submission: Submission) -> Result:
        judge = self._judges[job.task]
        try:
            return judge.evaluate(submission, afresh=bool(job.preview))
        except Exception as error:  # whatever one submission trips over must not block the rest
            log.error("Submission %s: %r", job.submission, error)
            return judge.failure(submission, JudgeError("please tell your coach."))

    def _record(self, job: Queued, result: Result) -> None:
        db, frozen = self._contest.db, self._contest.tasks[job.task]
        result = replace(result, cached=False)  # that would tell of somebody else's submission
        public = restrict(frozen.task, result, frozen.y, frozen.rows("public"))
        private = restrict(frozen.task, result, frozen.y, frozen.rows("private"))
        packed = submissions.pack_result(public), submissions.pack_result(private)
        with db.writing():
            if not db.value("SELECT verdict IS NULL FROM judgements WHERE id = ?", job.judgement):
                return  # a rejudge that was discarded meanwhile
            db.rows(
                "UPDATE judgements SET verdict = ?, public_score = ?, private_score = ? "
                "WHERE id = ?",
                *(public.verdict.value, public.score, private.score, job.judgement),
            )
            db.rows("INSERT INTO results VALUES (?, ?, ?)", job.judgement, *packed)
            if public.verdict is Verdict.JUDGE_ERROR and not job.preview:
                db.rows("UPDATE submissions SET refunded = 1 WHERE id = ?", job.submission)
                log.error("Submission %s: %s", job.submission, public.message)
