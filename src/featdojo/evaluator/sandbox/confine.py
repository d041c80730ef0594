"""The steps by which a freshly forked child gives up everything that it does not need."""

import contextlib
import ctypes
import itertools
import os
import resource
import signal
import struct
from dataclasses import dataclass
from pathlib import Path

from featdojo.evaluator.sandbox import landlock, seccomp
from featdojo.evaluator.sandbox.landlock import checked, libc

MAX_OPEN_FILES = 256
_PR_SET_PDEATHSIG, _PR_SET_NO_NEW_PRIVS = 1, 38
_CAPABILITIES_VERSION_3 = 0x2008_0522


@dataclass(frozen=True)
class Policy:
    """What is the same for all children, worked out once by the server."""

    server: int
    readable: list[landlock.OpenRule]
    syscall_filter: bytes


@dataclass(frozen=True)
class Rlimits:
    cpu_seconds: int
    memory_bytes: int
    file_bytes: int


def confine(policy: Policy, rlimits: Rlimits, folder: Path, keep: list[int]) -> None:
    """Call while there is one thread: Landlock binds only the caller and its later threads."""
    own = landlock.open_rules(
        [
            (f"{folder}/inputs", landlock.READ),
            (f"{folder}/scratch", landlock.SCRATCH),
            ("/proc/self/maps", landlock.READ),  # threadpoolctl, and so KMeans, reads it
        ]
    )
    _be_first_to_go_when_memory_is_short()
    _drop_capabilities()
    die_with(policy.server)
    _set_limits(rlimits)
    _prctl(_PR_SET_NO_NEW_PRIVS, 1)
    slots = int(Path("/proc/self/status").read_bytes().split(b"\nFDSize:")[1].split()[0])
    landlock.restrict([*policy.readable, *own])
    _close_descriptors(slots, keep=[*keep, *(rule.descriptor for rule in own)])
    _lower(resource.RLIMIT_NOFILE, MAX_OPEN_FILES)
    seccomp.load_filter(policy.syscall_filter)


def _prctl(option: int, value: int) -> None:
    checked(libc.prctl(option, *map(ctypes.c_ulong, (value, 0, 0, 0))))


def _close_descriptors(slots: int, keep: list[int]) -> None:
    for below, above in itertools.pairwise([2, *sorted(keep), slots]):
        os.closerange(below + 1, above)


def _be_first_to_go_when_memory_is_short() -> None:
    with contextlib.suppress(OSError):
        Path("/proc/self/oom_score_adj").write_bytes(b"1000")


def _drop_capabilities() -> None:
    header = ctypes.create_string_buffer(struct.pack("=Ii", _CAPABILITIES_VERSION_3, 0))
    checked(libc.capset(header, bytes(24)))


def die_with(server: int) -> None:
    _prctl(_PR_SET_PDEATHSIG, signal.SIGKILL)
    if os.getppid() != server:
        os._exit(1)


def _set_limits(rlimits: Rlimits) -> None:
    libraries = int(Path("/proc/self/statm").read_bytes().split()[0]) * resource.getpagesize()
    _lower(resource.RLIMIT_AS, libraries + rlimits.memory_bytes)
    _lower(resource.RLIMIT_CPU, rlimits.cpu_seconds, slack=1)  # SIGXCPU, then SIGKILL
    _lower(resource.RLIMIT_FSIZE, rlimits.file_bytes)
    _lower(resource.RLIMIT_CORE, 0)


def _lower(limit: int, value: int, slack: int = 0) -> None:
    ceiling = resource.getrlimit(limit)[1]
    ceiling = value + slack if ceiling == resource.RLIM_INFINITY else ceiling
    resource.setrlimit(limit, (min(value, ceiling), min(value + slack, ceiling)))
