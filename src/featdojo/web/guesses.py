"""A limit on wrong access codes, per network address."""

import threading
import time
from dataclasses import dataclass, field

MAX_WRONG = 10
WINDOW_SECONDS = 60
MAX_REMEMBERED = 50_000


@dataclass
class Guesses:
    _lock: threading.Lock = field(default_factory=threading.Lock)
    _window: float = 0.0
    _wrong: dict[str, int] = field(default_factory=dict)
    _proven: set[tuple[str, str]] = field(default_factory=set)

    def admit(self, address: str, code_hash: str, *, right: bool) -> bool:
        """Whether the asker may learn if the code is right.

        A class may share one address, so a code that has worked from it is never locked out.
        """
        with self._lock:
            if time.monotonic() - self._window >= WINDOW_SECONDS:
                self._window, self._wrong = time.monotonic(), {}
            if right and (address, code_hash) in self._proven:
                return True
            if self._wrong.get(address, 0) >= MAX_WRONG or len(self._wrong) >= MAX_REMEMBERED:
                return False
            if not right:
                self._wrong[address] = self._wrong.get(address, 0) + 1
            elif len(self._proven) < MAX_REMEMBERED:
                self._proven.add((address, code_hash))
            return True
