"""A cluster as a bench: ordinary threads on this side, the pool's event loop on the other."""

import asyncio
import contextlib
import threading
from collections.abc import Callable, Coroutine, Iterator, Sequence
from concurrent.futures import CancelledError, Future
from typing import Any, TypeVar

from featdojo.errors import JudgeError
from featdojo.evaluator.cluster.connection import import_dask, is_exposed, parse_address
from featdojo.evaluator.cluster.pool import Hopeless, Pool
from featdojo.evaluator.cluster.station import Job
from featdojo.evaluator.judge import BaseJudge
from featdojo.evaluator.result import Result
from featdojo.evaluator.submission import Submission
from featdojo.tasks import Task
from featdojo.tasks.splits import TaskData

MIN_JOBS = 256  # those past the free slots only wait, ready for workers that join later

T = TypeVar("T")


class _Loop:
    """An event loop in a thread of its own. After `stop`, every call raises `CancelledError`."""

    def __init__(self) -> None:
        self._lock = threading.Lock()
        self._stopping = asyncio.Event()
        self._stopped = False
        started: Future[asyncio.AbstractEventLoop] = Future()

        async def live() -> None:
            started.set_result(asyncio.get_running_loop())
            await self._stopping.wait()

        self._thread = threading.Thread(target=asyncio.run, args=(live(),), daemon=True)
        self._thread.start()
        self._loop = started.result()

    def call(self, step: Coroutine[Any, Any, T]) -> T:
        with self._lock:
            if self._stopped:
                step.close()
                raise CancelledError
            future = asyncio.run_coroutine_threadsafe(step, self._loop)
        return future.result()

    def stop(self) -> None:
        with self._lock:
            self._stopped = True
        self._loop.call_soon_threadsafe(self._stopping.set)
        self._thread.join(timeout=5)


class ClusterBench:
    def __init__(self, loop: _Loop, pool: Pool) -> None:
        self.loop, self.pool = loop, pool

    @property
    def slots(self) -> int:
        return max(1, sum(worker.threads for worker in self.pool.workers))

    def judge(self, task: Task, data: TaskData) -> BaseJudge:
        return _RemoteJudge(task, data, self)


class _RemoteJudge(BaseJudge):
    def __init__(self, task: Task, data: TaskData, bench: ClusterBench) -> None:
        super().__init__(task, data)
        self._bench = bench

    def alongside(self, task: Task, data: TaskData) -> BaseJudge:
        return self._bench.judge(task, data)

    def _isolations(self) -> Sequence[str]:
        return self._bench.pool.isolations

    def _default_jobs(self) -> int:
        return max(MIN_JOBS, self._bench.slots)

    def _run(self, submission: Submission) -> Result:
        splits = self.data.splits
        job = Job(self.task.spec, {name: s.digest for name, s in splits.items()}, submission)
        by_digest = {split.digest: split for split in splits.values()}
        try:
            return self._bench.loop.call(self._bench.pool.judge(job, by_digest))
        except Hopeless as error:
            return self.failure(submission, error)
        except CancelledError:
            return self.failure(submission, JudgeError("judging was stopped."))


@contextlib.contextmanager
def open_cluster(
    scheduler: str, trust: bool, patience: float | None, notify: Callable[[str], None]
) -> Iterator[ClusterBench]:
    address = parse_address(scheduler)
    import_dask()
    if is_exposed(address):
        notify(
            f"{address} has no TLS: anyone on this network can read the test labels and run code "
            "on the cluster and on this machine. See docs/reference/cluster.md."
        )
    loop, pool = _Loop(), Pool(address, trust, patience, notify)
    try:
        loop.call(pool.open())
        try:
            yield ClusterBench(loop, pool)
        finally:
            loop.call(pool.close())
    finally:
        loop.stop()
