"""The judge's handles on the fork server and on the two kinds of child."""

import contextlib
import json
import math
import os
import socket
import subprocess
import sys
import tempfile
import threading
from io import FileIO
from pathlib import Path
from typing import Any, NamedTuple, Protocol

import psutil

import featdojo
from featdojo.errors import JudgeError
from featdojo.evaluator.sandbox.scratch import remove_tree
from featdojo.tasks import Limits

ENVIRONMENT = {
    "PYTHONHASHSEED": "0",  # the order of a set can decide the order of columns, and so a score
    # One thread: a fork after OpenMP work hangs, and sums must not depend on the core count.
    "OMP_NUM_THREADS": "1",
    "OPENBLAS_NUM_THREADS": "1",
    "MKL_NUM_THREADS": "1",
    "VECLIB_MAXIMUM_THREADS": "1",
    "NUMBA_NUM_THREADS": "1",
    "NUMBA_THREADING_LAYER": "workqueue",
    "JOBLIB_MULTIPROCESSING": "0",
    # Allocators that reserve gigabytes of addresses would use up the memory limit.
    "MALLOC_ARENA_MAX": "1",
    "ARROW_DEFAULT_MEMORY_POOL": "system",
    # A call reuses the memory that the last one freed, so the kernel need not clear more.
    "MALLOC_MMAP_THRESHOLD_": str(32 << 20),
    "MALLOC_TRIM_THRESHOLD_": str(256 << 20),
    "MPLBACKEND": "agg",
    "TZ": "UTC",
}
SIGKILL = 9  # not in `signal` on Windows
PIPE_BYTES = 1 << 20
SERVER_PATIENCE = 300  # seconds; it may be importing from a cold, slow disk


class Exit(NamedTuple):
    status: int  # negative for a signal
    cpu_seconds: float = 0.0


class Child(Protocol):
    confined: bool
    pid: int
    folder: Path
    requests: FileIO
    replies: FileIO

    def kill(self) -> None: ...

    def reap(self, *, block: bool) -> Exit | None: ...

    def memory_bytes(self) -> int: ...


def make_root() -> Path:
    """A private folder for runs and their inputs."""
    return Path(tempfile.mkdtemp(prefix="featdojo-")).resolve()


def make_run_folder(root: Path) -> Path:
    root.mkdir(mode=0o700, exist_ok=True)  # the system may have tidied it away
    folder = Path(tempfile.mkdtemp(prefix="run-", dir=root))
    (folder / "inputs").mkdir()
    (folder / "scratch").mkdir()
    (folder / "output").touch()
    (folder / "stack").touch()
    return folder


def _python(module: str, *arguments: object) -> list[str]:
    """A command that runs `module.main` on our libraries, whatever lies in the current folder."""
    ours = str(Path(featdojo.__file__).parents[1])
    users = {Path.cwd(), Path(sys.argv[0] if sys.argv else "").absolute().parent}
    users = {p for p in users if not p.name.endswith("-packages")}  # Jupyter's launcher lies there
    path = [p for p in sys.path if Path(p).is_absolute() and (p == ours or Path(p) not in users)]
    boot = f"import sys; sys.path[:] = {path!a}; from {module} import main; main(*sys.argv[1:])"
    # Not -I, which would ignore PYTHONHASHSEED.
    return [sys.executable, "-P", "-u", "-X", "utf8", "-c", boot, *map(str, arguments)]


class ForkServer:
    """Its arguments are those of `server.main`."""

    def __init__(self, purpose: str, *arguments: object) -> None:
        self.root = make_root()
        self._lock = threading.Lock()
        self._report: dict[str, Any] | None = None
        self._socket, theirs = socket.socketpair(type=socket.SOCK_SEQPACKET)
        self._socket.settimeout(SERVER_PATIENCE)
        self._log = tempfile.TemporaryFile()  # noqa: SIM115 (closed in `close`)
        library_path = {k: v for k, v in os.environ.items() if k == "LD_LIBRARY_PATH"}
        with theirs:
            self._process = subprocess.Popen(
                _python("featdojo.evaluator.sandbox.server", self.root, purpose, *arguments),
                env={
                    **ENVIRONMENT,
                    **library_path,
                    "HOME": str(self.root),
                    "TMPDIR": str(self.root),
                },
                cwd="/",
                stdin=theirs.fileno(),
                stdout=self._log,
                stderr=self._log,
                start_new_session=True,  # Ctrl-C is for the judge, which then hangs up
            )

    @property
    def is_alive(self) -> bool:
        return self._process.poll() is None

    def report(self) -> dict[str, Any]:
        """The outcome of the server's self-test."""
        with self._lock:
            if self._report is None:
                self._report = dict(self._exchange(None, []))
            return self._report

    def ask(self, request: dict[str, Any], pipes: list[int] | None = None) -> Any:
        self.report()
        with self._lock:
            return self._exchange(request, pipes or [])

    def _exchange(self, request: dict[str, Any] | None, pipes: list[int]) -> Any:
        try:
            if request is not None:
                socket.send_fds(self._socket, [json.dumps(request).encode()], pipes)
            return json.loads(self._socket.recv(1 << 16))
        except BaseException as error:
            # After a lost answer every later one would be out of step, so this server is done.
            self._hang_up(patience=2)
            if isinstance(error, OSError | ValueError):
                raise JudgeError(f"the sandbox's server stopped. {self._last_words()}") from error
            raise

    def _last_words(self) -> str:
        with contextlib.suppress(ValueError, IndexError):
            self._log.seek(0)
            return self._log.read().decode(errors="replace").splitlines()[-1]
        return ""

    def _hang_up(self, patience: float) -> None:
        with contextlib.suppress(OSError):
            self._socket.shutdown(socket.SHUT_RDWR)
        try:
            self._process.wait(timeout=patience)
        except subprocess.TimeoutExpired:
            self._process.kill()  # its children die with it
            self._process.wait()

    def close(self) -> None:
        self._hang_up(patience=0)
        with self._lock:
            self._socket.close()
            self._log.close()
        remove_tree(self.root)


class ForkedChild:
    """Confined if it has limits. Only a fitter has none."""

    def __init__(
        self, server: ForkServer, libraries: list[str], limits: Limits | None = None
    ) -> None:
        import fcntl

        self.confined = limits is not None
        self._server, self._lock = server, threading.Lock()
        self._exit: Exit | None = None
        self.folder = make_run_folder(server.root)
        rlimits = limits and {
            "cpu_seconds": math.ceil(limits.seconds) + 1,
            "memory_bytes": limits.memory_mib << 20,
            "file_bytes": (max(limits.disk_mib, limits.output_mib) << 20) + 1,
        }
        (their_requests, requests), (replies, their_replies) = os.pipe(), os.pipe()
        self.requests, self.replies = FileIO(requests, "w"), FileIO(replies, "r")
        try:
            with contextlib.suppress(OSError):  # large pipes only save time
                for pipe in (requests, replies):
                    fcntl.fcntl(pipe, fcntl.F_SETPIPE_SZ, PIPE_BYTES)
            request = {"libraries": libraries, "folder": str(self.folder), "rlimits": rlimits}
            self.pid: int = server.ask(request, [their_requests, their_replies])
        finally:
            os.close(their_requests)
            os.close(their_replies)

    def kill(self) -> None:
        # Until the server reaps the child, no other process can be given its number.
        with self._lock, contextlib.suppress(ProcessLookupError):
            if self._exit is None and self._server.is_alive:
                os.kill(self.pid, SIGKILL)

    def reap(self, *, block: bool) -> Exit | None:
        with self._lock:
            if self._exit is None and (
                reply := self._server.ask({"reap": self.pid, "block": block})
            ):
                self._exit = Exit(*reply)
            return self._exit

    def memory_bytes(self) -> int:
        with contextlib.suppress(OSError, IndexError):
            status = Path(f"/proc/{self.pid}/status").read_bytes()
            return int(status.split(b"\nVmHWM:")[1].split()[0]) << 10
        return 0


class PlainChild:
    confined = False

    def __init__(self, root: Path, program: str, libraries: list[str]) -> None:
        self.folder = make_run_folder(root)
        arguments = self.folder, os.getpid(), program, *libraries
        with open(self.folder / "output", "ab") as output:
            self._process = subprocess.Popen(
                _python("featdojo.evaluator.child.plain", *arguments),
                env={**os.environ, **ENVIRONMENT},
                stdin=subprocess.PIPE,
                stdout=subprocess.PIPE,
                stderr=output,
                bufsize=0,
                start_new_session=True,
            )
        assert isinstance(self._process.stdin, FileIO) and isinstance(self._process.stdout, FileIO)
        self.pid = self._process.pid
        self.requests, self.replies = self._process.stdin, self._process.stdout

    def _family(self) -> list[psutil.Process]:
        return _family(self.pid) if self._process.poll() is None else []

    def kill(self) -> None:
        for process in self._family():
            with contextlib.suppress(psutil.Error):
                process.kill()
        if hasattr(os, "killpg"):  # orphans of the child's, which may hold its pipes open
            with contextlib.suppress(OSError):
                os.killpg(self.pid, SIGKILL)

    def reap(self, *, block: bool) -> Exit | None:
        status = self._process.wait() if block else self._process.poll()
        return None if status is None else Exit(status)

    def memory_bytes(self) -> int:
        with contextlib.suppress(psutil.Error):
            return sum(process.memory_info().rss for process in self._family())
        return 0


def _family(pid: int) -> list[psutil.Process]:
    # In a virtual environment on Windows, python.exe only starts the real interpreter.
    with contextlib.suppress(psutil.Error):
        first = psutil.Process(pid)
        return [first, *first.children(recursive=True)]
    return []


def cpu_seconds(child: Child) -> float:
    with contextlib.suppress(psutil.Error):
        family = (
            _family(child.pid) if isinstance(child, PlainChild) else [psutil.Process(child.pid)]
        )
        return sum(sum(process.cpu_times()[:2]) for process in family)
    return 0.0


def discard(child: Child) -> None:
    child.kill()
    with contextlib.suppress(JudgeError):  # a child dies with its server
        child.reap(block=True)
    remove_tree(child.folder)
