"""What all topics share: one way to run a command, and one way to time sides against each other.

A run works in a scratch folder of its own, which is the current one and holds the kit's home.
"""

import contextlib
import itertools
import json
import math
import os
import resource
import statistics
import subprocess
import sys
import threading
import time
import zlib
from collections.abc import Callable, Iterator
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import numpy as np
import psutil

CORES = len(os.sched_getaffinity(0))
SCALES = (1, 10)  # the usual size, and ten times that
PATIENCE_SECONDS = 900
FLOORS = Path(__file__).with_name("floors")
KIT = (sys.executable, "-m", "featdojo")

Sides = dict[str, Callable[[], Any]]
_numbers = itertools.count()


class Scores(dict[str, float]):
    """By entry. All sides that return these must return the same."""

    def matches(self, other: "Scores") -> bool:
        # RAMP prints six decimals. One other prediction moves a score by more than this.
        same = (math.isclose(score, other[name], abs_tol=1e-6) for name, score in self.items())
        return bool(self) and self.keys() == other.keys() and all(same)


@dataclass(frozen=True)
class Timing:
    seconds: float
    cpu: float  # of this process, and of every descendant that has been waited for
    machine_cpu: float  # of everything on the machine, the kernel's own threads too
    value: Any


@dataclass(frozen=True)
class Lab:
    seed: int
    quick: bool
    rounds: int | None
    rounds_taken: set[int] = field(default_factory=set, compare=False)  # since the last table

    def size(self, full: int, quick: int) -> int:
        return quick if self.quick else full

    def rng(self, purpose: str) -> np.random.Generator:
        """The same draws for the same seed and purpose, whichever topics run."""
        return np.random.default_rng([self.seed, zlib.crc32(purpose.encode())])

    def in_turns(
        self, sides: Sides, rounds: int, before: Callable[[], Any] = lambda: None
    ) -> dict[str, Timing]:
        """Each side's medians. Turns let a busy moment hit all alike. `before` is not timed."""
        timings = {name: [] for name in sides}
        rounds = self.rounds or self.size(rounds, 1)
        self.rounds_taken.add(rounds)
        for _ in range(rounds):
            for name, side in sides.items():
                before()
                timings[name].append(timed(side))
            _require_same_scores({name: own[-1].value for name, own in timings.items()})
        return {name: _median(own) for name, own in timings.items()}


def timed(job: Callable[[], Any]) -> Timing:
    before, start = _cpu_clocks(), time.perf_counter()
    value = job()
    seconds = time.perf_counter() - start
    cpu, machine_cpu = (now - then for now, then in zip(_cpu_clocks(), before, strict=True))
    return Timing(seconds, cpu, machine_cpu, value)


def _cpu_clocks() -> tuple[float, float]:
    children, machine = resource.getrusage(resource.RUSAGE_CHILDREN), psutil.cpu_times()
    return (
        time.process_time() + children.ru_utime + children.ru_stime,
        machine.user + machine.nice + machine.system + machine.irq + machine.softirq,
    )


def _median(timings: list[Timing]) -> Timing:
    clocks = zip(*((each.seconds, each.cpu, each.machine_cpu) for each in timings), strict=True)
    return Timing(*map(statistics.median, clocks), timings[-1].value)


def _require_same_scores(values: dict[str, Any]) -> None:
    scores = {name: value for name, value in values.items() if isinstance(value, Scores)}
    agreed = all(a.matches(b) for a, b in itertools.pairwise(scores.values()))
    require(agreed, f"The sides' scores differ: {scores}")


def require(condition: object, complaint: str) -> None:
    if not condition:
        raise RuntimeError(complaint)


def run(*command: object, **options: Any) -> str:
    """What the command prints. Any exit status but 0 raises."""
    return subprocess.run(
        list(map(str, command)),
        check=True,
        capture_output=True,
        stdin=subprocess.DEVNULL,
        encoding="utf-8",
        timeout=PATIENCE_SECONDS,
        **options,
    ).stdout


def floor(code: str) -> str:
    """Run a line of Python in a new process, where `floors/plain.py` can be imported."""
    return run(sys.executable, "-c", code, env=os.environ | {"PYTHONPATH": str(FLOORS)})


def kit(*arguments: object) -> str:
    return run(*KIT, *arguments)


def kit_json(*arguments: object) -> Any:
    return json.loads(kit(*arguments, "--json"))


@contextlib.contextmanager
def running(*command: object) -> Iterator[psutil.Popen]:
    """A command that runs until the block ends, and prints to `.stdout`."""
    words = list(map(str, command))
    with psutil.Popen(
        words, stdin=subprocess.DEVNULL, stdout=subprocess.PIPE, encoding="utf-8"
    ) as process:
        alarm = threading.Timer(PATIENCE_SECONDS, process.kill)  # no read of it waits for ever
        alarm.start()
        try:
            yield process
        finally:
            alarm.cancel()
            if process.poll() is None:
                process.terminate()


def unused(name: str) -> str:
    """A name that this run has not given out yet, for a file, a folder or a contestant."""
    return f"{name}{next(_numbers)}"
