"""A contest to test on: a fresh copy of one that is made once, and its real server."""

import contextlib
import json
import os
import re
import shutil
import socket
import subprocess
import time
from dataclasses import dataclass
from datetime import UTC, datetime, timedelta
from functools import cache
from pathlib import Path
from unittest import mock

from click.testing import CliRunner
from support import SECRET, Kit

from featdojo.cli.commands import featdojo
from featdojo.contest import intake, roster
from featdojo.contest.create import Plan, add_round, new_class
from featdojo.contest.folder import Classroom
from featdojo.contest.judging import judge_waiting
from featdojo.contest.settings import Settings, parse_settings
from featdojo.evaluator.runner import open_runner
from featdojo.home import write_atomically
from featdojo.tasks import load_task


def tilted(slope, note=""):
    """An entry for `diagonal`: the closer `slope` is to 1, the better."""
    return f"# {note}\ndef features(X):\n    return X[:, 0] - {slope} * X[:, 1]\n"


def _in_minutes(settings):
    now = datetime.now(UTC)
    times = settings.keys() & {"start", "end", "freeze"}
    return settings | {key: now + timedelta(minutes=settings[key]) for key in times}


def plan(name, tasks, **settings):
    """A round that runs for three hours. Times are in minutes from now."""
    settings = {"title": name or "Mock", **_in_minutes({"start": 0, "end": 180} | settings)}
    return Plan(name, tasks, lambda names: Settings(tasks=names, **settings))


def make_class(folder, runner, *plans):
    """Its secret is fixed, so that the tests' scores are. Returns the coach's code."""
    with (
        mock.patch("featdojo.home.new_secret", lambda: SECRET),
        new_class(folder, "") as (classroom, code),
    ):
        for each in plans:
            add_round(classroom, each, runner)
    return code


@cache
def _template(is_season):
    folder = Path(os.environ["FEATDOJO_HOME"], f"template-{is_season}")
    diagonal, rings, parity = map(load_task, ("diagonal", "rings", "parity"))
    season = [
        plan("one", [diagonal], make_ups=True, start=-300, end=60),
        plan("two", [rings], make_ups=True, start=-200, end=120),
        plan("drill", [parity], kind="practice", start=-100, end=10**5),
    ]
    with open_runner(trust=True) as runner:
        plans = season if is_season else [plan(None, [diagonal, rings])]
        return folder, make_class(folder, runner, *plans)


@dataclass
class Mock:
    folder: Path
    coach_code: str

    @classmethod
    def copied_to(cls, folder, *, is_season=False):
        template, coach_code = _template(is_season)
        return cls(shutil.copytree(template, folder), coach_code)

    def reschedule(self, name=None, **changes):
        """By an edit of contest.toml. Times are in minutes from now."""
        file = self.folder / (f"rounds/{name}" if name else "") / "contest.toml"
        settings = parse_settings(file.read_text(encoding="utf-8")).changed(**_in_minutes(changes))
        write_atomically(file, settings.as_toml().encode())

    @contextlib.contextmanager
    def open(self, name=None):
        """Yields that round, by default the first."""
        with Classroom(self.folder) as classroom:
            yield classroom.round(name or next(iter(classroom.rounds)))

    def join(self, *names):
        with Classroom(self.folder) as classroom:
            return roster.join(classroom, names)

    def run(self, command, *arguments):
        return run_here("contest", command, self.folder, *arguments)

    def json(self, command, *arguments):
        return json.loads(self.run(command, *arguments, "--json"))


def contest_on(folder, task, sandbox):
    """A new, running contest on this task alone."""
    return Mock(folder, make_class(folder, sandbox, plan(None, [task]))).open()


def person(contest, name):
    return roster.by_name(contest.classroom, name)


def hand_in(contest, name, code, task="diagonal", at=None):
    who = person(contest, name)
    packed = intake.prepare(contest, task, "solution.py", code.encode(), "features")
    return intake.submit(contest, who, packed, at or time.time()).id


def judge_all(contest, sandbox):
    judge_waiting(contest.classroom, sandbox)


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


class Visitor:
    """One browser, without the network. With an access code, it signs in."""

    def __init__(self, app, code=None):
        self.client, self.code = app.test_client(), code
        if code:
            assert self.send("POST", "/sign-in", code=code).status_code == 302

    def form(self, **fields):
        """With the hidden fields that a freshly loaded page gives it."""
        hidden = re.findall(
            'name="(csrf_token|once)" value="(.*?)"', self.client.get("/sign-in").text
        )
        return dict(hidden) | fields

    def send(self, method, url, **fields):
        headers = {"Authorization": f"Bearer {self.code}"} if self.code else {}
        data = None if method == "GET" else self.form(**fields)
        return self.client.open(url, method=method, headers=headers, data=data)

    def get(self, url):
        return self.send("GET", url)

    def post(self, url, **fields):
        return self.send("POST", url, **fields)

    def upload(self, code, task="diagonal", query=""):
        url, headers = (
            f"/api/tasks/{task}/submit?filename=a.py",
            {"Authorization": f"Bearer {self.code}"},
        )
        return self.client.post(f"{url}&{query}", data=code, headers=headers)
