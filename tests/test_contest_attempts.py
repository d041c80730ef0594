"""What an entry costs, which one counts, and jobs that are stopped."""

import time

import pytest
from contest_support import Visitor, hand_in, judge_all, person, tilted
from support import wait_until

from featdojo.contest import boards, picks, queue, rejudge, submissions
from featdojo.contest.judging import Workers
from featdojo.errors import FeatdojoError
from featdojo.leaderboard import columns
from featdojo.web.app import create_app
from featdojo.web.site import Site

ENDLESS = "def features(X):\n    while True:\n        pass\n"
ONLY_ON_TEST = """
calls = []
def features(X):
    calls.append(len(X))
    assert len(calls) < 3
    return X
"""


@pytest.fixture
def contest(round_):
    with round_.open() as contest:
        yield contest


@pytest.fixture
def ana(round_, contest):
    return Visitor(create_app(Site(contest.classroom)), round_.join("ana", "ben", "cy")["ana"])


@pytest.mark.parametrize(
    ("code", "cost"),
    [
        ("def features(X:", 0),
        ("def features(X):\n    return X / nothing", 0),
        ("def features(X):\n    return X[:5]", 0),
        (ONLY_ON_TEST, 1),
        (tilted(1), 1),
    ],
)
def test_only_an_entry_that_reaches_the_test_split_costs_an_attempt(
    contest, ana, sandbox, code, cost
):
    number = ana.upload(code).json["id"]
    judge_all(contest, sandbox)
    assert ana.get(f"/api/submissions/{number}").json["attempts_left"] == 60 - cost
    assert f"cost {'an' if cost else 'no'} attempt" in ana.get(f"/submissions/{number}").text


def test_a_rejudge_is_no_way_around_the_quota(round_, contest, ana, sandbox):
    round_.reschedule(submissions_per_task=2)
    for code in ("1 / 0", "2 / 0", "3 / 0", tilted(1)):
        ana.upload(code)
        judge_all(contest, sandbox)
    rejudge.begin(contest)
    assert [job.submission for job in queue.waiting(contest.classroom) if job.person] == [3, 4]


def test_without_attempts_the_button_is_off(round_, ana):
    round_.reschedule(submissions_per_task=1)
    assert " disabled>" not in ana.get("/tasks/diagonal").text
    ana.upload(tilted(1))
    assert " disabled>" in ana.get("/tasks/diagonal").text


@pytest.mark.parametrize(("code", "counts"), [("1 / 0", 1), (tilted(0.5), 3)])
def test_a_waiting_pick_replaces_the_earlier_one_only_if_it_scores(
    contest, ana, sandbox, code, counts
):
    for slope in (0.8, 1):
        hand_in(contest, "ana", tilted(slope))
    judge_all(contest, sandbox)
    for number in (1, hand_in(contest, "ana", code)):
        picks.pick(contest.classroom, person(contest, "ana"), number, True, time.time())
    judge_all(contest, sandbox)
    task = ana.get("/api/contest").json["tasks"][0]
    assert (
        [row["id"] for row in task["submissions"] if row["picked"]]
        == [task["final_entry"]]
        == [counts]
    )
    assert ("You picked #3" in ana.get("/tasks/diagonal").text) == (counts == 1)


def test_the_board_tells_waiting_from_nothing_and_says_nothing_of_the_freeze(round_, contest, ana):
    def states():
        board = boards.live_board(contest)
        return [columns.failure(board, line) for line in board.entries]

    round_.reschedule(start=-60)
    ana.upload(tilted(1))
    waiting, nothing, _ = states()
    assert "Waiting" in waiting and "Waiting" not in nothing
    round_.reschedule(freeze=0)
    contest.classroom.refresh()
    hand_in(contest, "ben", tilted(1))
    _, sent, idle = states()
    assert sent == idle and "freeze" in idle


def test_cancelled_and_disqualified_jobs_end_at_once_and_hold_nobody_up(
    round_, contest, ana, sandbox
):
    room = contest.classroom
    with Workers(room, sandbox, 1):
        loops = [
            hand_in(contest, name, f"{ENDLESS}# {n}") for name in ("ana", "ben") for n in (1, 2)
        ]
        honest = hand_in(contest, "cy", tilted(1))
        wait_until(lambda: ana.get("/api/submissions/1").json["running"])
        assert ana.post("/submissions/1/withdraw").status_code == 409
        with pytest.raises(FeatdojoError, match="no submission 99"):
            round_.run("cancel", 1, 99)
        round_.run("disqualify", "ben")
        round_.run("cancel", "#1", 2)
        wait_until(
            lambda: submissions.find(room, honest).verdict, seconds=50
        )  # the limit is longer
    assert {submissions.find(room, number).verdict for number in loops} == {"cancelled"}
    assert ana.get("/api/submissions/1").json["attempts_left"] == 60
    round_.run("end")
    round_.run("publish")
    round_.run("disqualify", "ben", "--undo")
    assert [job.submission for job in queue.waiting(room)] == loops[2:]
