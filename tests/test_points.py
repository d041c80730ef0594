"""A fixed scale of points, wherever points are shown."""

import io
import tomllib
import zipfile
from dataclasses import replace

import pytest
from boards import DIABETES, DIAGONAL, part_of, scored, simulated
from support import altered

from featdojo.errors import FeatdojoError
from featdojo.leaderboard.exports import board_markdown
from featdojo.leaderboard.intervals import with_intervals
from featdojo.leaderboard.standings import standings
from featdojo.practice.progress import points
from featdojo.tasks import load_task
from featdojo.tasks.handout import handout_bytes
from featdojo.tasks.spec import Landmarks, Scale


@pytest.mark.parametrize(
    ("task", "scale", "scores"),
    [(DIAGONAL, (0.7, 0.9), (0.6, 0.75, 0.8, 0.95)), (DIABETES, (60, 40), (70, 55, 50, 1))],
)
def test_boards_and_practice_give_the_same_points(task, scale, scores):
    task = altered(task, points=Scale(*scale))
    results = {str(score): scored(score, task) for score in scores}
    board = standings([part_of(results, scored(scores[1], task), task=task)])
    assert [line.points for line in board.entries] == pytest.approx([100, 50, 25, 0])
    assert board.landmarks["baseline"].points == pytest.approx(25)
    assert "at the baseline" not in board_markdown(board)
    for landmarks in (None, Landmarks(scores[1], scores[2])):
        assert [points(task, s, landmarks) for s in scores] == pytest.approx([0, 25, 50, 100])


def test_intervals_of_summed_points_follow_the_fixed_scale():
    part = simulated({"ana": 0.8}, task=altered(DIAGONAL, points=Scale(0, 1)))
    alone = with_intervals(standings([part])).lines
    summed = with_intervals(standings([part, replace(part, name="again")])).lines
    for one, both in zip(alone, summed, strict=True):
        assert both.points == pytest.approx(200 * one.scores[0])
        assert both.noise.low == pytest.approx(200 * one.noise.low, abs=3)


def test_a_handout_has_the_newer_keys_only_if_it_needs_them(tmp_path):
    plain = zipfile.ZipFile(io.BytesIO(handout_bytes(DIAGONAL, Landmarks(0.5))))
    table = tomllib.loads(plain.read("task.toml").decode())
    assert not {"points", "allow_resample", "rows"} & {*table, *table["limits"]}
    task = altered(DIAGONAL, points=Scale(0, 0.9), allow_resample=True, limits={"rows": 9})
    (path := tmp_path / "new.featdojo").write_bytes(handout_bytes(task, Landmarks(0.5)))
    spec = load_task(path).spec
    assert (spec.points, spec.allow_resample, spec.limits.rows) == (Scale(0, 0.9), True, 9)


def test_a_contest_notices_an_edited_scale(round_):
    with (round_.folder / "tasks" / "rings" / "task.toml").open("a") as file:
        file.write("\n[points]\nzero = 0.5\nfull = 1\n")
    with pytest.raises(FeatdojoError, match="points"):
        round_.run("log")
