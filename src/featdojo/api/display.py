"""What the API hands back. Each shows as text in a terminal and as HTML in a notebook."""

import contextlib
from collections.abc import Iterator
from pathlib import Path
from typing import TYPE_CHECKING, Any, Self

from featdojo import pages
from featdojo.errors import FeatdojoError
from featdojo.evaluator.result import Result
from featdojo.evaluator.submission import Submission
from featdojo.practice.progress import against_landmarks, headline
from featdojo.practice.statement import scoring_section
from featdojo.tasks import Task
from featdojo.text import printable

if TYPE_CHECKING:
    from featdojo.explain.report import Explanation


class Markdown(str):
    _folder: Path | None = None  # where its pictures are

    def _repr_html_(self) -> str:
        return str(pages.markdown(self, self._folder))


class Statement(Markdown):
    @classmethod
    def of(cls, task: Task) -> Self:
        file = task.statement
        text = file.read_text("utf-8-sig", "replace") if file.is_file() else task.spec.title
        statement = cls(f"{text.rstrip()}\n\n{scoring_section(task, task.spec.landmarks)}\n")
        statement._folder = file.parent
        return statement


class Score:
    """The outcome of one run. If it failed, `score` is None and `message` says why."""

    def __init__(self, task: Task, submission: Submission, result: Result) -> None:
        self._task, self.submission, self.result = task, submission, result
        self.ok = result.ok
        self.verdict = str(result.verdict.value)
        self.score = result.score
        self.levels = {name: level.score for name, level in result.levels.items()}
        self.message = result.message
        self.warnings = list(result.warnings)
        self.output = result.output
        self.code = submission.code

    def to_json(self) -> dict[str, Any]:
        """The document that `featdojo score --json` prints."""
        return self.result.to_json()

    def __float__(self) -> float:
        with without_traceback():
            if self.score is None:
                raise FeatdojoError(f"This run has no score. {self.message}")
        return self.score

    def _headline(self) -> str:
        return self.result.verdict.label if self.score is None else headline(self._task, self.score)

    def _details(self) -> list[str]:
        if self.score is None:
            return []
        lines = [
            f"{name}: {self._task.metric.text(level.score or 0)} with {level.features:,} "
            f"feature{'s' * (level.features > 1)}"
            for name, level in self.result.levels.items()
        ]
        if standing := against_landmarks(self._task, self.score, self._task.spec.landmarks):
            lines.append(standing)
        return lines

    def __repr__(self) -> str:
        printed = f"Your code printed:\n{self.output.rstrip()}" if self.output else ""
        warnings = [f"Warning: {warning}" for warning in self.warnings]
        parts = [self._headline(), self.message, *self._details(), *warnings, printed]
        return printable("\n".join(filter(None, parts)))

    def _repr_html_(self) -> str:
        template = pages.templates("featdojo.api").get_template("score.html")
        return template.render(run=self, headline=self._headline(), details=self._details())


class Report(Score):
    """A score, and the report that explains it."""

    def __init__(self, task: Task, submission: Submission, explanation: "Explanation") -> None:
        super().__init__(task, submission, explanation.result)
        self._explanation = explanation

    def html(self) -> str:
        """The report as one self-contained page."""
        return self._explanation.html() if self.ok else super()._repr_html_()

    def save(self, path: str | Path) -> None:
        Path(path).write_text(self.html(), encoding="utf-8")

    def __repr__(self) -> str:
        return printable(self._explanation.summary()) if self.ok else super().__repr__()

    def _repr_html_(self) -> str:
        if not self.ok:
            return super()._repr_html_()
        return pages.templates("featdojo.api").get_template("report.html").render(page=self.html())


@contextlib.contextmanager
def without_traceback() -> Iterator[None]:
    """Have IPython show our errors as the one message that they are."""
    try:
        yield
    except FeatdojoError as error:
        lines = [printable(f"{type(error).__name__}: {error}")]
        vars(error)["_render_traceback_"] = lines.copy
        raise
