"""A Dask cluster as a runner."""

import pickle
import threading
import time
import uuid
from collections.abc import Callable, Sequence
from dataclasses import replace
from typing import Any, cast

from featdojo.errors import FeatdojoError, JudgeError
from featdojo.evaluator.cluster import worker
from featdojo.evaluator.cluster.connection import import_dask, parse_address
from featdojo.evaluator.cluster.roster import Roster, Worker
from featdojo.evaluator.job import Job, Outcome
from featdojo.evaluator.result import Result

RETRIES = 2  # by Dask, of a job whose result is transient
RESTARTS = 5  # a job that itself brings the whole cluster down must not do so for ever
STEP_SECONDS = 0.2


class ClusterRunner:
    def __init__(
        self, scheduler: str, trust: bool, patience: float | None, notify: Callable[[str], None]
    ) -> None:
        address = parse_address(scheduler)
        import_dask()
        self._roster, self._patience = Roster(address, trust, notify), patience
        self._lock = threading.Lock()
        self._data: dict[tuple[str, frozenset[Worker]], Any] = {}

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
            if not (workers := self._wait_for_workers()):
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
        """Nothing if all of `workers` are gone before the job is done."""
        from distributed import KilledWorker

        roster, done, future = self._roster, threading.Event(), None
        try:
            future = self._submit(job, workers)
            future.add_done_callback(lambda _: done.set())
            while not done.wait(STEP_SECONDS):
                if roster.closed.is_set() or workers.isdisjoint(roster.workers):
                    return None
            return cast(Result, future.result())
        except worker.Transient as error:
            return cast(Result, error.args[0])
        except (KilledWorker, JudgeError) as error:
            cause = error if isinstance(error, JudgeError) else JudgeError("it lost its workers.")
            return job.failure(self.isolations[0], cause)
        except FeatdojoError:  # the task is wrong, as it would be on any machine
            raise
        except Exception as error:
            if future and future.status == "error":
                return job.failure(self.isolations[0], error)
            roster.closed.wait(1)  # the scheduler has gone, as the roster is about to find
            return None
        finally:
            if future:
                future.release()

    def _submit(self, job: Job, workers: frozenset[Worker]) -> Any:
        token, client = self._roster.token, self._roster.client

        def submit(function: Any, *arguments: Any, **options: Any) -> Any:
            key = f"featdojo-{uuid.uuid4().hex}"
            return client.submit(function, *arguments, key=key, resources={token: 1}, **options)

        with self._lock:  # the scheduler keeps the data, and gives it to each worker that needs it
            self._data = {k: held for k, held in self._data.items() if k[1] & workers}
            digest = job.data.digest
            if not (data := next((v for k, v in self._data.items() if k[0] == digest), None)):
                data = self._data[digest, workers] = submit(pickle.loads, pickle.dumps(job.data))
        packed = pickle.dumps(replace(job, data=None))  # type: ignore[arg-type]
        return submit(worker.run, token, packed, data, retries=RETRIES)
