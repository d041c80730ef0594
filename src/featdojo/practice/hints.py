"""A task's hints, opened one at a time. The editorial comes last."""

import re
from dataclasses import dataclass

from featdojo.errors import FeatdojoError
from featdojo.practice import store
from featdojo.practice.drills import own_drill
from featdojo.tasks import Task

# A fenced block is matched whole, so that a "## comment" in code starts no hint.
_HEADING = re.compile(r"^```.*?^```|^## +(?P<title>[^\n]*)", re.MULTILINE | re.DOTALL)


@dataclass(frozen=True)
class Hint:
    title: str
    text: str
    is_editorial: bool = False


def has_own_hints(task: Task) -> bool:
    """Whether a workspace for this task can open them. A coach's stay with the coach."""
    return task.is_builtin or own_drill(task) is not None


def read_hints(task: Task) -> list[Hint]:
    task = own_drill(task) or task
    hints_file, editorial = task.folder / "hints.md", task.solutions / "editorial.md"
    hints = []
    if hints_file.is_file():
        hints += _split(hints_file.read_text("utf-8-sig", errors="replace"))
    if editorial.is_file():
        text = editorial.read_text("utf-8-sig", errors="replace").strip()
        hints.append(Hint("The editorial", text, is_editorial=True))
    return hints


def _split(text: str) -> list[Hint]:
    headings = [match for match in _HEADING.finditer(text) if match["title"] is not None]
    if not headings:
        return [Hint("", text.strip())] if text.strip() else []
    ends = [heading.start() for heading in headings[1:]] + [len(text)]
    return [
        Hint(heading["title"].strip(), text[heading.end() : end].strip())
        for heading, end in zip(headings, ends, strict=True)
    ]


def seen(task: Task) -> int:
    """How many hints have been opened."""
    with store.reading() as database:
        query = "SELECT CAST(seen AS INTEGER) FROM hints WHERE task = ?"
        row = database.execute(query, [store.task_key(task)]).fetchone()
    return max(0, row[0] or 0) if row else 0


def open_hint(task: Task, number: int, seen: int) -> int:
    """Remember that this hint was opened, unless that would skip one."""
    if number > seen + 1:
        mark_seen(task, seen)  # where nothing can be remembered, any hint may be opened
        raise FeatdojoError(f"Hints come one at a time, and your next one is hint {seen + 1}.")
    if number > seen:
        mark_seen(task, number)
    return number


def mark_seen(task: Task, count: int) -> None:
    with store.writing() as database:
        database.execute(
            "INSERT INTO hints VALUES (?, ?) "
            "ON CONFLICT (task) DO UPDATE SET seen = max(seen, excluded.seen)",
            [store.task_key(task), count],
        )
