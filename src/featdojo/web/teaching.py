"""A task's texts as HTML: the statement, the hints and the editorial."""

from typing import Any

from markupsafe import Markup

from featdojo import pages
from featdojo.contest.frozen import FrozenTask
from featdojo.practice.hints import read_hints


def statement_html(frozen: FrozenTask) -> Markup:
    return pages.markdown(frozen.statement.read_text(encoding="utf-8"), frozen.task.folder)


def hints_html(frozen: FrozenTask, count: int | None = None) -> list[tuple[str, Markup]]:
    folder = frozen.teaching.folder
    return [(hint.title, pages.markdown(hint.text, folder)) for hint in frozen.hints[:count]]


def editorial_parts(frozen: FrozenTask) -> dict[str, Any]:
    """The text, if the task has one, and the code of each worked solution."""
    source = frozen.teaching
    texts = [hint.text for hint in read_hints(source) if hint.is_editorial]
    ladder = {path.name: path.read_text("utf-8-sig", "replace") for path in frozen.task.ladder}
    return {"editorial": pages.markdown("".join(texts), source.solutions), "ladder": ladder}
