"""One conversation between the judge and a child. Nothing that the child sends is trusted."""

import contextlib
import re
import shutil
import signal
import time
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Annotated, Any, Literal

import msgspec
import numpy as np
from msgspec import Meta, Struct

from featdojo.errors import JudgeError
from featdojo.evaluator.child import wire
from featdojo.evaluator.sandbox.batches import batch_file
from featdojo.evaluator.sandbox.processes import SIGKILL, Child, Exit, discard
from featdojo.evaluator.sandbox.watchdog import Watchdog
from featdojo.evaluator.verdict import Frame, Rejected, Verdict
from featdojo.tasks import Limits
from featdojo.tasks.storage import Array, Inputs, Split

KEPT_OUTPUT = 10_000
FROM_OUTSIDE = (1, SIGKILL, signal.SIGTERM)  # 1 is SIGHUP; a confined child can send no signal
FULL_DISK = 1 << 20
KEPT_STACK = 1 << 16

Count = Annotated[int, Meta(ge=0, le=2**53)]
Name = Annotated[str, Meta(max_length=200)]
Notes = Annotated[tuple[Annotated[str, Meta(max_length=400)], ...], Meta(max_length=31)]
NumberType = Literal[
    "int8", "int16", "int32", "int64", "uint8", "uint16", "uint32", "uint64",
    "float16", "float32", "float64",
]  # fmt: skip


class Reply(Struct, frozen=True, forbid_unknown_fields=True):
    """All that a child can say. In particular it cannot claim `ok` or `judge_error`."""

    verdict: Literal["invalid", "error", "memory_limit", "output_limit"] | None = None
    reason: Annotated[str, Meta(max_length=4000)] = ""
    frames: Annotated[tuple[tuple[Count, Name], ...], Meta(max_length=100)] = ()
    transient: bool = False
    warnings: Notes = ()
    skipped: Notes = ()
    flag: bool = False
    count: Count = 0
    defined: frozenset[Literal["augment", "resample", "resample(X, y)"]] = frozenset()
    shape: tuple[Count, Count] = (0, 0)
    names: tuple[Name, ...] | None = None
    dtype: NumberType = "float64"
    order: Literal["C", "F"] = "C"

    def __post_init__(self) -> None:
        if self.names is not None and not len(self.names) == len(set(self.names)) == self.shape[1]:
            raise ValueError("there must be one name per column")


@dataclass(frozen=True)
class Usage:
    output: str = ""
    seconds: float = 0.0
    peak_memory_mib: float = 0.0


class Run:
    """Calls raise `Rejected` for the submission's faults, and `JudgeError` for ours."""

    def __init__(self, child: Child, limits: Limits) -> None:
        self._child, self._limits = child, limits
        self._watchdog = Watchdog(child, limits)
        self._aborted = False

    def await_confinement(self) -> None:
        try:
            with self._watchdog.timing():
                self._read_reply()
        except (EOFError, OSError, ValueError):
            cause = self.usage().output.strip().rpartition("\n")[2]
            raise JudgeError(f"the process for the submission did not start. {cause}") from None
        self._watchdog.begin()

    @property
    def seconds(self) -> float:
        return self._watchdog.seconds

    def shorten(self, seconds: float) -> None:
        """Allow at most this much more time."""
        self._watchdog.allowance = min(self._watchdog.allowance, self.seconds + seconds)

    def charge(self, seconds: float) -> None:
        """Count time that the submission spent in another process."""
        self._watchdog.charge(seconds)

    def usage(self) -> Usage:
        with open(self._child.folder / "output", "rb") as file:
            printed = file.read(KEPT_OUTPUT + 1)
        output = printed[:KEPT_OUTPUT].decode(errors="replace").replace("\r\n", "\n")
        output += "\n[… and more]" if len(printed) > KEPT_OUTPUT else ""
        return Usage(output, round(self.seconds, 3), round(self._watchdog.peak_memory / 2**20, 1))

    def hand_over(self, split: Split) -> Inputs | str:
        """What stands for the split's inputs in a call. From now on the child may know them."""
        if not (file := batch_file(split, self._child.folder.parent)):
            return split.X
        if self._child.confined:  # it can read only what lies in its own folders
            original, file = file, self._child.folder / "inputs" / file.name
            if not file.exists():
                file.hardlink_to(original)
        return str(file)

    def check_limits(self) -> None:
        """Do not wait for the watchdog's next look, which a quick run might escape."""
        self._watchdog.inspect()
        if self._watchdog.finding:
            raise self._located(self._watchdog.finding)

    def call(self, name: str, *arguments: Any) -> Reply:
        """Call a method of the child's `Contract`."""
        with self._talking():
            return self._ask(name, *arguments)

    def receive_values(self, reply: Reply) -> Array:
        """The matrix that follows a reply. The caller has checked its shape, and so its size."""
        (rows, columns), dtype = reply.shape, np.dtype(reply.dtype)
        with self._talking():
            raw = wire.read_exactly(self._child.replies, rows * columns * dtype.itemsize)
        return np.ndarray(reply.shape, dtype, raw, order=reply.order)

    def _ask(self, *request: Any) -> Reply:
        seconds_left = max(self._watchdog.allowance - self.seconds, 0.001)
        with contextlib.suppress(OSError):  # if it has gone, its last reply or its exit tells why
            wire.send_request(self._child.requests, (seconds_left, *request))
        reply = self._read_reply()
        if reply.verdict is None:
            return reply
        self._watchdog.inspect()
        if not self._watchdog.finding and shutil.disk_usage(self._child.folder).free < FULL_DISK:
            raise JudgeError("its disk is full.")
        rejection = self._watchdog.finding or Rejected(Verdict(reply.verdict), reply.reason)
        if reply.verdict == "memory_limit":
            rejection = self._watchdog.out_of_memory(reply.reason)
        rejection.frames, rejection.transient = reply.frames, reply.transient
        raise rejection

    def _read_reply(self) -> Reply:
        length = wire.read_length(self._child.replies)
        if length > (1 << 16) + 1024 * self._limits.features:
            raise ValueError("the reply is too long")
        return msgspec.json.decode(wire.read_exactly(self._child.replies, length).data, type=Reply)

    @contextlib.contextmanager
    def _talking(self) -> Iterator[None]:
        with self._watchdog.timing():
            try:
                yield
            except (EOFError, OSError):
                raise self._located(self._cause_of_death()) from None
            except (ValueError, RecursionError, msgspec.DecodeError):
                self._child.kill()
                raise Rejected(Verdict.ERROR, "it wrote into its line to the judge.") from None

    def _cause_of_death(self) -> Rejected:
        # A child that closed its pipes may still be running. Then the watchdog ends it.
        while not self._watchdog.finding and not (ending := self._child.reap(block=False)):
            time.sleep(0.005)
        if self._aborted:
            raise JudgeError("judging was stopped.")
        self._watchdog.inspect()
        return self._watchdog.finding or self._classify(ending)

    def _classify(self, ending: Exit | None) -> Rejected:
        assert ending is not None
        if ending.cpu_seconds >= self._limits.seconds:
            return self._watchdog.out_of_time()
        if self._child.confined and -ending.status in FROM_OUTSIDE:
            raise JudgeError(
                "the submission was killed from outside. Is the machine out of memory?"
            )
        native_failure = re.search("bad_alloc|[Mm]emory allocation", self.usage().output)
        if native_failure or self._watchdog.memory_share() > 0.9:
            return self._watchdog.out_of_memory()
        if ending.status < 0:
            reason = f"Python crashed ({signal.strsignal(-ending.status)})."
        else:
            reason = f"Python ended with status {ending.status} before the features were done."
        return Rejected(Verdict.ERROR, reason, transient=-ending.status in FROM_OUTSIDE)

    def _located(self, rejection: Rejected) -> Rejected:
        """Add the lines that the child's last stack dump shows."""
        with open(self._child.folder / "stack", "rb") as file:
            dump = file.read(KEPT_STACK).decode(errors="replace")
        pattern = rf'File "{re.escape(wire.SOURCE_NAME)}", line (\d{{1,9}}) in (\S{{1,100}})'
        threads = [re.findall(pattern, part) for part in re.split(r"[Tt]hread 0x", dump)]
        main_thread: list[tuple[str, str]] = next(
            (found for found in reversed(threads) if found), []
        )
        frames: list[Frame] = [(int(line), function) for line, function in reversed(main_thread)]
        return Rejected(rejection.verdict, rejection.reason, frames, rejection.transient)

    def abort(self) -> None:
        """From any thread: end the run, with no verdict on the submission."""
        self._aborted = True
        discard(self._child)

    def close(self) -> None:
        self._watchdog.stop()
        discard(self._child)
        self._child.requests.close()
        self._child.replies.close()
