"""The rules of a contest: clock, quota, picks, freeze, queue, rejudge and publishing."""

import shutil
import time
from datetime import timedelta

import numpy as np
import pytest
from contest_support import Mock, hand_in, judge_all, ranks, tilted
from hypothesis import given
from hypothesis import strategies as st
from sklearn.metrics import roc_auc_score
from sklearn.tree import DecisionTreeClassifier
from support import submission

from featdojo.contest import (
    boards,
    intake,
    notices,
    participations,
    picks,
    publishing,
    queue,
    rejudge,
    roster,
    submissions,
    views,
)
from featdojo.contest.errors import NotFound, Refused
from featdojo.contest.parts import public_rows
from featdojo.evaluator import cache
from featdojo.evaluator.runner import LocalRunner
from featdojo.leaderboard.entries import Entry
from featdojo.leaderboard.exports import board_json
from featdojo.tasks import load_task
from featdojo.tasks.storage import Split


@pytest.fixture
def contest(round_):
    round_.join("ana", "ben", "cy")
    round_.reschedule(start=-60, freeze=-10, end=60, submissions_per_task=4)
    with round_.open() as contest:
        yield contest


def early(minutes=30):
    return time.time() - 60 * minutes


def test_public_and_private_scores_are_scikit_learns_on_their_rows(contest, sandbox):
    number = hand_in(contest, "ana", tilted(0.7))
    judge_all(contest, sandbox)
    frozen, record = contest.tasks["diagonal"], submissions.find(contest.classroom, number)
    data = frozen.load_data()
    train, test = ((s.X[:, 0] - 0.7 * s.X[:, 1])[:, None] for s in (data.train, data.test))
    trees = [DecisionTreeClassifier(max_depth=depth, random_state=2024) for depth in (4, 20)]
    predictions = [tree.fit(train, data.train.y).predict(test) for tree in trees]
    for rows, score in (
        (frozen.public, record.public_score),
        (~frozen.public, record.private_score),
    ):
        assert score == np.mean([roc_auc_score(data.test.y[rows], p[rows]) for p in predictions])
    assert record.public_score != record.private_score


@given(seed=st.integers(0, 2**32), share=st.floats(0.1, 0.9), classes=st.integers(2, 6))
def test_the_division_is_stratified(seed, share, classes):
    rng = np.random.default_rng(seed)
    y = rng.integers(classes, size=rng.integers(100, 500))
    public = public_rows(load_task("rings"), Split(y, y), share, rng)
    assert all(abs(public[y == c].sum() - share * (y == c).sum()) <= 1 for c in range(classes))


def test_the_receipt_time_decides_and_extra_time_is_personal(contest):
    start, end = contest.settings.start.timestamp(), contest.settings.end.timestamp()
    hand_in(contest, "ana", tilted(1), at=start)
    last = hand_in(contest, "ana", tilted(2), at=end - 0.001)
    for at, words in ((start - 0.001, "not started"), (end, "ended")):
        with pytest.raises(Refused, match=words):
            hand_in(contest, "ana", tilted(3), at=at)
    assert hand_in(contest, "ana", tilted(2), at=end + 5) == last  # a retry finds its receipt
    participations.give_extra_time(
        contest, roster.by_name(contest.classroom, "BEN"), timedelta(minutes=10)
    )
    hand_in(contest, "ben", tilted(3), at=end + 599)
    for name, at in (("ben", end + 600), ("ana", end + 1)):
        with pytest.raises(Refused, match="ended"):
            hand_in(contest, name, tilted(4), at=at)


def test_the_quota_is_per_task_and_refunds_count(contest, sandbox):
    numbers = [hand_in(contest, "ana", tilted(slope)) for slope in (1, 2, 3)]
    judge_all(contest, sandbox)
    numbers += [hand_in(contest, "ana", tilted(slope)) for slope in (4, 4, 1)]
    assert len(set(numbers)) == 4
    with pytest.raises(Refused, match="all 4 submissions"):
        hand_in(contest, "ana", tilted(5))
    hand_in(contest, "ana", tilted(5), "rings")
    intake.refund(contest.classroom, numbers[0], "power cut")
    hand_in(contest, "ana", tilted(5))
    assert "power cut" in notices.audit_log(contest.classroom)[-1].text


def test_a_judge_error_is_free_and_a_rejudge_scores_it(contest, sandbox):
    number, ana = (
        hand_in(contest, "ana", tilted(1, time.time())),
        roster.by_name(contest.classroom, "ana"),
    )
    with LocalRunner() as broken:
        assert broken.isolation.name
    judge_all(contest, broken)
    assert submissions.find(contest.classroom, number).verdict == "judge_error"
    assert intake.attempts_left(contest, submissions.listing(contest.classroom, ana)) == 4
    assert str(number) in publishing.cautions(contest)[-1]
    assert rejudge.begin(contest, failed=True) == 1
    judge_all(contest, sandbox)
    rejudge.apply(contest.classroom)
    assert submissions.find(contest.classroom, number).public_score > 0.99


def test_the_pick_or_else_the_best_public_entry_is_final(contest, sandbox):
    ana = roster.by_name(contest.classroom, "ana")
    weak, strong, crash = (hand_in(contest, "ana", c) for c in (tilted(0.9), tilted(1), "1 / 0"))
    bens = hand_in(contest, "ben", tilted(0.97))
    picks.pick(
        contest.classroom, ana, crash, True, time.time()
    )  # allowed while its verdict is open
    judge_all(contest, sandbox)
    assert ranks(boards.final_board(contest)) == [("ana", 1), ("ben", 2), ("cy", None)]
    picks.pick(contest.classroom, ana, weak, True, time.time())
    picks.pick(contest.classroom, ana, strong, False, time.time())  # it was not the pick
    final = boards.final_board(contest)
    assert ranks(final)[:2] == [("ben", 1), ("ana", 2)]
    assert final.extra["Movement"] == {"ben": 1, "ana": -1}
    assert ranks(boards.live_board(contest, unfrozen=True))[0] == ("ana", 1)
    with pytest.raises(NotFound):
        picks.pick(contest.classroom, ana, bens, True, time.time())
    with pytest.raises(Refused, match="no score"):
        picks.pick(contest.classroom, ana, crash, True, time.time())
    with pytest.raises(Refused, match="ended"):
        picks.pick(contest.classroom, ana, strong, True, contest.settings.end.timestamp())


def test_after_the_freeze_nothing_moves_but_ones_own_scores(contest, sandbox):
    hand_in(contest, "ana", tilted(0.9), at=early())
    judge_all(contest, sandbox)
    before = board_json(boards.live_board(contest))
    for name, code in (("ben", tilted(1)), ("ana", tilted(1)), ("cy", "1 / 0")):
        hand_in(contest, name, code)
    judge_all(contest, sandbox)
    assert board_json(boards.live_board(contest)) == before
    assert (
        views.Pupil(contest.classroom, roster.by_name(contest.classroom, "ben")).tasks(contest)[0][
            "best"
        ]
        > 0.99
    )
    publishing.publish(contest, anyway=True)
    assert ranks(boards.live_board(contest))[:2] == [("ben", 1), ("ana", 1)]  # the earlier first


def test_the_disqualified_leave_the_board_and_cannot_submit(contest, sandbox):
    for name, slope in (("ana", 1), ("ben", 0.5)):
        hand_in(contest, name, tilted(slope), at=early())
    judge_all(contest, sandbox)
    participations.disqualify(contest, roster.by_name(contest.classroom, "ana"), True)
    assert ranks(boards.live_board(contest)) == [("ben", 1), ("cy", None)]
    with pytest.raises(Refused, match="disqualified"):
        hand_in(contest, "ana", tilted(2))
    participations.disqualify(contest, roster.by_name(contest.classroom, "ana"), False)
    assert ranks(boards.live_board(contest))[0] == ("ana", 1)


def test_nobody_has_more_than_three_waiting_and_the_queue_goes_in_turns(contest):
    flood = [hand_in(contest, "ana", tilted(slope)) for slope in range(3)]
    with pytest.raises(Refused, match="3 submissions waiting"):
        hand_in(contest, "ana", tilted(1), "rings")
    ben, cy, ben_again = (
        hand_in(contest, n, tilted(s)) for n, s in [("ben", 1), ("cy", 1), ("ben", 2)]
    )
    order = [job.submission for job in queue.waiting(contest.classroom)]
    assert order == [flood[0], ben, cy, flood[1], ben_again, flood[2]]
    intake.withdraw(contest.classroom, roster.by_name(contest.classroom, "ana"), flood[2])
    hand_in(contest, "ana", tilted(1), "rings")


def test_a_rejudge_shows_its_changes_first_and_changes_only_scores(round_, contest, sandbox):
    wide = hand_in(contest, "ana", "features = lambda X: (X[:, :1] - X[:, 1:]) * [1, 2, 3, 4]")
    hand_in(contest, "ben", tilted(0.9))
    judge_all(contest, sandbox)
    before, settings = (
        submissions.listing(contest.classroom),
        round_.folder / "tasks/diagonal/task.toml",
    )
    settings.write_bytes(settings.read_bytes() + b"\n[limits]\nfeatures = 3\n")
    with round_.open() as stricter:
        rejudge.begin(stricter, "diagonal")
        with pytest.raises(Refused, match="still being judged"):
            rejudge.apply(stricter.classroom)
        judge_all(stricter, sandbox)
    preview = rejudge.preview(contest.classroom)
    assert [(old.id, old.verdict, new.verdict) for old, new in preview.changes if old.person] == [
        (wide, "ok", "invalid")
    ]
    assert preview.ranks == [("ben", 2, 1), ("ana", 1, None)]
    assert submissions.listing(contest.classroom) == before
    rejudge.apply(contest.classroom)
    after = submissions.listing(contest.classroom)
    assert [record.verdict for record in after] == ["invalid", "ok"]
    assert [(r.id, r.name, r.received) for r in after] == [
        (r.id, r.name, r.received) for r in before
    ]


def test_publishing_waits_for_clock_and_queue_and_later_uploads_are_practice(contest):
    hand_in(contest, "ana", tilted(1))
    with pytest.raises(Refused, match=r"can submit until.*still to be judged: 1"):
        publishing.publish(contest)
    publishing.publish(contest, anyway=True)
    assert submissions.find(contest.classroom, hand_in(contest, "ana", tilted(2))).practice


def test_a_copy_of_an_open_contest_is_a_backup(contest, sandbox, tmp_path):
    hand_in(contest, "ana", tilted(1))
    with Mock(shutil.copytree(contest.folder, tmp_path / "back up é"), "").open() as copy:
        judge_all(copy, sandbox)
        assert ranks(boards.final_board(copy))[0] == ("ana", 1)


def test_codes_are_stored_hashed_and_forgive_typing(round_):
    code = round_.join("ana")["ana"]
    stored = b"".join(path.read_bytes() for path in round_.folder.iterdir() if path.is_file())
    for secret in (code, round_.coach_code):
        assert secret.encode() not in stored and secret.replace("-", "").encode() not in stored
    with round_.open() as contest:
        typed = roster.code_hash(contest.classroom, f" {code.upper().replace('-', ' ')}\n")
        ana = roster.identify(contest.classroom, typed)
        roster.new_codes(contest.classroom, [ana])
        assert (ana.name, roster.identify(contest.classroom, typed)) == ("ana", None)


@pytest.mark.parametrize("names", [["dan", " ANA "], ["dan", ""], ["dan", "x" * 81], []])
def test_a_bad_roster_adds_nobody(contest, names):
    with pytest.raises(Refused):
        roster.join(contest.classroom, names)
    assert len(roster.everyone(contest.classroom)) == 3


def test_an_upgrade_of_scikit_learn_holds_publishing_until_a_rejudge(contest, sandbox, monkeypatch):
    hand_in(contest, "ana", tilted(1))
    judge_all(contest, sandbox)
    assert "scikit-learn" not in " ".join(publishing.cautions(contest))
    monkeypatch.setitem(cache.versions(), "scikit-learn", "99.0")
    hand_in(contest, "ben", tilted(1))
    judge_all(contest, sandbox)
    with pytest.raises(Refused, match=r"diagonal was judged with scikit-learn \S+ and 99\.0"):
        publishing.publish(contest)
    rejudge.begin(contest, "diagonal")
    judge_all(contest, sandbox)
    rejudge.apply(contest.classroom)
    assert "scikit-learn" not in " ".join(publishing.cautions(contest))


def test_a_dropped_task_holds_nothing_up(round_, contest, sandbox):
    hand_in(contest, "ana", tilted(1), task="rings")
    number = hand_in(contest, "ben", tilted(1))
    round_.reschedule(tasks=("diagonal",))
    with round_.open() as reopened:
        judge_all(reopened, sandbox)
        assert submissions.find(reopened.classroom, number).verdict == "ok"
        assert not queue.waiting(reopened.classroom)


def test_collected_files_find_their_owner_but_namesakes_are_not_merged(contest):
    files = [Entry(f"Ben_{n}_assignsubmission_file_", submission(tilted(n)), "") for n in (1, 2)]
    with pytest.raises(Refused, match="one person or several"):
        intake.add_collected(contest, "diagonal", files)
    intake.add_collected(contest, "diagonal", files[:1])
    assert [record.name for record in submissions.listing(contest.classroom)] == ["ben"]
    _, codes = intake.add_collected(
        contest, "rings", [Entry("dan\tö", files[0].submission, "")], join=True
    )
    assert list(codes) == [submissions.listing(contest.classroom)[-1].name] == ["dan ö"]


def test_a_corrected_name_keeps_its_code_and_submissions(contest):
    number, ana = hand_in(contest, "ana", tilted(1)), roster.by_name(contest.classroom, "ana")
    with pytest.raises(Refused, match="taken"):
        roster.rename(contest.classroom, ana, "BEN")
    roster.rename(contest.classroom, ana, "Ana")
    assert roster.identify(contest.classroom, ana.code_hash).name == "Ana"
    assert submissions.find(contest.classroom, number).name == "Ana"
