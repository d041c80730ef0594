"""The two cases in which an entry that was handed the test split is run a second time."""

import dataclasses
import weakref
from collections.abc import Callable

import numpy as np
from msgspec.structs import replace

from featdojo.evaluator.job import Job
from featdojo.evaluator.result import Result, Sealed
from featdojo.evaluator.uncertainty import Uncertainty, unpacked
from featdojo.tasks.metrics import METRICS
from featdojo.tasks.splits import TaskData
from featdojo.tasks.storage import Split

ROUNDS = 4  # code that only happens to depend on the order passes one at most one time in four
STRETCHES = 20  # of a regression target, which stand in for classes
KNOWS_LABELS = (
    "The notebook's score rests on knowing the labels of its own rows by their position. So it "
    "was judged with those rows in another order."
)

_shuffles: weakref.WeakKeyDictionary[Split, TaskData] = weakref.WeakKeyDictionary()


def settled(job: Job, result: Result, run: Callable[[Job], Result]) -> Result:
    """The result that counts, given the first."""
    if result.sealed.fault and result.verdict.is_repeatable:
        return _unsealed(job, result, run)
    if result.ok and job.submission.is_notebook and job.data.test and job.data.published:
        return _without_known_labels(job, result, run)
    return result


def _unsealed(job: Job, result: Result, run: Callable[[Job], Result]) -> Result:
    """A fault that shows without the test split too may be told to the contestant."""
    again = run(dataclasses.replace(job, kind="check", data=job.data.without_test))
    return (
        replace(again, provenance=result.provenance) if again.verdict is result.verdict else result
    )


def _without_known_labels(job: Job, result: Result, run: Callable[[Job], Result]) -> Result:
    """A notebook reads its author's own inputs, and may bring their labels along.

    If so, it does worse when those rows are shuffled, and no worse when each label stays in place.
    Clustering depends on the order too, but cannot tell those two shuffles apart.
    """
    test, public = job.data.scored, job.data.public
    if test not in _shuffles:  # most notebooks need only this one
        _shuffles[test] = _shuffled(job, public, 0)

    def with_own(data: TaskData) -> Result:
        data = dataclasses.replace(job.data, published=data)
        return run(dataclasses.replace(job, data=data, reads_cache=job.writes_cache))

    for turn in range(ROUNDS):
        lost = with_own(_shuffled(job, public, turn) if turn else _shuffles[test])
        if not (lost.ok and _is_clearly_worse(job, lost, result)):
            return result
        kept = with_own(_shuffled(job, public, turn, keep_labels=True))
        if not kept.ok or _is_clearly_worse(job, kept, result):
            return result
    sealed = Sealed(warnings=(*lost.sealed.warnings, KNOWS_LABELS))
    warnings = (*lost.warnings, KNOWS_LABELS)
    return replace(lost, provenance=result.provenance, warnings=warnings, sealed=sealed)


def _shuffled(job: Job, public: TaskData, turn: int, *, keep_labels: bool = False) -> TaskData:
    rng = np.random.default_rng([int(job.data.scored.digest, 16), turn, keep_labels])

    def shuffle(split: Split) -> Split:
        y, rows = split.y.reshape(len(split), -1)[:, 0], np.empty(len(split), int)
        kinds = y if job.spec.classes else y.argsort().argsort() * STRETCHES // len(y)
        kinds = kinds * keep_labels
        rows[np.argsort(kinds, kind="stable")] = np.lexsort([rng.random(len(y)), kinds])
        return split.take(rows)

    return TaskData(shuffle(public.train), shuffle(public.validation))


def _is_clearly_worse(job: Job, new: Result, old: Result) -> bool:
    test = job.data.scored
    if new.predictions == old.predictions:
        return False
    uncertainty = Uncertainty(job.spec, test.y, test.groups)
    change = uncertainty.difference(unpacked(new.predictions), unpacked(old.predictions))
    return change.excludes_zero and METRICS[job.spec.metric].merit(change.low) < 0
