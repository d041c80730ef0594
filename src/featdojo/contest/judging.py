"""Working through the queue. One process at a time does it: the server, or else a command."""

import functools
import logging
import threading
import time
from collections.abc import Callable

from msgspec.structs import replace

from featdojo.contest import (
    intake,
    notices,
    participations,
    picks,
    queue,
    results,
    roster,
    submissions,
)
from featdojo.contest.database import Database
from featdojo.contest.folder import Classroom
from featdojo.contest.frozen import FrozenTask
from featdojo.contest.queue import Queued
from featdojo.errors import FeatdojoError, JudgeError
from featdojo.evaluator.judge import Judge
from featdojo.evaluator.result import Result
from featdojo.evaluator.runner import Runner
from featdojo.evaluator.threads import Stop
from featdojo.evaluator.verdict import Verdict
from featdojo.leaderboard.subset import restrict

log = logging.getLogger(__name__)

POLL_SECONDS = 0.5  # for what other processes put in the queue, or take out of it
TROUBLE_SECONDS = 2
SAME_CORRECTION_SECONDS = 60
HELD_TASKS = 8  # whose data stays in memory


def judge_waiting(
    classroom: Classroom,
    runner: Runner,
    jobs: int | None = None,
    advance: Callable[[], None] = lambda: None,
) -> None:
    """Empty the queue. The caller holds the judging lock."""
    with Workers(classroom, runner, jobs, advance) as workers:
        while queue.waiting(classroom, 1):
            if workers.trouble:
                raise FeatdojoError(f"{workers.trouble} The rest stays in the queue.")
            time.sleep(0.02)


def parts(frozen: FrozenTask, result: Result) -> tuple[Result, Result]:
    """The result on the public rows, and on the private ones."""
    result = replace(result, cached=False)  # that would tell of somebody else's submission
    public = restrict(frozen.task, result, frozen.y, frozen.rows("public"))
    return public, restrict(frozen.task, result, frozen.y, frozen.rows("private"))


def _waits(db: Database, job: Queued) -> bool:
    """Not if it was cancelled, or is of a rejudge that was discarded."""
    return bool(db.value("SELECT verdict IS NULL FROM judgements WHERE id = ?", job.judgement))


class Workers:
    """Threads that judge whatever waits. A pupil occupies at most one of them."""

    def __init__(
        self,
        classroom: Classroom,
        runner: Runner,
        jobs: int | None = None,
        advance: Callable[[], None] = lambda: None,
    ) -> None:
        self.trouble = ""  # why the queue does not move, if it does not
        self.runner, self._classroom, self._jobs, self._advance = runner, classroom, jobs, advance
        self._judge_of = functools.lru_cache(HELD_TASKS)(self._new_judge)
        self._running: dict[Queued, Stop] = {}
        self._threads: list[threading.Thread] = []
        self._changed = threading.Condition()
        self._stopped = threading.Event()

    def __enter__(self) -> "Workers":
        with self._changed:
            self._hire()
        threading.Thread(target=self._repeat, args=[self._stop_cancelled], daemon=True).start()
        return self

    def __exit__(self, *_: object) -> None:
        """What is being judged stays in the queue, for the next start."""
        with self._changed:
            self._stopped.set()
            self._changed.notify_all()

    def wake(self) -> None:
        with self._changed:
            self._changed.notify()

    def _new_judge(self, frozen: FrozenTask) -> Judge:
        return Judge(frozen.task, frozen.load_data(), self.runner)

    def _hire(self) -> None:
        """A cluster may have grown."""
        while len(self._threads) < (self._jobs or max(1, self.runner.slots)):
            self._threads.append(
                threading.Thread(target=self._repeat, args=[self._work], daemon=True)
            )
            self._threads[-1].start()

    def _repeat(self, step: Callable[[], None]) -> None:
        while not self._stopped.is_set():
            try:
                step()
            except Exception as error:  # such as a full disk: nothing is lost, so try again
                trouble = f"Judging is held up: {error}"
                if trouble != self.trouble and not self._stopped.is_set():
                    log.error(trouble)
                self.trouble = trouble
                self._stopped.wait(TROUBLE_SECONDS)

    def _stop_cancelled(self) -> None:
        for job, stop in self._running.copy().items():
            if not _waits(self._classroom.db, job):
                stop.set()
        self._stopped.wait(POLL_SECONDS)

    def _work(self) -> None:
        if not (job := self._claim()):
            return
        try:
            self._classroom.running.update([] if job.preview else [job.submission])
            with self._running[job].watching():
                self._judge(job)
        finally:
            with self._changed:
                self._classroom.running.discard(job.submission)
                del self._running[job]
                self._changed.notify()

    def _claim(self) -> Queued | None:
        with self._changed:
            if self._stopped.is_set():
                return None
            self._hire()
            busy = [job.person for job in self._running if job.person and not job.preview]
            candidates = queue.waiting(self._classroom, len(self._running) + 1, skip=busy)
            if job := next((job for job in candidates if job not in self._running), None):
                self._running[job] = Stop()
            else:
                self._changed.wait(POLL_SECONDS)
            return job

    def _judge(self, job: Queued) -> None:
        frozen = self._classroom.round_by_id(job.round).all_tasks[job.task]
        judge = self._judge_of(frozen)
        program = submissions.program(self._classroom, job.submission)
        try:
            result = judge.evaluate(program, afresh=bool(job.preview))
        except Exception as error:  # whatever one submission trips over must not block the rest
            log.error("Submission %s: %r", job.submission, error)
            result = judge.failure(program, JudgeError("please tell your coach."))
        if not self._stopped.is_set():
            record(self._classroom, job, *parts(frozen, result))
            self.trouble = ""
            self._advance()


def record(classroom: Classroom, job: Queued, public: Result, private: Result) -> None:
    """Store a verdict. A failure before the test split, or of the judge, costs no attempt."""
    with classroom.db.writing():
        if not _waits(classroom.db, job):
            return
        results.store(classroom.db, job.judgement, public, private)
        if job.preview:
            return
        if public.verdict is Verdict.JUDGE_ERROR:
            log.error("Submission %s: %s", job.submission, public.message)
        if public.verdict is Verdict.JUDGE_ERROR or not (public.ok or public.reached_test):
            intake.set_free(classroom, job.submission)
        judged = submissions.find(classroom, job.submission)
        if public.ok and judged.pick == picks.WISHED:
            picks.set_pick(classroom, judged, True)
        if not job.practice:
            (round_ := classroom.round_by_id(job.round)).touch()
            owner = roster.by_id(classroom, job.person) if round_.published and job.person else None
            if owner and participations.status(round_, owner).is_on_boards:
                notices.note_late_change(round_, since=time.time() - SAME_CORRECTION_SECONDS)
