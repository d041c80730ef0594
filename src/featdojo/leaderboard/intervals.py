"""Honest ranks: what the board could look like on other test samples.

Every line is scored on the same resamples of the test split, so the luck that two entries share
drops out of their difference. docs/reference/boards.md has the method.
"""

import zlib
from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from featdojo.evaluator.noise import RESAMPLES, interval, resampled_scores
from featdojo.evaluator.predictions import unpack
from featdojo.evaluator.result import Result
from featdojo.leaderboard.standings import BASELINE, Board, Noise, Standing, TaskResults
from featdojo.tasks.storage import Array

Z_95 = 1.959964
BLOCK_CELLS = 1 << 23  # work goes in blocks, so that memory does not grow with the square


def with_intervals(board: Board, select: int | None = None) -> Board:
    """The board with each scored line's `noise`, and its chance of being in the top `select`."""
    scored = [line for line in board.lines if line.merit is not None]
    per_task = [_resample(part, at, scored) for at, part in enumerate(board.tasks)]
    if board.single:
        values = per_task[0][0]
        merits = _merits(board.single, values)
    else:
        values = merits = np.round(np.sum([points for _, points in per_task], axis=0), 12)
    errors = np.transpose([scores.std(axis=1) for scores, _ in per_task])
    ends = interval(values)
    if board.single and board.single.task.spec.problem == "classification":
        wilson = _wilson(board.single.y, np.array([line.merit for line in scored]), errors[:, 0])
        ends = np.array([np.minimum(ends[0], wilson[0]), np.maximum(ends[1], wilson[1])])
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


def _resample(part: TaskResults, at: int, lines: list[Standing]) -> tuple[Array, Array]:
    """Each line's scores and points in the task `at`, per resample; 0 where it has no score."""
    counted = {
        row: result
        for row, line in enumerate(lines)
        if (result := line.results[at]) and result.score is not None
    }
    resampled = _scores(part, [*counted.values(), *part.landmarks.values()])
    baseline = len(counted) + list(part.landmarks).index(BASELINE)
    scores, points = np.zeros((2, len(lines), RESAMPLES))
    scores[list(counted)] = resampled[: len(counted)]
    points[list(counted)] = _points(_merits(part, resampled), baseline)[: len(counted)]
    points[[line.is_landmark and line.name == BASELINE for line in lines]] = 0
    return scores, points


def _scores(part: TaskResults, results: Sequence[Result]) -> Array:
    # The seed follows the test split, so that tasks are resampled independently, in any order.
    seed = zlib.crc32(part.fingerprint.encode())
    step = max(1, BLOCK_CELLS // (len(part.y) * len(part.task.levels)))
    blocks = (
        [
            {level: unpack(packed) for level, packed in result.predictions.items()}
            for result in results[start : start + step]
        ]
        for start in range(0, len(results), step)
    )
    return np.vstack([resampled_scores(part.task, part.y, block, seed=seed) for block in blocks])


def _wilson(y: Array, rates: Array, errors: Array) -> Array:
    """Wilson's interval, at the sample size that gives the bootstrap's standard error.

    Resampling cannot draw mistakes that it has not seen, so alone it is too sure of a score near 1.
    """
    counts = np.unique(y, return_counts=True)[1]
    flawless = np.full(len(rates), (1 / counts).sum() / len(counts) ** 2)
    spread = rates * (1 - rates)
    pull = Z_95**2 * np.divide(errors**2, spread, out=flawless, where=spread > 0)
    reach = np.sqrt(pull * spread + pull**2 / 4)
    return np.asarray((rates + pull / 2 + np.array([-reach, reach])) / (1 + pull))


def _merits(part: TaskResults, scores: Array) -> Array:
    return np.round(scores if part.task.metric.higher_is_better else -scores, 12)


def _points(merits: Array, baseline: int) -> Array:
    """`Metric.points` for whole arrays. Each resample has its own scale, as a new board would."""
    gains = merits - merits[baseline]
    spans = gains.max(axis=0)
    shares = np.divide(gains, spans, out=(gains >= 0).astype(float), where=spans > 0)
    return np.asarray(np.maximum(shares, 0) * 100)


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
