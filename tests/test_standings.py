"""Ranks, points, and what the bootstrap says of them."""

import subprocess
import sys
from dataclasses import replace

import msgspec
import numpy as np
import pytest
from boards import DIABETES, DIAGONAL, failed, part_of, predicting, scored, simulated
from hypothesis import given
from hypothesis import strategies as st
from support import make_judge, submission

from featdojo.errors import FeatdojoError
from featdojo.evaluator.judge import Judge
from featdojo.leaderboard import intervals
from featdojo.leaderboard.combine import combine
from featdojo.leaderboard.debrief import debriefs
from featdojo.leaderboard.exports import board_csv, board_markdown
from featdojo.leaderboard.intervals import with_intervals
from featdojo.leaderboard.lookalikes import entry_named, split_people
from featdojo.leaderboard.standings import standings
from featdojo.leaderboard.subset import restrict
from featdojo.tasks.points import points_between


def by_scores(scores, baseline, reference=None, task=DIAGONAL):
    results = {name: failed() if s is None else scored(s, task) for name, s in scores.items()}
    return part_of(results, scored(baseline, task), reference and scored(reference, task), task)


def outline(board):
    return [(line.rank, line.name, round(line.points, 6)) for line in board.lines]


def noise_of(*parts, select=None):
    return {line.name: line.noise for line in with_intervals(standings(parts), select).lines}


def test_ties_share_a_rank_landmarks_take_none_and_failures_come_last():
    scores = {"dan": None, "eve": 0.5, "zoe": 0.7 + 0.1, "ana": 0.8, "bo": 0.7}
    assert scores["zoe"] != scores["ana"]
    assert outline(standings([by_scores(scores, 0.6, 1.0)])) == [
        (None, "reference", 100),
        (1, "zoe", 50),
        (1, "ana", 50),
        (3, "bo", 25),
        (None, "baseline", 0),
        (4, "eve", 0),
        (None, "dan", 0),
    ]


def test_lower_is_better_and_the_best_entry_can_set_the_scale():
    board = standings([by_scores({"ana": 50, "bo": 20, "eve": 90}, 60, 40, DIABETES)])
    assert outline(board) == [
        (1, "bo", 100),
        (None, "reference", 50),
        (2, "ana", 25),
        (None, "baseline", 0),
        (3, "eve", 0),
    ]


def test_several_tasks_add_up_and_a_missing_one_gives_nothing():
    first = by_scores({"ana": 0.9, "bo": 0.7, "dan": None}, 0.5)
    second = by_scores({"bo": 40, "eve": 50, "ana": None}, 60, 40, DIABETES)
    assert outline(standings([first, second], names=["idle"])) == [
        (1, "bo", 150),
        (2, "ana", 100),
        (3, "eve", 50),
        (None, "baseline", 0),
        (None, "idle", 0),
        (None, "dan", 0),
    ]


@pytest.mark.parametrize("rows", [7, 60, 120, 187, 1998])
def test_equal_sums_of_different_parts_tie(rows):
    def task(gains):
        return by_scores({f"s{at}": 0.5 + gain / rows / 2 for at, gain in enumerate(gains)}, 0.5)

    board = standings([task(range(8)), task(range(7, -1, -1))])
    assert [(line.name, line.rank) for line in board.entries] == [(f"s{at}", 1) for at in range(8)]


def test_an_unbeaten_baseline_stays_at_zero_points():
    tasks = [by_scores({"ana": 0.5, "bo": 0.4}, 0.5), by_scores({}, 60, task=DIABETES)]
    assert outline(standings(tasks)) == [(1, "ana", 100), (2, "bo", 0), (None, "baseline", 0)]


def test_classroom_downloads_match_across_assignments():
    names = ["Ben Ito_{}1_assignsubmission_file_", "popana_48213_{}5501_solution", "team_1_{}_a"]
    first = by_scores({name.format(3): 0.9 for name in names}, 0.5)
    second = by_scores({name.format(4): 40 for name in names}, 60, task=DIABETES)
    board = standings(combine([first, second])[0])
    assert [line.points for line in board.entries] == [200, 200, 100, 100]


def test_a_student_called_baseline_is_no_landmark():
    board = standings([by_scores({"baseline": 0.9}, 0.5)])
    assert [(line.rank, line.points) for line in board.entries] == [(1, 100)]
    assert board.landmarks["baseline"].scores == (0.5,)


@given(st.lists(st.none() | st.sampled_from([0.4, 0.5, 0.6, 0.75, 1.0]), max_size=12))
def test_a_rank_is_one_more_than_the_number_of_better_scores(scores):
    board = standings([by_scores({str(i): s for i, s in enumerate(scores)}, 0.5)])
    assert len(board.entries) == len(scores)
    for line in board.entries:
        own = scores[int(line.name)]
        assert line.rank == (own and 1 + sum(s > own for s in scores if s))


def test_standings_need_no_numpy():
    code = "import sys, featdojo.leaderboard.standings; sys.exit('numpy' in sys.modules)"
    assert subprocess.run([sys.executable, "-c", code]).returncode == 0


def test_names_match_across_tasks_but_not_where_a_task_tells_them_apart():
    first = by_scores({"Ana Pop": 0.9, "bo": 0.7, "Bo": 0.6}, 0.5)
    second = by_scores({"ana_pop": 40, "BO": 50}, 60, task=DIABETES)
    tasks, notes = combine([first, second])
    assert list(tasks[1].results) == ["Ana Pop", "BO"]
    assert notes[0] == '"ana_pop" counts as "Ana Pop".'
    assert notes[2].startswith("No entry in diabetes") and notes[2].endswith("bo, Bo.")
    with pytest.raises(FeatdojoError, match="count twice"):
        combine([first, first])


def test_names_that_may_be_one_person_are_paired_unless_they_share_a_task():
    pairs = {"Zoe Dvorak": "Zoë Dvořák", "pupil1": "pupil1_darts", "Ito Ben": "Ben Ito"}
    pairs |= {"Jan Müller": "Jan Mueller", "Michał": "Michal", "anapop": "Ana Pop"}
    first = by_scores(dict.fromkeys([*pairs, "pupil5", "Ada", "Eve", "Eve Li"], 0.9), 0.5)
    names = [*pairs.values(), "pupil15", "Ida", "Eve"]
    second = by_scores(dict.fromkeys(names, 40), 60, task=DIABETES)
    board = replace(standings([first, second]), title="Final")
    assert board_markdown(board).startswith("# Final") and "| 40.0000 |" in board_markdown(board)
    assert board_csv(board).splitlines()[0].endswith(b",caution,board")
    expected = [f'"{one}" and "{other}" may be one person.' for one, other in pairs.items()]
    assert split_people(combine([first, second])[0]) == expected
    assert entry_named("zoe dvorak", first.results) == "Zoe Dvorak"
    with pytest.raises(FeatdojoError, match='mean "pupil1_darts"'):
        entry_named("pupil1", ["pupil5", "pupil1_darts"])


@pytest.mark.parametrize(("task", "skill"), [(DIAGONAL, 0.8), (DIABETES, 2.0)])
def test_intervals_cover_95_percent_and_equals_are_told_apart_5_percent(task, skill):
    rounds, covered, told_apart = 400, 0, 0
    for seed in range(rounds):
        noise = noise_of(simulated({"a": skill, "b": skill}, seed, task, 300, landmarks=[0.6]))
        covered += sum(noise[name].low <= skill <= noise[name].high for name in "ab") / 2
        told_apart += any(noise[name].close_to_next is False for name in "ab")
    assert 0.92 <= covered / rounds <= 0.975
    assert 0.025 <= told_apart / rounds <= 0.08


def test_intervals_hold_for_scores_near_perfect_too():
    noises = [noise_of(simulated({"a": 0.995}, seed, landmarks=[0.6]))["a"] for seed in range(150)]
    assert np.mean([noise.low <= 0.995 <= noise.high <= 1 for noise in noises]) >= 0.92
    flawless = noise_of(simulated({"a": 1.0}))["a"]
    assert 0.98 < flawless.low < flawless.high == 1


def test_rank_ranges_hold_the_true_rank():
    skills = {str(rank): 0.9 - 0.015 * rank for rank in range(1, 13)}
    spans = [
        (rank, noise[rank].rank_range)
        for noise in (noise_of(simulated(skills, seed)) for seed in range(40))
        for rank in skills
    ]
    assert np.mean([best <= int(rank) <= worst for rank, (best, worst) in spans]) >= 0.95
    assert np.mean([worst - best for _, (best, worst) in spans]) < 7


def test_pairing_finds_a_small_steady_lead_inside_overlapping_intervals():
    y = np.arange(1000) % 2
    wrong = {"ana": 200, "bo": 212, "twin": 212}
    results = {
        n: predicting(DIAGONAL, y, np.where(np.arange(1000) < k, 1 - y, y))
        for n, k in wrong.items()
    }
    noise = noise_of(part_of(results, predicting(DIAGONAL, y, y * 0), y=y), select=2)
    assert noise["ana"].low < noise["bo"].high
    assert [noise[n].close_to_next for n in wrong] == [False, True, None]
    assert [noise[n].rank_range for n in wrong] == [(1, 1), (2, 3), (2, 3)]
    assert [noise[n].chance for n in wrong] == pytest.approx([1, 0.5, 0.5], abs=0.002)


@pytest.mark.parametrize("select", [1, 3, 50])
def test_chances_add_up_to_the_places(select):
    noise = noise_of(simulated({str(i): 0.8 for i in range(8)}), select=select)
    assert sum(noise[str(i)].chance for i in range(8)) == pytest.approx(min(select, 8))


def test_noise_depends_neither_on_order_nor_on_the_size_of_blocks(monkeypatch):
    first = simulated({"ana": 0.8, "bo": 0.82, "eve": 0.7})
    second = simulated({"bo": 1.2, "ana": 1.0}, task=DIABETES, landmarks=(2.0, 0.9))
    expected = noise_of(first, second, select=1)
    monkeypatch.setattr(intervals, "BLOCK_CELLS", 20)
    for name, noise in noise_of(second, first, select=1).items():
        was = expected[name]
        assert (noise.low, noise.high) == pytest.approx((was.low, was.high))
        assert replace(noise, low=was.low, high=was.high, errors=was.errors) == was
    for line in standings([first, second]).lines:
        assert expected[line.name].low <= line.points <= expected[line.name].high


@given(st.lists(st.sampled_from([0.3, 0.5, 0.6, 0.9]), min_size=1, max_size=5))
def test_arrays_of_scores_get_the_same_points_as_single_ones(scores):
    expected = [DIAGONAL.metric.points(score, scores[0], scores[-1]) for score in scores]
    assert points_between(np.array(scores), scores[0], scores[-1]).tolist() == expected


def test_a_board_of_failures_has_its_landmarks():
    part = replace(simulated({}), results={"dan": failed()})
    noise = noise_of(part, select=4)
    assert noise["dan"] is None and noise["baseline"].low < noise["baseline"].high


@pytest.mark.parametrize("shift", [0, 0.1])
def test_the_debrief_blames_a_drop_only_beyond_luck_and_the_landmarks_own(shift):
    def raised(results, by):
        return {
            name: msgspec.structs.replace(r, validation_score=r.score + shift + by.get(name, 0))
            for name, r in results.items()
        }

    part = simulated({"lucky": 0.7, "tuned": 0.7}, rows=2000)
    results = raised(part.results, {"lucky": 0.01, "tuned": 0.1})
    part = replace(part, results=results, landmarks=raised(part.landmarks, {}))
    (debrief,) = debriefs(with_intervals(standings([part])))
    assert [(d.name, d.overfitted) for d in debrief.drops] == [("tuned", True), ("lucky", False)]


@pytest.mark.parametrize("name", ["diagonal", "cube"])
def test_a_restricted_result_equals_judging_those_rows_alone(sandbox, name):
    judge = make_judge(sandbox, name, on_test=True)
    code = submission("def features(X):\n    return X.reshape(len(X), -1)[:, :5]")
    test = judge.data.test
    rows = np.arange(0, len(test), 3)
    whole = judge.evaluate(code)
    alone = Judge(judge.task, replace(judge.data, test=test.take(rows)), sandbox).evaluate(code)
    restricted = restrict(judge.task, whole, test.y, rows)
    assert restricted.score == pytest.approx(alone.score, abs=1e-12) != whole.score
    for level, result in alone.levels.items():
        assert restricted.levels[level].score == pytest.approx(result.score, abs=1e-12)
        assert len(restricted.predictions[level]) == len(alone.predictions[level])
    assert restrict(judge.task, failed(), test.y, rows) == failed()
