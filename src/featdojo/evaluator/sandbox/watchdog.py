"""The limits that the kernel cannot keep for us, watched from a thread in the judge."""

import contextlib
import itertools
import os
import threading
import time
from collections.abc import Iterator
from io import FileIO

from featdojo.evaluator.sandbox.processes import Child
from featdojo.evaluator.sandbox.scratch import sizes, unlinked_sizes
from featdojo.evaluator.verdict import Rejected, Verdict
from featdojo.tasks import Limits

INTERVAL = 0.05
GRACE = 0.25  # seconds for the child to write down the line that it is on
START_PATIENCE = 300
MAX_FILES = 1000
MAX_THREADS = 256


class Watchdog:
    """Kills the child when it passes a limit, which also ends any wait on its pipes."""

    def __init__(self, child: Child, limits: Limits) -> None:
        self.allowance: float = START_PATIENCE
        self.peak_memory = 0
        self.finding: Rejected | None = None
        self._child, self._limits = child, limits
        self._memory_at_start: int | None = None
        self._clock: tuple[float, float | None] = (0.0, None)  # spent, and since when it runs
        self._waited = 0.0
        self._schedule: FileIO | None = None
        with contextlib.suppress(OSError):  # only Linux has it
            self._schedule = FileIO(f"/proc/{child.pid}/schedstat")
        self._done = threading.Event()
        self._thread = threading.Thread(target=self._watch, daemon=True)
        self._thread.start()

    def begin(self) -> None:
        """The child is ready. From here on, time and memory are the submission's."""
        self._clock, self.allowance = (0.0, None), self._limits.seconds
        self._memory_at_start = self.peak_memory = self._child.memory_bytes()

    @property
    def seconds(self) -> float:
        spent, since = self._clock
        return spent if since is None else spent + max(0.0, self._now() - since)

    def charge(self, seconds: float) -> None:
        self._clock = self.seconds + seconds, None

    @contextlib.contextmanager
    def timing(self) -> Iterator[None]:
        self._clock = self.seconds, self._now()
        try:
            yield
        finally:
            self._clock = self.seconds, None

    def _now(self) -> float:
        """The wall clock, less the child's waits for a core, so that load costs it nothing."""
        with contextlib.suppress(OSError, IndexError, ValueError):
            if self._schedule:
                self._waited = int(os.pread(self._schedule.fileno(), 100, 0).split()[1]) / 1e9
        return time.monotonic() - self._waited

    def stop(self) -> None:
        self._done.set()
        self._thread.join()
        if self._schedule:
            self._schedule.close()

    def _watch(self) -> None:
        while not self._done.wait(INTERVAL) and not self.finding:
            self.inspect(GRACE)

    def inspect(self, grace: float = 0.0) -> None:
        """Look now. A finding is kept, and the child is killed."""
        self.peak_memory = max(self.peak_memory, self._child.memory_bytes())
        if self.seconds > self.allowance + grace:
            finding: Rejected | None = self.out_of_time()
        else:
            finding = self._memory_finding() or self._output_finding() or self._disk_finding()
        if finding:
            self.finding = self.finding or finding
            self._child.kill()

    def memory_share(self) -> float:
        """How much of the memory limit has been used at the most."""
        start = self.peak_memory if self._memory_at_start is None else self._memory_at_start
        return (self.peak_memory - start) / (self._limits.memory_mib << 20)

    def out_of_time(self) -> Rejected:
        return Rejected(
            Verdict.TIME_LIMIT,
            f"still running when the {self._limits.seconds:g} seconds were up. Look for an endless "
            "loop, and replace loops over samples by NumPy on all of them at once.",
        )

    def out_of_memory(self, detail: str = "") -> Rejected:
        return Rejected(
            Verdict.MEMORY_LIMIT,
            f"it needs more than the {self._limits.memory_mib:,} MiB of memory allowed. Avoid huge "
            f"arrays in between, such as one of samples × samples.\n{detail}".strip(),
        )

    def _memory_finding(self) -> Rejected | None:
        if not self._child.confined:
            return self.out_of_memory() if self.memory_share() > 1 else None
        with contextlib.suppress(OSError):  # root ignores RLIMIT_NPROC
            if os.stat(f"/proc/{self._child.pid}/task").st_nlink - 2 > MAX_THREADS:
                return Rejected(Verdict.MEMORY_LIMIT, f"it started over {MAX_THREADS} threads.")
        return None

    def _output_finding(self) -> Rejected | None:
        with contextlib.suppress(OSError):
            if (self._child.folder / "output").stat().st_size > self._limits.output_mib << 20:
                return Rejected(
                    Verdict.OUTPUT_LIMIT,
                    f"it printed more than {self._limits.output_mib:,} MiB. Is there a print() "
                    "inside a loop?",
                )
        return None

    def _disk_finding(self) -> Rejected | None:
        scratch, limit = self._child.folder / "scratch", self._limits.disk_mib << 20
        try:
            files = list(itertools.islice(sizes(scratch), MAX_FILES + 1))
        except OSError:
            return Rejected(Verdict.OUTPUT_LIMIT, "it made a folder that the judge cannot list.")
        if self._child.confined:
            files += unlinked_sizes(self._child.pid, scratch, unknown=limit // 2)
        if len(files) > MAX_FILES or sum(files) > limit:
            return Rejected(
                Verdict.OUTPUT_LIMIT,
                f"it wrote more than {self._limits.disk_mib:,} MiB or {MAX_FILES:,} files to disk.",
            )
        return None
