"""A target that is an exact sum of raw columns, with or without weights.

Enough columns can imitate anything on the rows that they were fitted to, so a formula counts only
if it also holds on rows that played no part in finding it.
"""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from featdojo.authoring.columns import RawColumns
from featdojo.authoring.verify.columns import joined, sampled, targets
from featdojo.authoring.verify.findings import Finding
from featdojo.authoring.verify.giveaways import how_to_mend
from featdojo.tasks import Task
from featdojo.tasks.splits import Splits
from featdojo.tasks.storage import Array

TOLERANCE = 1e-3  # of the target's standard deviation: room for rounded totals
DUST = 1e-6
RIDGE = 1e-10  # just enough to cope with constant and repeated columns
MAX_ROWS = 3000
MAX_CELLS = 10_000_000
MIN_ROWS = 5  # to hold out, and to spare in a fit
MAX_GREEDY_TERMS = 24
MAX_DENSE_TERMS = 1000
MAX_SHOWN = 8


@dataclass(frozen=True)
class Formula:
    terms: Array  # positions of columns
    weights: Array
    constant: float

    def errors(self, X: Array, y: Array) -> Array:
        """NaN in the rows where a term is missing."""
        return np.asarray(y - self.constant - X[:, self.terms] @ self.weights)


def check_sums(task: Task, splits: Splits, reported: set[str]) -> Iterator[Finding]:
    """`reported` are columns that are already known to give the target away on their own."""
    width = max(1, len(RawColumns(next(iter(splits.values())))))
    rows = int(np.clip(MAX_CELLS // width, 200, MAX_ROWS))
    pool = sampled(task, joined(sampled(task, split, rows) for split in splits.values()), rows)
    columns = RawColumns(pool)
    positions, X = columns.numbers()
    names = [columns.name(position) for position in positions]
    for target, y in targets(task, pool.y.astype(np.float64)):
        usable = np.flatnonzero([name not in reported for name in names])
        while found := _exact_formula(X[:, usable], y):
            formula, checked = found
            terms = [names[index] for index in usable[formula.terms]]
            if not set(terms) <= set(task.spec.intended_giveaways):
                yield Finding(
                    "sum",
                    f"Columns add up to {target}: it is {_spelled(formula, terms, y)} "
                    f"in the {checked:,} held-out rows tried.",
                    how_to_mend(terms),
                    columns=tuple(terms),
                )
                break
            usable = np.delete(usable, formula.terms)


def _exact_formula(X: Array, y: Array) -> tuple[Formula, int] | None:
    """A formula, and the number of held-out rows in which it holds."""
    held_out = np.arange(len(y)) % 4 == 0
    fit_X, fit_y = X[~held_out], y[~held_out]
    if not X.size or np.ptp(fit_y) == 0:
        return None
    for search in (_few_terms, _all_terms):
        if (formula := search(fit_X, fit_y)) and (formula := _pruned(formula, fit_X, fit_y)):
            errors = formula.errors(X[held_out], y[held_out])
            known = ~np.isnan(errors)
            if known.sum() >= MIN_ROWS and _rms(errors) < TOLERANCE * y[held_out][known].std():
                return formula, int(known.sum())
    return None


def _few_terms(X: Array, y: Array) -> Formula | None:
    """Keep adding the column most like the remaining error. Columns may outnumber rows."""
    scaled = _standardised(X)
    terms: list[int] = []
    formula, errors = None, y - y.mean()
    while len(terms) < min(MAX_GREEDY_TERMS, X.shape[1]) and _rms(errors) > DUST * y.std():
        likeness = np.abs(np.nan_to_num(errors) @ scaled)
        likeness[terms] = -1
        terms.append(int(likeness.argmax()))
        if not (wider := _fit(X, y, np.sort(terms))):
            break
        formula, errors = wider, wider.errors(X, y)
    return formula


def _all_terms(X: Array, y: Array) -> Formula | None:
    terms = np.flatnonzero(np.isnan(X).mean(axis=0) < 0.5)
    return _fit(X, y, terms) if len(terms) <= MAX_DENSE_TERMS else None


def _pruned(formula: Formula, X: Array, y: Array) -> Formula | None:
    """Without the terms that add nothing. None if the formula is not even exact on these rows."""
    error = _rms(formula.errors(X, y))
    if error > TOLERANCE * y.std():
        return None
    shares = np.abs(formula.weights) * np.nanstd(X[:, formula.terms], axis=0)
    needed = shares > max(error, DUST * y.std())
    if needed.all():
        return formula
    smaller = _fit(X, y, formula.terms[needed])
    return smaller and _pruned(smaller, X, y)


def _fit(X: Array, y: Array, terms: Array) -> Formula | None:
    """Least squares on the rows in which no term is missing."""
    complete = ~np.isnan(X[:, terms]).any(axis=1)
    if not 0 < len(terms) <= complete.sum() - MIN_ROWS:
        return None
    X, y = X[:, terms][complete], y[complete]
    centre, scale = X.mean(axis=0), X.std(axis=0)
    scale[scale == 0] = 1
    scaled = (X - centre) / scale
    gram = scaled.T @ scaled + RIDGE * len(y) * np.eye(len(terms))
    weights = np.linalg.solve(gram, scaled.T @ (y - y.mean())) / scale
    return Formula(terms, weights, float(y.mean() - centre @ weights))


def _standardised(X: Array) -> Array:
    """Each column with mean 0 and length 1, and 0 in its gaps."""
    known = ~np.isnan(X)
    means = np.nansum(X, axis=0) / np.maximum(known.sum(axis=0), 1)
    centred = np.where(known, X - means, 0)
    lengths = np.linalg.norm(centred, axis=0)
    return np.asarray(centred / np.where(lengths > 0, lengths, 1))


def _rms(errors: Array) -> float:
    return float(np.sqrt(np.nanmean(errors**2)))


def _spelled(formula: Formula, names: list[str], y: Array) -> str:
    parts = []
    for name, weight in zip(names[:MAX_SHOWN], formula.weights, strict=False):
        factor = "" if abs(abs(weight) - 1) < TOLERANCE else f"{abs(weight):.4g} * "
        parts.append(f'{"-" if weight < 0 else "+"} {factor}"{name}"')
    if len(names) > MAX_SHOWN:
        parts.append(f"+ {len(names) - MAX_SHOWN:,} more columns")
    if abs(formula.constant) > TOLERANCE * y.std():
        parts.append(f"{'-' if formula.constant < 0 else '+'} {abs(formula.constant):.6g}")
    return " ".join(parts).removeprefix("+ ")
