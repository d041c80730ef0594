"""A contest's folder that is damaged, edited, locked or from another release."""

import contextlib
import html
import json
import socket
import sqlite3
import threading

import pytest
from click.testing import CliRunner
from contest_support import Visitor, hand_in, run_here, tilted

from featdojo.cli.commands import featdojo
from featdojo.contest import notices
from featdojo.contest.locks import judging_lock
from featdojo.errors import FeatdojoError
from featdojo.schema import migrate
from featdojo.web import server
from featdojo.web.app import create_app
from featdojo.web.site import Site


def execute(round_, statement):
    with contextlib.closing(sqlite3.connect(round_.folder / "contest.sqlite")) as database:
        database.execute(statement)
        database.commit()


@pytest.mark.parametrize(
    ("name", "damage", "words"),
    [
        ("contest.sqlite", lambda content: b"", "missing or empty"),
        ("contest.sqlite", lambda content: content[:9000], "malformed. Restore"),
        ("contest.sqlite", lambda content: content[::-1], "not a database. Restore"),
        ("secret", lambda content: content[:5], "damaged"),
        ("tasks/diagonal/task.toml", lambda c: b"metric = 'balanced_accuracy'\n" + c, "longer fit"),
    ],
)
def test_a_damaged_file_is_named_and_left_as_it_is(round_, name, damage, words):
    path = round_.folder / name
    path.write_bytes(damaged := damage(path.read_bytes()))
    with pytest.raises(FeatdojoError, match=words):
        round_.run("log")
    assert path.read_bytes() == damaged


@pytest.mark.parametrize(
    ("edit", "words"),
    [
        (lambda text: f"{text}freez = 1", 'Did you mean "freeze"'),
        (lambda text: text.replace("+00:00", ""), "timezone"),
        (lambda text: text.replace("end = 2", "end = 9"), "the year"),
        (lambda text: text.replace("rings", "cube"), "made without"),
        (lambda text: "end = ", "Invalid value"),
    ],
)
def test_a_bad_edit_is_reported_and_the_last_good_settings_hold(round_, edit, words):
    file, before = round_.folder / "contest.toml", round_.json("rounds")
    with round_.open() as contest:
        coach = Visitor(create_app(Site(contest.classroom)), round_.coach_code)
        file.write_text(edited := edit(file.read_text(encoding="utf-8")), encoding="utf-8")
        assert words in html.unescape(coach.get("/coach/roster").text)
    done = CliRunner().invoke(featdojo, ["contest", "rounds", str(round_.folder), "--json"])
    assert words in done.stderr and json.loads(done.stdout) == before
    assert file.read_text(encoding="utf-8") == edited


def test_a_good_edit_is_followed_and_logged_even_if_the_end_is_before_the_freeze(round_):
    round_.reschedule(start=-60, freeze=30, end=60)
    with round_.open() as contest:
        ana = Visitor(create_app(Site(contest.classroom)), round_.join("ana")["ana"])
        round_.reschedule(end=-1)
        assert ana.upload(tilted(1)).status_code == 409
    assert "was edited. Now end" in round_.run("log").splitlines()[-1]


def test_a_damaged_submission_is_named(round_):
    round_.join("ana")
    with round_.open() as contest:
        hand_in(contest, "ana", tilted(1))
    execute(round_, "UPDATE files SET program = substr(program, 1, 20)")
    with pytest.raises(FeatdojoError, match="Submission 1 is damaged"):
        run_here("contest", "show", round_.folder, 1)


def test_a_damaged_lock_says_what_to_do(round_):
    (round_.folder / "judge.lock").write_bytes(b"x" * 5000)
    with pytest.raises(FeatdojoError, match="delete it"), judging_lock(round_.folder):
        pass


def test_a_newer_database_is_refused(round_):
    execute(round_, "PRAGMA user_version = 99")
    with pytest.raises(FeatdojoError, match="newer featdojo"):
        round_.run("log")


def test_levels_that_were_stored_without_a_later_field_still_fit(round_):
    execute(round_, """UPDATE round_tasks SET scoring = replace(scoring, ',"weight":1.0', '')""")
    with round_.open() as contest:
        assert "weight" not in contest.db.value("SELECT scoring FROM round_tasks")


def test_a_migration_that_fails_leaves_the_file_as_it_was():
    with contextlib.closing(sqlite3.connect(":memory:", isolation_level=None)) as database:
        with pytest.raises(sqlite3.Error):
            migrate(database, [["CREATE TABLE a (x)"], ["nonsense"]])
        assert not database.execute("SELECT * FROM sqlite_master").fetchall()
        assert database.execute("PRAGMA user_version").fetchall() == [(0,)]


def test_closing_waits_for_what_another_thread_is_writing(round_):
    writing, closed = threading.Event(), threading.Event()

    def write():
        with contest.db.writing():
            writing.set()
            closed.wait(0.2)
            notices.announce(contest.classroom, "Kept")

    with round_.open() as contest:
        (writer := threading.Thread(target=write)).start()
        writing.wait()
    closed.set()
    writer.join()
    with round_.open() as again:
        assert [notice.text for notice in notices.announcements(again.classroom)] == ["Kept"]


def test_a_port_in_use_is_named(round_):
    with socket.create_server(("127.0.0.1", 0)) as other, round_.open() as contest:
        port = other.getsockname()[1]
        with pytest.raises(FeatdojoError, match=f"port {port}: .* Try another --port"):
            server.serve(contest.classroom, None, "127.0.0.1", port, None, print)
