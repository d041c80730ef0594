"""What the rest of the kit uses: a `Sandbox` that starts runs, and says how well it isolates."""

import contextlib
import os
import re
import sys
import threading
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING, Self

from featdojo import home
from featdojo.errors import FeatdojoError, JudgeError
from featdojo.evaluator.notebook.listing import HEADER
from featdojo.evaluator.sandbox.processes import (
    Child,
    ForkedChild,
    ForkServer,
    PlainChild,
    discard,
    make_root,
)
from featdojo.evaluator.sandbox.scratch import remove_tree
from featdojo.evaluator.threads import own_stop
from featdojo.tasks import Limits, content_root

if TYPE_CHECKING:
    from featdojo.evaluator.sandbox.run import Run

# Imported before a submission starts if its code mentions them, so that they cost it no time.
WARM_LIBRARIES = (
    "pandas",
    "matplotlib.pyplot",
    *(
        f"scipy.{m}"
        for m in ("fft", "interpolate", "linalg", "ndimage", "signal", "sparse", "stats")
    ),
    *(f"sklearn.{m}" for m in ("cluster", "compose", "decomposition", "pipeline", "preprocessing")),
)
ELSEWHERE = (
    "Use Linux 5.13 or newer: WSL2 on Windows (`wsl --install`), or a container or virtual machine "
    "on macOS."
)
REMEDIES = {
    "Switched on": f"Unset the environment variable FEATDOJO_SANDBOX. {ELSEWHERE}",
    "Landlock": f"{ELSEWHERE} On such a kernel, add `landlock` to its `lsm=` boot option.",
    "libseccomp": "Install it, for example with `sudo apt install libseccomp2`.",
    "Python's libraries can be read": "Run featdojo as the user who installed it, without sudo, "
    "and install it on a local Linux disk.",
    "Confinement": "Check that TMPDIR can be written to, and that `ulimit -Hn` is 4096 or more. "
    f"Otherwise: {ELSEWHERE}",
    "A scratch folder can be written": "Set TMPDIR to a folder on a local Linux disk.",
}


@dataclass(frozen=True)
class Protection:
    name: str
    fault: str  # empty where it works

    @property
    def remedy(self) -> str:
        return REMEDIES.get(self.name, ELSEWHERE) if self.fault else ""


@dataclass(frozen=True)
class Isolation:
    protections: tuple[Protection, ...]
    landlock_abi: int = 0

    @property
    def works(self) -> bool:
        return not any(protection.fault for protection in self.protections)

    @property
    def name(self) -> str:
        return f"landlock-{self.landlock_abi}+seccomp" if self.works else "none"

    def require(self) -> None:
        """Refuse to run other people's code without the sandbox."""
        if broken := next((p for p in self.protections if p.fault), None):
            raise FeatdojoError(
                f"The sandbox does not work here ({broken.name}: {broken.fault}), so entries could "
                f"read the answers or your files. {broken.remedy} `featdojo doctor` has the "
                "details. If you trust every entry, add --trust."
            )


class Sandbox:
    """Create it early: the fork server starts while the caller loads data. Threads may share it.

    With `keep_spare`, a system without the fork server has the next child ready in advance.
    """

    def __init__(self, *, keep_spare: bool = False) -> None:
        self._lock = threading.Lock()
        self._runs: set[Run] = set()
        self._closed = False
        self._keep_spare = keep_spare
        self._spare: PlainChild | None = None
        self._plain_root: Path | None = None
        self._server = _new_server() if can_fork() else None

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    @cached_property
    def isolation(self) -> Isolation:
        if self._server is None:
            return Isolation(tuple(_obstacle()))
        report = self._server.report()
        return Isolation(
            tuple(Protection(*item) for item in report["faults"].items()), report["abi"]
        )

    @contextlib.contextmanager
    def start(self, code: str, limits: Limits, *, tables: bool = False) -> Iterator["Run"]:
        """A child that is ready for this code, which it has not been sent yet."""
        from featdojo.evaluator.sandbox.run import Run  # needs NumPy, which `doctor` does not

        words = set(re.findall(r"\w+", code)) | ({"pandas"} if tables else set())
        words -= {"pyplot"} if code.startswith(HEADER) else set()  # a notebook draws no plots
        libraries = [name for name in WARM_LIBRARIES if words.issuperset(name.split("."))]
        with self._lock:
            run = Run(self._new_child(libraries, limits), limits)
            self._runs.add(run)
        try:
            with own_stop().calling(run.abort):
                run.await_confinement()
                yield run
        finally:
            run.close()
            with self._lock:
                self._runs.discard(run)
                if self._keep_spare and not (self.isolation.works or self._spare or self._closed):
                    self._spare = self._plain_child(libraries)

    def _new_child(self, libraries: list[str], limits: Limits) -> Child:
        if self._closed:
            raise JudgeError("judging was stopped.")
        if self._server is None or not self.isolation.works:
            spare, self._spare = self._spare, None
            return spare or self._plain_child(libraries)
        if not self._server.is_alive:
            self._server.close()
            self._server = _new_server()
        return ForkedChild(self._server, libraries, limits)

    def _plain_child(self, libraries: list[str]) -> PlainChild:
        self._plain_root = self._plain_root or make_root()
        return PlainChild(self._plain_root, "featdojo.evaluator.child.serve", libraries)

    def abort_runs(self) -> None:
        """Kill whatever runs now; each run ends as a judge error. The sandbox stays warm."""
        with self._lock:
            for run in self._runs:
                run.abort()

    def close(self) -> None:
        """Kill whatever still runs, and remove its files."""
        self._closed = True
        self.abort_runs()
        with self._lock:
            if self._spare:
                discard(self._spare)
            if self._plain_root:
                remove_tree(self._plain_root)
            if self._server:
                self._server.close()


def can_fork() -> bool:
    return not _obstacle()


def _obstacle() -> list[Protection]:
    if os.environ.get("FEATDOJO_SANDBOX") == "off":
        return [Protection("Switched on", "FEATDOJO_SANDBOX is set to off")]
    return [] if sys.platform == "linux" else [Protection("Linux", f"this is {sys.platform}")]


def _new_server() -> ForkServer:
    content = [content_root() / name for name in ("tasks", "starter_kits", "solutions")]
    return ForkServer("submissions", home.data_dir(), home.cache_dir(), *content)
