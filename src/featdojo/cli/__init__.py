"""The command line's start and end. Ctrl-C is taken care of before anything slow is imported."""

import _thread
import gc
import os
import signal
import sys
from typing import Any, NoReturn


class _CtrlC:
    """Raises KeyboardInterrupt as usual, and remembers it in case a library hides it."""

    def __init__(self) -> None:
        self.pressed = False
        if signal.getsignal(signal.SIGINT) is signal.default_int_handler:
            signal.signal(signal.SIGINT, self._press)
            sys.unraisablehook = self._press_again

    def _press(self, *_: object) -> NoReturn:
        self.pressed = True
        raise KeyboardInterrupt

    def _press_again(self, lost: Any) -> None:
        """Python drops an exception that it meets in a destructor, and would carry on."""
        if lost.exc_type is KeyboardInterrupt:
            _thread.start_new_thread(_thread.interrupt_main, ())
        else:
            sys.__unraisablehook__(lost)


def _tune() -> None:
    """Loading the libraries is most of a short command. None of this changes a number."""
    gc.set_threshold(50_000)  # at 700, the collector takes a fifth of that time
    sys.setswitchinterval(0.0005)  # threads that talk to submissions get a word in meanwhile
    os.environ.setdefault("OPENBLAS_THREAD_TIMEOUT", "4")  # idle BLAS threads sleep, and not spin


def main() -> NoReturn:
    try:
        ctrl_c = _CtrlC()
        _tune()
        from featdojo.cli.commands import run

        status = run(lambda: ctrl_c.pressed)
        signal.signal(signal.SIGINT, signal.SIG_DFL)
    except KeyboardInterrupt:
        os.write(2, b"Stopped.\n")
        os._exit(130)  # other threads are not waited for
    gc.freeze()  # spares Python a slow last collection through all the libraries
    sys.exit(status)
