"""Which workers are fit right now, and which of them runs a job. All on one event loop."""

import asyncio
import contextlib
import time
import uuid
from collections.abc import AsyncIterator, Callable

from featdojo.errors import FeatdojoError, JudgeError
from featdojo.evaluator.cluster import station
from featdojo.evaluator.cluster.connection import CLOSE_SECONDS, Client, connect, disconnect
from featdojo.evaluator.cluster.worker import SILENCE_SECONDS, Lost, Unfit, Worker
from featdojo.evaluator.result import Result
from featdojo.evaluator.verdict import Verdict
from featdojo.tasks.storage import Split

POLL_SECONDS = 0.5
GATHER_SECONDS = 10  # at the start, for a first worker to join and for slow ones to be examined
REEXAMINE_SECONDS = 20
ATTEMPTS = 5  # a job that itself brings workers down must not do so for ever


class Hopeless(Exception):
    """Every attempt at one job failed. Other jobs can go on."""


class Pool:
    def __init__(
        self, address: str, trust: bool, patience: float | None, notify: Callable[[str], None]
    ) -> None:
        self._address, self._trust, self._patience, self._notify = address, trust, patience, notify
        self._token = uuid.uuid4().hex
        self._keepers: dict[str, asyncio.Task[None]] = {}  # by address, for every listed worker
        self._refusals: dict[str, str] = {}
        self._changed = asyncio.Event()
        self._last_loss = time.monotonic()
        self._is_open = False
        # Other threads read these two, so they are replaced and never changed.
        self.workers: tuple[Worker, ...] = ()
        self.isolations: tuple[str, ...] = ()  # of all workers so far

    async def open(self) -> None:
        """Returns once there is a fit worker."""
        self._client: Client = await connect(self._address)
        self._watcher = asyncio.create_task(self._watch())
        try:
            await self._gather()
        except BaseException:
            await self.close()
            raise
        self._is_open = True
        for refusal in self._refusals.values():
            self._notify(refusal)

    async def _gather(self) -> None:
        deadline = time.monotonic() + GATHER_SECONDS
        while True:
            is_late = time.monotonic() > deadline
            unexamined = len(self._keepers) - len(self.workers) - len(self._refusals)
            if self.workers and (is_late or not unexamined):
                return
            if not unexamined and (is_late or self._refusals):
                raise FeatdojoError(f"{self._no_worker()}.{self._reasons()}")
            await self._change(POLL_SECONDS)

    async def close(self) -> None:
        """End our runs on every worker, and take back the data."""
        self._is_open = False
        self._watcher.cancel()
        addresses = list(self._keepers)
        self._forget(addresses)
        with contextlib.suppress(Exception):  # where this does not arrive, the lease runs out
            async with asyncio.timeout(CLOSE_SECONDS):
                await self._client.run(
                    station.leave, self._token, workers=addresses, on_error="ignore"
                )
        await disconnect(self._client)

    async def judge(self, job: station.Job, splits: dict[str, Split]) -> Result:
        tried: list[str] = []
        crashed_before = False
        while len(tried) < ATTEMPTS:
            async with self._slot(tried) as worker:
                try:
                    await worker.confirm()
                    tried.append(worker.address)  # one that had gone already is no attempt
                    result = await worker.judge(job, splits)
                except Lost as loss:
                    cause = str(loss) or "Its worker was lost."
                    continue
            if result.verdict is Verdict.JUDGE_ERROR and len(tried) < ATTEMPTS:
                continue
            if not _is_doubtful_crash(result) or crashed_before:
                return result
            crashed_before, cause = True, "Its process was ended."
        raise Hopeless(f"{ATTEMPTS} attempts on the cluster failed. {cause}")

    @contextlib.asynccontextmanager
    async def _slot(self, tried: list[str]) -> AsyncIterator[Worker]:
        while not (worker := self._free_worker(tried)):
            await self._change(self._patience_left())
        worker.busy += 1
        try:
            yield worker
        finally:
            worker.busy -= 1
            self._announce_change()

    def _free_worker(self, tried: list[str]) -> Worker | None:
        # A worker that fails every job is always the first to be free, so wait for another.
        present = [worker for worker in self.workers if not worker.lost.is_set()]
        fresh = [worker for worker in present if worker.address not in tried]
        free = [worker for worker in fresh or present if worker.busy < worker.threads]
        return min(free, key=lambda worker: worker.busy / worker.threads, default=None)

    def _patience_left(self) -> float | None:
        if self.workers or self._patience is None:
            return None
        if (left := self._last_loss + self._patience - time.monotonic()) > 0:
            return left
        raise JudgeError(
            f"{self._no_worker()}, and none came back within {self._patience:g} seconds. What was "
            f"judged is in the cache: run the command again to carry on.{self._reasons()}"
        )

    def _no_worker(self) -> str:
        return f"No worker at {self._address} can judge"

    def _reasons(self) -> str:
        reasons = "".join(f"\n{refusal}" for refusal in self._refusals.values())
        return reasons or f"\nStart one with `dask worker {self._address}`."

    async def _change(self, seconds: float | None) -> None:
        with contextlib.suppress(TimeoutError):
            async with asyncio.timeout(seconds):
                await self._changed.wait()

    def _announce_change(self) -> None:
        self._changed.set()
        self._changed.clear()

    def _tell(self, news: str) -> None:
        if self._is_open:
            with contextlib.suppress(OSError):  # a closed terminal must not stop the judging
                self._notify(news)

    async def _watch(self) -> None:
        while True:
            with contextlib.suppress(Exception):
                await self._follow_roster()
            self._tell(f"Lost the scheduler at {self._address}. Trying to reach it again.")
            self._forget(list(self._keepers))
            await disconnect(self._client)
            await self._reconnect()
            self._tell(f"The scheduler at {self._address} is back.")

    async def _reconnect(self) -> None:
        while True:
            await asyncio.sleep(POLL_SECONDS)
            with contextlib.suppress(FeatdojoError):
                self._client = await connect(self._address)
                return

    async def _follow_roster(self) -> None:
        while self._client.status == "running":
            async with asyncio.timeout(SILENCE_SECONDS):
                threads: dict[str, int] = await self._client.nthreads()
            self._forget([address for address in self._keepers if address not in threads])
            for address in threads.keys() - self._keepers.keys():
                self._keepers[address] = asyncio.create_task(self._keep(address, threads[address]))
            await asyncio.sleep(POLL_SECONDS)

    def _forget(self, addresses: list[str]) -> None:
        for address in addresses:
            self._keepers.pop(address).cancel()
            self._refusals.pop(address, None)

    async def _keep(self, address: str, threads: int) -> None:
        """Look after one address for as long as the scheduler lists it."""
        while True:
            worker = Worker(self._client, self._token, address, threads)
            try:
                await worker.examine(trust=self._trust)
            except Unfit as why:
                self._refuse(address, f"Worker {worker} is refused: {why}")
                await asyncio.sleep(REEXAMINE_SECONDS)
            else:
                await self._employ(worker)
                await asyncio.sleep(2 * POLL_SECONDS)  # if it died, the roster says so meanwhile

    def _refuse(self, address: str, refusal: str) -> None:
        if self._refusals.get(address) != refusal:
            self._tell(refusal)
        self._refusals[address] = refusal
        self._announce_change()

    async def _employ(self, worker: Worker) -> None:
        self._refusals.pop(worker.address, None)
        self.workers += (worker,)
        # Sorted, "landlock…" comes before "none": the cache is asked for an isolated result first.
        self.isolations = tuple(sorted({*self.isolations, worker.isolation}))
        self._tell(f"Worker {worker} has joined.")
        self._announce_change()
        try:
            await worker.keep()
        finally:
            worker.lost.set()
            self.workers = tuple(other for other in self.workers if other is not worker)
            self._last_loss = time.monotonic()
            left = len(self.workers) or "none. Judging waits for one"
            self._tell(f"Lost worker {worker}. Its jobs will run again. Workers left: {left}.")
            self._announce_change()


def _is_doubtful_crash(result: Result) -> bool:
    """Without the sandbox, a signal from a machine that shuts down looks like a crash."""
    fault = result.fault or result.sealed.fault
    return not result.isolated and fault is not None and fault.reason.startswith("Python crashed")
