"""A task as a notebook sees it: data, statement, and the same judge as the command line's."""

import atexit
import contextlib
import dataclasses
import functools
import os
import sys
from collections.abc import Iterator
from pathlib import Path
from typing import Any, TypeVar

import msgspec

from featdojo.api.display import Markdown, Report, Score, Statement, without_traceback
from featdojo.api.live import LiveFunction, Vetted
from featdojo.api.session import Session, note_failures
from featdojo.errors import FeatdojoError
from featdojo.evaluator.judge import Judge
from featdojo.evaluator.result import Result
from featdojo.evaluator.runner import LocalRunner
from featdojo.evaluator.submission import Submission, read_submission
from featdojo.practice import hints, history
from featdojo.practice.store import StoreError
from featdojo.tasks import Task, load_task
from featdojo.tasks.splits import load_data

Run = TypeVar("Run", bound=Score)


def load(task: str | Path) -> "LoadedTask":
    """Open a task by its name, its folder or its handout file.

    >>> task = featdojo.load("factory")
    >>> task.score(lambda X: X.std(axis=2))
    """
    with without_traceback():
        note_failures()
        found = load_task(task)
        _runner().fitters.prepare(found.levels)  # it warms up while the data loads
        return LoadedTask(found)


class LoadedTask:
    """`X_train`, `y_train`, `X_val` and `y_val` are your own copies: the judge keeps its own."""

    def __init__(self, task: Task) -> None:
        self._task, self._data = task, load_data(task)
        self._judge: Judge | None = None
        self.name = task.name
        self.X_train, self.y_train = self._data.train.X.copy(), self._data.train.y.copy()
        self.X_val, self.y_val = self._data.validation.X.copy(), self._data.validation.y.copy()

    @property
    def statement(self) -> Statement:
        """The task's text, in Markdown. A notebook shows it with its pictures."""
        return Statement.of(self._task)

    def score(self, features: Any, *, entry: str = "features") -> Score:
        """Score a function, a transformer or a file on the validation split.

        `fit` and `augment` are used if they are defined beside `features`. `entry` names the
        function to use from a file.
        """
        with self._judging() as judge:
            session = Session(sys._getframe(1))
            submission, warning = self._vetted(features, entry, session, judge)
            result = _warned(judge.evaluate(submission), warning)
            return self._recorded(Score(self._task, submission, result), session)

    def explain(self, features: Any, *, against: Any = None, entry: str = "features") -> Report:
        """Score as `score` does, and show why. `against` is an older function, file or score."""
        from featdojo.explain.report import explain  # it loads matplotlib

        with self._judging() as judge:
            session = Session(sys._getframe(1))
            submission, warning = self._vetted(features, entry, session, judge)
            old = None if against is None else self._vetted(against, entry, session).submission
            explanation = explain(judge, submission, against=old)
            explanation = dataclasses.replace(
                explanation, result=_warned(explanation.result, warning)
            )
            return self._recorded(Report(self._task, submission, explanation), session)

    def hint(self, number: int | None = None) -> Markdown:
        """The next hint, or the one with this number. They are those of `featdojo hint`.

        The editorial opens only by its number, so that running all cells again cannot reveal it.
        """
        ladder = hints.read_hints(self._task)
        count = sum(not hint.is_editorial for hint in ladder)
        if not ladder:
            return Markdown(f"{self.name} has no hints. `task.explain` suggests what to try next.")
        with without_traceback(), contextlib.suppress(StoreError):  # numbers work without a store
            if number is not None and (type(number) is not int or not 0 < number <= len(ladder)):
                raise FeatdojoError(f"There is no hint {number!r}. Choose 1 to {len(ladder)}.")
            seen = hints.seen(self._task)
            number = number or min(seen + 1, count)
            hints.open_hint(self._task, number, seen)
        number = number or min(1, count)
        parts = []
        if number:
            hint = ladder[number - 1]
            title = hint.title if hint.is_editorial else f"Hint {number} of {count}: {hint.title}"
            parts += [f"### {title.removesuffix(': ')}", hint.text]
        if number < len(ladder):
            following = "hint" if number < count else "step, the editorial, gives the solution away"
            parts.append(f"The next {following}: `task.hint({number + 1})`")
        return Markdown("\n\n".join(parts))

    def _recorded(self, run: Run, session: Session) -> Run:
        session.scores.append(run.score)
        try:
            history.record(self._task, run.submission, run.result)
        except StoreError as error:
            run.warnings.append(f"This run is not in your history. {error}")
        return run

    def _vetted(
        self, features: Any, entry: str, session: Session, judge: Judge | None = None
    ) -> Vetted:
        """Given a judge, a live function is compared with its own code."""
        if isinstance(features, Score):
            return Vetted(features.submission)
        if isinstance(features, str | os.PathLike):
            return Vetted(read_submission(Path(features).expanduser(), self._task.limits, entry))
        live = LiveFunction(features, session, self._data)
        return live.vetted(judge) if judge else Vetted(live.submission)

    def _as_file(self, features: Any, session: Session) -> Submission:
        with self._judging() as judge:
            return LiveFunction(features, session, self._data).as_file(judge)

    @contextlib.contextmanager
    def _judging(self) -> Iterator[Judge]:
        try:
            if self._judge is None or self._judge.runner is not _runner():
                self._judge = Judge(self._task, self._data, _runner())
            with without_traceback():
                yield self._judge
        except KeyboardInterrupt:
            _close_runner()  # it may have been cut off in mid-sentence; the next call starts anew
            raise

    def __repr__(self) -> str:
        return (
            f"<task {self.name}: X_train {self.X_train.shape}, X_val {self.X_val.shape}, "
            f"scored by {self._task.metric.label}>"
        )


def _warned(result: Result, warning: str) -> Result:
    warnings = (warning, *result.warnings) if warning else result.warnings
    return msgspec.structs.replace(result, warnings=warnings)


@functools.cache
def _runner() -> LocalRunner:
    return LocalRunner(keep_spare=True)


@atexit.register
def _close_runner() -> None:
    if _runner.cache_info().currsize:
        runner = _runner()
        _runner.cache_clear()
        runner.close()
