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

ROW_ORDER = (
    "The notebook counts on the order of your own training or validation rows, as one does that "
    "brings their labels along. So it was judged with those rows in another order.\n"
    "Choose rows by their values, and not by their numbers."
)

_reordered: weakref.WeakKeyDictionary[Split, TaskData] = weakref.WeakKeyDictionary()


def settled(job: Job, result: Result, run: Callable[[Job], Result]) -> Result:
    """The result that counts, given the first."""
    if result.sealed.fault and result.verdict.is_repeatable:
        return _unsealed(job, result, run)
    if result.ok and job.submission.is_notebook and job.data.test and job.data.published:
        return _without_row_order(job, result, run)
    return result


def _unsealed(job: Job, result: Result, run: Callable[[Job], Result]) -> Result:
    """A fault that shows without the test split too may be told to the contestant."""
    again = run(dataclasses.replace(job, kind="check", data=job.data.without_test))
    return (
        replace(again, provenance=result.provenance) if again.verdict is result.verdict else result
    )


def _without_row_order(job: Job, result: Result, run: Callable[[Job], Result]) -> Result:
    """A notebook reads its author's own inputs, whose labels the author knows by position."""
    test, public = job.data.scored, job.data.public
    if test not in _reordered:
        rng = np.random.default_rng(int(test.digest, 16))
        train, validation = (s.take(rng.permutation(len(s))) for s in public.splits.values())
        _reordered[test] = TaskData(train, validation)
    data = dataclasses.replace(job.data, published=_reordered[test])
    again = run(dataclasses.replace(job, data=data, reads_cache=job.writes_cache))
    if again.ok and not _is_clearly_worse(job, again, result):
        return result
    if not again.verdict.is_repeatable:
        return replace(again, provenance=result.provenance)
    sealed = Sealed(again.sealed.fault, warnings=(*again.sealed.warnings, ROW_ORDER))
    warnings = (*again.warnings, ROW_ORDER)
    return replace(again, provenance=result.provenance, warnings=warnings, sealed=sealed)


def _is_clearly_worse(job: Job, new: Result, old: Result) -> bool:
    test = job.data.scored
    if new.predictions == old.predictions:
        return False
    uncertainty = Uncertainty(job.spec, test.y, test.groups)
    change = uncertainty.difference(unpacked(new.predictions), unpacked(old.predictions))
    return change.excludes_zero and METRICS[job.spec.metric].merit(change.low) < 0
