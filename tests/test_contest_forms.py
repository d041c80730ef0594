"""The site's forms act once, keep what was typed, and do all of a coach's work."""

import html
import io
import re
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pandas as pd
import pytest
from contest_support import Visitor, hand_in, judge_all
from support import wait_until

from featdojo.contest import notices, roster, submissions
from featdojo.contest.judging import Workers
from featdojo.web.app import create_app
from featdojo.web.site import Site

COPIED = """import numpy as np
def features(X):
    a = np.tanh(X[:, 0] * 3.5) - np.tanh(X[:, 1] * 3.5)
    b = np.hypot(X[:, 0] - 0.25, X[:, 1] + 0.75)
    return np.column_stack([a, b, a * b, a / (b + 2)])
"""
HERE = {"Referer": "http://localhost/coach/roster"}


@pytest.fixture
def contest(round_):
    with round_.open() as contest:
        yield contest


@pytest.fixture
def coach(round_, contest, sandbox):
    workers = Workers(contest.classroom, sandbox)  # not started: it only lends its runner
    return Visitor(create_app(Site(contest.classroom, workers)), round_.coach_code)


def twice(visitor, url, **fields):
    """The same form, sent twice at the same moment. Returns the page that both lead to."""
    form, app = visitor.form(**fields), visitor.client.application
    cookie = visitor.client.get_cookie(name := app.config["SESSION_COOKIE_NAME"])

    def send(_):
        client = app.test_client()
        client.set_cookie(name, cookie.value)
        return client.post(url, data=form, follow_redirects=True)

    with ThreadPoolExecutor(2) as pool:
        first, second = pool.map(send, range(2))
    assert (
        (first.status_code, first.request.url)
        == (second.status_code, second.request.url)
        == (200, first.request.url)
    )
    return first.text


def codes_on(page):
    return re.findall(r"<code>(\w{4}-\w{4}-\w{4})</code>", page)


def test_a_form_that_is_sent_twice_acts_once(round_, contest, coach):
    room, end = contest.classroom, contest.settings.end
    first = codes_on(twice(coach, "/coach/roster", names="ana\nben"))
    (again,) = codes_on(twice(coach, "/coach/roster/1/code"))
    owners = [roster.identify(room, roster.code_hash(room, code)) for code in (*first, again)]
    assert [owner and owner.name for owner in owners] == [None, "ben", "ana"]
    everyone = codes_on(twice(coach, "/coach/roster/codes"))
    assert [roster.identify(room, roster.code_hash(room, c)).name for c in everyone] == [
        "ana",
        "ben",
    ]
    twice(coach, "/coach/announce", text="Hello")
    twice(coach, "/coach/extend", extra="10m")
    assert (contest.settings.end - end).total_seconds() == 600
    extension, hello = notices.announcements(room)
    for notice in (extension, hello):
        twice(coach, f"/coach/announcements/{notice.id}/withdraw")
    assert contest.settings.end == end and len(notices.announcements(room)) == 1


def test_a_repeat_is_known_after_a_restart_and_a_new_page_is_none(contest, coach):
    form, end = coach.form(extra="10m"), contest.settings.end
    coach.client.post("/coach/extend", data=form)
    coach.client.application = create_app(Site(contest.classroom))
    coach.client.post("/coach/extend", data=form)
    coach.post("/coach/extend", extra="10m")
    assert (contest.settings.end - end).total_seconds() == 1200


@pytest.mark.parametrize("headers", [HERE, {}])
@pytest.mark.parametrize("names", ["cy\nANA\n<dan>", "cy\ndan\nTeam\neve"])
def test_a_refused_roster_adds_nobody_and_is_shown_again(round_, contest, coach, names, headers):
    round_.join("ana")
    form = coach.form(names=names)
    page = coach.client.post("/coach/roster", data=form, headers=headers, follow_redirects=True)
    assert html.escape(names) in page.text and len(roster.everyone(contest.classroom)) == 1


def add_round(coach, **fields):
    reply = coach.post(
        "/coach/rounds/new", **{"name": "Week 2", "kind": "contest", "duration": "2h"} | fields
    )
    if reply.status_code != 302:
        return reply.text
    return wait_until(
        lambda: "data-waiting" not in (page := coach.get(reply.location).text) and page
    )


def test_an_old_tab_changes_only_what_was_edited_in_it_also_after_a_refusal(round_, contest, coach):
    def fields():
        page = coach.get("/coach/round").text.split("Settings")[1]
        return dict(re.findall(r'name="(\w+)" value="(.*?)"', page))

    form = fields()
    round_.run("set", "--weight", 3)
    coach.client.post("/coach/round", data=form | {"personal": "2"}, headers=HERE)
    coach.post("/coach/round", **fields() | {"title": "Cup", "personal": ""})
    assert (contest.settings.title, contest.settings.weight) == ("Cup", 3)


def table_file(name="loans.csv"):
    income, debt = np.random.default_rng(0).uniform(1, 9, (2, 900)).round(2)
    table = pd.DataFrame(
        {"income": income, "debt": debt, "repaid": np.where(debt < income, "yes", "no")}
    )
    return io.BytesIO(table.to_csv(sep=";", decimal=",", index=False).encode()), name


def test_a_round_is_added_previewed_edited_moved_and_removed(round_, contest, coach):
    room, ana = contest.classroom, Visitor(coach.client.application, round_.join("ana")["ana"])
    times = {"start": "2040-07-01T09:00", "zone": "Europe/Sofia", "freeze": "30m"}
    page = add_round(coach, task="parity", table=table_file(), target="repaid", **times)
    made = room.round("Week 2")
    assert "public solutions: parity." in page and list(made.tasks) == ["parity", "loans"]
    assert made.settings.end.isoformat() == "2040-07-01T11:00:00+03:00"
    assert "library/loans" in coach.get("/coach/rounds/new").text
    coach.post("/coach/tasks/loans?round=Week 2", statement="# Loans\r\n\r\nWho <b>pays</b>?")
    assert "Who &lt;b&gt;pays" in coach.get("/coach/tasks/loans?round=Week 2").text
    coach.post("/coach/round?round=Week 2", title="Final", weight="2,5", end="2040-12-01T09:00")
    assert (made.settings.weight, made.settings.end.isoformat()) == (
        2.5,
        "2040-12-01T09:00:00+02:00",
    )
    assert ana.get("/tasks/loans/statement").status_code == 404
    length = made.settings.seconds
    coach.post("/coach/round/start?round=Week 2")
    assert "pays" in ana.get("/tasks/loans/statement").text and made.settings.seconds == length
    coach.post("/coach/round/remove?round=Week 2")
    assert list(room.rounds) == ["main"]


@pytest.mark.parametrize(
    ("fields", "words"),
    [
        ({}, "Choose a task"),
        ({"task": "../mock/tasks/rings"}, "There is no task"),
        ({"task": "diabetes"}, "practice-only"),
        ({"task": "rings", "name": "main"}, "already"),
        ({"task": "rings", "duration": "soon"}, "not a duration"),
        ({"task": "rings", "start": "2020-01-01T09:00"}, "over already"),
        ({"task": "rings", "weight": "nan"}, "weight"),
        ({"table": "generator.py", "target": "a"}, "A table is a file of"),
        ({"table": "data.pkl", "target": "a"}, "A table is a file of"),
        ({"table": "loans.csv", "target": "repayed"}, "Did you mean"),
    ],
)
def test_a_round_that_cannot_be_made_says_why(contest, coach, fields, words):
    fields = fields | ({"table": table_file(fields["table"])} if "table" in fields else {})
    assert words in add_round(coach, **fields) and list(contest.classroom.rounds) == ["main"]


def test_a_copy_flag_leads_to_both_entries_and_the_leaders_code_is_on_one_page(
    round_, contest, coach, sandbox
):
    round_.join("ana", "ben")
    for name in ("ana", "ben"):
        hand_in(contest, name, f"# by {name}\n{COPIED}")
    judge_all(contest, sandbox)
    assert "Flags to look at: 1" in coach.get("/coach/boards/final").text
    flags = coach.get("/coach/flags").text
    both = coach.get(re.search('href="(/coach/compare/1/2.*?)"', flags)[1]).text
    assert "copy" in flags and both.count('class="same"') == 10
    for page in (both, coach.get("/coach/leaders").text):
        assert "# by ana" in page and "# by ben" in page
    assert submissions.find(contest.classroom, 1).verdict == "ok"
