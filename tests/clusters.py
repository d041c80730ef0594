"""A real Dask scheduler and real workers, as processes that listen on loopback only."""

import contextlib
import itertools
import os
import socket
import subprocess
import sys
import time

import psutil

# Even without a dashboard Dask serves HTTP, by default on every interface.
LOOPBACK = ["--host", "127.0.0.1", "--no-dashboard", "--dashboard-address", "127.0.0.1:0"]


def free_port():
    with socket.create_server(("127.0.0.1", 0)) as listener:
        return listener.getsockname()[1]


def wait_for(condition):
    deadline = time.monotonic() + 120
    while not (found := condition()):
        assert time.monotonic() < deadline, "it never happened"
        time.sleep(0.05)
    return found


class Node:
    def __init__(self, folder, arguments, env):
        folder.mkdir()
        self.folder = folder
        own = {"FEATDOJO_HOME": str(folder / "home"), "TMPDIR": str(folder)}
        with open(folder / "log", "wb") as log:
            self.process = psutil.Popen(
                [sys.executable, "-m", "dask", *map(str, arguments), *LOOPBACK],
                cwd=folder,
                env={**os.environ, **own, **env},
                stdin=subprocess.DEVNULL,
                stdout=log,
                stderr=log,
            )

    @property
    def log(self):
        return (self.folder / "log").read_text(encoding="utf-8")

    def calls(self, function):
        """How often the coach called this function here, by Dask's own log."""
        return self.log.count(f"Run out-of-band function '{function}'")

    def sleeping_run(self):
        """The process of a submission in mid-job: it has written the file `asleep`."""
        with contextlib.suppress(psutil.Error, OSError):
            if any(self.folder.glob("featdojo-*/**/asleep")):
                return next(reversed(self.process.children(recursive=True)), None)
        return None

    def kill(self):
        if self.process.poll() is None:
            self.process.kill()
            self.process.wait()


class Cluster:
    def __init__(self, folder):
        self.port = free_port()
        self.address = f"tcp://127.0.0.1:{self.port}"
        self._folders = (folder / f"node{number}" for number in itertools.count())
        self._nodes = []

    def __enter__(self):
        return self

    def __exit__(self, *_):
        for node in self._nodes:
            node.kill()

    def _start(self, arguments, env, ready):
        node = Node(next(self._folders), arguments, env)
        self._nodes.append(node)
        wait_for(lambda: ready in node.log or node.process.poll() is not None)
        assert ready in node.log, node.log
        return node

    def holders_of_data(self):
        from distributed import Client

        with Client(self.address, set_as_default=False) as client:
            names = client.run(lambda dask_worker: bool(dask_worker.data) and dask_worker.name)
        return filter(None, names.values())

    def start_scheduler(self, **env):
        return self._start(["scheduler", "--port", self.port], env, "Scheduler at")

    def start_worker(self, name, *options, threads=1, **env):
        arguments = ["worker", self.address, "--name", name, "--nthreads", threads, "--no-nanny"]
        return self._start([*arguments, *options], env, "Registered to")
