"""How a task's last `verify` ended, so that whatever hands the task out can warn."""

import hashlib
from pathlib import Path

from featdojo import home
from featdojo.tasks import Task
from featdojo.tasks.folder import HANDOUT_SUFFIX


def outcome_file(task: Task) -> Path:
    """Where the failed checks of the task, as it is now, are kept. No data is read to name it."""
    stamps = []
    for path in sorted(task.folder.rglob("*")):
        is_hidden = any(part.startswith(".") for part in path.relative_to(task.folder).parts)
        if not is_hidden and path.suffix not in (".pyc", HANDOUT_SUFFIX) and path.is_file():
            status = path.stat()
            stamps.append((str(path), status.st_size, status.st_mtime_ns))
    return home.cache_dir() / "verified" / hashlib.sha256(ascii(stamps).encode()).hexdigest()


def remember(file: Path, failed_checks: list[str]) -> None:
    home.write_to_cache(file, ", ".join(dict.fromkeys(failed_checks)).encode())


def verify_warning(task: Task) -> str:
    """What to tell a coach who sets this task, or nothing if it is known to be fit."""
    if task.is_builtin or task.is_handout:
        return ""
    command = f'`featdojo task verify "{task.folder}"`'
    try:
        failed = outcome_file(task).read_text(encoding="utf-8", errors="replace")
    except OSError:
        return f"Warning: {task.name} has not been verified since it last changed. Run {command}."
    return failed and f"Warning: {task.name} FAILED verify ({failed}). {command} says what to mend."
