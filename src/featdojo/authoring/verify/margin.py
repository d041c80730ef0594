"""Whether the reference's lead over the baseline is more than luck."""

from collections.abc import Iterator

import numpy as np
from scipy import stats
from sklearn.model_selection import GroupKFold, KFold, StratifiedGroupKFold, StratifiedKFold

from featdojo.authoring.verify.columns import joined
from featdojo.authoring.verify.findings import Finding, warning
from featdojo.authoring.verify.ladder import Rung, gain
from featdojo.errors import FeatdojoError
from featdojo.evaluator.bundled import landmark_score
from featdojo.evaluator.judge import Judge
from featdojo.evaluator.uncertainty import Interval
from featdojo.tasks import Task
from featdojo.tasks.splits import Splits, TaskData
from featdojo.tasks.storage import Array, Split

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
    # Folds of rows that are in order of time would train on the future.
    if sum(map(len, judge.data.splits.values())) < SMALL_TASK and judge.data.scored.times is None:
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
        text = judge.task.metric.text
        yield Finding(
            "noise",
            f"The reference does not beat the baseline by more than noise: {method}, the 95% "
            f"interval of its gain is {text(low, '+')} to {text(high, '+')}.",
            "Find a better reference, weaken the starter, or use more data.",
        )


def _cross_validated_gain(judge: Judge, new: Rung, old: Rung) -> Interval:
    """How much better `new` is. Each fold is judged as a task of its own."""
    task, pool = judge.task, joined(judge.data.splits.values())
    folds, gains = _folds(task, pool), []
    for train, held_out in folds:
        fold = Judge(task, TaskData(pool.take(train), pool.take(held_out)), judge.runner)
        results = dict(fold.evaluate_all([new.submission, old.submission]))
        ours = landmark_score(task, "reference", results[0])
        theirs = landmark_score(task, "baseline", results[1])
        gains.append(task.metric.merit(ours) - task.metric.merit(theirs))
    # Folds share their training rows, so they count for less than independent trials would.
    # This is the correction of Nadeau and Bengio (2003).
    error = np.std(gains, ddof=1) * np.sqrt(1 / len(gains) + 1 / (len(folds) / REPEATS - 1))
    reach = stats.t.ppf(0.975, len(gains) - 1) * error
    return Interval(float(np.mean(gains) - reach), float(np.mean(gains) + reach))


def _folds(task: Task, pool: Split) -> list[tuple[Array, Array]]:
    """The rows to train on and those held out. No group is in both."""
    units = np.arange(len(pool)) if pool.groups is None else pool.groups
    if task.spec.problem == "classification":
        scheme = StratifiedKFold if pool.groups is None else StratifiedGroupKFold
        most = min(len(np.unique(units[pool.y == label])) for label in np.unique(pool.y))
    else:
        scheme, most = KFold if pool.groups is None else GroupKFold, len(np.unique(units))
    splitter = scheme(max(2, min(FOLDS, most)), shuffle=True, random_state=np.random.RandomState(0))
    return [fold for _ in range(REPEATS) for fold in splitter.split(pool.y, pool.y, pool.groups)]
