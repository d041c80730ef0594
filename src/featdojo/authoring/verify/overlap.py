"""The same sample in two splits, told apart from rows that are equal by chance.

Equal rows are natural where columns take few values. They are copies if they hold too much detail
for chance, or if splits share far more rows than the repeats within a split suggest.
"""

from collections.abc import Iterator
from itertools import combinations

import numpy as np
import pandas as pd

from featdojo.authoring.columns import RawColumns
from featdojo.authoring.verify.columns import joined
from featdojo.authoring.verify.findings import Finding, warning
from featdojo.tasks.splits import Splits
from featdojo.tasks.storage import Array

CHANCE = 1e-3  # of any two rows in the task agreeing in this much detail
STANDARD_ERRORS = 4
COMPARED_COLUMNS = 64
COMPARED_ROWS = 5000
CONFIRMATIONS = 20  # repeated values, before one column is believed to follow from another


def check_overlap(splits: Splits) -> Iterator[Finding]:
    columns = RawColumns(joined(splits.values()))
    kinds = pd.factorize(columns.row_hashes())[0]  # equal rows are of one kind
    ends = np.cumsum([len(split) for split in splits.values()])
    by_split = dict(zip(splits, np.split(kinds, ends[:-1]), strict=True))
    shared = {(a, b): np.isin(by_split[b], by_split[a]) for a, b in combinations(splits, 2)}
    if not any(rows.any() for rows in shared.values()):
        return
    detailed = _too_detailed_for_chance(columns, kinds)
    natural = []
    for (first, second), rows in shared.items():
        in_excess = _in_excess(by_split[first], rows)
        copies = rows if in_excess else rows & detailed[by_split[second]]
        if copies.any():
            row = int(copies.argmax())
            twin = int((by_split[first] == by_split[second][row]).argmax())
            yield Finding(
                "overlap",
                f"{copies.sum():,} of the {len(rows):,} samples of {second} are also in {first}, "
                f"such as row {twin} of {first}. That is more than chance explains.",
                "Remove repeated rows before splitting. A generator must draw each split from the "
                "`rng` that it is given.",
            )
        elif rows.any():
            natural.append(f"{rows.sum():,} of {len(rows):,} rows of {second} are also in {first}")
    if natural:
        yield warning(
            "overlap",
            f"{'; '.join(natural)}. The columns take few values, so chance can explain that.",
            "If equal rows are in fact one sample recorded twice, remove them before splitting.",
        )


def _in_excess(kinds: Array, found: Array) -> bool:
    """A new row should be found in a split about as often as the split's own rows have a twin."""
    twinned = np.bincount(kinds)[kinds] > 1
    rate = (twinned.sum() + found.sum()) / (len(twinned) + len(found))
    variance = 2 * rate * (1 - rate) * (1 / len(twinned) + 1 / len(found))  # twins come in twos
    return bool(found.mean() - twinned.mean() > STANDARD_ERRORS * np.sqrt(variance))


def _too_detailed_for_chance(columns: RawColumns, kinds: Array) -> Array:
    """For each kind of row: would independent columns next to never produce it twice?"""
    _, examples, repeats = np.unique(kinds, return_index=True, return_counts=True)
    if np.median(repeats) > 2:  # repeats are the rule, however many columns describe each kind
        return np.zeros(len(repeats), bool)
    rows, log_chance = len(kinds), np.zeros(len(repeats))
    redundant = _redundant(RawColumns(columns.split.take(examples[:COMPARED_ROWS])))
    for position in sorted(set(range(len(columns))) - redundant):
        values = pd.factorize(columns.series(position).iloc[examples], use_na_sentinel=False)[0]
        in_other_kinds = np.bincount(values, repeats)[values] - repeats
        # A value that no other kind has is as likely as two kinds are to agree, if not less.
        agreement = (np.bincount(values)[values] - 1).mean() / len(values)
        unseen = np.clip(agreement, 1 / rows**2, 1 / rows)
        log_chance += np.log(np.where(in_other_kinds > 0, in_other_kinds / rows, unseen))
    return np.asarray(log_chance < np.log(CHANCE / rows**2))


def _redundant(columns: RawColumns) -> set[int]:
    """Columns that follow from another, as a price from a product. The rows must all differ."""
    codes = {
        position: pd.factorize(columns.series(position), use_na_sentinel=False)[0]
        for position in range(min(len(columns), COMPARED_COLUMNS))
    }
    causes: list[tuple[Array, Array]] = []
    redundant = set()
    for position, values in sorted(codes.items(), key=lambda item: -item[1].max()):
        if any(np.array_equal(values[firsts][cause], values) for cause, firsts in causes):
            redundant.add(position)
        elif len(values) - (values.max() + 1) >= CONFIRMATIONS:
            causes.append((values, np.unique(values, return_index=True)[1]))
    return redundant
