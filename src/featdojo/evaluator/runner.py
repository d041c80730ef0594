"""Where jobs run: on this machine, or on a cluster. Nothing here loads NumPy before it must."""

import contextlib
import importlib
import logging
import threading
from collections.abc import Callable, Iterator, Sequence
from typing import TYPE_CHECKING, Protocol, Self

from featdojo.evaluator.fitters import Fitters
from featdojo.evaluator.sandbox.launcher import Isolation, Sandbox
from featdojo.evaluator.threads import core_count, own_stop
from featdojo.evaluator.verdict import Verdict
from featdojo.tasks import Level
from featdojo.text import printable

if TYPE_CHECKING:
    from featdojo.evaluator.job import Job, Outcome

RETRY_SECONDS = (1, 5)  # the waits before a judge error on somebody else's entry is believed


class Runner(Protocol):
    @property
    def slots(self) -> int:
        """How many jobs it should be given at a time. It changes on a cluster; never 0."""

    @property
    def isolations(self) -> Sequence[str]:
        """The isolation of each kind of machine that may run a job. Never empty."""

    def run(self, job: "Job") -> "Outcome":
        """Threads may call this at the same time."""


class LocalRunner:
    """Create it early: its processes start while the caller loads data.

    Give it the `levels` that it is likely to fit, so that scikit-learn loads meanwhile too.
    With `keep_spare`, a system without the fork server has the next child ready in advance.
    """

    def __init__(
        self,
        levels: Sequence[Level] = (),
        *,
        keep_spare: bool = False,
        retry_seconds: Sequence[float] = (),
    ) -> None:
        self.sandbox = Sandbox(keep_spare=keep_spare)
        self.fitters = Fitters()
        if levels:
            self.fitters.prepare(levels)
        self._retry_seconds = retry_seconds
        self._closed = threading.Event()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    @property
    def slots(self) -> int:
        return core_count()

    @property
    def isolation(self) -> Isolation:
        return self.sandbox.isolation

    @property
    def isolations(self) -> Sequence[str]:
        return [self.isolation.name]

    def run(self, job: "Job") -> "Outcome":
        from featdojo.evaluator.execution import execute

        outcome = execute(job, self.sandbox, self.fitters)
        for seconds in self._retry_seconds:
            is_final = outcome.result.verdict is not Verdict.JUDGE_ERROR or own_stop().is_set
            if is_final or self._closed.wait(seconds):
                break
            outcome = execute(job, self.sandbox, self.fitters)
        return outcome

    def cancel(self) -> None:
        """Kill whatever computes features or fits now. Each such job ends as a judge error."""
        self.sandbox.abort_runs()
        self.fitters.abort()

    def close(self) -> None:
        self._closed.set()
        self.fitters.close()
        self.sandbox.close()


def _log(news: str) -> None:
    logging.getLogger(__name__).warning(printable(news))


@contextlib.contextmanager
def open_runner(
    scheduler: str | None = None,
    *,
    levels: Sequence[Level] = (),
    trust: bool = False,
    patience: float | None = None,
    notify: Callable[[str], None] = _log,
) -> Iterator[Runner]:
    """For other people's code: refuses to judge without isolation, unless `trust`.

    On a cluster, `notify` hears of workers that are refused, lost or new, from any thread. With no
    worker left, judging waits: for ever, or for `patience` seconds and then raises `JudgeError`.
    """
    if scheduler is not None:
        from featdojo.evaluator.cluster.runner import ClusterRunner

        with contextlib.closing(ClusterRunner(scheduler, trust, patience, notify)) as cluster:
            yield cluster
        return
    with LocalRunner(levels, retry_seconds=RETRY_SECONDS) as runner:
        importlib.import_module("featdojo.evaluator.execution")  # while the fork server starts
        if not trust:
            runner.isolation.require()
        yield runner
