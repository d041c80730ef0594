"""A live function as a submission, and whether its code would do the same as a file."""

import functools
import inspect
import pickle
import re
from dataclasses import replace
from typing import Any, NamedTuple

import numpy as np
from msgspec import structs

from featdojo.api.pickling import Pickler, is_users
from featdojo.api.session import Program, Session, renumbered
from featdojo.errors import FeatdojoError
from featdojo.evaluator.job import Outcome
from featdojo.evaluator.judge import Judge
from featdojo.evaluator.notebook import listing
from featdojo.evaluator.notebook.objects import is_function
from featdojo.evaluator.submission import LiveSubmission, Submission
from featdojo.evaluator.verdict import Verdict
from featdojo.tasks.splits import TaskData

WHOLE_SESSION_SECONDS = 10
ROUNDING = 2e-3  # of a column's spread. A float32 PCA on other threads moves by a quarter of that
_DIFFERS = (
    "Run from the top, your code gives other features than this function does. Choose Restart and "
    "Run All, and give all that is random a seed or a `random_state`. If you fit a PCA or the "
    "like, fit it on `.astype(float)`: in float32, its rounding differs between runs."
)
_NO_CODE = "The code that made this function cannot be found. Put it into a file or a notebook."


class Vetted(NamedTuple):
    submission: Submission  # to be scored. Its `code` is for the history
    warning: str = ""


class LiveFunction:
    def __init__(self, features: Any, session: Session, data: TaskData) -> None:
        if isinstance(features, type) or not (callable(features) or hasattr(features, "transform")):
            raise FeatdojoError(
                "Expected a function, a transformer or a file, but got a "
                f"{type(features).__name__}. Write `task.score(features)`, not "
                "`task.score(features(X))`, and `PCA(3)`, not `PCA`. If a variable has taken your "
                "function's name, run the cell with its `def` again."
            )
        self._programs = functools.partial(session.programs, features)
        self._first = next(self._programs(), Program(Submission(session.name)))
        self._pickler = Pickler(session, data)
        try:
            pickled = self._pickler.dumps({"features": features, **_hooks(features, session)})
        except (FeatdojoError, pickle.PickleError, TypeError, RecursionError) as error:
            self.submission = Submission(session.name, problem=_not_portable(error))
            return
        sources = listing.join(self._pickler.sources.values())
        live = LiveSubmission(
            session.name, pickled=pickled, sources=sources, uses_task=self._pickler.uses_task
        )
        self.submission = _with_code(live, self._first)

    def vetted(self, judge: Judge) -> Vetted:
        """If it may hold more than its code gives, run that code as a file, and compare scores."""
        live, first, reasons = self.submission, self._first, []
        is_plain = first.is_plain if first.submission.code else True
        is_sure = is_plain and not self._pickler.has_data
        if is_sure or (score := judge.evaluate(live).score) is None:
            return Vetted(live)
        extracted = functools.cache(lambda: judge.extract(live))
        for program in self._programs():
            result = (_impatient(judge) if program.is_whole else judge).evaluate(program.submission)
            if result.ok and (
                result.score == score or _are_close(extracted(), judge.extract(program.submission))
            ):
                return Vetted(_with_code(live, program))
            if result.verdict is Verdict.INVALID and program.uses_labels:
                return Vetted(program.submission)
            reasons.append(result.message or _DIFFERS)
        reason = [*reasons, _NO_CODE][0]
        return Vetted(live, f"Handed in as a file, this would not get this score. {reason}")

    def as_file(self, judge: Judge) -> Submission:
        """The code that gives the same features. Its `problem` says why there is none."""
        live, reasons = judge.extract(self.submission), []
        if not live.result.ok:
            return Submission("", problem=live.result.message)
        for file in (program.submission for program in self._programs()):
            if _are_close(live, again := judge.extract(file)):
                return replace(file, code=renumbered(file.code))
            reasons.append(again.result.message or _DIFFERS)
        return Submission("", problem=[*reasons, _NO_CODE][0])


def _impatient(judge: Judge) -> Judge:
    """A score must not wait for all that a long session has run."""
    limits = structs.replace(judge.task.limits, seconds=WHOLE_SESSION_SECONDS)
    spec = structs.replace(judge.task.spec, limits=limits)
    return replace(judge, task=replace(judge.task, spec=spec))


def _are_close(first: Outcome, second: Outcome) -> bool:
    """Up to the rounding that another number of threads brings."""
    if not (first.result.ok and first.extraction and second.result.ok and second.extraction):
        return False
    for level, matrices in first.extraction.matrices.items():
        for split, matrix in matrices.items():
            ours, theirs = matrix.values, second.extraction.matrices[level][split].values
            slack = ROUNDING * np.nan_to_num(ours.astype(float)).std(axis=0)
            if ours.shape != theirs.shape or not np.allclose(
                ours, theirs, 1e-12, slack, equal_nan=True
            ):
                return False
    return True


def _with_code(live: Submission, program: Program) -> Submission:
    code = program.submission.code and renumbered(program.submission.code)
    return replace(live, code=code or f"# {_NO_CODE}\n", entry=program.submission.entry)


def _not_portable(error: Exception) -> str:
    if isinstance(error, FeatdojoError):
        return str(error)
    return f"your function uses something that cannot be sent ({error}). Make it in the function."


def _hooks(features: Any, session: Session) -> dict[str, Any]:
    """The functions such as `fit` that are defined beside `features`."""
    caller, inner = session.caller, inspect.unwrap(getattr(features, "func", features))
    is_own = inspect.isfunction(inner) and is_users(inner.__code__.co_filename)
    home = inner.__globals__ if is_own else caller.f_globals
    beside = {**home, **caller.f_locals} if home is caller.f_globals else home
    hooks = {}
    for name in filter(beside.__contains__, listing.HOOKS):
        if is_function(beside[name], name):
            hooks[name] = beside[name]
        elif not inspect.isfunction(beside[name]) and any(
            re.search(rf"^def {name}\b", cell.source, re.MULTILINE) for cell in session.cells
        ):
            raise FeatdojoError(
                f"a variable has taken the name of your function `{name}`. Call the variable "
                f"something else, and run the cell with `def {name}` again."
            )
    return hooks
