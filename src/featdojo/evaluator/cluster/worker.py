"""The worker's side: a runner for each coach who judges there.

The scheduler imports this module too, to unpickle jobs, so whatever is heavy is imported late.
Other releases call `examine` and `leave`: their arguments and replies must stay as they are.
"""

import asyncio
import pickle
import threading
import time
import uuid
from typing import TYPE_CHECKING, Any

from featdojo.errors import JudgeError
from featdojo.evaluator import cache
from featdojo.evaluator.result import Result
from featdojo.evaluator.runner import LocalRunner

if TYPE_CHECKING:
    from featdojo.tasks.splits import TaskData


class Transient(Exception):
    """Carries a result that another try may change, so that Dask tries again."""


class _Lease:
    """A coach who was killed or cut off leaves no runs behind once this has run out."""

    def __init__(self) -> None:
        self.id, self.runner = uuid.uuid4().hex, LocalRunner()
        self.on_disk = cache.versions.__wrapped__()  # what the runner's new processes import
        self.ends = float("inf")
        self.closed = threading.Event()


_leases: dict[str, _Lease] = {}  # by the coach's token


async def examine(token: str, seconds: float, dask_worker: Any) -> dict[str, Any]:
    """Open or renew a lease, and say what this worker is like."""
    if is_new := token not in _leases:
        _leases[token] = _Lease()
    lease = _leases[token]
    lease.ends = time.monotonic() + seconds
    if is_new:
        threading.Thread(target=_expire, args=(token, lease), daemon=True).start()
    isolation = await asyncio.to_thread(lambda: lease.runner.isolation)
    return {
        "id": lease.id,
        "name": str(dask_worker.name),
        "versions": cache.versions(),
        "on_disk": lease.on_disk,
        "isolation": isolation.name,
        "faults": [f"{p.name}: {p.fault}. {p.remedy}" for p in isolation.protections if p.fault],
        "stuck": dask_worker.status.name == "paused" and not dask_worker.state.executing_count,
    }


async def admit(token: str, lease_id: str, dask_worker: Any) -> None:
    """Take on the coach's resource, unless another process has taken over this address."""
    if _leases[token].id == lease_id:
        await dask_worker.set_resources(**{token: dask_worker.state.nthreads})


async def leave(token: str) -> None:
    await asyncio.to_thread(_close, token)


def _expire(token: str, lease: _Lease) -> None:
    while not lease.closed.wait(lease.ends - time.monotonic()):
        if time.monotonic() >= lease.ends:
            _close(token)


def _close(token: str) -> None:
    if lease := _leases.pop(token, None):
        lease.closed.set()
        lease.runner.close()


def run(token: str, fields: bytes, data: "TaskData") -> Result:
    """Past any cache, and with nothing kept on disk."""
    from featdojo.evaluator.job import Job

    if not (lease := _leases.get(token)):
        raise JudgeError("the worker had given up on this machine.")
    kind, spec, submission = pickle.loads(fields)
    job = Job(kind, spec, data, submission, reads_cache=False, writes_cache=False)
    result = lease.runner.run(job).result
    if result.is_transient:
        raise Transient(result)
    return result
