"""A contest to test on: a fresh copy of one that is made once, and its real server."""

import contextlib
import os
import shutil
import socket
import subprocess
import time
from dataclasses import dataclass
from datetime import UTC, datetime, timedelta
from functools import cache
from pathlib import Path
from unittest import mock

import msgspec
from click.testing import CliRunner
from support import SECRET, Kit

from featdojo.cli.commands import featdojo
from featdojo.contest import intake, roster
from featdojo.contest.create import create_contest
from featdojo.contest.folder import Contest
from featdojo.contest.judging import judge_waiting
from featdojo.contest.settings import Settings, read_settings, write_settings
from featdojo.evaluator.runner import open_runner
from featdojo.tasks import load_task


def tilted(slope, note=""):
    """An entry for `diagonal`: the closer `slope` is to 1, the better."""
    return f"# {note}\ndef features(X):\n    return X[:, 0] - {slope} * X[:, 1]\n"


@cache
def _template():
    """Its secret is fixed, so that the tests' scores are."""
    folder, now = Path(os.environ["FEATDOJO_HOME"], "template"), datetime.now(UTC)
    names = ("diagonal", "rings")
    settings = Settings(title="Mock", tasks=names, start=now, end=now + timedelta(hours=3))
    with mock.patch("featdojo.home.new_secret", lambda: SECRET), open_runner(trust=True) as runner:
        return folder, create_contest(
            folder, list(map(load_task, names)), lambda: settings, 0.5, runner
        )


@dataclass
class Round:
    folder: Path
    coach_code: str

    @classmethod
    def copied_to(cls, folder):
        template, coach_code = _template()
        return cls(shutil.copytree(template, folder), coach_code)

    def reschedule(self, **changes):
        """Times are in minutes from now."""
        now = datetime.now(UTC)
        for key in changes.keys() & {"start", "end", "freeze"}:
            changes[key] = now + timedelta(minutes=changes[key])
        write_settings(self.folder, msgspec.structs.replace(read_settings(self.folder), **changes))

    def open(self):
        return Contest(self.folder)

    def join(self, *names):
        with self.open() as contest:
            return roster.join(contest, names)


def contest_on(folder, task, sandbox):
    """A new, running contest on this task alone."""
    now = datetime.now(UTC)
    settings = Settings(title="Mock", tasks=(task.name,), start=now, end=now + timedelta(hours=3))
    with mock.patch("featdojo.home.new_secret", lambda: SECRET):
        create_contest(folder, [task], lambda: settings, 0.5, sandbox)
    return Contest(folder)


def hand_in(contest, name, code, task="diagonal", at=None):
    who = roster.by_name(contest, name)
    content, received = code.encode(), at or time.time()
    return intake.submit(contest, who, task, "solution.py", content, "features", received).id


def judge_all(contest, sandbox):
    judge_waiting(contest, sandbox)


def run_here(*arguments):
    """A command's output. It runs in this process, which saves its imports; errors are raised."""
    done = CliRunner().invoke(featdojo, list(map(str, arguments)), catch_exceptions=False)
    assert done.exit_code == 0, done.output
    return done.stdout


def free_port():
    with socket.create_server(("127.0.0.1", 0)) as listener:
        return listener.getsockname()[1]


@contextlib.contextmanager
def serving(folder, *options, port=0, env=None):
    """The real `contest serve`, on loopback. Yields its process, with the address as `.url`."""
    command = Kit(folder).command("contest", "serve", folder, "--port", port, "--trust", *options)
    with subprocess.Popen(
        command, stdout=subprocess.PIPE, text=True, env={**os.environ, **(env or {})}
    ) as server:
        try:
            greeting = server.stdout.readline()
            assert "http://127.0.0.1:" in greeting
            server.url = greeting.split()[-1].rstrip("/")
            yield server
        finally:
            server.terminate()


def ranks(board):
    return [(line.name, line.rank) for line in board.entries]
