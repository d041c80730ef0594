"""Words of the example task that are still there, after the coach has made it another task."""

from collections.abc import Iterator
from pathlib import Path

from featdojo.authoring import scaffold
from featdojo.authoring.verify.findings import Finding, warning
from featdojo.authoring.writing import template
from featdojo.tasks import Task
from featdojo.text import listed

TELLING = 60  # characters: a shorter paragraph, such as a heading, may suit any task


def check_leftovers(task: Task) -> Iterator[Finding]:
    same_data = _words(task.folder / "generator.py") == _spaced(template("scaffold/generator.py"))
    if same_data and list(task.spec.classes) == scaffold.CLASSES:
        return
    examples = {
        "statement.md": f"{scaffold.STORY}\n\n{scaffold.DATA}",
        "hints.md": template("scaffold/hints.md"),
        "solutions/editorial.md": template("scaffold/editorial.md"),
    }
    if left := [name for name, text in examples.items() if _quotes(task.folder / name, text)]:
        yield warning(
            "handout",
            f"The generator or the classes are your own, but text of the example about two fields "
            f"is still in {listed(left)}.",
            "Rewrite what does not describe your task. Hints and editorial may also be deleted.",
        )


def _quotes(path: Path, example: str) -> bool:
    own = _words(path)
    paragraphs = map(_spaced, example.split("\n\n"))
    return any(len(paragraph) >= TELLING and paragraph in own for paragraph in paragraphs)


def _words(path: Path) -> str:
    return _spaced(path.read_text("utf-8-sig", "replace")) if path.is_file() else ""


def _spaced(text: str) -> str:
    return " ".join(text.split())
