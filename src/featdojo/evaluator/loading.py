"""Getting a submission into a fresh child, ready to compute features."""

from typing import Any

from featdojo.evaluator.job import Job
from featdojo.evaluator.notebook.listing import SKIP
from featdojo.evaluator.sandbox.run import Reply, Run
from featdojo.evaluator.submission import LiveSubmission
from featdojo.evaluator.verdict import Rejected, Verdict
from featdojo.text import one_line, printable

HOW_TO_SKIP = (
    f"The judge runs every cell. If your features do not need this one, put `# {SKIP}` on a line "
    f"of its own in it, or give it the tag `{SKIP}`."
)


def load(run: Run, job: Job, warnings: list[str], skipped: list[str]) -> Reply:
    """Run the submission's code and its `fit`. Returns the reply to the latter."""
    submission, train = job.submission, job.data.train
    if isinstance(submission, LiveSubmission):
        data = _own_data(run, job) if submission.uses_task else {}
        run.call("unpickle", submission.text, submission.pickled, data)
    elif submission.is_notebook:
        try:
            reply = run.call("run_cells", submission.code, submission.entry, _own_data(run, job))
        except Rejected as rejection:
            if rejection.verdict not in (Verdict.INVALID, Verdict.JUDGE_ERROR):
                rejection.reason += f"\n{HOW_TO_SKIP}"
            raise
        warnings += map(printable, reply.warnings)
        skipped += map(one_line, reply.skipped)
    else:
        run.call("load", submission.code, submission.entry)
    needs_inputs = run.call("prepare").flag
    labels = train.y if job.spec.fit_sees_labels else None
    return run.call("fit", run.hand_over(train) if needs_inputs else None, labels)


def _own_data(run: Run, job: Job) -> dict[str, Any]:
    """What the contestant holds, without the labels that a script would not get."""
    public = job.data.public
    data = {"X_train": run.hand_over(public.train), "X_val": run.hand_over(public.validation)}
    return data | ({"y_train": public.train.y} if job.spec.fit_sees_labels else {})
