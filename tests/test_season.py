"""Several rounds in one class: phases, make-ups, upsolving, questions and the season table."""

import time
from datetime import UTC, datetime, timedelta

import numpy as np
import pytest
from contest_support import (
    Mock,
    Visitor,
    hand_in,
    judge_all,
    make_class,
    person,
    plan,
    ranks,
    run_here,
    tilted,
)
from hypothesis import given
from hypothesis import strategies as st
from route_support import all_seen

from featdojo.contest import (
    boards,
    notices,
    participations,
    progress,
    publishing,
    schedule,
    submissions,
)
from featdojo.contest.phases import Participation, Phase, status
from featdojo.contest.settings import Settings
from featdojo.errors import FeatdojoError
from featdojo.tasks import load_task
from featdojo.web.access import RECEIVED_HEADER
from featdojo.web.app import create_app
from featdojo.web.site import Site

RADIUS = load_task("rings").reference.read_text(encoding="utf-8")
START = datetime(2030, 1, 1, tzinfo=UTC)
moments = st.integers(-2, 30).map(lambda hours: START.timestamp() + 3600 * hours)


@given(
    personal=st.none() | st.integers(1, 600),
    make_ups=st.booleans(),
    published=st.none() | moments,
    own=st.builds(
        Participation,
        opened=st.none() | moments,
        started=st.none() | moments,
        extra_seconds=st.sampled_from([0, 3600]),
        disqualified=st.booleans(),
        make_up=st.booleans(),
    ),
    now=moments,
)
def test_nobody_has_help_or_results_while_their_work_can_count(
    personal, make_ups, published, own, now
):
    published = published if published is None or published <= now else None
    times = {"start": START, "end": START + timedelta(hours=10), "personal_minutes": personal}
    settings = Settings(title="", tasks=("a",), make_ups=make_ups, **times)
    found = status(settings, published, own, now)
    if found.phase in (Phase.UPCOMING, Phase.READY, Phase.RUNNING, Phase.MISSED):
        assert not (found.sees_results or found.is_practising)
    if found.phase is Phase.RUNNING:
        assert now < found.deadline <= found.start + settings.seconds + own.extra_seconds
        assert own.make_up != found.sees_board and (own.make_up or published is None)
    assert found.sees_results <= (published is not None)
    assert found.can_submit <= (found.sees_tasks and not own.disqualified)


@pytest.fixture
def played(season, sandbox):
    """ana and ben have scores in both rounds. cy has opened neither."""
    codes = season.join("ana", "ben", "cy")
    with season.open("one") as one:
        two = one.classroom.round("two")
        hand_in(one, "ana", tilted(1, "ANAS-CODE"))
        hand_in(one, "ben", tilted(0.7))
        hand_in(two, "ana", load_task("rings").ladder[0].read_text("utf-8"), "rings")
        hand_in(two, "ben", RADIUS, "rings")
        judge_all(one, sandbox)
        app = create_app(Site(one.classroom))
        yield one, app, {name: Visitor(app, code) for name, code in codes.items()}


def secrets_of(round_):
    """By kind: a text that shows only with it."""
    (frozen,) = round_.tasks.values()
    editorial = (frozen.task.solutions / "editorial.md").read_text(encoding="utf-8")
    best = min(
        submissions.listing(round_.classroom, round_=round_),
        key=lambda r: r.public_score,
        default=None,
    )
    plain = (
        line
        for line in editorial.splitlines()
        if line.replace(",", "").replace(" ", "").rstrip(".").isalpha()
    )
    return {
        "task": frozen.task.spec.title,
        "hint": f"Hint 1: {frozen.hints[0].title}".rstrip(": "),
        "editorial": max(plain, key=len, default="reference.py</summary>"),
        "board": frozen.fingerprint,
        "private": best and repr(best.private_score),
    }


def seen_by(visitor, played, name):
    """Which kinds of a round's secrets any route gives away, by any round's name."""
    one, app, _ = played
    round_ = one.classroom.round(name)
    for task in round_.tasks:
        visitor.post(f"/tasks/{task}/hints?round={name}", number=1)
    starts = ("contestant.start", "api.start", "access.sign_in", "contestant.pick", "api.pick")
    text = all_seen(app, visitor, [1, 2], (None, "one", "two"), but=starts)
    return {kind for kind, secret in secrets_of(round_).items() if secret and secret in text}


def test_each_phase_shows_only_its_own(season, played, sandbox):
    ben, cy = played[2]["ben"], played[2]["cy"]
    everything, during = {"task", "hint", "editorial", "board", "private"}, {"task", "board"}
    season.run("end", "--round", "one")
    season.reschedule("two", start=5, end=120)
    assert seen_by(ben, played, "one") == during
    assert seen_by(ben, played, "two") == set()
    season.run("publish", "--round", "one")
    season.run("announce", "--round", "one", "The trick was SUBTRACTION")
    season.reschedule("two", start=-5, personal_minutes=30)
    assert seen_by(ben, played, "one") == everything
    assert seen_by(cy, played, "one") == set() == seen_by(cy, played, "two")
    cy.post("/start?round=one")
    assert seen_by(cy, played, "one") == {"task"}
    assert "SUBTRACTION" in ben.get("/final?round=one").text
    assert "SUBTRACTION" not in cy.get("/tasks/diagonal").text
    season.run("end", "--round", "one")
    assert seen_by(cy, played, "one") == everything
    cy.post("/start?round=two")
    assert seen_by(cy, played, "two") == during
    assert seen_by(Visitor(played[1]), played, "one") == set()


def test_a_make_up_has_the_same_split_and_clock_and_counts_if_the_coach_says_so(
    season, played, sandbox
):
    one, _, pupils = played
    cy = pupils["cy"]
    season.run("end", "--round", "one")
    season.run("publish", "--round", "one")
    before = season.json("standings", "--round", "one", "--final")["entries"]
    assert cy.upload(tilted(1)).status_code == 404
    cy.post("/start?round=one")
    own = participations.status(one, person(one, "cy"))
    assert own.deadline - own.start == pytest.approx(one.settings.seconds)
    made_up = cy.upload(tilted(1)).json["id"]
    judge_all(one, sandbox)
    assert "private_score" not in cy.get(f"/api/submissions/{made_up}").json
    assert len({submissions.find(one.classroom, n).private_score for n in (1, made_up)}) == 1
    season.run("make-up", "cy", "--round", "one", "--counts")
    assert not notices.corrections(one)
    assert (
        season.json("standings", "--round", "one", "--final")["entries"] == before
    )  # it still runs
    season.run("end", "--round", "one")
    assert [e["rank"] for e in cy.get("/api/final?round=one").json["entries"]] == [1, 1, 3]
    assert len(notices.corrections(one)) == 1
    with pytest.raises(FeatdojoError, match="has stopped"):
        season.run("extend", "cy", "15m", "--round", "one")
    assert "published board" in season.run("make-up", "cy", "--round", "one")
    assert season.json("standings", "--round", "one", "--final")["entries"] == before
    with pytest.raises(FeatdojoError, match="took part"):
        season.run("make-up", "ana", "--round", "one")


def test_looking_gives_up_the_make_up(season, played):
    cy = played[2]["cy"]
    season.run("publish", "--round", "one", "--anyway")
    cy.post("/start?round=one", give_up="")
    assert cy.get("/tasks/diagonal/editorial").status_code == 200
    assert cy.post("/start?round=one").status_code == 409
    assert "opened the round" in season.run("make-up", "cy", "--round", "one")


def test_a_personal_clock_runs_from_ones_own_start_but_not_past_the_window(season, played):
    one, _, pupils = played
    cy = pupils["cy"]
    for minutes, expected in ((30, 30), (90, 60)):
        season.reschedule("one", personal_minutes=minutes, end=60)
        view = cy.get("/api/contest?round=one").json
        left = datetime.fromisoformat(view["end"]).timestamp() - time.time()
        assert (view["phase"], view["tasks"], round(left / 60)) == ("ready", [], expected)
    season.reschedule("one", personal_minutes=30)
    assert cy.upload(tilted(1), query="round=one").status_code == 409
    assert cy.post("/api/start").status_code == 200
    hand_in(one, "cy", tilted(1), at=time.time() + 29 * 60)
    with pytest.raises(FeatdojoError, match="ended"):
        hand_in(one, "cy", tilted(2), at=time.time() + 31 * 60)


def test_upsolving_and_practice_change_no_result_and_show_in_the_grid(season, played, sandbox):
    one, app, pupils = played
    ben = pupils["ben"]
    season.reschedule("one", submissions_per_task=1)
    season.run("publish", "--round", "one", "--anyway")
    before = season.json("season")
    later = ben.upload(tilted(1)).json
    assert later["practice"] and ben.post(f"/api/submissions/{later['id']}/pick").status_code == 409
    ben.upload("features = lambda X: X / nothing", "parity")
    for number in (1, 1, 3):  # a repeat, and a jump
        ben.post("/tasks/parity/hints", number=number)
    judge_all(one, sandbox)
    assert ben.get(f"/api/submissions/{later['id']}").json["points"] == 100
    assert season.json("season") == before
    assert ben.get("/tasks/parity/editorial").status_code == 409
    (cell,) = progress.grid(one)[1][2]
    assert cell.points < cell.later == 100 and (cell.tries, cell.hints) == (2, 0)
    (cell,) = progress.grid(one.classroom.round("drill"))[1][2]
    assert (cell.points, cell.tries, cell.hints, cell.is_stuck) == (None, 1, 1, True)
    assert "NameError" in Visitor(app, season.coach_code).get("/coach/progress?round=drill").text


def test_the_season_adds_up_weighted_rounds_and_may_keep_only_the_best(season, played):
    season.run("set", "--round", "two", "--weight", 3)
    points = {
        name: {
            e["name"]: e["points"]
            for e in season.json("standings", "--round", name, "--final")["entries"]
        }
        for name in ("one", "two")
    }
    assert min(points["one"]["ana"], points["two"]["ana"]) > 0
    for best, total in (([], sum), (["--best", 1], max)):
        table = season.json("season", "--select", 1, *best)
        assert [each["name"] for each in table["rounds"]] == ["one", "two"]
        for entry in table["entries"][:2]:
            expected = total([points["one"][entry["name"]], 3 * points["two"][entry["name"]]])
            assert entry["points"] == pytest.approx(expected)
            assert entry["interval"][0] - 1e-9 <= expected <= entry["interval"][1] + 1e-9
        assert np.isclose(sum(entry["chance"] or 0 for entry in table["entries"]), 1)
        assert table["entries"][2]["rank"] is None
    season.run("set", "--round", "two", "--weight", 0)
    assert {e["name"]: e["points"] for e in season.json("season")["entries"]} == points["one"]
    season.run("season", "--markdown", season.folder.parent / "season.md")
    written = (season.folder.parent / "season.md").read_text(encoding="utf-8")
    assert "public solutions" in written and "still running" in written


def test_a_question_is_answered_to_one_or_to_all(season, played):
    _, _, pupils = played
    ana, ben = pupils["ana"], pupils["ben"]

    def news(visitor):
        return " ".join(item["text"] for item in visitor.get("/api/contest").json["announcements"])

    for text in ("May I use pandas?", "May I use pandas?", "Is my chair broken?"):
        ana.post("/questions", question=text, about="one")
    assert season.run("questions").count("ana") == 2
    season.run("answer", 1, "Yes.", "--all")
    season.run("answer", 2, "I am coming.")
    assert "pandas" in news(ben) and "chair" not in news(ben) and "ana" not in news(ben)
    assert "I am coming." in news(ana) and "chair" not in ben.get("/questions").text
    answers = [ana.post("/questions", question=f"Why {n}?").status_code for n in range(6)]
    assert answers == [302] * 5 + [409]


def test_commands_need_the_rounds_name_only_where_it_is_ambiguous(season, played, tmp_path):
    for command in (["standings"], ["end"], ["publish"], ["disqualify", "ana"]):
        with pytest.raises(FeatdojoError, match="--round: one, two"):
            season.run(*command)
    (tmp_path / "cy.py").write_text(RADIUS, encoding="utf-8")
    assert (
        season.json("add", "rings", tmp_path / "cy.py", "--trust")["submissions"][0]["round"]
        == "two"
    )
    season.run("refund", 1)
    season.run("end", "--round", "ONE")
    assert "Ended two" in season.run("end")
    with pytest.raises(FeatdojoError, match='Did you mean "two"'):
        season.run("standings", "--round", "twoo")
    both = run_here("board", season.folder)
    assert "one/diagonal" in both and "two/rings" in both


def test_a_class_starts_empty_and_gets_rounds_with_splits_of_their_own(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    assert "coach's code" in run_here("contest", "init", "club")
    with pytest.raises(FeatdojoError, match="no round yet"):
        run_here("contest", "standings", "club")
    init = ["contest", "init", "club", "--task", "diagonal", "--duration", "7d", "--trust"]
    assert "public solutions" in run_here(*init, "--round", "week 1", "--kind", "homework")
    assert "also in the round week 1" in run_here(*init, "--round", "week 2", "--personal", "1h")
    for name, words in ((None, "give --round"), ("WEEK-1", "already"), ("../up", "cannot name")):
        with pytest.raises(FeatdojoError, match=words):
            run_here(*init, *(["--round", name] if name else []))
    splits = {
        run_here("contest", "standings", "club", "--round", f"week {n}").split("test split ")[1][
            :12
        ]
        for n in (1, 2)
    }
    assert len(splits) == 2


def test_more_time_after_the_end_runs_from_now_and_can_be_taken_back(round_):
    round_.join("ana")
    round_.reschedule(start=-60, end=-12)
    with round_.open() as contest:
        end = contest.settings.end
        with pytest.raises(FeatdojoError, match="which has passed"):
            round_.run("extend", "ana", "10m")
        schedule.extend(contest, timedelta(minutes=10))
        assert contest.settings.end.timestamp() == pytest.approx(time.time() + 600, abs=30)
        assert contest.settings.seconds == pytest.approx(48 * 60, abs=30)  # for make-ups
        late = hand_in(contest, "ana", tilted(1))
        round_.run("extend", "ana", "5m")
        round_.run("take-back")
        assert (
            participations.status(contest, person(contest, "ana")).participation.extra_seconds == 0
        )
        (extension,) = (n for n in notices.announcements(contest.classroom) if n.added_seconds)
        assert f"{late} of ana" in schedule.withdraw(contest.classroom, extension.id)
        assert contest.settings.end == end and submissions.find(contest.classroom, late).practice


def test_time_that_an_early_end_has_overtaken_cannot_be_taken_back(round_):
    round_.join("ana")
    round_.run("extend", "--all", "20m")
    with round_.open() as contest:
        number = hand_in(contest, "ana", tilted(1))
        round_.run("end")
        round_.run("take-back")
        with pytest.raises(FeatdojoError, match="no such announcement"):
            round_.run("take-back")
        assert not submissions.find(contest.classroom, number).practice


def test_an_upload_counts_from_its_receipt_even_if_it_is_the_first_sign_of_a_pupil(season, played):
    season.run("end", "--round", "one")
    cy = played[2]["cy"]
    headers = {"Authorization": f"Bearer {cy.code}", RECEIVED_HEADER: time.time() - 60}
    reply = cy.client.post(
        "/api/tasks/diagonal/submit?filename=a.py", data=tilted(1), headers=headers
    )
    assert (reply.json["round"], reply.json["practice"]) == ("one", False)


def test_a_longer_window_gives_nobody_a_longer_or_a_second_clock(season, played):
    one, _, pupils = played
    season.reschedule("one", personal_minutes=30, end=-1)
    pupils["cy"].post("/start?round=one", give_up="")
    looked = time.time()
    season.run("extend", "--all", "1d", "--round", "one")
    view = pupils["cy"].get("/api/contest?round=one").json
    assert view["phase"] == "running" and view["announcements"][0]["round"] == "one"
    assert participations.status(one, person(one, "cy")).deadline == pytest.approx(
        looked + 1800, abs=20
    )


def test_a_stored_test_split_keeps_its_parts_and_is_no_practice_while_it_counts(tmp_path, sandbox):
    X = np.random.default_rng(0).uniform(size=(600, 2))
    np.savez(tmp_path / "data.npz", X=X, y=1 * (X[:, 0] > X[:, 1]))
    run_here("task", "new", tmp_path / "stored", "--data", tmp_path / "data.npz")
    task = load_task(tmp_path / "stored")
    plans = plan("cup", [task], personal_minutes=30), plan("drill", [task], kind="practice")
    club = Mock(tmp_path / "club", make_class(tmp_path / "club", sandbox, *plans))
    club.join("ana")
    with club.open("drill") as drill:
        first, second = (r.tasks["stored"] for r in drill.classroom.rounds.values())
        assert (first.y == second.y).all() and (first.public == second.public).all()
        assert "test data" in publishing.known_in(drill)[0]
        with pytest.raises(FeatdojoError, match="test data"):
            hand_in(drill, "ana", tilted(1), "stored")
        club.run("end")
        hand_in(drill, "ana", tilted(1), "stored")


def test_a_verdict_after_publishing_is_a_correction_and_a_hand_edit_is_refused(round_, sandbox):
    round_.join("ana", "ben")
    with round_.open() as contest:
        for name in ("ana", "ben"):
            hand_in(contest, name, tilted(1))
        round_.run("publish", "--anyway")
        judge_all(contest, sandbox)
        assert len(notices.corrections(contest)) == 1
        round_.reschedule(kind="practice")
        contest.classroom.refresh()
        assert "published" in contest.bad_edit and contest.settings.kind == "contest"


@pytest.mark.parametrize("command", [["end"], ["publish", "--anyway"]])
def test_ending_or_publishing_ends_extra_time_too_and_all_say_the_same(round_, command):
    code = round_.join("ana")["ana"]
    round_.run("extend", "ana", "2h")
    with round_.open() as contest:
        ana = Visitor(create_app(Site(contest.classroom)), code)
        assert "extra time" in ana.get("/api/contest").json["announcements"][0]["text"]
        round_.run(*command)
        view = ana.get("/api/contest").json
        assert view["phase"] != "running" and view["end"] <= view["now"]
        assert "extra time" not in str(view["announcements"])
        ana.upload(tilted(1))
        assert not [r for r in submissions.of_round(contest) if r.person]
    assert "can submit until" not in round_.run("standings", "--final") + round_.run("log")


def test_a_removed_pupil_is_locked_out_and_their_results_stay(season, played):
    one, _, pupils = played
    for name in ("ben", "cy"):
        season.run("remove", name)
        assert pupils[name].get("/api/contest").status_code == 401
    assert ranks(boards.final_board(one)) == [("ana", 1), ("ben", 2)]
