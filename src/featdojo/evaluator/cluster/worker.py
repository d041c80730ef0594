"""The coach's handle on one worker: what it must prove, and how a job gets there."""

import asyncio
import contextlib
import pickle
import uuid
from collections.abc import Coroutine
from dataclasses import dataclass, field
from typing import Any, TypeVar

from featdojo.errors import FeatdojoError
from featdojo.evaluator import cache
from featdojo.evaluator.cluster import station
from featdojo.evaluator.cluster.connection import INSTALL, Client, lacks_featdojo
from featdojo.evaluator.result import Result
from featdojo.tasks.storage import Split

RENEW_SECONDS = 10
SILENCE_SECONDS = 45  # a worker that takes longer to answer counts as lost
LEASE_SECONDS = 120

T = TypeVar("T")


class Unfit(Exception):
    """Why a worker gets neither jobs nor data."""


class Lost(Exception):
    """The worker went away, or the scheduler did."""


@dataclass(eq=False)
class Worker:
    """Serves from one examination until it is lost. One that comes back gets a new handle."""

    client: Client
    token: str
    address: str
    threads: int
    busy: int = 0
    name: str = ""
    isolation: str = ""
    lost: asyncio.Event = field(default_factory=asyncio.Event)
    _holdings: set[str] = field(default_factory=set)
    _sending: asyncio.Lock = field(default_factory=asyncio.Lock)

    def __str__(self) -> str:
        return self.address if self.name in ("", self.address) else f"{self.name} ({self.address})"

    async def examine(self, *, trust: bool) -> None:
        try:
            async with asyncio.timeout(SILENCE_SECONDS):
                proof = await self._call(station.examine, LEASE_SECONDS)
                self.name, self.isolation = proof["name"], proof["isolation"]
                if not (fault := _fault(proof, trust)):
                    if await self._call(station.renew):
                        return
                    fault = "Dask has paused it for lack of memory. Use --memory-limit 0."
                await self._call(station.leave)
        except Exception as error:  # another release, or a network, may fail in any way
            fault = f"it could not be examined ({str(error) or 'no answer'})."
            if lacks_featdojo(error):
                fault = f"featdojo is not installed there: {error}. {INSTALL}"
        raise Unfit(fault)

    async def keep(self) -> None:
        """Renew the station's lease. Returns once the worker is lost."""
        with contextlib.suppress(Lost):
            while True:
                await self._unless_lost(self._renew())

    async def _renew(self) -> None:
        await asyncio.sleep(RENEW_SECONDS)
        if not await asyncio.wait_for(self._call(station.renew), SILENCE_SECONDS):
            raise Lost

    async def confirm(self) -> None:
        """Call before every job, since a new process may have taken over the address."""
        await self._unless_lost(self._confirm())

    async def _confirm(self) -> None:
        if (holdings := await self._call(station.holdings)) is None:
            raise Lost
        self._holdings.update(holdings)

    async def judge(self, job: station.Job, splits: dict[str, Split]) -> Result:
        """`splits` are keyed by digest. Each is sent the first time that a job needs it."""
        await self._unless_lost(self._supply(splits))
        return await self._unless_lost(self._submit(job))

    async def _supply(self, splits: dict[str, Split]) -> None:
        async with self._sending:
            for digest in splits.keys() - self._holdings:
                await self._call(station.receive, digest, splits[digest])
                self._holdings.add(digest)

    async def _submit(self, job: station.Job) -> Result:
        key = f"featdojo-{uuid.uuid4().hex}"
        future = self.client.submit(
            station.judge, self.token, pickle.dumps(job), key=key, workers=[self.address]
        )
        try:
            result: Result | None = await future
        finally:
            future.release()
        if result is None:
            raise Lost
        return result

    async def _call(self, function: Any, *arguments: Any) -> Any:
        replies = await self.client.run(function, self.token, *arguments, workers=[self.address])
        return replies[self.address]

    async def _unless_lost(self, step: Coroutine[Any, Any, T]) -> T:
        """Dask would let a job wait for ever for the one worker that may run it."""
        work, loss = asyncio.create_task(step), asyncio.create_task(self.lost.wait())
        try:
            await asyncio.wait([work, loss], return_when=asyncio.FIRST_COMPLETED)
            if work.done() and not work.cancelled():
                return work.result()
            raise Lost
        except FeatdojoError:  # the task is wrong, as it would be on any machine
            raise
        except Exception as error:
            self.lost.set()
            raise Lost(str(error)) from error
        finally:
            work.cancel()
            loss.cancel()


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
    return ""
