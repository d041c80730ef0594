"""Dividing samples into train, validation and test."""

import secrets
from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace

import numpy as np
import pandas as pd

from featdojo.authoring.columns import RawColumns
from featdojo.authoring.neighbours import neighbours_are_alike
from featdojo.authoring.request import Remarks, Request, counted, quoted, some
from featdojo.authoring.target import Target
from featdojo.errors import FeatdojoError
from featdojo.tasks.splits import SplitName, Splits
from featdojo.tasks.storage import Array, Split

NAMES: tuple[SplitName, ...] = ("train", "validation", "test")
MIN_ROWS = 6
GROUP_TRIES = 200
FEW_COPIES = 0.25  # with more repeated rows than this share, repeats are the nature of the data


def divide(
    parts: Splits, order: Array | None, target: Target, request: Request, remarks: Remarks
) -> tuple[Splits, str]:
    """All three splits, and in words how they came about."""
    # The seed is stored nowhere: with it, the public rows would tell which rows are hidden.
    rng = np.random.default_rng(secrets.randbits(128) if request.seed is None else request.seed)
    if "train" not in parts:
        raise FeatdojoError('No row is marked "train" in the split column.')
    if len(parts) == 1:
        splits, how = _divide_all(parts["train"], order, target, request, rng, remarks)
    elif len(parts) == 2:
        splits, how = _complete(parts, target, request.shares, rng)
    else:
        splits, how = parts, "as in the file"
    splits = {name: splits[name] for name in NAMES}
    _check(splits, target, how, remarks)
    return splits, how


def _divide_all(
    whole: Split,
    order: Array | None,
    target: Target,
    request: Request,
    rng: np.random.Generator,
    remarks: Remarks,
) -> tuple[Splits, str]:
    if len(whole) < MIN_ROWS:
        raise FeatdojoError(f"{counted(len(whole), 'row')} cannot fill three splits.")
    if order is None:
        rows = _at_random(whole, target, request.shares, rng)
        how = "at random, with each class in proportion" if target.classes else "at random"
        if neighbours_are_alike(whole, bool(target.classes)):
            remarks.warnings.append(
                "Neighbouring rows are much alike, as in a recording over time. A random split "
                "then leaks: each test row has a near twin in train, and scores flatter. "
                "Split with --time COLUMN or --group COLUMN instead."
            )
    elif order.max() < 2:
        raise FeatdojoError(
            f"Column {quoted(request.time or request.group)} has fewer than three different "
            "values, and each split needs its own."
        )
    elif request.time is not None:
        places = _in_runs(np.bincount(order), request.shares)[order]
        rows = _rows_by_place(places, np.argsort(order, kind="stable"))
        how = f"by the time in {quoted(request.time)}, earliest first"
        whole = replace(whole, times=order)
    else:
        places = _by_group(order, _strata(whole, target), request.shares, rng)
        rows = _rows_by_place(places, rng.permutation(len(whole)))
        how = f"at random, with each {quoted(request.group)} in one split only"
        whole = replace(whole, groups=order)
    with ThreadPoolExecutor() as pool:
        return dict(zip(NAMES, pool.map(whole.take, rows), strict=True)), how


def _complete(
    parts: Splits, target: Target, shares: Sequence[int], rng: np.random.Generator
) -> tuple[Splits, str]:
    """Validation comes out of train, or test out of validation: what was held out stays so."""
    at = 0 if "test" in parts else 1
    source, lacking = NAMES[at : at + 2]
    kept, taken = map(np.sort, _at_random(parts[source], target, shares[at : at + 2], rng)[:2])
    splits = {**parts, source: parts[source].take(kept), lacking: parts[source].take(taken)}
    return splits, f"as in the file, with {lacking} drawn at random from {source}"


def _strata(whole: Split, target: Target) -> Array:
    return whole.y.astype(np.int16) if target.classes else np.zeros(len(whole), np.int16)


def _at_random(
    whole: Split, target: Target, shares: Sequence[int], rng: np.random.Generator
) -> list[Array]:
    """Each split's rows. They are shuffled, since a file may be sorted by its labels."""
    original, strata = _originals(whole), _strata(whole, target)
    drawn = np.flatnonzero(original == np.arange(len(whole)))
    strata, choices = strata[drawn], np.arange(len(shares), dtype=np.int8)
    deals = [rng.permutation(choices.repeat(_sizes(n, shares))) for n in np.bincount(strata)]
    places = np.zeros(len(whole), np.int8)
    places[drawn[np.argsort(strata, kind="stable")]] = np.concatenate(deals)
    return _rows_by_place(places[original], rng.permutation(len(whole)))


def _sizes(count: int, shares: Sequence[int]) -> list[int]:
    """Train is served first, and then each split gets at least one."""
    if count < len(shares):
        return [int(place < count) for place in range(len(shares))]
    sizes = [max(1, round(count * share / sum(shares))) for share in shares]
    sizes[int(np.argmax(sizes))] += count - sum(sizes)
    return sizes


def _originals(whole: Split) -> Array:
    """For each row the first one with the same inputs, whose split it must share."""
    originals, hashes = np.arange(len(whole)), RawColumns(whole).row_hashes()
    ordered = np.sort(hashes)
    repeated = ordered[1:][ordered[1:] == ordered[:-1]]
    if 0 < len(repeated) <= FEW_COPIES * len(whole):
        rows = np.flatnonzero(pd.Index(hashes).isin(repeated))
        _, first, codes = np.unique(hashes[rows], return_index=True, return_inverse=True)
        originals[rows] = rows[first][codes]
    return originals


def _rows_by_place(places: Array, order: Array) -> list[Array]:
    ordered = places[order]
    return [order[ordered == place] for place in range(len(NAMES))]


def _in_runs(sizes: Array, shares: Sequence[int]) -> Array:
    """A split for each of these blocks of rows, in order, cutting nearest to the shares."""
    middles = (np.cumsum(sizes) - sizes / 2) / sizes.sum()
    first, second = np.searchsorted(middles, np.cumsum(shares)[:2] / sum(shares))
    first = np.clip(first, 1, len(sizes) - 2)
    second = np.clip(second, first + 1, len(sizes) - 1)
    return np.repeat([0, 1, 2], [first, second - first, len(sizes) - second])


def _by_group(
    groups: Array, strata: Array, shares: Sequence[int], rng: np.random.Generator
) -> Array:
    """Of some random deals of the groups, the one that spreads the classes best."""
    sizes, width = np.bincount(groups), int(strata.max()) + 1
    cells, counts = np.unique(groups * width + strata, return_counts=True)
    wanted = np.array(shares)[:, None] / sum(shares)

    def deal() -> Array:
        order, places = rng.permutation(len(sizes)), np.empty(len(sizes), int)
        places[order] = _in_runs(sizes[order], shares)
        return places

    def unevenness(places: Array) -> tuple[int, float]:
        at = places[cells // width] * width + cells % width
        table = np.bincount(at, counts, 3 * width).reshape(3, width)
        # Near misses count as ties, or a few groups would always be dealt the same way.
        return int((table == 0).sum()), round(np.abs(table / table.sum(axis=0) - wanted).max(), 1)

    tries = int(np.clip(1_000_000 // len(cells), 1, GROUP_TRIES))
    places: Array = min((deal() for _ in range(tries)), key=unevenness)[groups]
    return places


def _check(splits: Splits, target: Target, how: str, remarks: Remarks) -> None:
    for name, split in splits.items():
        if not len(split):
            raise FeatdojoError(f"There are too few rows: none is left for the {name} split.")
        if not target.classes:
            continue
        counts = np.bincount(split.y.astype(int), minlength=len(target.classes))
        absent = [label for label, count in zip(target.classes, counts, strict=True) if not count]
        finding = f"Split {how}, {name} has no sample of {some(absent)}."
        if np.count_nonzero(counts) < 2:
            raise FeatdojoError(
                f"{finding} It would hold a single class, and a score needs two. Add rows of the "
                "other classes, or split another way."
            )
        if absent:
            remarks.warnings.append(f"{finding} Add rows of rare classes, or merge them.")
