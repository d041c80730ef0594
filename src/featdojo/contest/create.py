"""Making a contest's folder: frozen tasks, fresh test splits, and judged landmarks."""

import contextlib
import time
import zipfile
import zlib
from collections import Counter
from collections.abc import Callable, Sequence
from pathlib import Path

import numpy as np

from featdojo import home
from featdojo.authoring.writing import new_folder
from featdojo.contest import judging, notices, roster, submissions
from featdojo.contest.database import Database
from featdojo.contest.folder import OWN_SAMPLE, Contest, FrozenTask, scoring
from featdojo.contest.parts import public_rows
from featdojo.contest.settings import Settings, write_settings
from featdojo.errors import FeatdojoError
from featdojo.evaluator.bundled import LANDMARKS, bundled_solutions, judge_landmarks, landmark_score
from featdojo.evaluator.judge import Judge
from featdojo.evaluator.predictions import pack
from featdojo.evaluator.runner import Runner
from featdojo.leaderboard.standings import fingerprint
from featdojo.practice.workspace import name_in_workspace, workspace_files
from featdojo.tasks import Task
from featdojo.tasks.handout import public_documents, zipped
from featdojo.tasks.spec import Landmarks, parse_spec
from featdojo.tasks.splits import derive_seed, load_data
from featdojo.tasks.storage import write_split
from featdojo.text import name_key


def check_tasks(tasks: Sequence[Task], *, allow_practice: bool) -> None:
    if twice := [n for n, count in Counter(name_key(t.name) for t in tasks).items() if count > 1]:
        raise FeatdojoError(f'Two tasks are named "{twice[0]}". Rename one of their folders.')
    if (public := [t.name for t in tasks if t.spec.practice_only]) and not allow_practice:
        raise FeatdojoError(
            f"{', '.join(public)}: practice-only, since anyone can look up the labels of public "
            "data. If that is fine for this contest, add --allow-practice."
        )


def create_contest(
    folder: Path,
    tasks: Sequence[Task],
    settings: Callable[[], Settings],
    public_share: float,
    runner: Runner,
) -> str:
    """Returns the coach's code. `settings` is asked last, so that preparing costs no time."""
    with new_folder(folder) as draft:
        draft.chmod(0o700)
        secret = home.new_secret()
        home.write_atomically(draft / "secret", secret)
        write_settings(draft, settings())
        with contextlib.closing(Database(draft, create=True)) as database, database.writing():
            database.rows("INSERT INTO contest VALUES (0, '', NULL)")
            for task in tasks:
                _freeze(task, draft / "tasks" / task.name, database, secret, public_share)
        with Contest(draft) as contest:
            marks = [_enter_solutions(contest, frozen) for frozen in contest.tasks.values()]
            judging.judge_waiting(contest, runner)
            for frozen, ids in zip(contest.tasks.values(), marks, strict=True):
                _write_workspace(frozen, _landmarks(contest, frozen.task, ids, runner))
            notices.audit(contest, f"Made the contest with {', '.join(contest.tasks)}.")
            code = roster.new_coach_code(contest)
        write_settings(draft, settings())
        if folder.is_dir():  # an empty folder that was there stays, in place of the draft
            folder.chmod(0o700)
    return code


def _freeze(task: Task, copy: Path, database: Database, secret: bytes, share: float) -> None:
    data = load_data(task, secret)
    files = {"task.toml": (task.folder / "task.toml").read_bytes(), **public_documents(task)}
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
    public = public_rows(task, data.scored, share, rng)
    labels = y.astype(float) if task.spec.problem == "regression" else y
    database.rows(
        "INSERT INTO tasks VALUES (?, ?, ?, ?, ?, ?)",
        *(task.name, scoring(task), fingerprint(data.scored), len(data.validation)),
        *(pack(public), pack(labels)),
    )


def _enter_solutions(contest: Contest, frozen: FrozenTask) -> dict[str, int]:
    """They are judged like submissions: the landmarks for points, and the ladder for flags."""
    task = frozen.task
    with contest.db.writing():
        ids = {
            name: submissions.store(contest, task.name, submission, b"", time.time(), bundled=name)
            for name, submission in bundled_solutions(task).items()
        }
    return {name: number for name, number in ids.items() if name in LANDMARKS}


def _landmarks(contest: Contest, task: Task, ids: dict[str, int], runner: Runner) -> Landmarks:
    """Their scores on the contestants' validation split. Both must have a score on test too."""
    scores = {}
    for name, number in ids.items():
        result = submissions.result(contest, submissions.find(contest, number), "public")
        assert result is not None
        landmark_score(task, name, result)
        scores[name] = result.validation_score or 0.0
    if contest.tasks[task.name].own_sample:
        return judge_landmarks(Judge(task, load_data(task), runner))
    return Landmarks(**scores)


def _write_workspace(frozen: FrozenTask, landmarks: Landmarks) -> None:
    files = workspace_files(frozen.task, landmarks)
    home.write_atomically(frozen.statement, files["statement.md"])
    in_folder = {f"{frozen.task.name}_workspace/{name}": file for name, file in files.items()}
    home.write_atomically(frozen.workspace, zipped(in_folder, compresslevel=1))


def take_up_corrected_statements(contest: Contest) -> list[str]:
    """Rebuild what contestants get of each edited `statement.md`. Returns what was done."""
    done = []
    for name, frozen in contest.tasks.items():
        packed, documents = _packed_documents(frozen), public_documents(frozen.task)
        del documents["starter/solution.py"]
        if "task.toml" not in packed or documents.items() <= packed.items():
            continue
        landmarks = parse_spec(packed["task.toml"], str(frozen.workspace)).landmarks
        assert landmarks is not None
        _write_workspace(frozen, landmarks)
        done.append(notices.audit(contest, f"Took up the corrected statement of {name}."))
        if contest.started:  # until then, the tasks' names are secret
            advice = "Read it on the contest's page: an earlier download has the old text."
            notices.announce(contest, f"The statement of {name} was corrected. {advice}")
    return done


def _packed_documents(frozen: FrozenTask) -> dict[str, bytes]:
    """The handout in the workspace holds the statement, its pictures and the landmarks."""
    task = frozen.task
    try:
        with (
            zipfile.ZipFile(frozen.workspace) as workspace,
            workspace.open(f"{task.name}_workspace/{name_in_workspace(task)}") as packed,
            zipfile.ZipFile(packed) as handout,
        ):
            return {n: handout.read(n) for n in handout.namelist() if not n.startswith("data/")}
    except (OSError, KeyError, zipfile.BadZipFile, zlib.error):
        return {}  # no reason to keep the judge from starting
