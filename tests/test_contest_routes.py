"""Every route in every role and phase: who gets in, and what never comes out."""

import io
import json
import re
import time
import zipfile

import pytest
from contest_support import hand_in, judge_all, run_here, tilted

from featdojo.contest import boards, roster, submissions
from featdojo.web.app import create_app
from featdojo.web.guesses import MAX_WRONG
from featdojo.web.site import Site

LEAKS_ON_TEST = """
calls = 0
def features(X):
    global calls
    calls += 1
    assert calls < 3, "SEEN" + "ON" + "TEST"
    return X
"""


class Visitor:
    def __init__(self, app, code=None):
        self.client, self.code = app.test_client(), code
        if code:
            assert self.send("POST", "/sign-in", code=code).status_code == 302

    def token(self):
        return re.search('csrf_token" value="(.*?)"', self.client.get("/sign-in").text)[1]

    def send(self, method, url, **form):
        headers = {"Authorization": f"Bearer {self.code}"} if self.code else {}
        data = None if method == "GET" else {"csrf_token": self.token(), **form}
        return self.client.open(url, method=method, headers=headers, data=data)


def requests(app, numbers):
    """Each route with each method, for each value that its parameters can usefully take."""
    values = {
        "task": ["diagonal", "rings", "nonsense"],
        "number": [*numbers, -1, -2, 10**30],
        "which": ["unfrozen", "final"],
        "kind": ["csv", "md", "html", "json", "css", "js"],
        "filename": ["site.js", "../../secret"],
    }
    for rule in app.url_map.iter_rules():
        urls = [rule.rule]
        for name in rule.arguments:
            slot = re.compile(rf"<([^<>]*:)?{name}>")
            urls = [slot.sub(str(value), url) for url in urls for value in values[name]]
        for method in sorted(rule.methods - {"HEAD", "OPTIONS"}):
            if rule.endpoint != "access.sign_out":
                yield from ((rule.endpoint, method, url) for url in urls)


def readable(reply):
    if not reply.data.startswith(b"PK"):
        return reply.data.decode(errors="replace")
    with zipfile.ZipFile(io.BytesIO(reply.data)) as archive:
        texts = [n for n in archive.namelist() if n.endswith((".md", ".py", ".ipynb"))]
        return "".join([*archive.namelist(), *(archive.read(name).decode() for name in texts)])


def all_seen(app, visitor, numbers):
    replies = [visitor.send(method, url) for _, method, url in requests(app, numbers)]
    assert max(reply.status_code for reply in replies) < 500
    return "\n".join(map(readable, replies))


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
        yield contest, create_app(Site(contest)), codes, numbers


def test_each_role_gets_only_its_routes(round_, played):
    _, app, codes, numbers = played
    admitted = {
        None: {"access", "static"},
        codes["ben"]: {"access", "static", "contestant", "boards", "api"},
        round_.coach_code: {"access", "static", "coach", "boards"},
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
    before, after, own = (submissions.find(contest, number) for number in numbers[:3])
    ben, coach = Visitor(app, codes["ben"]), Visitor(app, round_.coach_code)
    seen = all_seen(app, ben, numbers)
    for expected in ("BENS-CODE", repr(own.public_score), repr(before.public_score)):
        assert expected in seen
    private = [record.private_score for record in submissions.select(contest, "1")]
    public = [r.public_score for r in submissions.select(contest, "1") if r != after]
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

    boards.publish(contest, anyway=True)
    seen = all_seen(app, ben, numbers)
    assert repr(own.private_score) in seen and repr(after.public_score) in seen
    assert "ANAS-CODE" not in seen and "SEENONTEST" not in seen


def test_no_page_changes_with_private_scores_or_others_late_results(played):
    contest, app, codes, numbers = played
    ben = Visitor(app, codes["ben"])

    def everything():
        pages = (ben.send("GET", url) for _, m, url in requests(app, numbers) if m == "GET")
        changing = r'csrf_token" value=".*?"|data-(start|end)=".*?"|"now":".*?"'
        return [re.sub(changing, "", readable(page)) for page in pages]

    before = everything()
    with contest.db.writing():
        contest.db.rows("UPDATE judgements SET private_score = 0.123")
        contest.db.rows("UPDATE results SET private = x'00'")  # reading it would fail
        contest.db.rows("UPDATE judgements SET public_score = 1 WHERE submission = ?", numbers[1])
    hand_in(contest, "ana", tilted(1))
    assert everything() == before


def test_a_pick_that_keeps_a_better_upload_out_and_a_correction_are_shown(round_, played):
    contest, app, codes, numbers = played
    ana = Visitor(app, codes["ana"])
    for picked, warns in ((numbers[1], False), (numbers[0], True)):
        ana.send("POST", f"/submissions/{picked}/pick")
        for url in ("/tasks/diagonal", f"/submissions/{numbers[1]}"):
            assert ("still counts for the final" in ana.send("GET", url).text) == warns
    boards.publish(contest, anyway=True)
    assert "Corrected" not in ana.send("GET", "/final").text
    Visitor(app, round_.coach_code).send("POST", "/coach/roster/2/disqualify")
    assert "Corrected after it was published, at 20" in ana.send("GET", "/final").text


def test_more_time_for_all_reaches_a_running_server(round_):
    round_.reschedule(start=-60, end=-1)
    with round_.open() as contest:
        ana = Visitor(create_app(Site(contest)), round_.join("ana")["ana"])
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
            app = create_app(Site(contest))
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
    revision = contest.revision
    for code in (codes["ana"], round_.coach_code):
        client = Visitor(app, code).client
        for endpoint, method, url in requests(app, numbers):
            if method != "GET" or endpoint.startswith("api."):
                reply = client.open(url, method=method, data={"text": "hello", "names": "dan"})
                assert reply.status_code in (400, 401, 403, 404, 429), (method, url)
    assert contest.revision == revision


def test_guessing_is_limited_without_locking_out_those_who_are_in(played):
    _, app, codes, _ = played
    client = app.test_client()

    def attempt(code, address="127.0.0.1"):
        headers, origin = {"Authorization": f"Bearer {code}"}, {"REMOTE_ADDR": address}
        return client.get("/api/contest", headers=headers, environ_base=origin).status_code

    assert attempt(codes["ana"]) == 200
    assert [attempt(f"guess{n}") for n in range(MAX_WRONG + 1)] == [401] * MAX_WRONG + [429]
    assert Visitor(app).send("POST", "/sign-in", code=codes["ben"]).status_code == 429
    assert [attempt(codes["ana"]), attempt(codes["ben"], "127.0.0.2")] == [200, 200]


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
        ana = Visitor(create_app(Site(contest)), code)
        form = ana.send("POST", "/tasks/diagonal/submit", file=(io.BytesIO(content), filename))
        url, headers = "/api/tasks/diagonal/submit", {"Authorization": f"Bearer {code}"}
        api = ana.client.post(f"{url}?filename={filename}", data=content, headers=headers)
        assert (form.status_code, api.status_code) == (status, status)
        assert not submissions.listing(contest)


def test_a_notebook_with_a_line_longer_than_the_limit_on_form_fields_is_taken(round_):
    picture = {"output_type": "display_data", "data": {"image/png": "A" * (3 << 20)}}
    cell = {"cell_type": "code", "source": tilted(1), "outputs": [picture]}
    file = io.BytesIO(json.dumps({"nbformat": 4, "cells": [cell]}, indent=1).encode())
    code = round_.join("ana")["ana"]
    with round_.open() as contest:
        ana = Visitor(create_app(Site(contest)), code)
        ana.send("POST", "/tasks/diagonal/submit", file=(file, "a.ipynb"))
        assert submissions.upload(contest, 1).count(b"A") >= 3 << 20


def test_a_new_code_signs_the_old_session_out(played):
    contest, app, codes, _ = played
    ana = Visitor(app, codes["ana"])
    roster.new_code(contest, roster.by_name(contest, "ana"))
    assert ana.send("GET", "/").location == "/sign-in"
