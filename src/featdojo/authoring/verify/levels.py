"""Whether scikit-learn accepts each level, and the limits let it be trained."""

import warnings
from collections.abc import Iterator

import numpy as np

from featdojo.authoring.verify.columns import sampled
from featdojo.authoring.verify.findings import Finding
from featdojo.evaluator.models import make_estimator
from featdojo.evaluator.scoring import labels
from featdojo.tasks import Level, Task
from featdojo.tasks.estimators import parameter_faults
from featdojo.tasks.splits import Splits

TRIAL_ROWS = 1000


def check_parameters(task: Task) -> Iterator[Finding]:
    for level in task.levels:
        yield from (_wrong(level, f) for f in parameter_faults(level.estimator, level.params))


def check_fits(task: Task, splits: Splits) -> Iterator[Finding]:
    """Parameters that are wrong only together, or for these labels. A fit on noise shows them."""
    if "train" not in splits:
        return
    y = sampled(task, splits["train"], TRIAL_ROWS).y
    noise = np.random.default_rng(0).random((len(y), 1))
    for level in task.levels:
        if any(parameter_faults(level.estimator, level.params)):
            continue
        try:
            with warnings.catch_warnings(action="ignore"):
                make_estimator(level).fit(noise, labels(task.spec, level, y)).predict(noise[:1])
        except (ValueError, TypeError) as error:
            yield _wrong(level, str(error))


def check_rows(task: Task, splits: Splits) -> Iterator[Finding]:
    rows, limit = len(splits["train"]), task.limits.rows
    if limit and limit < rows and not task.spec.allow_resample:
        yield Finding(
            "limits",
            f"The model may be trained on {limit:,} rows, but train has {rows:,} and a submission "
            "cannot leave any out.",
            "Write `allow_resample = true` in task.toml, or raise `rows` under [limits].",
        )


def _wrong(level: Level, cause: str) -> Finding:
    remedy = "Correct its `params` in task.toml."
    return Finding("solutions", f'Level "{level.name}" is wrong: {cause}', remedy)
