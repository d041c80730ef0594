"""Making a class folder, and adding rounds: frozen tasks, fresh test splits, judged landmarks."""

import contextlib
import hmac
import re
import shutil
import tempfile
import time
from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from featdojo import home
from featdojo.authoring.writing import new_folder
from featdojo.contest import backups, judging, results, roster, submissions
from featdojo.contest.database import Database
from featdojo.contest.errors import Refused
from featdojo.contest.folder import FIRST_ROUND, Classroom
from featdojo.contest.frozen import OWN_SAMPLE, FrozenTask, scoring
from featdojo.contest.parts import public_rows
from featdojo.contest.settings import FILE, Settings
from featdojo.contest.statements import write_workspace
from featdojo.contest.submissions import Packed
from featdojo.evaluator.bundled import LANDMARKS, judge_bundled, judge_landmarks, landmark_score
from featdojo.evaluator.judge import Judge
from featdojo.evaluator.judged import Judged
from featdojo.evaluator.predictions import pack
from featdojo.evaluator.runner import Runner
from featdojo.leaderboard.standings import fingerprint
from featdojo.tasks import Task, load_task
from featdojo.tasks.handout import public_documents
from featdojo.tasks.spec import Landmarks
from featdojo.tasks.splits import derive_seed, load_data
from featdojo.tasks.storage import write_split
from featdojo.tasks.unpack import PICTURE
from featdojo.text import WINDOWS_DEVICE, name_key

_NAME = re.compile(rf"(?!{WINDOWS_DEVICE}\Z)\w([\w .-]{{0,38}}\w)?\Z", re.IGNORECASE)


@dataclass(frozen=True)
class Plan:
    """A round to add. `settings` is asked last, so that preparing costs none of its time."""

    name: str | None  # none for a class's first round, which then lies in the class's own folder
    tasks: Sequence[Task]
    settings: Callable[[tuple[str, ...]], Settings]  # given the tasks' names
    public_share: float = 0.5

    def check(self) -> Settings:
        """Mistakes show before any work is done."""
        return self.settings(("any",))


def check_name(name: str, classroom: Classroom) -> None:
    if not _NAME.match(name):
        raise Refused(
            f'"{name[:50]}" cannot name a round. Use up to 40 letters, digits, spaces and dashes.'
        )
    if name_key(name) in map(name_key, classroom.rounds):
        raise Refused(f'There is a round "{name}" already, and it is left as it is.')


def check_tasks(tasks: Sequence[Task], *, allow_practice: bool) -> None:
    if twice := [n for n, count in Counter(name_key(t.name) for t in tasks).items() if count > 1]:
        raise Refused(f'Two tasks are named "{twice[0]}". Rename one of their folders.')
    if (public := [t.name for t in tasks if t.spec.practice_only]) and not allow_practice:
        raise Refused(
            f"{', '.join(public)}: practice-only, since anyone can look up the labels of public "
            "data. Set it for practice or, if that is fine for this round, add --allow-practice."
        )


@contextlib.contextmanager
def new_class(folder: Path, title: str) -> Iterator[tuple[Classroom, str]]:
    """An empty class and the coach's code. It appears as `folder` if nothing goes wrong within."""
    with new_folder(folder) as draft:
        draft.chmod(0o700)
        home.write_atomically(draft / "secret", home.new_secret())
        Database(draft).close()
        with Classroom(draft) as classroom:
            classroom.db.change("UPDATE class SET title = ?", title)
            yield classroom, roster.new_coach_code(classroom)
        backups.sync(draft)
        if folder.is_dir():  # an empty folder that was there stays, in place of the draft
            folder.chmod(0o700)


def add_round(classroom: Classroom, plan: Plan, runner: Runner) -> str:
    """The round appears whole, or not at all. Returns its name."""
    name, place = plan.name or FIRST_ROUND, f"rounds/{plan.name}" if plan.name else "."
    names = tuple(task.name for task in plan.tasks)
    check_name(name, classroom)
    check_tasks(plan.tasks, allow_practice=True)
    with tempfile.TemporaryDirectory("", ".draft-", classroom.folder) as scratch:
        draft = Path(scratch, "tasks")
        tasks = [_freeze(classroom, plan, task, draft / task.name) for task in plan.tasks]
        solutions = [_judge_solutions(frozen, runner) for frozen in tasks]
        backups.sync(draft)
        with classroom.db.writing():
            check_name(name, classroom)
            text, folder = plan.settings(names).as_toml(1), classroom.folder / place
            shutil.rmtree(folder / "tasks", ignore_errors=True)  # of a round that was removed
            home.write_atomically(folder / FILE, text.encode())
            draft.rename(folder / "tasks")
            query = "INSERT INTO rounds (name, folder, settings) VALUES (?, ?, ?)"
            number = classroom.db.change(query, name, place, text)
            for frozen, judged in zip(tasks, solutions, strict=True):
                _store(classroom, number, frozen, judged)
            classroom.audit(f"Made the round {name} with {', '.join(names)}.")
    return name


def _secret(classroom: Classroom, plan: Plan, task: Task) -> bytes:
    """A generated task gets another test split in each round. A stored one keeps its order."""
    if not plan.name or (task.folder / "data" / "test.npz").is_file():
        return classroom.secret
    return hmac.digest(classroom.secret, f"rounds/{plan.name}".encode(), "sha256")


def _freeze(classroom: Classroom, plan: Plan, task: Task, copy: Path) -> FrozenTask:
    data = load_data(task, secret := _secret(classroom, plan, task))
    files = {"task.toml": (task.folder / "task.toml").read_bytes(), **public_documents(task)}
    for prefix, folder, text in (
        ("", task.folder, "hints"),
        ("solutions/", task.solutions, "editorial"),
    ):
        kept = [p for p in folder.glob("*") if p.name == f"{text}.md" or PICTURE.fullmatch(p.name)]
        files |= {prefix + path.name: path.read_bytes() for path in kept}
    files |= {f"solutions/{path.name}": path.read_bytes() for path in task.ladder}
    for name, content in files.items():
        home.write_atomically(copy / name, content)
    # Whatever loads the copy as a task, such as the workspace, gets the contestants' data.
    (copy / "data").mkdir()
    for name, split in (data.splits | data.public.splits).items():
        write_split(copy / "data" / f"{name}.npz", split)
    if data.published:
        write_split(copy / OWN_SAMPLE, data.train)
    y, rng = data.scored.y, np.random.default_rng(derive_seed(secret, f"divide {task.name}"))
    split_key = fingerprint(data.scored)
    # What is private in one round must not be public in another.
    held = (frozen for round_ in classroom.rounds.values() for frozen in round_.all_tasks.values())
    same = [frozen.public for frozen in held if frozen.fingerprint == split_key]
    public = same[0] if same else public_rows(task, data.scored, plan.public_share, rng)
    labels = y.astype(float) if task.spec.problem == "regression" else y
    return FrozenTask(load_task(copy), split_key, len(data.validation), public, labels)


def _judge_solutions(frozen: FrozenTask, runner: Runner) -> list[Judged]:
    """The landmarks for points, and the ladder for flags. The workspace gets validation scores."""
    task = frozen.task
    judged, _ = judge_bundled(Judge(task, frozen.load_data(), runner), "score")
    marks = {each.name: each.result for each in judged if each.name in LANDMARKS}
    for name, result in marks.items():
        landmark_score(task, name, result)
    if frozen.own_sample:
        landmarks = judge_landmarks(Judge(task, load_data(task), runner))
    else:
        landmarks = Landmarks(**{name: r.validation_score or 0.0 for name, r in marks.items()})
    write_workspace(frozen, landmarks)
    return judged


def _store(classroom: Classroom, round_id: int, frozen: FrozenTask, judged: list[Judged]) -> None:
    name = frozen.task.name
    classroom.db.change(
        "INSERT INTO round_tasks VALUES (?, ?, ?, ?, ?, ?, ?)",
        *(round_id, name, scoring(frozen.task), frozen.fingerprint, frozen.validation_rows),
        *(pack(frozen.public), pack(frozen.y)),
    )
    for each in judged:
        packed = Packed.of(name, each.submission)
        _, judgement = submissions.store(classroom, round_id, packed, time.time(), each.name)
        results.store(classroom.db, judgement, *judging.parts(frozen, each.result))
