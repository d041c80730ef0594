"""Intervals: what the board could look like on other test samples.

Every line is scored on the same resamples of the test split, so the luck that two entries share
drops out of their difference. docs/reference/boards.md has the method.
"""

import zlib
from collections.abc import Iterator, Sequence
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from featdojo.evaluator.result import Result
from featdojo.evaluator.uncertainty import RESAMPLES, Predictions, Uncertainty, unpacked
from featdojo.leaderboard.standings import BASELINE, Board, Noise, Season, Standing, TaskResults
from featdojo.tasks.metrics import Z_95, middle
from featdojo.tasks.points import points_between
from featdojo.tasks.storage import Array

BLOCK_CELLS = 1 << 23  # work goes in blocks, so that memory does not grow with the square


class _Resampled(NamedTuple):
    """In one task, by line and resample. Both are 0 where a line has no score."""

    scores: Array
    points: Array


def with_intervals(board: Board, select: int | None = None) -> Board:
    """The board with each scored line's `noise`, and its chance of being in the top `select`."""
    scored = [line for line in board.lines if line.merit is not None]
    season = board.season or Season(("",) * len(board.tasks), {"": 1.0})
    by_round, spreads = np.zeros((len(season.weights), len(scored), RESAMPLES)), []
    for at, (part, name) in enumerate(zip(board.tasks, season.rounds, strict=True)):
        scores, points = _resample(part, at, scored)
        by_round[list(season.weights).index(name)] += season.weights[name] * points
        spreads.append(scores.std(axis=1))
    if board.single:
        merits = board.single.metric.merits(scores)
        ends = _score_intervals(board.single, scored, scores)
    else:
        by_round.sort(axis=0)  # each resample has its own best rounds
        merits = np.round(by_round[::-1][: season.best].sum(axis=0), 12)
        ends = middle(merits)
    errors = np.transpose(spreads)
    noises = [
        Noise(low, high, tuple(error))
        for low, high, error in zip(*ends.round(12).tolist(), errors.tolist(), strict=True)
    ]
    if ranked := [at for at, line in enumerate(scored) if line.rank]:
        observed = np.array([scored[at].merit for at in ranked])
        ranges, close = _compare(observed, merits[ranked])
        chances = _chances(merits[ranked], select).tolist() if select else [None] * len(ranked)
        for at, span, is_close, chance in zip(ranked, ranges, close, chances, strict=True):
            noises[at] = replace(noises[at], rank_range=span, close_to_next=is_close, chance=chance)
    lines = [replace(line, noise=noise) for line, noise in zip(scored, noises, strict=True)]
    return replace(board, lines=(*lines, *board.lines[len(scored) :]), select=select)


def _resample(part: TaskResults, at: int, lines: list[Standing]) -> _Resampled:
    counted = {
        row: result
        for row, line in enumerate(lines)
        if (result := line.results[at]) and result.score is not None
    }
    # The seed follows the test split, so that tasks are resampled independently, in any order.
    seed = zlib.crc32(part.fingerprint.encode())
    uncertainty = Uncertainty(part.spec, part.y, part.groups)
    blocks = _blocks(part, [*counted.values(), *part.landmarks.values()])
    resampled = np.vstack([uncertainty.bootstrap(block, seed) for block in blocks])
    merits = part.metric.merits(resampled)
    if fixed := part.spec.points:
        earned = points_between(
            merits, part.metric.merit(fixed.zero), part.metric.merit(fixed.full)
        )
    else:  # each resample has its own scale, as a new board would
        baseline = merits[len(counted) + list(part.landmarks).index(BASELINE)]
        earned = points_between(merits, baseline, merits.max(axis=0))
    scores, points = np.zeros((2, len(lines), RESAMPLES))
    scores[list(counted)], points[list(counted)] = resampled[: len(counted)], earned[: len(counted)]
    points[[part.gives_no_points(line.name, line.is_landmark) for line in lines]] = 0
    return _Resampled(scores, points)


def _score_intervals(part: TaskResults, lines: list[Standing], resampled: Array) -> Array:
    """The lower ends and the upper ends, on a board of one task."""
    if part.percentile_intervals:
        scores = np.array([line.scores[0] for line in lines]).round(12)
        return part.metric.percentile_interval(part.y, scores, resampled)
    uncertainty = Uncertainty(part.spec, part.y, part.groups)
    blocks = _blocks(part, [result for line in lines for result in line.results if result])
    return np.vstack([uncertainty.intervals(block) for block in blocks]).T


def _blocks(part: TaskResults, results: Sequence[Result]) -> Iterator[list[Predictions]]:
    step = max(1, BLOCK_CELLS // (len(part.y) * len(part.spec.levels)))
    for start in range(0, len(results), step):
        yield [unpacked(result.predictions) for result in results[start : start + step]]


def _compare(observed: Array, resampled: Array) -> tuple[list[tuple[int, int]], list[bool | None]]:
    """For entries in rank order: the ranks each could hold, and whether the next is too close."""
    count = len(observed)
    centred = resampled - resampled.mean(axis=1, keepdims=True)
    variances = (centred**2).mean(axis=1)
    ranges: list[tuple[int, int]] = []
    close: list[bool | None] = []
    for rows in np.array_split(np.arange(count), 1 + 8 * count * count // BLOCK_CELLS):
        covariances = centred[rows] @ centred.T / RESAMPLES
        errors = np.sqrt(np.maximum(variances[rows, None] + variances - 2 * covariances, 0))
        leads = observed[rows, None] - observed
        beats, loses = leads > Z_95 * errors, leads < -Z_95 * errors
        best, worst = 1 + loses.sum(axis=1), count - beats.sum(axis=1)
        ranges += zip(best.tolist(), worst.tolist(), strict=True)
        close += [not beats[i, row + 1] if row + 1 < count else None for i, row in enumerate(rows)]
    return ranges, close


def _chances(resampled: Array, places: int) -> Array:
    """The share of resamples in which each entry is selected. Equals share the last places."""
    places = min(places, len(resampled))
    cut = np.partition(resampled, -places, axis=0)[-places]
    above, level = resampled > cut, resampled == cut
    shares = (places - above.sum(axis=0)) / level.sum(axis=0)
    return np.asarray((above + level * shares).mean(axis=1))
