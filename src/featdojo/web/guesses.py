"""A count of wrong access codes per network address, to tell a script that loops to stop.

It never turns a right code away, since a whole class may share one address. Codes are too long to
guess at any rate that a server can answer.
"""

import threading
import time
from collections import Counter

MAX_WRONG = 10
WINDOW_SECONDS = 60


class Guesses:
    def __init__(self) -> None:
        self._lock, self._window = threading.Lock(), 0.0
        self._wrong: Counter[str] = Counter()

    def is_one_too_many(self, address: str) -> bool:
        with self._lock:
            if time.monotonic() - self._window >= WINDOW_SECONDS:
                self._window, self._wrong = time.monotonic(), Counter()
            self._wrong[address] += 1
            return self._wrong[address] > MAX_WRONG
