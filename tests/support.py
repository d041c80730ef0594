"""What several test files share."""

import json
import os
import shutil
import subprocess
import sys
import textwrap
import time
from dataclasses import dataclass, replace
from pathlib import Path

import msgspec
import pytest

from featdojo.evaluator.judge import Judge
from featdojo.evaluator.submission import Submission
from featdojo.tasks import load_task
from featdojo.tasks.splits import load_data

ROOT = Path(__file__).resolve().parents[1]
SECRET = bytes(range(32))


@dataclass
class Kit:
    folder: Path

    def command(self, *arguments):
        return [sys.executable, "-m", "featdojo", *map(str, arguments)]

    def run(self, *arguments, status=0, env=None):
        """Run a command, and check its exit status and that no traceback of ours shows."""
        done = subprocess.run(
            self.command(*arguments),
            cwd=self.folder,
            env={**os.environ, "PYTHONIOENCODING": "utf-8", **(env or {})},
            stdin=subprocess.DEVNULL,
            capture_output=True,
            encoding="utf-8",
            timeout=300,
        )
        assert done.returncode == status, done.stdout + done.stderr
        assert "Traceback (most recent call last)" not in done.stderr, done.stderr
        return done

    def json(self, *arguments, **options):
        return json.loads(self.run(*arguments, "--json", **options).stdout)

    def write(self, name, text):
        path = self.folder / name
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_text(textwrap.dedent(text).lstrip("\n"), encoding="utf-8")
        return path


def submission(code, name="solution.py"):
    return Submission(name, textwrap.dedent(code).lstrip("\n"))


def altered(task, *, limits=None, **settings):
    """The task with other settings of its task.toml."""
    settings["limits"] = msgspec.structs.replace(task.limits, **(limits or {}))
    return replace(task, spec=msgspec.structs.replace(task.spec, **settings))


def make_judge(sandbox, name="diagonal", *, on_test=False, **settings):
    task = altered(load_task(name), **settings)
    return Judge(task, load_data(task, SECRET if on_test else None), sandbox)


def real_data(name):
    """A real data set that cannot ship with the kit. Skips the test where it is absent."""
    path = Path(os.environ.get("FEATDOJO_REAL_DATA", ROOT.parent / "shared" / "data")) / name
    if not path.is_file():
        pytest.skip(f"needs the real data set {name}; set FEATDOJO_REAL_DATA to its folder")
    return path


def wait_until(condition, seconds=120):
    give_up = time.monotonic() + seconds
    while not (found := condition()):
        if time.monotonic() > give_up:
            pytest.fail("waited in vain")
        time.sleep(0.02)
    return found


def launch_chromium(playwright):
    """The system's Chromium. Skips the test where there is none."""
    names = (os.environ.get("CHROMIUM", "chromium"), "chromium-browser", "google-chrome")
    if not (path := next(filter(None, map(shutil.which, names)), None)):
        pytest.skip("needs Chromium on PATH, or its path in CHROMIUM")
    return playwright.chromium.launch(executable_path=path)
