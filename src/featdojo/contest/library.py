"""The tasks that a coach can choose in the browser, and rounds that are being prepared.

A task from the browser is forged or made from a table, so it never brings code of its own.
"""

import contextlib
import os
import secrets
import subprocess
import sys
import tempfile
import threading
from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path

from featdojo.authoring.outcome import verify_warning
from featdojo.contest import create, publishing
from featdojo.contest.errors import Refused
from featdojo.contest.folder import Classroom
from featdojo.errors import FeatdojoError
from featdojo.evaluator.runner import Runner
from featdojo.tasks import Task, builtin_tasks, load_task

FOLDER = "library"
TABLES = (".csv", ".tsv", ".txt", ".xlsx", ".parquet")
MAX_LISTED = 100
KEPT = 10


def available(classroom: Classroom) -> dict[str, Task]:
    """By a key: the task folders in the class's library and beside the class, then the built-in."""
    found = {}
    for prefix, place in (("library", classroom.folder / FOLDER), ("own", classroom.folder.parent)):
        with contextlib.suppress(OSError):
            for file in sorted(place.glob("[!.]*/task.toml"))[:MAX_LISTED]:
                with contextlib.suppress(FeatdojoError):
                    found[f"{prefix}/{file.parent.name}"] = load_task(file.parent)
    return found | {task.name: task for task in builtin_tasks()}


@dataclass(frozen=True)
class Table:
    """A coach's data, from which `task new` makes a task."""

    filename: str
    content: bytes
    options: Sequence[tuple[str, str]]  # of that command, without their dashes


@dataclass
class Preparation:
    title: str
    lines: list[str] = field(default_factory=list)
    failure: str = ""
    is_done: bool = False
    asked: dict[str, str] = field(default_factory=dict)  # the form, to be corrected after a failure


class Preparations:
    """Rounds that are being made in the background, one at a time, and the last few that were."""

    def __init__(self, classroom: Classroom) -> None:
        self.by_round: dict[str, Preparation] = {}
        self._classroom, self._turn = classroom, threading.Lock()

    def begin(
        self, plan: create.Plan, runner: Runner, forge: Sequence[str], table: Table | None
    ) -> Preparation:
        """`forge` are the options of `task forge`, if a task is to be forged."""
        name = plan.name or ""
        create.check_name(name, self._classroom)
        if name in self.by_round and not self.by_round[name].is_done:
            raise Refused(f'A round "{name}" is being prepared already.')
        if not (plan.tasks or forge or table):
            raise Refused("Choose a task, forge one, or give a table.")
        if table and Path(table.filename).suffix.lower() not in TABLES:
            raise Refused(f"A table is a file of one of these kinds: {', '.join(TABLES)}.")
        self.by_round = dict(list(self.by_round.items())[-KEPT:])
        job = self.by_round[name] = Preparation(plan.check().title)
        work = job, plan, runner, forge, table
        threading.Thread(target=self._prepare, args=work, daemon=True).start()
        return job

    def _prepare(
        self,
        job: Preparation,
        plan: create.Plan,
        runner: Runner,
        forge: Sequence[str],
        table: Table | None,
    ) -> None:
        try:
            with self._turn:
                tasks = list(plan.tasks)
                tasks += [self._forged(job, forge)] if forge else []
                tasks += [self._from_table(job, table)] if table else []
                job.lines += filter(None, map(verify_warning, plan.tasks))
                name = create.add_round(self._classroom, replace(plan, tasks=tasks), runner)
                job.lines += publishing.known_in(self._classroom.round(name))
        except Exception as error:  # nobody else would hear of it
            job.failure = str(error) or type(error).__name__
        job.is_done = True

    def _new_folder(self, stem: str) -> Path:
        library = self._classroom.folder / FOLDER
        library.mkdir(exist_ok=True)
        return library / (f"{stem}_{secrets.token_hex(2)}" if (library / stem).exists() else stem)

    def _forged(self, job: Preparation, options: Sequence[str]) -> Task:
        folder = self._new_folder(f"task_{secrets.token_hex(2)}")
        _run(job, "forge", folder, *options)
        job.lines.pop()  # what to type next, which is not for a browser
        return load_task(folder)

    def _from_table(self, job: Preparation, table: Table) -> Task:
        file = Path(table.filename.replace("\\", "/"))
        stem = "".join(c if c.isalnum() else "_" for c in file.stem)[:40].strip("_") or "table"
        folder = self._new_folder(stem)
        with tempfile.TemporaryDirectory() as scratch:
            (data := Path(scratch, stem + file.suffix.lower())).write_bytes(table.content)
            _run(job, "new", folder, f"--data={data}", *(f"--{k}={v}" for k, v in table.options))
        del job.lines[-3:]  # likewise
        try:
            _run(job, "verify", folder)
        except FeatdojoError as error:
            raise Refused(f"The task is not fit to set, so no round was made.\n{error}") from error
        return load_task(folder)


def _run(job: Preparation, name: str, folder: Path, *options: str) -> None:
    """A `task` command, in a process of its own, so that the server's memory stays small."""
    command = [sys.executable, "-P", "-m", "featdojo", "task", name, str(folder), *options]
    before, place = len(job.lines), f"{folder.parent}{os.sep}"
    with subprocess.Popen(
        command,
        stdin=subprocess.DEVNULL,
        stdout=subprocess.PIPE,
        stderr=subprocess.STDOUT,
        encoding="utf-8",
        env=os.environ | {"PYTHONUNBUFFERED": "1", "PYTHONUTF8": "1"},
    ) as process:
        job.lines.extend(line.rstrip().replace(place, "") for line in process.stdout or ())
    if process.returncode:
        said, job.lines = job.lines[before:], job.lines[:before]
        raise Refused("\n".join(line for line in said if not line.startswith("ok ")))
