"""Where other people's code is judged: on this machine, or on a cluster."""

import contextlib
from collections.abc import Iterator
from dataclasses import dataclass
from typing import TYPE_CHECKING, Protocol

from featdojo.evaluator.sandbox.launcher import Sandbox

if TYPE_CHECKING:
    from featdojo.evaluator.judge import Judge
    from featdojo.tasks import Task
    from featdojo.tasks.splits import TaskData


class Bench(Protocol):
    @property
    def slots(self) -> int:
        """How many submissions can be judged at a time."""

    def judge(self, task: "Task", data: "TaskData") -> "Judge": ...


@dataclass(frozen=True)
class LocalBench:
    sandbox: Sandbox

    @property
    def slots(self) -> int:
        from featdojo.evaluator.judge import core_count

        return core_count()

    def judge(self, task: "Task", data: "TaskData") -> "Judge":
        from featdojo.evaluator.judge import Judge

        return Judge(task, data, self.sandbox)


@contextlib.contextmanager
def open_bench(scheduler: str | None = None, *, trust: bool = False) -> Iterator[Bench]:
    """Refuses to judge without isolation, unless `trust`. Leaving ends whatever still runs."""
    with Sandbox() as sandbox:
        if not trust:
            sandbox.isolation.require()
        yield LocalBench(sandbox)
