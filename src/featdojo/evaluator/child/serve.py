"""The child's life: move into its folder, then answer the judge's requests until it is killed."""

import contextlib
import errno
import faulthandler
import math
import mmap
import multiprocessing.context
import multiprocessing.process
import os
import random
import signal
import sys
import tempfile
import threading
import time
from io import FileIO
from pathlib import Path
from typing import Any, NoReturn

import numpy.random.bit_generator

import featdojo
from featdojo.evaluator.child import wire
from featdojo.evaluator.child.blame import blame
from featdojo.evaluator.child.contract import Contract

RESERVE_BYTES = 16 << 20
ALARM_SLACK = 0.1  # seconds


def move_in(folder: Path) -> int:
    """Send all printing to the run's output file. Returns the file that takes stack dumps."""
    output = os.open(folder / "output", os.O_WRONLY | os.O_APPEND)
    nothing = os.open(os.devnull, os.O_RDONLY)
    for source, target in ((nothing, 0), (output, 1), (output, 2)):
        os.dup2(source, target)
    os.close(output)
    os.close(nothing)
    os.chdir(folder / "scratch")
    tempfile.tempdir = os.environ["TMPDIR"] = str(folder / "scratch")
    signal.signal(signal.SIGINT, signal.SIG_IGN)  # Ctrl-C is for the judge, which then kills us
    stack = os.open(folder / "stack", os.O_WRONLY | os.O_APPEND)
    faulthandler.enable(stack)
    return stack


def serve(request_pipe: int, reply_pipe: int, stack: int) -> NoReturn:
    requests, replies = FileIO(request_pipe, "r"), FileIO(reply_pipe, "w")
    _hide_the_kit()
    _keep_to_threads()
    # Unseeded generators still differ from call to call, but a rejudged run draws the same.
    vars(numpy.random.bit_generator)["randbits"] = random.Random(0).getrandbits
    contract, alarm = Contract(), _Alarm(stack)
    reserve = mmap.mmap(-1, RESERVE_BYTES)  # room to report a failure when memory has run out
    try:
        wire.send_reply(replies, {})
        while True:
            try:
                reply = _answer(contract, alarm, wire.receive_request(requests))
            except BaseException as error:
                reserve.close()
                fault = blame(error)
                reply = {"verdict": fault.verdict, "reason": fault.reason, "frames": fault.frames}
                reply["transient"] = fault.transient
            payload = reply.pop("payload", b"")
            wire.send_reply(replies, reply)
            wire.write_all(replies, payload)
            del payload
    finally:
        os._exit(1)


def _answer(contract: Contract, alarm: "_Alarm", request: tuple[Any, ...]) -> dict[str, Any]:
    seconds_left, name, *arguments = request
    alarm.set(seconds_left)
    return contract.answer(name, *arguments)


class _Alarm:
    """Writes down the line that is running when the time is up.

    It needs neither signals nor the GIL, so it also finds a line that is stuck in C.
    """

    def __init__(self, stack: int) -> None:
        self._stack, self._due = stack, -math.inf

    def set(self, seconds: float) -> None:
        due = time.monotonic() + seconds
        if abs(due - self._due) > ALARM_SLACK:  # each setting starts a thread
            self._due = due
            with contextlib.suppress(RuntimeError):
                faulthandler.dump_traceback_later(seconds, file=self._stack)


def _keep_to_threads() -> None:
    """With or without the sandbox, multiprocessing's ThreadPool works and its processes do not."""

    def refuse(_: object) -> NoReturn:
        raise PermissionError(errno.EPERM, "a submission cannot start processes")

    process: Any = multiprocessing.process.BaseProcess
    context: Any = multiprocessing.context.BaseContext
    process.start = refuse
    context.Lock = lambda _: threading.Lock()  # its own locks live in /dev/shm, which is closed


def _hide_the_kit() -> None:
    """Leave `featdojo.features` as the only part of the kit that is at hand."""
    for name in list(filter(_is_hidden, sys.modules)):
        del sys.modules[name]
        vars(featdojo).pop(name.removeprefix("featdojo."), None)
    sys.meta_path.insert(0, _OnlyFeatures())


class _OnlyFeatures:
    """Without the sandbox, a script that scores itself would otherwise start judge after judge."""

    def find_spec(self, fullname: str, *_: object, **__: object) -> None:
        if _is_hidden(fullname):
            raise ImportError(
                "of the kit, a submission can use only featdojo.features. Put featdojo.load(...) "
                "and what uses it under `if __name__ == '__main__':`."
            )


def _is_hidden(module: str) -> bool:
    package, _, rest = module.partition(".")
    return package == "featdojo" and bool(rest) and not rest.startswith("features")
