"""The self-test that decides whether isolation works on this machine.

Each probe is aimed at a file made for it, or at the fork server. It runs twice: unconfined, where
it must succeed, and confined, where it must be refused. What honest code needs is tried as well,
so that an odd file system cannot pass for a contestant's error.
"""

import json
import os
import socket
from collections.abc import Callable
from pathlib import Path

from featdojo.evaluator.sandbox.confine import Policy, Rlimits, confine
from featdojo.evaluator.sandbox.readable import library_files

RLIMITS = Rlimits(cpu_seconds=10, memory_bytes=256 << 20, file_bytes=1 << 20)


def self_test(policy: Policy, folder: Path) -> dict[str, str]:
    """For each protection, what is wrong with it; empty text where it works."""
    canary = folder / "canary"
    canary.write_bytes(b"canary")
    libraries = library_files()
    probes: dict[str, Callable[[], object]] = {
        "Your files cannot be read": canary.read_bytes,
        "Your files cannot be changed": lambda: canary.write_bytes(b"canary"),
        "No network": lambda: socket.socket().close(),
        "No new processes": lambda: os.waitpid(os.fork() or os._exit(0), 0),
        "No signals to other processes": lambda: os.kill(policy.server, 0),
    }
    (folder / "scratch").mkdir()
    needs: dict[str, Callable[[], object]] = {
        "Python's libraries can be read": lambda: [file.read_bytes() for file in libraries],
        "A scratch folder can be written": lambda: (folder / "scratch" / "note").write_bytes(b""),
    }
    control = _outcomes(probes)
    confined = _confined_outcomes({**probes, **needs}, policy, folder)
    faults = {name: "" if confined[name] else "a confined process is refused" for name in needs}
    for name in probes:
        faults[name] = "a confined process got through" if confined[name] else ""
        if not control[name]:
            faults[name] = "it cannot be tested here"
    return faults


def _outcomes(probes: dict[str, Callable[[], object]]) -> dict[str, bool]:
    def succeeds(probe: Callable[[], object]) -> bool:
        try:
            probe()
        except OSError:
            return False
        return True

    return {name: succeeds(probe) for name, probe in probes.items()}


def _confined_outcomes(
    probes: dict[str, Callable[[], object]], policy: Policy, folder: Path
) -> dict[str, bool]:
    reading, writing = os.pipe()
    if not (child := os.fork()):
        try:
            confine(policy, RLIMITS, folder, keep=[writing])
            os.write(writing, json.dumps(_outcomes(probes)).encode())
        except OSError as error:
            os.write(writing, json.dumps(str(error)).encode())
        finally:
            os._exit(0)
    os.close(writing)
    with open(reading, "rb") as pipe:
        report = json.loads(pipe.read() or '"it was killed"')
    os.waitpid(child, 0)
    if isinstance(report, str):
        raise OSError(f"a process could not confine itself: {report}")
    return dict(report)
