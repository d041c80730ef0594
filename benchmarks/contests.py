"""Contests on `diagonal`, their servers on loopback, and a client for the pages."""

import contextlib
import http.client
import json
import re
import shutil
import sys
import time
import urllib.parse
from collections.abc import Iterator
from dataclasses import dataclass, replace
from functools import cache
from pathlib import Path

from benchmarks import entries
from benchmarks.lab import FLOORS, KIT, Lab, kit, kit_json, require, running, unused

UPLOAD = "/api/tasks/diagonal/submit?filename=solution.py"


@dataclass(frozen=True)
class Contest:
    folder: Path
    coach_code: str
    codes: list[str]  # of student0, student1 and so on

    def copy(self) -> "Contest":
        return replace(self, folder=Path(shutil.copytree(self.folder, unused("contest"))))

    def require_all_ok(self) -> int:
        """How many submissions there are."""
        listed = kit_json("contest", "submissions", self.folder)["submissions"]
        require({each["verdict"] for each in listed} == {"ok"}, "Not all submissions are ok.")
        return len(listed)


def empty(contestants: int) -> Contest:
    folder, names = Path(unused("contest")), [f"student{n}" for n in range(contestants)]
    options = ("--task", "diagonal", "--duration", "3h", "--submissions", 1000)
    coach_code = kit_json("contest", "init", folder, *options)["coach_code"]
    return Contest(folder, coach_code, list(kit_json("contest", "join", folder, *names).values()))


@cache
def played(lab: Lab, scale: int) -> Contest:
    """Each contestant's best entry is their own. Their others are alike, so the cache answers."""
    size = lab.size(30, 2) * scale
    contest = empty(size)
    for turn in range(lab.size(9, 1)):
        poor = entries.program(f"return X[:, 0] - {3 + turn} * X[:, 1]")
        kit("contest", "add", contest.folder, "diagonal", entries.write([poor] * size))
    best = entries.write(entries.light(lab, "diagonal", size))
    kit("contest", "add", contest.folder, "diagonal", best)
    contest.require_all_ok()
    return contest


def describe(lab: Lab) -> str:
    size, each = lab.size(30, 2), lab.size(10, 2)
    return f"{size} and {10 * size} contestants, with {each} `diagonal` submissions each."


def new_entry() -> str:
    """Code that neither the cache nor a contest has seen."""
    return entries.program(f"{unused('edit')} = 0", "return X[:, 0] - 2 * X[:, 1]")


@contextlib.contextmanager
def serving(contest: Contest | None) -> Iterator["Server"]:
    """The contest's server or, given none, the bare one that is its floor."""
    bare = (sys.executable, FLOORS / "bare_site.py")
    command = (*KIT, "contest", "serve", contest.folder, "--port", 0) if contest else bare
    with running(*command) as process:
        address = re.search(r"127\.0\.0\.1:\d+", process.stdout.readline())
        require(address, "The server did not start.")
        yield Server(address[0], process.pid)


@dataclass(frozen=True)
class Server:
    address: str
    pid: int

    @property
    def url(self) -> str:
        return f"http://{self.address}"


class Browser:
    """One connection that is kept open. With an access code, it signs in."""

    def __init__(self, server: Server, code: str = "") -> None:
        self._line = http.client.HTTPConnection(server.address, timeout=60)
        self._headers = {"Content-Type": "application/x-www-form-urlencoded"}
        if code:
            self._headers["Authorization"] = f"Bearer {code}"
            token = re.search(b'csrf_token" value="(.*?)"', self.ask("/sign-in"))[1]
            self.ask("/sign-in", urllib.parse.urlencode({"csrf_token": token, "code": code}), 302)

    def ask(self, path: str, body: str | None = None, status: int = 200) -> bytes:
        self._line.request("POST" if body else "GET", path, body, self._headers)
        reply = self._line.getresponse()
        content = reply.read()
        require(reply.status == status, f"{path} answered {reply.status}: {content[:200]}")
        if cookie := reply.getheader("Set-Cookie"):
            self._headers["Cookie"] = cookie.partition(";")[0]
        return content

    def submit(self, code: str) -> None:
        """And wait for the verdict."""
        state = json.loads(self.ask(UPLOAD, code))
        while not state["verdict"]:
            time.sleep(0.02)
            state = json.loads(self.ask(f"/api/submissions/{state['id']}"))
