"""Whether the reference's lead over the baseline is more than luck."""

from collections.abc import Iterator

import numpy as np
from scipy import stats
from sklearn.model_selection import RepeatedKFold, RepeatedStratifiedKFold

from featdojo.authoring.verify.columns import joined
from featdojo.authoring.verify.findings import Finding, warning
from featdojo.authoring.verify.ladder import Rung, gain
from featdojo.errors import FeatdojoError
from featdojo.evaluator.bundled import landmark_score
from featdojo.evaluator.judge import Judge
from featdojo.tasks.splits import Splits, TaskData

SMALL_TASK = 1000  # rows in all splits together
SMALL_TEST = 200
FOLDS = 5
REPEATS = 3


def check_size(splits: Splits) -> Iterator[Finding]:
    rows = sum(map(len, splits.values()))
    if "test" in splits and (rows < SMALL_TASK or len(splits["test"]) < SMALL_TEST):
        yield warning(
            "noise",
            f"The board will be noisy: there are only {rows:,} rows, {len(splits['test']):,} of "
            "them in test, so luck decides between close entries.",
            "Use more data, or do not select a team by this task alone.",
        )


def check_margin(judge: Judge, baseline: Rung, reference: Rung) -> Iterator[Finding]:
    if sum(map(len, judge.data.splits.values())) < SMALL_TASK:
        try:
            low, high = _cross_validated_gain(judge, reference, baseline)
        except FeatdojoError as error:
            remedy = "Let the solutions work on any division of the rows, or use more data."
            yield Finding("noise", f"Cross-validation is not possible. {error}", remedy)
            return
        method = "in repeated cross-validation"
    else:
        low, high = gain(judge, reference, baseline)
        method = "on validation" if judge.data.test is None else "on test"
    if low <= 0:
        yield Finding(
            "noise",
            f"The reference does not beat the baseline by more than noise: {method}, the 95% "
            f"interval of its gain is {low:+.4f} to {high:+.4f}.",
            "Find a better reference, weaken the starter, or use more data.",
        )


def _cross_validated_gain(judge: Judge, new: Rung, old: Rung) -> tuple[float, float]:
    """The 95% interval of how much better `new` is. Each fold is judged as a task of its own."""
    task, pool = judge.task, joined(judge.data.splits.values())
    if task.spec.problem == "classification":
        rarest = int(np.unique(pool.y, return_counts=True)[1].min())
        scheme, folds = RepeatedStratifiedKFold, max(2, min(FOLDS, rarest))
    else:
        scheme, folds = RepeatedKFold, min(FOLDS, len(pool))
    gains = []
    for rows in scheme(n_splits=folds, n_repeats=REPEATS, random_state=0).split(pool.y, pool.y):
        fold = Judge(task, TaskData(pool.take(rows[0]), pool.take(rows[1])), judge.runner)
        results = dict(fold.evaluate_all([new.submission, old.submission]))
        ours = landmark_score(task, "reference", results[0])
        theirs = landmark_score(task, "baseline", results[1])
        gains.append(task.metric.merit(ours) - task.metric.merit(theirs))
    # Folds share their training rows, so they count for less than independent trials would.
    # This is the correction of Nadeau and Bengio (2003).
    error = np.std(gains, ddof=1) * np.sqrt(1 / len(gains) + 1 / (folds - 1))
    reach = stats.t.ppf(0.975, len(gains) - 1) * error
    return float(np.mean(gains) - reach), float(np.mean(gains) + reach)
