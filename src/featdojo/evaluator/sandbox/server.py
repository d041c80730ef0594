"""The fork server: it imports libraries once, and forks a child on each request.

It answers one request at a time. When the judge goes away, however that happens, it kills the
children and removes their folders.
"""

import contextlib
import faulthandler
import functools
import gc
import importlib
import json
import os
import pickle
import resource
import signal
import socket
import traceback
from pathlib import Path
from typing import Any, NoReturn

from featdojo.evaluator.sandbox import landlock, seccomp
from featdojo.evaluator.sandbox.canary import self_test
from featdojo.evaluator.sandbox.confine import Policy, Rlimits, confine, die_with
from featdojo.evaluator.sandbox.readable import readable_rules
from featdojo.evaluator.sandbox.scratch import remove_tree

MAX_MESSAGE = 1 << 16


def main(root: str, purpose: str, *arguments: str) -> NoReturn:
    """For "submissions" the arguments are folders to keep closed, for "fitters" libraries."""
    judge = socket.socket(fileno=0)  # a child puts /dev/null in its place
    signal.signal(signal.SIGCHLD, signal.SIG_DFL)  # if it is ignored, nobody can be reaped
    children: set[int] = set()
    try:
        with contextlib.suppress(ConnectionError):
            report: dict[str, Any]
            if purpose == "fitters":
                from featdojo.evaluator.fitters import import_libraries

                gc.disable()
                import_libraries(arguments)
                policy, report, libraries = None, {}, []
            else:
                policy, report = _examine(Path(root), arguments)
                libraries = ["featdojo.features"]
            judge.send(json.dumps(report).encode())
            if policy or purpose == "fitters":
                _import(libraries)
                while _answer(judge, policy, children):
                    pass
    except Exception:
        traceback.print_exc()
    finally:
        for child in children:
            os.kill(child, signal.SIGKILL)
            os.waitpid(child, 0)
        remove_tree(Path(root))
        os._exit(0)


def _examine(root: Path, private: tuple[str, ...]) -> tuple[Policy | None, dict[str, Any]]:
    """The policy if isolation works here, and what is wrong with each protection."""
    faults = {"Landlock": "", "libseccomp": ""}
    try:
        abi = landlock.abi()
    except OSError as error:
        abi, faults["Landlock"] = 0, f"the kernel does not offer it ({error.strerror})"
    try:
        syscall_filter = seccomp.build_filter()
    except (ImportError, RuntimeError, OSError, AttributeError) as error:
        syscall_filter, faults["libseccomp"] = b"", str(error)
    policy = None
    if not any(faults.values()):
        try:
            _allow_many_open_files()
            readable = landlock.open_rules(readable_rules(private))
            policy = Policy(os.getpid(), readable, syscall_filter)
            faults |= self_test(policy, root)
        except OSError as error:
            faults["Confinement"] = str(error)
    return None if any(faults.values()) else policy, {"abi": abi, "faults": faults}


def _allow_many_open_files() -> None:
    """Each installed package takes a rule, and each rule a descriptor."""
    ceiling = resource.getrlimit(resource.RLIMIT_NOFILE)[1]
    resource.setrlimit(resource.RLIMIT_NOFILE, (ceiling, ceiling))


def _answer(judge: socket.socket, policy: Policy | None, children: set[int]) -> bool:
    message, pipes, _, _ = socket.recv_fds(judge, MAX_MESSAGE, 2)
    if not message:
        return False
    request = json.loads(message)
    reply: Any = None
    if "folder" in request:
        _import(request["libraries"])
        reply = _fork(policy, request["rlimits"], Path(request["folder"]), pipes)
        children.add(reply)
    if "reap" in request:
        child, status, usage = os.wait4(request["reap"], 0 if request["block"] else os.WNOHANG)
        if child:
            children.remove(child)
            reply = [os.waitstatus_to_exitcode(status), usage.ru_utime + usage.ru_stime]
    judge.send(json.dumps(reply).encode())
    return True


def _import(libraries: list[str]) -> None:
    gc.disable()
    for library in ("featdojo.evaluator.child.serve", *libraries):
        importlib.import_module(library)
    if "pandas" in libraries:
        _warm_up_pandas()
    gc.freeze()  # a child's collector would otherwise touch, and so copy, every shared page
    gc.enable()


@functools.cache
def _warm_up_pandas() -> None:
    """pandas and Arrow set much up on first use, which each child would otherwise do anew."""
    import pandas as pd

    columns = {"text": ["a", "b"], "time": pd.to_datetime([0, 1]), "number": [0.5, None]}
    table = pickle.loads(pickle.dumps(pd.DataFrame(columns)))
    table.assign(same=table.text == "a", hour=table.time.dt.hour, half=table.number / 2).to_numpy()


def _fork(policy: Policy | None, rlimits: dict[str, int], folder: Path, pipes: list[int]) -> int:
    from featdojo.evaluator.child.serve import move_in, serve

    server = os.getpid()
    if child := os.fork():
        for pipe in pipes:
            os.close(pipe)
        return child
    try:
        stack = move_in(folder)
        if policy is None:
            from featdojo.evaluator import fitters

            die_with(server)
            fitters.serve(pipes[0], pipes[1], stack)
        faulthandler.register(signal.SIGXCPU, stack, chain=True)
        os.environ["HOME"] = str(folder / "scratch")
        confine(policy, Rlimits(**rlimits), folder, keep=[*pipes, stack])
        serve(pipes[0], pipes[1], stack)
    except BaseException:
        traceback.print_exc()
    finally:
        os._exit(1)
