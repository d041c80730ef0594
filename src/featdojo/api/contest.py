"""A live contest as a notebook sees it: `contest = featdojo.connect(address, code)`."""

import os
import sys
import tempfile
import zipfile
from pathlib import Path
from typing import Any

import pandas as pd

from featdojo.api.display import without_traceback
from featdojo.api.loaded import LoadedTask, load
from featdojo.api.session import Session, note_failures
from featdojo.evaluator.verdict import Verdict
from featdojo.remote import Document, NotAccepted, Server, attempts_left, open_until
from featdojo.tasks.folder import HANDOUT_SUFFIX
from featdojo.text import printable, score_text


def connect(address: str, code: str, round: str | None = None) -> "JoinedContest":
    """Take part in a contest, with the address and the access code from your coach.

    `round` is needed only where several are open with the same task, or for an earlier board.
    """
    with without_traceback():
        note_failures()
        server = Server(address, code, round)
        server.overview()  # a wrong address or code shows now
        return JoinedContest(server, code)


class Entry:
    """A judged submission. `score` is on the public split, and None if it failed."""

    def __init__(self, document: Document) -> None:
        self._document = document
        self.id: int = document["id"]
        self.verdict: str = document["verdict"]
        self.score: float | None = document["score"]
        self.message: str = document["message"]
        self.warnings: list[str] = document["warnings"]
        self.attempts_left: int = document["attempts_left"]

    def to_json(self) -> Document:
        """The document that `featdojo submit --json` prints."""
        return self._document

    def __repr__(self) -> str:
        outcome = (
            Verdict(self.verdict).label
            if self.score is None
            else f"Public score {score_text(self.score)}"
        )
        again = ", sent before" if self._document["repeated"] else ""
        headline = f"{outcome} (submission {self.id}{again}). Attempts left: {self.attempts_left}."
        if self._document.get("practice"):
            headline = f"{outcome} (submission {self.id}{again}). It is practice, and on no board."
        warnings = [f"Warning: {warning}" for warning in self.warnings]
        return printable("\n".join(filter(None, [headline, self.message, *warnings])))


class JoinedContest:
    def __init__(self, server: Server, code: str) -> None:
        self._server, self._code = server, code
        self._tasks: dict[str, LoadedTask] = {}
        self._downloads = tempfile.TemporaryDirectory(prefix="featdojo-")

    def load(self, task: str) -> LoadedTask:
        """The contest's task, as `featdojo.load` gives it: statement, data, `score`, `explain`."""
        with without_traceback():
            folder = Path(tempfile.mkdtemp(dir=self._downloads.name))
            with zipfile.ZipFile(self._server.download(task, folder)) as workspace:
                handout = next(n for n in workspace.namelist() if n.endswith(HANDOUT_SUFFIX))
                return load(Path(workspace.extract(handout, folder)))

    def submit(self, task: str | LoadedTask, features: Any, *, entry: str = "features") -> Entry:
        """Hand in a function, a transformer or a file, and wait for the verdict."""
        task = task.name if isinstance(task, LoadedTask) else task
        with without_traceback():
            if isinstance(features, str | os.PathLike):
                path = Path(features).expanduser()
                if not path.is_file():
                    raise NotAccepted(f"Nothing was sent: there is no file {path}.")
                return Entry(self._server.submit(task, path.name, path.read_bytes(), entry))
            if task not in self._tasks:
                self._tasks[task] = self.load(task)
            session = Session(sys._getframe(1))
            file = self._tasks[task]._as_file(features, session)
            session.scores.append(None)
            if file.problem:
                raise NotAccepted(f"Nothing was sent. {file.problem}")
            code = file.code.replace(self._code, "CODE")  # others may get to read an entry
            return Entry(self._server.submit(task, "solution.py", code.encode(), file.entry))

    def pick(self, number: int | str | Entry, *, chosen: bool = True) -> None:
        """Make this submission your final entry for its task, or take that choice back."""
        with without_traceback():
            if isinstance(number, str):
                number = number.strip().removeprefix("#")
            self._server.pick(
                number.id if isinstance(number, Entry) else int(number), chosen=chosen
            )

    def submissions(self) -> pd.DataFrame:
        """Your own, with verdict, public score and place in the queue."""
        return pd.DataFrame(
            [row for task in self._overview()["tasks"] for row in task["submissions"]]
        )

    def announcements(self) -> pd.DataFrame:
        return pd.DataFrame(self._overview()["announcements"], columns=["time", "text"])

    def board(self, *, final: bool = False) -> pd.DataFrame:
        with without_traceback():
            entries = self._server.board(final=final)["entries"]
        table = pd.DataFrame(entries, columns=["rank", "name", "points", "submissions"])
        return table.astype({"rank": "Int64"})

    def _overview(self) -> Document:
        with without_traceback():
            return self._server.overview()

    def __repr__(self) -> str:
        view = self._overview()
        lines = [f"{view['title']}: {view['name']}", view["closed"] or open_until(view)]
        lines += map(attempts_left, view["tasks"])
        return printable("\n".join(lines))
