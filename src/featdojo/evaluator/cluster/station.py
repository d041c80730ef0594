"""The worker's side: a sandbox and some splits for each coach who judges there.

The scheduler imports this module too, to unpickle jobs, so whatever is heavy is imported late.
Other releases call `examine` and `leave`: their arguments and replies must stay as they are.
"""

import asyncio
import pickle
import threading
import time
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING, Any

from featdojo.errors import FeatdojoError
from featdojo.evaluator import cache
from featdojo.evaluator.result import Result
from featdojo.evaluator.sandbox.launcher import Sandbox
from featdojo.evaluator.submission import Submission
from featdojo.tasks import Task
from featdojo.tasks.spec import TaskSpec

if TYPE_CHECKING:
    from featdojo.tasks.storage import Split


@dataclass(frozen=True)
class Job:
    spec: TaskSpec
    splits: dict[str, str]  # each split's name, and the digest under which the station holds it
    submission: Submission


class _Station:
    def __init__(self, lease: float) -> None:
        self.sandbox = Sandbox()
        self.splits: dict[str, Split] = {}
        self.closed = threading.Event()
        self.lease = lease
        self.renewed = time.monotonic()


_stations: dict[str, _Station] = {}  # by the token of the coach's bench


async def examine(token: str, lease: float, dask_worker: Any) -> dict[str, Any]:
    """Open a station, which lasts `lease` seconds from each `renew`, and say what it is like."""
    if station := _stations.get(token):
        station.renewed = time.monotonic()
        await asyncio.to_thread(station.sandbox.abort_runs)  # the coach has given those up
    else:
        station = _stations[token] = _Station(lease)
        threading.Thread(target=_expire, args=(token, station), daemon=True).start()
    return {"name": str(dask_worker.name), **await asyncio.to_thread(_proof, station.sandbox)}


def _proof(sandbox: Sandbox) -> dict[str, Any]:
    isolation = sandbox.isolation
    return {
        "versions": cache.versions(),
        "on_disk": cache.versions.__wrapped__(),  # what the sandbox's new server has imported
        "isolation": isolation.name,
        "faults": [f"{p.name}: {p.fault}. {p.remedy}" for p in isolation.protections if p.fault],
    }


def _expire(token: str, station: _Station) -> None:
    """A coach who was killed or cut off leaves neither runs nor labels behind."""
    while not station.closed.wait(station.renewed + station.lease - time.monotonic()):
        if time.monotonic() >= station.renewed + station.lease:
            _close(token)


def _close(token: str) -> None:
    if station := _stations.pop(token, None):
        station.closed.set()
        station.sandbox.close()


async def leave(token: str) -> None:
    await asyncio.to_thread(_close, token)


def renew(token: str, dask_worker: Any) -> bool:
    """Whether the station is there and can work. A worker that is short of memory pauses."""
    if station := _stations.get(token):
        station.renewed = time.monotonic()
    is_stuck = dask_worker.status.name == "paused" and not dask_worker.state.executing_count
    return station is not None and not is_stuck


def holdings(token: str) -> list[str] | None:
    """The digests of the splits that are here. None if this process was never examined."""
    station = _stations.get(token)
    return None if station is None else list(station.splits)


def receive(token: str, digest: str, split: "Split") -> None:
    if station := _stations.get(token):
        station.splits[digest] = split


def judge(token: str, packed_job: bytes) -> Result | None:
    """Past any cache, and with nothing kept on disk. None if the station has gone."""
    from featdojo.evaluator.judge import Judge
    from featdojo.tasks.splits import TaskData

    if not (station := _stations.get(token)):
        return None
    job: Job = pickle.loads(packed_job)
    task = Task(job.spec.title, job.spec, Path(), Path(), Path())  # judging opens none of its files
    held = {name: station.splits[digest] for name, digest in job.splits.items()}
    data = TaskData(held["train"], held["validation"], held.get("test"))
    local = Judge(task, data, station.sandbox)
    try:
        result, _, _ = local.evaluate_in_full(job.submission)
    except FeatdojoError:
        raise
    except Exception as error:  # raised, it would cost the worker's other jobs an attempt too
        result = local.failure(job.submission, error)
    return None if station.closed.is_set() else result
