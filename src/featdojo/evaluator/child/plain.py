"""The start of a child on systems without the sandbox. It needs no fork and no signals."""

import errno
import importlib
import multiprocessing.process
import os
import threading
from pathlib import Path
from typing import NoReturn

import psutil

from featdojo.evaluator.child.serve import move_in, serve


def main(folder: str, judge: str, *libraries: str) -> NoReturn:
    requests, replies = os.dup(0), os.dup(1)
    stack = move_in(Path(folder))
    threading.Thread(target=_die_with, args=[psutil.Process(int(judge))], daemon=True).start()
    for library in libraries:
        importlib.import_module(library)
    # Code that would fail in a contest's sandbox should fail at home too.
    multiprocessing.process.BaseProcess.start = _no_processes  # type: ignore[method-assign]
    serve(requests, replies, stack)


def _die_with(judge: psutil.Process) -> NoReturn:
    judge.wait()
    os._exit(1)


def _no_processes(self: object) -> NoReturn:
    raise PermissionError(errno.EPERM, "a submission cannot start processes")
