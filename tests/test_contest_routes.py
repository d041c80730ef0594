"""Every route in every role and phase: who gets in, and what never comes out."""

import html
import io
import json
import re
import time

import pytest
from contest_support import Visitor, hand_in, judge_all, run_here, tilted
from route_support import all_seen, readable, requests

from featdojo.contest import publishing, roster, submissions
from featdojo.web.app import create_app
from featdojo.web.guesses import MAX_WRONG
from featdojo.web.site import LARGE_CLASS, Site

LEAKS_ON_TEST = """
calls = 0
def features(X):
    global calls
    calls += 1
    assert calls < 3, "SEEN" + "ON" + "TEST"
    return X
"""


def spellings(score):
    return {repr(score)[:12], f">{score:.4f}<"}


@pytest.fixture
def played(round_, sandbox):
    """A frozen contest: ana has sent one entry before the freeze and one after it."""
    codes = round_.join("ana", "ben", "<b>x</b>")
    round_.reschedule(start=-60, freeze=-10, end=60)
    with round_.open() as contest:
        numbers = [
            hand_in(contest, "ana", tilted(0.7, "ANAS-CODE"), at=time.time() - 1800),
            hand_in(contest, "ana", tilted(0.85, "ANAS-CODE")),
            hand_in(contest, "ben", tilted(0.3, "BENS-CODE")),
            hand_in(contest, "ben", LEAKS_ON_TEST),
            hand_in(contest, "<b>x</b>", "raise ValueError('<b>x</b>')", at=time.time() - 1800),
        ]
        judge_all(contest, sandbox)
        yield contest, create_app(Site(contest.classroom)), codes, numbers


def test_each_role_gets_only_its_routes(round_, played):
    _, app, codes, numbers = played
    admitted = {
        None: {"access", "static", "screen"},
        codes["ben"]: {"access", "static", "screen", "contestant", "boards", "api"},
        round_.coach_code: {"access", "static", "screen", "coach", "boards"},
    }
    for code, parts in admitted.items():
        visitor, entered = Visitor(app, code), set()
        for endpoint, method, url in requests(app, numbers):
            if (endpoint, method) != ("access.sign_in", "POST"):
                reply = visitor.send(method, url)
                assert reply.status_code < 500, (method, url)
                turned_away = reply.status_code in (401, 403, 404, 429)
                if not turned_away and not (
                    (reply.location in ("/sign-in", "/coach/") and method == "GET")
                    or reply.location == "/sign-in"
                ):
                    entered.add(endpoint.partition(".")[0])
        assert entered == parts


def test_a_contestant_learns_nothing_that_is_not_theirs(round_, played):
    contest, app, codes, numbers = played
    before, after, own = (submissions.find(contest.classroom, number) for number in numbers[:3])
    ben, coach = Visitor(app, codes["ben"]), Visitor(app, round_.coach_code)
    seen = all_seen(app, ben, numbers)
    for expected in ("BENS-CODE", repr(own.public_score), repr(before.public_score)):
        assert expected in seen
    private = [record.private_score for record in submissions.select(contest.classroom, "1")]
    public = [r.public_score for r in submissions.select(contest.classroom, "1") if r != after]
    known = {text for score in [*public, 0.5, 1.0] if score for text in spellings(score)}
    hidden = {
        text for score in [*private, after.public_score] if score for text in spellings(score)
    }
    hidden = {text for text in hidden - known if not text.startswith(">")}
    assert len(hidden) > 4
    for secret in (*hidden, "ANAS-CODE", "SEENONTEST", "test.npz", "reference.py", "<b>x</b>\n"):
        assert secret not in seen
    # The control: these are the very texts that the coach's pages show.
    urls = [f"/coach/submissions/{n}" for n in numbers] + ["/coach/boards/final.json"]
    coachs = "".join(coach.send("GET", url).text for url in urls)
    assert all(text in coachs for text in ("ANAS-CODE", "SEENONTEST", repr(own.private_score)))

    publishing.publish(contest, anyway=True)
    seen = all_seen(app, ben, numbers)
    assert repr(own.private_score) in seen and repr(after.public_score) in seen
    assert "ANAS-CODE" not in seen and "SEENONTEST" not in seen


def test_no_page_changes_with_private_scores_or_others_late_results(played):
    contest, app, codes, numbers = played
    ben = Visitor(app, codes["ben"])

    def everything():
        pages = (ben.get(url) for _, m, url in requests(app, numbers) if m == "GET")
        changing = r'(csrf_token|once)" value=".*?"|data-seconds=".*?"|"now":".*?"'
        return [re.sub(changing, "", readable(page)) for page in pages]

    hand_in(contest, "ben", tilted(0.6))  # it waits
    everything()  # which opens the tasks
    before = everything()
    with contest.db.writing():
        contest.db.change("UPDATE judgements SET private_score = 0.123")
        contest.db.change("UPDATE results SET private = x'00'")  # reading it would fail
        contest.db.change("UPDATE judgements SET public_score = 1 WHERE submission = ?", numbers[1])
    hand_in(contest, "ana", tilted(1), at=time.time() - 60)
    assert everything() == before
    first, second = (hand_in(contest, "ben", tilted(slope)) for slope in (5, 6))
    assert abs(second - first) > 2  # a gap between one's own numbers would count the others'


def test_a_pick_that_keeps_a_better_upload_out_and_a_correction_are_shown(round_, played):
    contest, app, codes, numbers = played
    ana = Visitor(app, codes["ana"])
    for picked, warns in ((numbers[1], False), (numbers[0], True)):
        ana.send("POST", f"/submissions/{picked}/pick")
        for url in ("/tasks/diagonal", f"/submissions/{numbers[1]}"):
            assert ("still counts for the final" in ana.send("GET", url).text) == warns
    publishing.publish(contest, anyway=True)
    assert "Corrected" not in ana.send("GET", "/final").text
    Visitor(app, round_.coach_code).send("POST", "/coach/roster/2/disqualify")
    assert "Corrected after it was published" in ana.send("GET", "/final").text


def test_in_a_large_class_a_stale_result_says_so_and_no_download_is_stale(round_, played, sandbox):
    contest, app, _, _ = played
    round_.join(*map(str, range(LARGE_CLASS)))
    coach, pages = Visitor(app, round_.coach_code), ("/coach/boards/final", "/coach/season")
    for url in pages:
        coach.get(url)
    hand_in(contest, "7", tilted(1))
    judge_all(contest, sandbox)
    for url in pages:
        page = coach.get(url).text
        assert "data-waiting" in page or re.search('scope="row">([^·]*?)<', page)[1] == "7"
        assert json.loads(coach.get(f"{url}.json").data)["entries"][0]["name"] == "7"


def test_more_time_for_all_reaches_a_running_server(round_):
    round_.reschedule(start=-60, end=-1)
    with round_.open() as contest:
        ana = Visitor(create_app(Site(contest.classroom)), round_.join("ana")["ana"])
        assert "ended" in ana.send("GET", "/api/contest").json["closed"]
        run_here("contest", "extend", round_.folder, "--all", "20m")
        assert not ana.send("GET", "/api/contest").json["closed"]
        (round_.folder / "contest.toml").write_text("end = ", encoding="utf-8")
        assert not ana.send("GET", "/api/contest").json["closed"]


def test_nothing_of_a_task_shows_before_the_start(round_):
    code = round_.join("ana")["ana"]
    for start, shows in ((5, False), (-5, True)):
        round_.reschedule(start=start, end=60)
        with round_.open() as contest:
            app = create_app(Site(contest.classroom))
            seen = all_seen(app, Visitor(app, code), []).lower()
        assert [word in seen for word in ("diagonal", "rings", "## rules")] == [shows] * 3


def test_names_and_messages_stay_text(round_, played):
    _, app, codes, numbers = played
    coach = Visitor(app, round_.coach_code)
    coach.send("POST", "/coach/announce", text="<b>x</b>")
    for visitor in (coach, Visitor(app, codes["<b>x</b>"])):
        replies = [visitor.send("GET", url) for _, m, url in requests(app, numbers) if m == "GET"]
        pages = "".join(reply.text for reply in replies if reply.mimetype == "text/html")
        assert "&lt;b&gt;x&lt;/b&gt;" in pages and "<b>x</b>" not in pages


def test_every_form_needs_its_token_and_the_api_ignores_cookies(round_, played):
    contest, app, codes, numbers = played
    revision = contest.classroom.revision
    for code in (codes["ana"], round_.coach_code):
        client = Visitor(app, code).client
        for endpoint, method, url in requests(app, numbers):
            if method != "GET" or endpoint.startswith("api."):
                reply = client.open(url, method=method, data={"text": "hello", "names": "dan"})
                assert reply.status_code in (400, 401, 403, 404, 429), (method, url)
    assert contest.classroom.revision == revision


def test_wrong_codes_from_one_address_lock_nobody_out(round_, played):
    _, app, codes, _ = played
    answers = [Visitor(app).post("/sign-in", code=f"typo{n}").status_code for n in range(12)]
    assert answers == [401] * MAX_WRONG + [429] * 2
    assert Visitor(app, codes["ana"]).get("/api/contest").status_code == 200
    assert Visitor(app, round_.coach_code).get("/coach/").status_code == 200


def test_signing_out_or_in_as_another_ends_every_copy_of_the_cookie(played):
    _, app, codes, _ = played
    name = app.config["SESSION_COOKIE_NAME"]
    for url, form in (("/sign-out", {}), ("/sign-in", {"code": codes["ben"]})):
        ana, thief = Visitor(app, codes["ana"]), app.test_client()
        thief.set_cookie(name, ana.client.get_cookie(name).value)
        assert thief.get("/").status_code == 200
        ana.post(url, **form)
        assert thief.get("/").location == "/sign-in"


@pytest.mark.parametrize("scheme", ["http", "https"])
def test_the_cookie_is_secure_behind_a_tls_proxy(played, scheme):
    _, app, codes, _ = played
    ana = Visitor(app)
    form, origin = ana.form(code=codes["ana"]), {"Origin": f"{scheme}://localhost"}
    cookie = ana.client.post("/sign-in", data=form, headers=origin).headers["Set-Cookie"]
    assert ("Secure" in cookie) == (scheme == "https")


def test_the_projector_needs_no_sign_in_and_leads_nowhere(round_, played):
    contest, app, _, numbers = played
    coach = Visitor(app, round_.coach_code)
    coach.post("/coach/announce?round=main", text="Ten minutes left")
    address = re.search("/screen/\\w+", coach.get("/coach/round").text)[0]
    for visitor in (Visitor(app), coach):
        page = visitor.get(address).text
        assert all(words in page for words in ("Frozen", "Ten minutes left", "data-seconds"))
        assert "/coach" not in page
        assert f"{submissions.find(contest.classroom, numbers[2]).public_score:.4f}" not in page
    round_.run("code", "--coach")
    assert Visitor(app).get(address).status_code == 404


def test_after_the_end_results_are_the_final_board_with_the_top_in_each_download(round_, played):
    _, app, _, _ = played
    coach = Visitor(app, round_.coach_code)
    coach.post("/coach/round/end")
    link = re.search('href="([^"]*)"[^>]*>Results', coach.get("/coach/round").text)[1]
    page = coach.get(f"{link}&select=2").text
    downloads = re.findall(r'href="(/coach/boards/[^"]*\.[^"]*)"', html.unescape(page))
    assert "/final" in link and len(downloads) == 5
    for url in downloads:
        assert re.search('Top 2|chance_top_2|"select":2', coach.get(url).text), url


@pytest.mark.parametrize(
    ("filename", "content", "status"),
    [
        ("a.ipynb", bytes(22 << 20), 413),
        ("a.py", b"#" * (300 << 10), 422),
        ("a.py", b"", 422),
        ("a.docx", b"PK", 422),
        ("a.ipynb", b"{", 422),
    ],
    ids=["huge", "long", "empty", "document", "broken"],
)
def test_unusable_uploads_are_refused_and_cost_nothing(round_, filename, content, status):
    code = round_.join("ana")["ana"]
    with round_.open() as contest:
        ana = Visitor(create_app(Site(contest.classroom)), code)
        form = ana.send("POST", "/tasks/diagonal/submit", file=(io.BytesIO(content), filename))
        url, headers = "/api/tasks/diagonal/submit", {"Authorization": f"Bearer {code}"}
        api = ana.client.post(f"{url}?filename={filename}", data=content, headers=headers)
        assert (form.status_code, api.status_code) == (status, status)
        assert not submissions.listing(contest.classroom)


def test_a_notebook_with_a_line_longer_than_the_limit_on_form_fields_is_taken(round_):
    picture = {"output_type": "display_data", "data": {"image/png": "A" * (3 << 20)}}
    cell = {"cell_type": "code", "source": tilted(1), "outputs": [picture]}
    file = io.BytesIO(json.dumps({"nbformat": 4, "cells": [cell]}, indent=1).encode())
    code = round_.join("ana")["ana"]
    with round_.open() as contest:
        ana = Visitor(create_app(Site(contest.classroom)), code)
        ana.send("POST", "/tasks/diagonal/submit", file=(file, "a.ipynb"))
        assert submissions.upload(contest.classroom, 1).count(b"A") >= 3 << 20


def test_a_new_code_signs_the_old_session_out(played):
    contest, app, codes, _ = played
    ana = Visitor(app, codes["ana"])
    roster.new_codes(contest.classroom, [roster.by_name(contest.classroom, "ana")])
    assert ana.send("GET", "/").location == "/sign-in"
