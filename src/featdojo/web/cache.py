"""What is slow to work out, such as a board, kept until its version changes."""

import threading
import time
from collections import OrderedDict
from collections.abc import Callable, Hashable
from concurrent.futures import Future, ThreadPoolExecutor, wait
from dataclasses import dataclass, field
from typing import Any, Generic, TypeVar

T = TypeVar("T")

MAX_KEPT = 150  # three for each past round of a long season, and some to spare
PATIENCE_SECONDS = 0.06  # for a new value, where an older one will do
REST = 10  # times as long as its last build took, before such a value is built again


@dataclass(frozen=True)
class Kept(Generic[T]):
    value: T
    is_stale: bool = False


@dataclass
class _Build:
    version: object
    future: Future[Any] = field(init=False)
    began: float = field(default_factory=time.monotonic)
    seconds: float = 0.0

    def run(self, build: Callable[[], T]) -> T:
        value = build()
        self.seconds = time.monotonic() - self.began
        return value


class Cache:
    def __init__(self, builders: int) -> None:
        self._lock, self._builders = threading.Lock(), ThreadPoolExecutor(builders)
        # By key: the latest build, and the last one that has a value.
        self._builds: OrderedDict[Hashable, tuple[_Build, _Build | None]] = OrderedDict()

    def get(self, key: Hashable, version: object, build: Callable[[], T], lag: float) -> Kept[T]:
        """A value of another version will do for a while, if it is under `lag` seconds old."""
        with self._lock:
            latest, ready = self._builds.pop(key, (None, None))
            if latest and latest.future.done():
                latest = ready = None if latest.future.exception() else latest
            now = time.monotonic()
            older = ready if ready and now - ready.began < lag else None
            may_wait = older and (latest is not older or now - older.began < REST * older.seconds)
            if not latest or not (latest.version == version or may_wait):
                latest = _Build(version)
                latest.future = self._builders.submit(latest.run, build)
            self._builds[key] = latest, ready
            if len(self._builds) > MAX_KEPT:
                self._builds.popitem(last=False)
        if older and not wait([latest.future], latest.began + PATIENCE_SECONDS - now).done:
            latest = older
        return Kept(latest.future.result(), is_stale=latest.version != version)
