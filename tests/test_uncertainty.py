"""Intervals for each metric, on single rows and on groups."""

import numpy as np
import pytest
from boards import scored
from populations import Population
from scipy import stats

from featdojo.evaluator.predictions import pack
from featdojo.evaluator.uncertainty import Uncertainty
from featdojo.leaderboard import columns
from featdojo.leaderboard.intervals import with_intervals
from featdojo.leaderboard.standings import TaskResults, standings
from featdojo.tasks.metrics import METRICS


def board_of(population, y, groups, answers):
    metric = METRICS[population.metric]
    ana, base = (scored(metric.score(y, a), predictions={"only": pack(a)}) for a in answers)
    part = TaskResults("t", population.spec, "f", y, 9, {"baseline": base}, {"ana": ana}, groups)
    return with_intervals(standings([part]))


@pytest.mark.parametrize("groups", [0, 40])
@pytest.mark.parametrize("metric", METRICS)
def test_intervals_hold_the_true_score_and_the_true_lead(metric, groups):
    population = Population(metric, rows=300, groups=groups, rare=0.2, skew=0.3)
    # 600 rounds are themselves off by up to two points.
    assert population.coverage(rounds=600) == pytest.approx(0.95, abs=0.027)


@pytest.mark.parametrize("metric", METRICS)
def test_copies_within_a_group_make_a_board_no_surer(metric):
    population = Population(metric, rows=150)
    y, _, answers = population.draw(np.random.default_rng(0))
    copies = np.tile(np.arange(150), 9)
    alone, grouped, ungrouped = (
        board_of(population, y[rows], groups, [a[rows] for a in answers]).entries[0].noise
        for rows, groups in ((slice(None), None), (copies, copies * 7 - 5), (copies, None))
    )
    width = alone.high - alone.low
    assert grouped.high - grouped.low == pytest.approx(width, rel=0.15)
    assert grouped.errors == pytest.approx(alone.errors, rel=0.15)
    assert ungrouped.high - ungrouped.low < width / 2


@pytest.mark.parametrize("groups", [None, np.arange(40) // 10, np.zeros(40, int)])
@pytest.mark.parametrize("metric", METRICS)
def test_perfect_and_constant_answers_get_intervals_around_their_scores(metric, groups):
    y = 1 * (np.arange(40) < 3)
    board = board_of(Population(metric), y, groups, [y, 0 * y])
    for line in board.lines:
        assert 0 <= line.noise.low <= line.scores[0] <= line.noise.high < np.inf
    assert bool(columns.cautions(board)) == (groups is not None)


def test_no_mistake_in_30_groups_leaves_room_for_a_group_that_goes_all_wrong():
    y, groups = np.arange(3000) % 2, np.arange(3000) // 100
    [interval] = Uncertainty(Population("accuracy").spec, y, groups).intervals([{"only": y}])
    assert 0.85 < interval.low < 29 / 30 and interval.high == 1


def test_a_lead_in_mean_error_gets_the_paired_t_interval():
    old = np.random.default_rng(0).uniform(2, 3, size=12)
    new = old + np.resize([0.2, -1], 12)
    uncertainty = Uncertainty(Population("mae").spec, np.zeros(12))
    lead = uncertainty.difference({"only": new}, {"only": old})
    assert lead == pytest.approx(stats.ttest_rel(new, old).confidence_interval(), abs=1e-4)
