"""The judge: it turns submissions into jobs for a runner, and keeps their results.

judge ─► job ─► runner: sandbox ─► matrices ─► checks ─► fitter ─► metric ─► result
"""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass

from msgspec.structs import replace

from featdojo.evaluator import cache
from featdojo.evaluator.job import Job, Kind, Outcome
from featdojo.evaluator.result import SEALED_MESSAGE, Provenance, Result
from featdojo.evaluator.runner import Runner
from featdojo.evaluator.submission import Submission
from featdojo.evaluator.threads import in_parallel, interruptibly
from featdojo.tasks import Task
from featdojo.tasks.splits import TaskData


@dataclass(frozen=True)
class Judge:
    """Scores on `test` if `data` has it, else on `validation`. Threads may share one judge."""

    task: Task
    data: TaskData
    runner: Runner

    def evaluate(self, submission: Submission, *, afresh: bool = False) -> Result:
        """The result, from the cache unless something that matters has changed, or `afresh`."""
        return self.run(self.job(submission, afresh=afresh)).result

    def evaluate_all(
        self, submissions: Iterable[Submission], jobs: int | None = None, *, afresh: bool = False
    ) -> Iterator[tuple[int, Result]]:
        """Each submission's position and result, as they finish."""
        return self.run_all((self.job(one, afresh=afresh) for one in submissions), jobs)

    def check(self, submission: Submission) -> Result:
        """Run and validate the submission without fitting a model."""
        return self.extract(submission).result

    def extract(self, submission: Submission) -> Outcome:
        """Check it, and hand back the matrices as well."""
        return self.run(self.job(submission, "check", afresh=True))

    def explain(self, submission: Submission) -> Outcome:
        """Score on validation, and hand back the matrices and each level's model as well."""
        return self.run(self.job(submission, "explain", afresh=True))

    def job(self, submission: Submission, kind: Kind | None = None, *, afresh: bool = False) -> Job:
        kind = kind or ("run" if self.data.test is None else "submit")
        data = self.data if kind == "submit" else self.data.without_test
        return Job(kind, self.task.spec, data, submission, reads_cache=not afresh)

    def run(self, job: Job) -> Outcome:
        if job.reads_cache and (result := self.cached(job)):
            return Outcome(self._worded(job, result))
        outcome = interruptibly(self.runner.run, job)
        cache.store_result(outcome.result, scored=job.kind != "check")
        return Outcome(self._worded(job, outcome.result), outcome.extraction, outcome.fitted)

    def run_all(
        self, jobs: Iterable[Job], at_once: int | None = None
    ) -> Iterator[tuple[int, Result]]:
        """Each job's position and result, as they finish. By default all of the runner works."""
        return in_parallel(lambda job: self.run(job).result, jobs, at_once or self.runner.slots)

    def cached(self, job: Job) -> Result | None:
        for isolation in self.runner.isolations:
            if result := cache.lookup_result(job.provenance(isolation), scored=job.kind != "check"):
                return result
        return None

    def provenance(self, submission: Submission) -> Provenance:
        return self.job(submission).provenance(self.runner.isolations[0])

    def failure(self, submission: Submission, error: Exception) -> Result:
        """The judge error for a submission that could not be run."""
        job = self.job(submission)
        return self._worded(job, job.failure(self.runner.isolations[0], error))

    def _worded(self, job: Job, result: Result) -> Result:
        """Add what depends on the file's name or saved outputs. Equal code shares the rest."""
        submission = job.submission
        if result.sealed.fault:
            sealed = replace(result.sealed, message=submission.describe(result.sealed.fault))
            return replace(result, message=SEALED_MESSAGE, sealed=sealed)
        if result.fault:
            return replace(result, message=submission.describe(result.fault))
        if result.validation_score is None or job.data.published:
            return result
        warning = submission.disagreement(
            self.task.name, self.task.metric.text(result.validation_score)
        )
        return replace(result, warnings=(warning, *result.warnings)) if warning else result
