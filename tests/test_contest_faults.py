"""A contest's folder that is damaged, edited, locked or from another release."""

import contextlib
import socket
import sqlite3
import threading

import pytest
from contest_support import hand_in, run_here, tilted

from featdojo.contest import judging, notices
from featdojo.errors import FeatdojoError
from featdojo.schema import migrate
from featdojo.web import server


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
        ("contest.toml", lambda content: content + b"freez = 1", 'Did you mean "freeze"'),
        ("contest.toml", lambda content: content.replace(b"+00:00", b""), "timezone"),
        ("contest.toml", lambda content: content.replace(b"end = 2", b"end = 9"), "the year"),
        ("contest.toml", lambda content: content.replace(b"rings", b"cube"), "only by `init`"),
        ("tasks/diagonal/task.toml", lambda c: b"metric = 'balanced_accuracy'\n" + c, "longer fit"),
    ],
)
def test_a_damaged_file_is_named_and_left_as_it_is(round_, name, damage, words):
    path = round_.folder / name
    path.write_bytes(damaged := damage(path.read_bytes()))
    with pytest.raises(FeatdojoError, match=words):
        round_.open()
    assert path.read_bytes() == damaged


def test_a_damaged_submission_is_named(round_):
    round_.join("ana")
    with round_.open() as contest:
        hand_in(contest, "ana", tilted(1))
    execute(round_, "UPDATE files SET program = substr(program, 1, 20)")
    with pytest.raises(FeatdojoError, match="Submission 1 is damaged"):
        run_here("contest", "show", round_.folder, 1)


def test_a_damaged_lock_says_what_to_do(round_):
    (round_.folder / "judge.lock").write_bytes(b"x" * 5000)
    with (
        round_.open() as contest,
        pytest.raises(FeatdojoError, match="delete it"),
        judging.judging_lock(contest),
    ):
        pass


def test_a_newer_database_is_refused(round_):
    execute(round_, "PRAGMA user_version = 99")
    with pytest.raises(FeatdojoError, match="newer featdojo"):
        round_.open()


def test_levels_that_were_stored_without_a_later_field_still_fit(round_):
    execute(round_, """UPDATE tasks SET scoring = replace(scoring, ',"weight":1.0', '')""")
    with round_.open() as contest:
        assert "weight" not in contest.db.value("SELECT scoring FROM tasks")


def test_a_migration_that_fails_leaves_the_file_as_it_was():
    with contextlib.closing(sqlite3.connect(":memory:", isolation_level=None)) as database:
        with pytest.raises(sqlite3.Error):
            migrate(database, [["CREATE TABLE a (x)"], ["nonsense"]])
        assert not database.execute("SELECT * FROM sqlite_master").fetchall()
        assert database.execute("PRAGMA user_version").fetchall() == [(0,)]


def test_closing_waits_for_what_another_thread_is_writing(round_):
    contest, writing, closed = round_.open(), threading.Event(), threading.Event()

    def write():
        with contest.db.writing():
            writing.set()
            closed.wait(0.2)
            notices.announce(contest, "Kept")

    with contest:
        (writer := threading.Thread(target=write)).start()
        writing.wait()
    closed.set()
    writer.join()
    with round_.open() as again:
        assert [notice.text for notice in notices.announcements(again)] == ["Kept"]


def test_a_port_in_use_is_named(round_):
    with socket.create_server(("127.0.0.1", 0)) as other, round_.open() as contest:
        port = other.getsockname()[1]
        with pytest.raises(FeatdojoError, match=f"port {port}: .* Try another --port"):
            server.serve(contest, None, "127.0.0.1", port, None, print)
