"""The judge: it holds the labels and the model, and lets submissions near neither.

inputs ─► sandbox: submission ─► matrix ─► checks ─► fixed model ─► metric ─► Result
"""

import hashlib
from abc import ABC, abstractmethod
from collections.abc import Iterable, Iterator, Sequence

import msgspec
from msgspec.structs import replace

from featdojo.errors import JudgeError
from featdojo.evaluator import cache, models, predictions, scoring
from featdojo.evaluator.extraction import Extraction, extract
from featdojo.evaluator.result import SEALED_MESSAGE, Fault, LevelResult, Provenance, Result, Sealed
from featdojo.evaluator.sandbox.launcher import Sandbox
from featdojo.evaluator.signature import column_signatures
from featdojo.evaluator.submission import Submission
from featdojo.evaluator.threads import (
    core_count,
    in_background,
    in_parallel,
    outcome,
    standing_aside,
)
from featdojo.evaluator.verdict import Rejected, Verdict
from featdojo.tasks import Level, Task
from featdojo.tasks.splits import SplitName, TaskData

LEVELS_AT_ONCE = 2  # each holds a copy of the matrix while it is fitted
HELD_BYTES = 8 << 20  # of matrices, for each submission that runs ahead of its turn


class BaseJudge(ABC):
    """What a judge does, wherever the code runs.

    Scores on `test` if `data` has it, else on `validation`. Threads may share one judge.
    """

    def __init__(self, task: Task, data: TaskData) -> None:
        self.task = task
        self.data = data
        self._task_digest = hashlib.sha256(msgspec.json.encode(task.spec)).hexdigest()
        self._data_digest = data.digest

    @abstractmethod
    def alongside(self, task: Task, data: TaskData) -> "BaseJudge":
        """A judge for another task or other data, whose code runs in the same place."""

    @abstractmethod
    def _isolations(self) -> Sequence[str]:
        """The isolation of each kind of machine that may run a submission. Never empty."""

    @abstractmethod
    def _default_jobs(self) -> int: ...

    @abstractmethod
    def _run(self, submission: Submission) -> Result: ...

    def provenance(self, submission: Submission, isolation: str | None = None) -> Provenance:
        return Provenance(
            code=submission.digest,
            task=self._task_digest,
            data=self._data_digest,
            versions=cache.versions(),
            isolation=isolation or self._isolations()[0],
        )

    def evaluate(self, submission: Submission) -> Result:
        """The submission's result, from the cache where nothing that matters has changed."""
        for isolation in self._isolations():
            if cached := cache.lookup(self.provenance(submission, isolation)):
                return with_saved_score(with_messages(cached, submission), submission, self.task)
        return self.evaluate_afresh(submission)

    def evaluate_afresh(self, submission: Submission) -> Result:
        """Run the submission whatever the cache holds, and keep the new result there."""
        result = self._run(submission)
        cache.store(result)
        return with_saved_score(result, submission, self.task)

    def evaluate_all(
        self, submissions: Iterable[Submission], jobs: int | None = None, *, afresh: bool = False
    ) -> Iterator[tuple[int, Result]]:
        """Each submission's position and result, as they finish. By default on all cores."""
        evaluate = self.evaluate_afresh if afresh else self.evaluate
        return in_parallel(evaluate, submissions, jobs or self._default_jobs())

    def failure(self, submission: Submission, error: Exception) -> Result:
        """The judge error for a submission that could not be run."""
        fault = Fault.of(_judge_failure(error))
        result = Result(Verdict.JUDGE_ERROR, self.provenance(submission), fault=fault)
        return with_messages(result, submission)


class Judge(BaseJudge):
    """Judges on this machine."""

    def __init__(self, task: Task, data: TaskData, sandbox: Sandbox) -> None:
        super().__init__(task, data)
        self.sandbox = sandbox

    def alongside(self, task: Task, data: TaskData) -> "Judge":
        return Judge(task, data, self.sandbox)

    def _isolations(self) -> Sequence[str]:
        return [self.sandbox.isolation.name]

    def _default_jobs(self) -> int:
        return core_count()

    def _run(self, submission: Submission) -> Result:
        return self.evaluate_in_full(submission)[0]

    def evaluate_in_full(
        self, submission: Submission
    ) -> tuple[Result, Extraction, dict[str, models.Fitted]]:
        """Judge without the cache, and hand back the matrices and each level's model as well."""
        # scikit-learn takes a second to load. Submissions run meanwhile, on the other cores.
        running = in_background(self._extract, submission)
        loaded = models.try_to_load(self.task.levels[0])
        extraction = outcome(running)
        if not loaded and extraction.size < HELD_BYTES:
            with standing_aside():
                models.make_estimator(self.task.levels[0])
        fitted = {} if extraction.rejection else self._fit(extraction)
        return self._result(submission, extraction, fitted), extraction, fitted

    def check(self, submission: Submission) -> Result:
        """Run and validate the submission without fitting a model."""
        return self._result(submission, outcome(in_background(self._extract, submission)), {})

    def _extract(self, submission: Submission) -> Extraction:
        try:
            return extract(self.sandbox, self.task, self.data, submission)
        except (JudgeError, OSError, MemoryError) as error:
            return Extraction(rejection=_judge_failure(error))

    def _fit(self, extraction: Extraction) -> dict[str, models.Fitted]:
        def fit(level: Level) -> models.Fitted:
            return models.fit_level(self.task, level, self.data, extraction.matrices[level.name])

        try:
            fitted = dict(in_parallel(fit, self.task.levels, LEVELS_AT_ONCE))
            return {level.name: fitted[at] for at, level in enumerate(self.task.levels)}
        except Rejected as rejection:
            extraction.rejection = rejection
        except MemoryError as error:
            extraction.rejection = _judge_failure(error)
        return {}

    def _result(
        self, submission: Submission, extraction: Extraction, fitted: dict[str, models.Fitted]
    ) -> Result:
        rejection = extraction.rejection
        fault = Fault.of(rejection) if rejection else None
        result = Result(
            verdict=rejection.verdict if rejection else Verdict.OK,
            provenance=self.provenance(submission),
            fault=None if extraction.saw_test else fault,
            warnings=tuple(extraction.warnings),
            output=extraction.usage.output,
            seconds=extraction.usage.seconds,
            peak_memory_mib=extraction.usage.peak_memory_mib,
            sealed=Sealed(
                fault=fault if extraction.saw_test else None,
                warnings=tuple(extraction.sealed_warnings),
            ),
        )
        if fitted:
            result = self._with_scores(result, extraction, fitted)
        elif not rejection:
            levels = {
                name: LevelResult(m["train"].width) for name, m in extraction.matrices.items()
            }
            result = replace(result, levels=levels)
        return with_messages(result, submission)

    def _with_scores(
        self, result: Result, extraction: Extraction, fitted: dict[str, models.Fitted]
    ) -> Result:
        scored: SplitName = "validation" if self.data.test is None else "test"
        levels = {}
        for name, fit in fitted.items():
            train = extraction.matrices[name]["train"]
            levels[name] = LevelResult(
                features=train.width,
                score=fit.scores[scored],
                validation_score=fit.scores["validation"],
                importances=models.top_importances(fit.model, train),
            )
        fits = fitted.values()
        return replace(
            result,
            levels=levels,
            signatures={
                name: column_signatures(matrices["validation"])
                for name, matrices in extraction.matrices.items()
            },
            score=scoring.mean_score(self.task.spec, [fit.scores[scored] for fit in fits]),
            validation_score=scoring.mean_score(
                self.task.spec, [f.scores["validation"] for f in fits]
            ),
            predictions={n: predictions.pack(fit.predictions[scored]) for n, fit in fitted.items()},
        )


def with_messages(result: Result, submission: Submission) -> Result:
    """The result with its fault put into words, under this submission's file name."""
    if result.sealed.fault:
        sealed = replace(result.sealed, message=submission.describe(result.sealed.fault))
        return replace(result, message=SEALED_MESSAGE, sealed=sealed)
    return replace(result, message=submission.describe(result.fault)) if result.fault else result


def with_saved_score(result: Result, submission: Submission, task: Task) -> Result:
    """Warns if a notebook shows another score. Not for the cache, which equal code shares."""
    score = result.validation_score
    warning = "" if score is None else submission.disagreement(task.name, score)
    return replace(result, warnings=(warning, *result.warnings)) if warning else result


def _judge_failure(error: Exception) -> Rejected:
    cause = str(error) or type(error).__name__
    return Rejected(Verdict.JUDGE_ERROR, f"the judge failed, through no fault of yours: {cause}")
