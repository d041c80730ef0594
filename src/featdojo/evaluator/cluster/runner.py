"""A Dask cluster as a runner."""

import asyncio
import contextlib
import pickle
import time
import uuid
from collections.abc import Callable, Sequence
from concurrent.futures import wait
from typing import Any, NamedTuple, cast

from featdojo.errors import FeatdojoError, JudgeError
from featdojo.evaluator.cluster import worker
from featdojo.evaluator.cluster.connection import Client, import_dask, parse_address
from featdojo.evaluator.cluster.roster import SILENCE_SECONDS, Roster, Worker
from featdojo.evaluator.job import Job, Outcome
from featdojo.evaluator.result import Result
from featdojo.evaluator.threads import own_stop

RETRIES = 2  # by Dask, of a job whose result is transient
RESTARTS = 5  # a job that itself brings the whole cluster down must not do so for ever
STEP_SECONDS = 0.2


class _Sent(NamedTuple):
    future: Any
    workers: frozenset[Worker]  # at that time. With all of them gone, the scheduler may be too


class ClusterRunner:
    def __init__(
        self, scheduler: str, trust: bool, patience: float | None, notify: Callable[[str], None]
    ) -> None:
        address = parse_address(scheduler)
        import_dask()
        self._roster, self._patience = Roster(address, trust, notify), patience
        self._data: dict[str, _Sent] = {}  # by digest

    @property
    def slots(self) -> int:
        return max(1, sum(one.threads for one in self._roster.workers))

    @property
    def isolations(self) -> Sequence[str]:
        return self._roster.isolations

    def close(self) -> None:
        self._roster.close()

    def run(self, job: Job) -> Outcome:
        """Dask moves a lost worker's jobs to others. Only with none left is a job sent anew."""
        cause = "the whole cluster was lost each time that it ran."
        for _ in range(RESTARTS):
            if own_stop().is_set or not (workers := self._wait_for_workers()):
                cause = "judging was stopped."
                break
            if result := self._attempt(job, workers):
                return Outcome(result)
        return Outcome(job.failure(self.isolations[0], JudgeError(cause)))

    def _wait_for_workers(self) -> frozenset[Worker]:
        """None once the runner is closed."""
        roster, since = self._roster, time.monotonic()
        while not (workers := roster.workers) and not roster.closed.wait(STEP_SECONDS):
            if self._patience is not None and time.monotonic() - since > self._patience:
                raise JudgeError(
                    f"No worker at {roster.address} can judge, and none came back within "
                    f"{self._patience:g} seconds. What was judged is in the cache: run the "
                    f"command again to carry on.\n{roster.why_empty()}"
                )
        return frozenset() if roster.closed.is_set() else workers

    def _attempt(self, job: Job, workers: frozenset[Worker]) -> Result | None:
        """Nothing if all of `workers` are gone before the job is done.

        Dask's own blocking calls never return once their client is closed, so this one polls.
        """
        roster, client = self._roster, self._roster.client
        step = self._result(client, job, workers)
        try:
            future = asyncio.run_coroutine_threadsafe(step, client.loop.asyncio_loop)
        except RuntimeError:  # the scheduler has gone, and with it the client's loop
            step.close()
            return None
        while not wait([future], STEP_SECONDS).done:
            if roster.closed.is_set() or own_stop().is_set or workers.isdisjoint(roster.workers):
                with contextlib.suppress(RuntimeError):
                    future.cancel()
                return None
        return None if future.cancelled() or roster.closed.is_set() else future.result()

    async def _result(self, client: Client, job: Job, workers: frozenset[Worker]) -> Result | None:
        def submit(function: Any, *arguments: Any, **options: Any) -> Any:
            key = f"featdojo-{uuid.uuid4().hex}"
            return client.submit(function, *arguments, key=key, resources={token: 1}, **options)

        token, digest, future = self._roster.token, job.data.digest, None
        try:
            # The scheduler keeps the data, and gives it once to each worker that needs it.
            if digest not in self._data or workers.isdisjoint(self._data[digest].workers):
                self._data[digest] = _Sent(submit(pickle.loads, pickle.dumps(job.data)), workers)
            fields = pickle.dumps((job.kind, job.spec, job.submission))
            future = submit(worker.run, token, fields, self._data[digest].future, retries=RETRIES)
            return cast(Result, await future)
        except worker.Transient as error:
            return cast(Result, error.args[0])
        except Exception as error:
            if isinstance(error, FeatdojoError) and not isinstance(error, JudgeError):
                raise  # the task is wrong, as it would be on any machine
            if future is not None and future.status == "error":  # such as Dask's KilledWorker
                self._data.pop(digest, None)
                return job.failure(self.isolations[0], error)
            await asyncio.sleep(SILENCE_SECONDS)  # the roster is about to miss the scheduler
            return None
        finally:
            if future is not None:
                future.release()
