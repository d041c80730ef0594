"""What each release stored opens whole, and carries on. See the README.md files in data/."""

import io
import json
import re
import shutil
import time
import zipfile

import pytest
from contest_support import Mock, Visitor, hand_in, judge_all, run_here, tilted
from support import ROOT, submission

from featdojo.contest import (
    boards,
    notices,
    participations,
    picks,
    publishing,
    rejudge,
    roster,
    submissions,
)
from featdojo.contest.statements import take_up_corrections
from featdojo.errors import FeatdojoError
from featdojo.evaluator.judge import Judge
from featdojo.leaderboard.judging import replay
from featdojo.leaderboard.ranking import read_ranking
from featdojo.practice.feedback import give_feedback
from featdojo.practice.progress import progress_on
from featdojo.tasks import load_task
from featdojo.tasks.splits import load_data
from featdojo.web.app import create_app
from featdojo.web.site import Site

STORED = ROOT / "tests" / "data" / "format_1"
PRINTED = json.loads((STORED / "printed.json").read_text(encoding="utf-8"))
GOOD = 'def features(X):\n    return X["width"] - X["height"]\n'
WEAK = 'def features(X):\n    return X["width"] - 0.5 * X["height"]\n'
TOTAL = "def features(X):\n    return X.sum(axis=1)\n"

first_release = pytest.mark.usefixtures("unpacked")


@pytest.fixture
def unpacked(sandbox, tmp_path, monkeypatch):
    for archive in STORED.glob("*.zip"):
        shutil.unpack_archive(archive, tmp_path)
    shutil.copy(STORED / "boxes.featdojo", tmp_path)
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("FEATDOJO_HOME", str(tmp_path / "home"))


def assert_holds(now, then):
    """A later release may add keys, and differ in a float's last digits."""
    if isinstance(then, dict):
        for key, value in then.items():
            assert_holds(now[key], value)
    elif isinstance(then, list):
        for pair in zip(now, then, strict=True):
            assert_holds(*pair)
    else:
        assert now == pytest.approx(then)


def score(sandbox, name, code):
    task = load_task(name)
    return Judge(task, load_data(task), sandbox).evaluate(submission(code)).score


@first_release
def test_tasks_and_handouts_score_as_they_did(sandbox):
    assert_holds(score(sandbox, "waves", TOTAL), PRINTED["scores"]["waves"])
    for name in ("boxes", "boxes.featdojo"):
        assert_holds(score(sandbox, name, WEAK), PRINTED["scores"]["boxes"])


@first_release
def test_a_home_draws_the_same_test_split_for_rank(tmp_path):
    for name, code in (("good.py", GOOD), ("weak.py", WEAK)):
        (tmp_path / name).write_text(code, encoding="utf-8")
    ranked = json.loads(run_here("rank", "boxes", "good.py", "weak.py", "--trust", "--json"))
    assert_holds(ranked["entries"], PRINTED["rank"]["entries"])


@first_release
def test_a_history_keeps_its_runs_and_hints_and_goes_on_comparing(tmp_path):
    for task, history in PRINTED["history"].items():
        printed = json.loads(run_here("history", task, "--json"))
        assert_holds(printed["runs"], history["runs"])
        assert printed["best"] == history["best"]
    assert run_here("history", "boxes.featdojo", "--show", 2).strip() == GOOD.strip()
    assert "Hint 3" in run_here("hint", "diagonal") and "Hint 2" in run_here("hint", "boxes")
    (tmp_path / "new.py").write_text(tilted(1), encoding="utf-8")
    scored = json.loads(run_here("score", "diagonal", "new.py", "--json"))
    assert_holds(scored, {"run": 3, "best": {"run": 2, "better": True, "beyond_noise": True}})


@pytest.mark.parametrize(
    ("name", "command"),
    [
        ("live", ["standings"]),
        ("final", ["standings", "--final"]),
        ("submissions", ["submissions"]),
        ("flags", ["flags"]),
    ],
)
@first_release
def test_a_contest_prints_what_it_did(name, command):
    printed = json.loads(run_here("contest", *command, "round", "--json"))
    for flag in printed.get("flags", []):  # its wording is free to change
        flag["evidence"] = PRINTED["flags"]["flags"][0]["evidence"]
    assert_holds(printed, PRINTED[name])


@first_release
def test_a_contest_keeps_its_people_files_and_notices(tmp_path):
    assert run_here("contest", "log", "round").splitlines() == PRINTED["log"]
    assert "on test" in run_here("contest", "show", "round", "15")
    with Mock(tmp_path / "round", "").open() as contest:
        assert notices.announcements(contest.classroom)[0].text == "Größe is German for size."
        parts = [its.participation for its in participations.of_everyone(contest).values()]
        assert [(own.extra_seconds, own.disqualified) for own in parts[2:]] == [
            (900, False),
            (0, True),
        ]
        assert len(json.loads(submissions.upload(contest.classroom, 12))["cells"]) == 2
        client = create_app(Site(contest.classroom)).test_client()

        def get(path, name):
            code = PRINTED["codes"][name]
            return client.get(f"/api/{path}", headers={"Authorization": f"Bearer {code}"})

        assert get("contest", "ana").json["tasks"][0]["final_entry"] == 7
        assert "größe" in get("submissions/12", "Zoë 李").json["output"]
        with get("tasks/boxes/workspace.zip", "ben") as reply:
            workspace = zipfile.ZipFile(io.BytesIO(reply.data))
        assert "boxes_workspace/boxes.featdojo" in workspace.namelist()
        coach = roster.code_hash(contest.classroom, PRINTED["codes"]["coach"])
        assert roster.identify(contest.classroom, coach) == roster.COACH


@first_release
def test_a_contest_carries_on_and_an_appeal_finds_the_same_scores(tmp_path, sandbox):
    with Mock(tmp_path / "round", "").open() as contest:
        assert rejudge.preview(contest.classroom).total == 1
        assert hand_in(contest, "ana", GOOD, "boxes") == 8  # sent before, so it counts once
        new = hand_in(contest, "Zoë 李", tilted(1))
        picks.pick(
            contest.classroom, roster.by_name(contest.classroom, "Zoë 李"), new, True, time.time()
        )
        judge_all(contest, sandbox)
        anas, queued = (submissions.find(contest.classroom, number) for number in (8, 19))
        assert (queued.name, queued.private_score) == ("ben", anas.private_score)
        assert submissions.find(contest.classroom, new).private_score > 0.99

        rejudge.begin(contest)
        judge_all(contest, sandbox)
        for old, again in rejudge.preview(contest.classroom).changes:
            assert rejudge.outcome(again) == rejudge.outcome(old)
        rejudge.apply(contest.classroom)
        publishing.publish(contest, anyway=True)
        assert boards.final_board(contest).entries[0].name == "Zoë 李"


@pytest.fixture(params=["release_0.2.0", "release_0.2.0_pandas_2", "format_2"])
def printed(request, sandbox, tmp_path, monkeypatch):
    """What a later release printed about its files, which are now in the working folder."""
    folder = STORED.parent / request.param
    shutil.unpack_archive(folder / "files.zip", tmp_path)
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("FEATDOJO_HOME", str(tmp_path / "home"))
    return json.loads((folder / "printed.json").read_text(encoding="utf-8"))


def test_rankings_show_and_replay_the_same_figures(printed, sandbox, tmp_path):
    for task, board in printed["rankings"].items():
        assert all(entry["interval"] for entry in board["entries"])
        assert_holds(json.loads(run_here("board", f"{task}.json", "--json")), board)
        replayed = replay(read_ranking(tmp_path / f"{task}.json"), load_task(task), sandbox)
        assert [line.same for line in replayed] == [True] * 4


def test_a_ranking_of_a_table_that_has_changed_is_not_replayed(printed, sandbox, tmp_path):
    generator = tmp_path / "orders" / "generator.py"
    generator.write_bytes(generator.read_bytes().replace(b"Ayr", b"Ely"))
    with pytest.raises(FeatdojoError, match="no longer what was ranked"):
        replay(read_ranking(tmp_path / "orders.json"), load_task("orders"), sandbox)


def test_contests_show_the_same_figures_after_a_rejudge(printed, sandbox, tmp_path):
    statement = tmp_path / "round" / "tasks" / "dots" / "full_statement.md"
    before = statement.read_text(encoding="utf-8")
    statement.with_name("statement.md").write_text("# Corrected", encoding="utf-8")
    with Mock(tmp_path / "round", "").open() as contest:
        rejudge.begin(contest)
        judge_all(contest, sandbox)
        preview = rejudge.preview(contest.classroom)
        assert (preview.total, preview.changes) == (12, [])
        rejudge.apply(contest.classroom)
        assert len(take_up_corrections(contest.classroom)) == 1
    for name, options in (("live", []), ("final", ["--final"])):
        board = json.loads(run_here("contest", "standings", "round", *options, "--json"))
        assert_holds(board, printed["contest"][name])
    landmarks = re.findall(r"scores \*\*.*?\*\*", before)
    assert len(landmarks) == 2
    assert all(score in statement.read_text(encoding="utf-8") for score in landmarks)


def test_histories_compare_with_new_runs(printed, sandbox):
    for name, stored in printed["history"].items():
        assert_holds(json.loads(run_here("history", name, "--json")), stored)
        task = load_task(name)
        judge, starter = Judge(task, load_data(task), sandbox), task.starter.read_text("utf-8")
        new = submission(starter)
        feedback = give_feedback(judge, new, judge.evaluate(new))
        assert (feedback.run, feedback.last.run, feedback.best.run) == (3, 2, stored["best"])
        assert progress_on(task).best_score == max(run["score"] for run in stored["runs"])


@pytest.mark.parametrize("is_behind", [False, True])
def test_a_class_opens_whole_and_its_receipts_still_replay(is_behind, sandbox, tmp_path):
    folder = STORED.parent / "format_3"
    shutil.unpack_archive(folder / "files.zip", tmp_path)
    printed = json.loads((folder / "printed.json").read_text(encoding="utf-8"))
    club = Mock(tmp_path / "club", printed["coach"])
    if is_behind:
        shutil.copy(tmp_path / "early.sqlite", club.folder / "contest.sqlite")
    for command in ("rounds", "season", "submissions"):
        assert_holds(club.json(command), printed[command])
    assert "May I use pandas?" in club.run("questions")
    with club.open("one") as one:
        app = create_app(Site(one.classroom))
        for name, code in printed["codes"].items():
            view = Visitor(app, code).get("/api/contest?round=one").json
            assert_holds(view["tasks"], printed["tasks"][name])
        assert (
            "Subtract"
            in Visitor(app, printed["codes"]["ana"]).get("/tasks/dots/editorial?round=one").text
        )
        rejudge.begin(one)
        judge_all(one, sandbox)
        assert rejudge.preview(one.classroom).changes == []
