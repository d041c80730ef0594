"""Where other people's code is judged: on this machine, or on a cluster."""

import contextlib
import importlib
import logging
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from typing import TYPE_CHECKING, Protocol

from featdojo.evaluator.sandbox.launcher import Sandbox
from featdojo.text import printable

if TYPE_CHECKING:
    from featdojo.evaluator.judge import BaseJudge, Judge
    from featdojo.tasks import Task
    from featdojo.tasks.splits import TaskData


class Bench(Protocol):
    @property
    def slots(self) -> int:
        """How many submissions can be judged at a time. It changes on a cluster; never 0."""

    def judge(self, task: "Task", data: "TaskData") -> "BaseJudge": ...


@dataclass(frozen=True)
class LocalBench:
    sandbox: Sandbox

    @property
    def slots(self) -> int:
        from featdojo.evaluator.threads import core_count

        return core_count()

    def judge(self, task: "Task", data: "TaskData") -> "Judge":
        from featdojo.evaluator.judge import Judge

        return Judge(task, data, self.sandbox)


def _log(news: str) -> None:
    logging.getLogger(__name__).warning(printable(news))


@contextlib.contextmanager
def open_bench(
    scheduler: str | None = None,
    *,
    trust: bool = False,
    patience: float | None = None,
    notify: Callable[[str], None] = _log,
) -> Iterator[Bench]:
    """Refuses to judge without isolation, unless `trust`. Leaving ends whatever still runs.

    On a cluster, `notify` hears of workers that are refused, lost or new, from any thread. With no
    worker left, judging waits: for ever, or for `patience` seconds and then raises `JudgeError`.
    """
    if scheduler is not None:
        from featdojo.evaluator.cluster.remote import open_cluster

        with open_cluster(scheduler, trust, patience, notify) as bench:
            yield bench
        return
    with Sandbox() as sandbox:
        importlib.import_module("featdojo.evaluator.judge")  # NumPy loads while the server starts
        if not trust:
            sandbox.isolation.require()
        yield LocalBench(sandbox)
