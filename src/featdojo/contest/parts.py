"""Dividing a test split into a public and a private part, which share nothing."""

import numpy as np

from featdojo.errors import FeatdojoError
from featdojo.tasks import Task
from featdojo.tasks.storage import Array, Split

MAX_SHARE_ERROR = 0.2
DEALS = 300
QUANTILES = 4  # of a regression target, which stand in for classes


def public_rows(task: Task, test: Split, share: float, rng: np.random.Generator) -> Array:
    """A mask. Rows of one group, or of one time, are all public or all private."""
    labels = np.unique(test.y, axis=0, return_inverse=True)[1].reshape(-1)
    if test.groups is not None:
        strata = labels if task.spec.classes else labels * QUANTILES // (labels.max() + 1)
        blocks = np.unique(test.groups, return_inverse=True)[1]
        public, how = _by_group(blocks, labels, strata, share, rng), "by whole groups"
    elif test.times is not None:
        blocks = np.unique(test.times, return_inverse=True)[1]
        public, how = _by_time(blocks, labels, share), "into an earlier and a later part"
    else:
        public, how = _stratified(test.y, share, rng), "in two"
    cannot = f"The test split of {task.name} cannot be divided {how}"
    if not _can_be_scored(labels, public):
        raise FeatdojoError(
            f"{cannot}: it is too small for each part to hold two different labels. Make the task "
            "again, with more data or a larger test split (--shares)."
        )
    if abs(public.mean() - share) > MAX_SHARE_ERROR:
        raise FeatdojoError(
            f"{cannot} so that {share:.0%} of it is public: the nearest is {public.mean():.0%}. "
            "Give another --public-share, or make the task again with a larger test split."
        )
    return public


def _can_be_scored(labels: Array, public: Array) -> bool:
    return all(rows.any() and np.ptp(labels[rows]) for rows in (public, ~public))


def _stratified(y: Array, share: float, rng: np.random.Generator) -> Array:
    """At random, `share` of each class, or of each stretch of a regression target."""
    order = np.lexsort([rng.random(len(y)), y.reshape(len(y), -1)[:, 0]])
    mask = np.empty(len(y), bool)
    mask[order] = np.diff(np.floor(np.arange(len(y) + 1) * share + rng.random())) > 0
    return mask


def _by_time(times: Array, labels: Array, share: float) -> Array:
    """The cut nearest to `share` that leaves two different labels on each side, if there is one."""
    order = np.argsort(times, kind="stable")
    changes = np.flatnonzero(np.diff(labels[order])) + 1
    cuts = np.cumsum(np.bincount(times))  # the rows up to each time
    is_fit = (cuts > changes.min(initial=len(times))) & (cuts < changes.max(initial=0))
    return np.asarray(times <= np.argmin(np.abs(cuts / len(times) - share) + ~is_fit))


def _by_group(
    groups: Array, labels: Array, strata: Array, share: float, rng: np.random.Generator
) -> Array:
    """Of some random deals of the groups, the one that is nearest to `share` in each stratum."""
    sizes, totals = np.bincount(groups), np.bincount(strata)

    def deal() -> Array:
        order, is_public = rng.permutation(len(sizes)), np.zeros(len(sizes), bool)
        count = 1 + np.argmin(np.abs(np.cumsum(sizes[order])[:-1] / len(groups) - share))
        is_public[order[:count]] = True
        return is_public[groups]

    def unevenness(public: Array) -> tuple[bool, bool, int, float]:
        taken = np.bincount(strata, public)[totals > 0] / totals[totals > 0]
        return (
            not _can_be_scored(labels, public),
            abs(public.mean() - share) > MAX_SHARE_ERROR,
            int(np.isin(taken, (0, 1)).sum()),
            abs(public.mean() - share) + np.abs(taken - share).mean(),
        )

    if len(sizes) < 2:
        return np.ones(len(groups), bool)
    deals = int(np.clip(20_000_000 // len(groups), 10, DEALS))
    return min((deal() for _ in range(deals)), key=unevenness)
