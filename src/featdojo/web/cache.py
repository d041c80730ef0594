"""What is slow to work out, such as a board, kept until its version changes."""

import threading
import time
from collections import OrderedDict
from collections.abc import Callable, Hashable
from concurrent.futures import Future, wait
from dataclasses import dataclass
from typing import Any, Generic, TypeVar

from featdojo.evaluator.threads import in_background

T = TypeVar("T")

MAX_KEPT = 200
PATIENCE_SECONDS = 0.08  # for a new value, where an older one will do


@dataclass(frozen=True)
class Kept(Generic[T]):
    value: T
    is_stale: bool = False


@dataclass(frozen=True)
class _Build:
    version: object
    began: float
    future: Future[Any]


class Cache:
    def __init__(self) -> None:
        self._lock = threading.Lock()
        self._builds: OrderedDict[Hashable, tuple[_Build, _Build | None]] = OrderedDict()

    def get(
        self,
        key: Hashable,
        version: object,
        build: Callable[[], T],
        lag: float = 0,
        rest: float = 0,
    ) -> Kept[T]:
        """While the new value is worked out, one that is at most `lag` seconds old will do.

        Nor is a value that is younger than `rest` seconds worked out anew.
        """
        with self._lock:
            latest, before = self._builds.pop(key, (None, None))
            if latest and latest.future.done():
                before = None if latest.future.exception() else latest
                latest = before
            now = time.monotonic()
            may_lag = before is not None and now - before.began < lag
            is_recent = latest and may_lag and (latest is not before or now - latest.began < rest)
            if not latest or not (latest.version == version or is_recent):
                latest = _Build(version, now, in_background(lambda _: build(), None))
            self._builds[key] = latest, before
            if len(self._builds) > MAX_KEPT:
                self._builds.popitem(last=False)
        patience = max(0, latest.began + PATIENCE_SECONDS - now)
        if before and may_lag and not wait([latest.future], patience).done:
            return Kept(before.future.result(), is_stale=True)
        return Kept(latest.future.result(), is_stale=latest.version != version)
