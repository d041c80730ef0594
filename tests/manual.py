"""Reads the manual's pages, and follows one as a reader would.

- A block after `<!-- not run: why -->` is passed over.
- A block whose first line is `# name.ext` is saved as that file.
- A `sh`, `python` or `pycon` block runs, and must succeed.
- A `text` block holds lines that the last block which ran must print, figures aside.
- Any other block fails the test.
"""

import os
import re
import shlex
import signal
import subprocess
import sys
import tempfile
import time
from contextlib import ExitStack
from itertools import pairwise
from pathlib import Path

from markdown_it import MarkdownIt
from support import ROOT

PAGES = ["README.md", *sorted(p.relative_to(ROOT).as_posix() for p in ROOT.glob("docs/**/*.md"))]
PATIENCE_SECONDS = 120


def tokens(page):
    return MarkdownIt().enable("table").parse((ROOT / page).read_text(encoding="utf-8"))


def blocks_to_follow(page):
    return [
        token
        for before, token in pairwise(tokens(page))
        if token.type in ("fence", "code_block")
        and not re.match(r"<!-- not run: \w", before.content)
    ]


def commands(script):
    """Each command of a shell script, as its words."""
    lines = re.split(r"\n|&&", script.replace("\\\n", " "))
    return [words for line in lines if (words := shlex.split(line, comments=True))]


def shape(line):
    """A line without what luck and the machine decide: figures, leads, fingerprints, spacing."""
    line = re.sub(r"\b[0-9a-f]{12}\b|[<>]?\d+([.,–]\d+)*", "0", line)
    return " ".join(re.sub("─+", "─", re.sub("too close|tied", "clear", line)).split())


class Reader(ExitStack):
    """Leaving the `with` block presses Ctrl-C on whatever still runs."""

    def __init__(self, folder):
        super().__init__()
        self.folder = folder
        self.logs = Path(self.enter_context(tempfile.TemporaryDirectory()))
        self.latest = []  # the processes of the last block that ran, each with its log
        self.told = {}  # what the pages call ADDRESS and CODE

    def follow(self, kind, text):
        text = re.sub(r"\b(ADDRESS|CODE)\b", lambda found: self.told[found[0]], text)
        if named := re.match(r"# (\S+\.\w+)\n", text):
            (self.folder / named[1]).parent.mkdir(exist_ok=True)
            (self.folder / named[1]).write_text(text, encoding="utf-8")
        elif kind == "text":
            self.expect(text)
        elif kind == "sh":
            self.latest = []
            for words in commands(text):
                self.type(words)
        else:
            assert kind in ("python", "pycon"), f"Mark this block with <!-- not run: … -->\n{text}"
            self.latest = []
            name = "example.py" if kind == "python" else "example.txt"
            (self.folder / name).write_text(text, encoding="utf-8")
            self.run([name] if kind == "python" else ["-m", "doctest", name])

    def type(self, words):
        if words[0] == "cd":
            self.folder /= words[1]
            return
        assert words[0] == "featdojo", f"Only `cd` and `featdojo` can be run, not {words}"
        if "serve" in words:  # of two options the last one wins, so no test listens on a network
            self.start(["-m", *words, "--host", "127.0.0.1", "--port", "0"])
            address = re.compile(r"http://127\.0\.0\.1:\d+/")
            assert self.soon(lambda: address.search(self.printed())), self.printed()
            self.told["ADDRESS"] = address.search(self.printed())[0]
        elif "--watch" in words:
            self.start(["-m", *words])
        else:
            self.run(["-m", *words])
        if "join" in words:
            self.told["CODE"] = re.search(r"^ana +(\S+)", self.printed(), re.MULTILINE)[1]

    def start(self, arguments):
        with tempfile.NamedTemporaryFile(dir=self.logs, delete=False) as log:
            process = subprocess.Popen(
                [sys.executable, "-u", *arguments],
                cwd=self.folder,
                env={**os.environ, "PYTHONIOENCODING": "utf-8", "COLUMNS": "86"},
                stdin=subprocess.DEVNULL,
                stdout=log,
                stderr=log,
            )
        self.callback(process.kill)
        self.callback(process.wait, PATIENCE_SECONDS)
        self.callback(process.send_signal, signal.SIGINT)
        self.latest.append((process, Path(log.name)))
        return process

    def run(self, arguments):
        status = self.start(arguments).wait(PATIENCE_SECONDS)
        assert status == 0, f"{arguments} ended with {status}:\n{self.printed()}"

    def printed(self):
        return "".join(log.read_text("utf-8", errors="replace") for _, log in self.latest)

    def soon(self, condition):
        """Whether it holds, now or before the last block's commands have all ended."""
        give_up = time.monotonic() + PATIENCE_SECONDS
        while time.monotonic() < give_up and any(p.poll() is None for p, _ in self.latest):
            if condition():
                return True
            time.sleep(0.05)
        return condition()

    def expect(self, text):
        def missing():
            shapes = {"", *map(shape, self.printed().splitlines())}
            return [line for line in text.splitlines() if shape(line) not in shapes]

        assert self.soon(lambda: not missing()), f"{missing()} not in:\n{self.printed()}"
