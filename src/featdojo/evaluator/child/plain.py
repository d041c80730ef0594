"""The start of a child on systems without the sandbox. It needs no fork and no signals."""

import importlib
import os
import threading
from pathlib import Path
from typing import NoReturn

import psutil

from featdojo.evaluator.child.serve import move_in


def main(folder: str, judge: str, program: str, *libraries: str) -> None:
    """`program` is the module whose `serve` answers the judge."""
    requests, replies = os.dup(0), os.dup(1)
    stack = move_in(Path(folder))
    threading.Thread(target=_die_with, args=[psutil.Process(int(judge))], daemon=True).start()
    for library in libraries:
        importlib.import_module(library)
    importlib.import_module(program).serve(requests, replies, stack)


def _die_with(judge: psutil.Process) -> NoReturn:
    judge.wait()
    os._exit(1)
