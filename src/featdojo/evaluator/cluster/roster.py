"""Which workers are fit to judge right now. A thread keeps asking them, and the scheduler."""

import asyncio
import contextlib
import threading
import time
import uuid
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

from featdojo.errors import FeatdojoError
from featdojo.evaluator import cache
from featdojo.evaluator.cluster import connection, worker

POLL_SECONDS = 1.0
GATHER_SECONDS = 10  # at the start, for a first worker to join
SILENCE_SECONDS = 45  # a worker or scheduler that takes longer to answer counts as lost
LEASE_SECONDS = 120


@dataclass(frozen=True)
class Worker:
    id: str  # of its lease: a process that takes over an address is another worker
    title: str
    threads: int
    isolation: str


class Roster:
    """Other threads read `client`, `workers` and `isolations`, which are replaced, not changed."""

    def __init__(self, address: str, trust: bool, notify: Callable[[str], None]) -> None:
        self.address, self.token = address, f"featdojo-{uuid.uuid4().hex}"
        self.workers: frozenset[Worker] = frozenset()
        self.isolations: tuple[str, ...] = ()  # of all workers so far
        self.closed = threading.Event()
        self._trust, self._refusals = trust, list[str]()
        self._notify: Callable[[str], None] = lambda _: None
        self.client = connection.connect(address)
        try:
            self._gather()
        except BaseException:
            self.close()
            raise
        self._notify = notify
        for refusal in self._refusals:
            notify(refusal)
        threading.Thread(target=self._follow, daemon=True).start()

    def why_empty(self) -> str:
        return "\n".join(self._refusals) or f"Start one with `dask worker {self.address}`."

    def close(self) -> None:
        """End our runs on every worker. Where this does not arrive, the lease runs out."""
        self.closed.set()
        with contextlib.suppress(Exception):
            leaving = {"on_error": "ignore", "callback_timeout": connection.CLOSE_SECONDS}
            self.client.sync(self.client.run, worker.leave, self.token, **leaving)
        connection.disconnect(self.client)

    def _gather(self) -> None:
        deadline = time.monotonic() + GATHER_SECONDS
        while self._update() and not self.workers and not self._refusals:
            if time.monotonic() > deadline or self.closed.wait(POLL_SECONDS / 4):
                break
        if not self.workers:
            raise FeatdojoError(f"No worker at {self.address} can judge.\n{self.why_empty()}")

    def _follow(self) -> None:
        while not self.closed.wait(POLL_SECONDS):
            if self._update():
                continue
            self._tell(f"Lost the scheduler at {self.address}. Trying to reach it again.")
            connection.disconnect(self.client)
            while not self.closed.wait(POLL_SECONDS):
                with contextlib.suppress(FeatdojoError):
                    self.client = connection.connect(self.address)
                    self._tell(f"The scheduler at {self.address} is back.")
                    break

    def _update(self) -> bool:
        """Examine all workers, which renews their leases. Returns whether the scheduler answers."""
        try:
            found, answers = self.client.sync(self._examine_all), True
        except Exception:  # a network may fail in any way
            found, answers = [], False
        fit = frozenset(one for one in found if isinstance(one, Worker))
        refusals = [one for one in found if one and isinstance(one, str)]
        left = len(fit) or "none. Judging waits for one"
        news = [
            *(refusal for refusal in refusals if refusal not in self._refusals),
            *(f"Lost worker {one.title}. Workers left: {left}." for one in self.workers - fit),
            *(f"Worker {one.title} has joined." for one in fit - self.workers),
        ]
        # Sorted, "landlock…" comes before "none": the cache is asked for an isolated result first.
        self.isolations = tuple(sorted({*self.isolations, *(one.isolation for one in fit)}))
        self.workers, self._refusals = fit, refusals
        for line in news:
            self._tell(line)
        return answers

    async def _examine_all(self) -> list[Worker | str]:
        if self.client.status != "running":
            raise ConnectionError
        threads = await asyncio.wait_for(self.client.nthreads(), SILENCE_SECONDS)
        return await asyncio.gather(*(self._examine(*item) for item in threads.items()))

    async def _examine(self, address: str, threads: int) -> Worker | str:
        """The worker, or why it is refused. Nothing is said of one that has gone."""

        async def call(function: Any, argument: object) -> Any:
            replies = await self.client.run(function, self.token, argument, workers=[address])
            return replies[address]

        title = address
        try:
            async with asyncio.timeout(SILENCE_SECONDS):
                proof = await call(worker.examine, LEASE_SECONDS)
                title = address if proof["name"] == address else f"{proof['name']} ({address})"
                if not (fault := _fault(proof, self._trust)):
                    found = Worker(proof["id"], title, threads, proof["isolation"])
                    if found not in self.workers:
                        await call(worker.admit, found.id)
                    return found
        except (OSError, KeyError):
            return ""
        except Exception as error:  # another release may fail in any way
            fault = f"{connection.LACKS_FEATDOJO} Dask says: {error}"
        return f"Worker {title} is refused: {fault}"

    def _tell(self, news: str) -> None:
        if not self.closed.is_set():
            with contextlib.suppress(OSError):  # a closed terminal must not stop the judging
                self._notify(news)


def _fault(proof: dict[str, Any], trust: bool) -> str:
    ours, theirs = cache.versions(), proof["versions"]
    if theirs != proof["on_disk"]:
        return "its software has changed since it started. Restart it."
    if differences := [
        f"{name} is {theirs.get(name)} there and {version} here"
        for name, version in ours.items()
        if theirs.get(name) != version
    ]:
        return f"{'; '.join(differences)}. Install the same on both, and restart it."
    if proof["faults"] and not trust:
        return (
            f"its sandbox does not work. {proof['faults'][0]} "
            "If you trust every entry, add --trust."
        )
    return "Dask has paused it for lack of memory. Use --memory-limit 0." if proof["stuck"] else ""
