"""The processes that fit models, so that a fit can be timed and killed.

A fitter runs our own code on plain numbers. It is not confined, and serves job after job. On Linux
all are forked from one server, which imports scikit-learn once.
"""

import contextlib
import importlib
import os
import sys
import threading
import time
from collections.abc import Iterator, Sequence
from concurrent.futures import Future
from io import FileIO
from typing import TYPE_CHECKING, Any, NoReturn

from featdojo.errors import FeatdojoError, JudgeError
from featdojo.evaluator.sandbox.launcher import can_fork
from featdojo.evaluator.sandbox.processes import (
    Child,
    ForkedChild,
    ForkServer,
    PlainChild,
    cpu_seconds,
    discard,
    make_root,
)
from featdojo.evaluator.sandbox.scratch import remove_tree
from featdojo.evaluator.threads import Stop, in_background, own_stop, standing_aside
from featdojo.tasks import Level
from featdojo.tasks.estimators import ESTIMATORS

if TYPE_CHECKING:
    from featdojo.evaluator.models import Fit, Training

HELD_BYTES = 96 << 20  # of matrices, in all jobs that let others pass while scikit-learn loads
INTERVAL = 0.1  # seconds between looks at a fitter's CPU time


class OutOfTime(Exception):
    """The fit took more than its allowance."""


class Fitters:
    """As many fitters as there are fits at a time. Threads may share it."""

    def __init__(self) -> None:
        self._can_fork = can_fork()
        self._lock = threading.RLock()
        self._first: Future[None] | None = None
        self._server: ForkServer | None = None
        self._root = None if self._can_fork else make_root()
        self._libraries = ["featdojo.evaluator.models"]
        self._idle: list[Child] = []
        self._busy: set[Child] = set()
        self._held = 0
        self._closed = False

    def prepare(self, levels: Sequence[Level]) -> None:
        """Start the first fitter in the background: scikit-learn takes a second to load."""
        with self._lock:
            modules = (ESTIMATORS[level.estimator].module for level in levels)
            self._libraries = list(dict.fromkeys([*self._libraries, *modules]))
            self._first = self._first or in_background(self._warm_up, None)

    def fit(self, training: "Training", seconds: float, size: int) -> "Fit":
        """Within this much CPU time. `size` is the bytes of its matrices."""
        assert self._first, "call prepare first"
        if not self._first.done():
            with self._lock:
                self._held += size
            with standing_aside() if self._held < HELD_BYTES else contextlib.nullcontext():
                self._first.result()
        with (
            self._fitter() as (child, used),
            _deadline(child, used + seconds, own_stop()),
        ):
            answer: Fit | Exception = _ask(child, training)
        if isinstance(answer, Exception):
            raise answer
        return answer

    def _warm_up(self, _: None) -> None:
        with contextlib.suppress(JudgeError, OSError), self._fitter():  # a fit will report it
            pass

    @contextlib.contextmanager
    def _fitter(self) -> Iterator[tuple[Child, float]]:
        """A fitter that has its libraries, and the CPU time that it has used so far."""
        child = self._take()
        try:
            yield child, _ask(child, self._libraries)
        except BaseException as error:
            with self._lock:
                was_aborted = child not in self._busy
                self._busy.discard(child)
            _dispose(child)
            if isinstance(error, EOFError | OSError):
                raise JudgeError(
                    "judging was stopped."
                    if was_aborted
                    else "the process that fits the model ended. Is the machine out of memory?"
                ) from None
            raise
        with self._lock:
            if child in self._busy:
                self._busy.remove(child)
                self._idle.append(child)
                return
        _dispose(child)

    def _take(self) -> Child:
        with self._lock:
            if self._closed:
                raise JudgeError("judging was stopped.")
            if self._can_fork and not (self._server and self._server.is_alive):
                self._release()
                self._server = ForkServer("fitters", *self._libraries)
            server, child = self._server, self._idle.pop() if self._idle else None
            if not child and self._root:
                child = PlainChild(self._root, __name__, [])
        if not child:  # outside the lock, since the server may still be importing
            assert server
            child = ForkedChild(server, self._libraries)
        with self._lock:
            self._busy.add(child)
            if self._closed:
                self.abort()
        return child

    def abort(self) -> None:
        """Kill the fitters that are at work."""
        with self._lock:
            while self._busy:
                self._busy.pop().kill()

    def close(self) -> None:
        with self._lock:
            self._closed = True
            self.abort()
            self._release()
            if self._root:
                remove_tree(self._root)

    def _release(self) -> None:
        while self._idle:
            _dispose(self._idle.pop())
        if self._server:  # last, so that it has reaped them and `time` counts their work
            self._server.close()


def _dispose(child: Child) -> None:
    discard(child)
    child.requests.close()
    child.replies.close()


def _ask(child: Child, request: object) -> Any:
    from featdojo.evaluator.child import wire

    wire.send_request(child.requests, (request,))
    return wire.receive_request(child.replies)[0]


@contextlib.contextmanager
def _deadline(child: Child, limit: float, stop: Stop) -> Iterator[None]:
    """Kill the child once it has used this much CPU time, so that waits for a core cost nothing."""
    done, is_late = threading.Event(), threading.Event()

    def watch() -> None:
        while not done.wait(INTERVAL):
            if stop.is_set or cpu_seconds(child) > limit:
                is_late.set()
                return child.kill()

    watcher = threading.Thread(target=watch, daemon=True)
    watcher.start()
    try:
        yield
    finally:
        done.set()
        watcher.join()
        if is_late.is_set():
            raise JudgeError("judging was stopped.") if stop.is_set else OutOfTime


def import_libraries(names: Sequence[str]) -> None:
    """scikit-learn would load pandas too, for a fifth more time. A fitter sees only arrays."""
    modules: Any = sys.modules
    modules.setdefault("pandas", None)
    for name in names:
        importlib.import_module(name)
    if modules["pandas"] is None:
        del modules["pandas"]


def serve(request_pipe: int, reply_pipe: int, _stack: int) -> NoReturn:
    """A fitter's life. A request is a `Training`, or a list of libraries to import."""
    from featdojo.evaluator import models
    from featdojo.evaluator.child import wire

    def answer(request: "Training | list[str]") -> object:
        try:
            if isinstance(request, models.Training):
                return models.fit(request)
            import_libraries(request)
            return time.process_time()
        except (FeatdojoError, models.Unfittable) as error:
            return error
        except Exception as error:
            return JudgeError(f"the model could not be fitted. {type(error).__name__}: {error}")

    requests, replies = FileIO(request_pipe, "r"), FileIO(reply_pipe, "w")
    try:
        while True:
            wire.send_request(replies, (answer(*wire.receive_request(requests)),))
    finally:
        os._exit(1)
