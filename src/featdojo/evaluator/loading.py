"""Getting a submission into a fresh child, ready to compute features."""

from featdojo.evaluator.job import Job
from featdojo.evaluator.sandbox.run import Run


def load(run: Run, job: Job) -> bool:
    """Run the submission's code and its `fit`. Returns whether `features` asks for `level`."""
    train = job.data.train
    needs_inputs = run.call("load", job.submission.code, job.submission.entry).flag
    labels = train.y if job.spec.fit_sees_labels else None
    return run.call("fit", run.hand_over(train) if needs_inputs else None, labels).flag
