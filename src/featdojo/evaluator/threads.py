"""Judging in threads. They suffice: features and models come from other processes.

The caller only ever waits in short steps, since on Windows Ctrl-C interrupts neither a pipe nor a
lock. After Ctrl-C it closes the runner, which ends what the threads are waiting for.
"""

import contextlib
import os
import threading
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import FIRST_COMPLETED, CancelledError, Future, ThreadPoolExecutor, wait
from itertools import islice
from typing import TypeVar

from featdojo.errors import JudgeError

In = TypeVar("In")
Out = TypeVar("Out")

STEP_SECONDS = 0.2
AHEAD = 128  # items that wait for a seat, and may take one that a job stands aside from

_thread = threading.local()


def core_count() -> int:
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1


def in_background(work: Callable[[In], Out], item: In) -> Future[Out]:
    pool = ThreadPoolExecutor(1)
    future = pool.submit(work, item)
    pool.shutdown(wait=False)
    return future


def interruptibly(work: Callable[[In], Out], item: In) -> Out:
    """Call `work` so that Ctrl-C, which only the main thread hears, is not held up."""
    if threading.current_thread() is not threading.main_thread():
        return work(item)
    future = in_background(work, item)
    while not future.done():
        wait([future], STEP_SECONDS)
    return future.result()


def in_parallel(
    work: Callable[[In], Out], items: Iterable[In], jobs: int
) -> Iterator[tuple[int, Out]]:
    """Each item's position and outcome, as they finish. Only a few items are taken ahead."""
    seats, stopped = threading.Semaphore(jobs), threading.Event()

    def in_turn(item: In) -> Out:
        with seats:
            if stopped.is_set():
                raise CancelledError
            _thread.seats = seats
            return work(item)

    pool, waiting = ThreadPoolExecutor(jobs + AHEAD), enumerate(items)
    running: dict[Future[Out], int] = {}
    try:
        while True:
            for position, item in islice(waiting, jobs + AHEAD - len(running)):
                running[pool.submit(in_turn, item)] = position
            if not running:
                return
            for future in wait(running, STEP_SECONDS, FIRST_COMPLETED).done:
                yield running.pop(future), future.result()
    finally:
        stopped.set()
        pool.shutdown(wait=False)


class Stop:
    """Ends the job of one thread from another. That job then ends as a judge error."""

    def __init__(self) -> None:
        self.is_set = False
        self._kills: list[Callable[[], None]] = []
        self._lock = threading.Lock()

    @contextlib.contextmanager
    def watching(self) -> Iterator[None]:
        """It applies to what this thread runs within."""
        _thread.stop = self
        try:
            yield
        finally:
            del _thread.stop

    def set(self) -> None:
        with self._lock:
            self.is_set = True
            while self._kills:
                self._kills.pop()()

    @contextlib.contextmanager
    def calling(self, kill: Callable[[], None]) -> Iterator[None]:
        with self._lock:
            if self.is_set:
                raise JudgeError("judging was stopped.")
            self._kills.append(kill)
        try:
            yield
        finally:
            with self._lock, contextlib.suppress(ValueError):
                self._kills.remove(kill)


def own_stop() -> Stop:
    """The one that watches this thread, or else one that is never set."""
    return getattr(_thread, "stop", None) or Stop()


@contextlib.contextmanager
def standing_aside() -> Iterator[None]:
    """For a job of `in_parallel` that only waits: the next item may start meanwhile."""
    seats = getattr(_thread, "seats", None) or threading.Semaphore(0)
    seats.release()
    try:
        yield
    finally:
        seats.acquire()
