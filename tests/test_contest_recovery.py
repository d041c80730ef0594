"""A class folder after a crash, with its log cut, flipped, deleted or stale, and its backups."""

import contextlib
import os
import random
import shutil
import sqlite3
import subprocess
import sys
import zipfile

import pytest
from contest_support import Mock, Visitor, hand_in, judge_all, tilted
from support import ROOT

from featdojo.contest import backups, notices, submissions
from featdojo.contest.database import LOG_BYTES
from featdojo.errors import FeatdojoError
from featdojo.web.app import create_app
from featdojo.web.site import Site

LOG, DATABASE, RECEIPTS = "contest.sqlite-wal", "contest.sqlite", "receipts.sqlite"
NAMES = [f"pupil{number}" for number in range(20)]


@pytest.fixture
def crashed(round_, tmp_path):
    """A copy as a crash leaves it, with 40 submissions. Backups and a log date from the tenth."""
    round_.join(*NAMES)
    with round_.open() as contest:
        for number in range(40):
            hand_in(contest, NAMES[number % 20], tilted(1, f"{number} {'x' * 3000}"))
            if number == 9:
                round_.run("backup", tmp_path / "backup")
                shutil.copy(round_.folder / LOG, tmp_path / "old log")
                contest.db.rows("PRAGMA wal_checkpoint(TRUNCATE)")
        # By another process: closing these files in this one would drop SQLite's locks.
        copy = "import shutil, sys; shutil.copytree(*sys.argv[1:])"
        subprocess.run(
            [sys.executable, "-c", copy, round_.folder, tmp_path / "crashed"], check=True
        )
    return Mock(tmp_path / "crashed", round_.coach_code)


def change(path, edit):
    path.write_bytes(edit(path.read_bytes()))


def flipped(content, at):
    return content[:at] + bytes([content[at] ^ 4]) + content[at + 1 :]


def held(mock):
    with mock.open() as contest:
        room = contest.classroom
        return [submissions.program(room, r.id).code.split()[1] for r in submissions.listing(room)]


ALL = list(map(str, range(40)))
DAMAGE = {
    "cut log": lambda f, rng: change(f / LOG, lambda c: c[: rng.randrange(len(c) * 9 // 10)]),
    "flipped log": lambda f, rng: change(
        f / LOG, lambda c: flipped(c, rng.randrange(len(c) * 9 // 10))
    ),
    "deleted log": lambda f, rng: (f / LOG).unlink(),
    "stale log": lambda f, rng: shutil.copy(f.parent / "old log", f / LOG),
    "backup over it": lambda f, rng: shutil.copytree(f.parent / "backup", f, dirs_exist_ok=True),
    "cut database": lambda f, rng: (change(f / DATABASE, lambda c: c[:8192]), (f / LOG).unlink()),
    "deleted database": lambda f, rng: (f / DATABASE).unlink(),
}


@pytest.mark.parametrize("damage", DAMAGE)
def test_damage_is_recovered_or_refused_with_the_remedy_which_loses_nothing(
    crashed, tmp_path, damage
):
    for seed in range(int(os.environ.get("FEATDOJO_TEST_KILLS", 2))):
        copy = Mock(shutil.copytree(crashed.folder, tmp_path / f"copy {seed}"), "")
        DAMAGE[damage](copy.folder, random.Random(seed))
        log = (copy.folder / LOG).read_bytes() if (copy.folder / LOG).exists() else None
        try:
            copy.run("log")
        except FeatdojoError as refusal:
            assert "contest restore" in str(refusal)
            assert log is None or (copy.folder / LOG).read_bytes() == log
            assert "LOST" not in copy.run("restore")
        assert held(copy) == ALL


@pytest.mark.parametrize("has_log", [False, True])
def test_a_backups_old_settings_do_not_pass_for_an_edit(round_, tmp_path, has_log):
    round_.run("backup", tmp_path / "backup")
    round_.reschedule(end=500)
    before, kept = round_.json("rounds"), shutil.ignore_patterns(*[DATABASE] * has_log)
    shutil.copytree(tmp_path / "backup", round_.folder, ignore=kept, dirs_exist_ok=True)
    assert round_.json("rounds") == before


def test_a_settings_file_from_before_an_extension_does_not_undo_it(round_):
    old = (round_.folder / "contest.toml").read_bytes()
    round_.run("extend", "--all", "30m")
    before = round_.json("rounds")
    (round_.folder / "contest.toml").write_bytes(old)
    with round_.open() as contest:
        assert contest.bad_edit and round_.json("rounds") == before


def test_missing_receipts_are_told_except_in_a_backup(crashed, tmp_path):
    (crashed.folder / RECEIPTS).unlink()
    for mock, is_told in ((crashed, True), (Mock(tmp_path / "backup", ""), False)):
        with mock.open() as contest:
            assert bool(contest.classroom.warnings) == is_told


def test_a_recovery_is_told(crashed):
    (crashed.folder / LOG).unlink()
    with crashed.open() as contest:
        coach = Visitor(create_app(Site(contest.classroom)), crashed.coach_code)
        assert "30 submissions" in coach.get("/coach/").text
    assert "recovered" in crashed.run("log")


@pytest.mark.parametrize("harm", ["pruned", "damaged"])
def test_a_loss_that_the_receipts_cannot_mend_is_refused_and_then_named(crashed, harm):
    (crashed.folder / LOG).unlink()
    if harm == "pruned":
        with contextlib.closing(sqlite3.connect(crashed.folder / RECEIPTS)) as receipts, receipts:
            receipts.execute("DELETE FROM receipts WHERE uploads < 20")
    else:
        change(crashed.folder / RECEIPTS, lambda content: content[::-1])
    with pytest.raises(FeatdojoError, match="contest restore"):
        crashed.run("submissions")
    assert "LOST" in crashed.run("restore") and held(crashed) == ALL[:10]


def test_an_old_copy_with_its_own_receipts_over_a_crashed_folder_is_not_opened_in_silence(
    crashed, tmp_path
):
    Mock(tmp_path / "backup", "").run("announce", "The backup was tried.")
    shutil.copytree(tmp_path / "backup", crashed.folder, dirs_exist_ok=True)
    with pytest.raises(FeatdojoError, match="contest restore"):
        crashed.run("submissions")


def test_a_backup_restores_a_folder_that_has_lost_all_but_its_receipts(crashed, tmp_path, sandbox):
    for path in list(crashed.folder.iterdir()):
        if path.name != RECEIPTS:
            shutil.rmtree(path) if path.is_dir() else path.unlink()
    crashed.run("restore", tmp_path / "backup")
    assert held(crashed) == ALL and held(Mock(tmp_path / "backup", "")) == ALL[:10]
    with pytest.raises(FeatdojoError, match="exists already"):
        crashed.run("backup", tmp_path / "backup")


def test_each_round_leaves_a_backup_and_neither_they_nor_log_nor_receipts_pile_up(season):
    def sizes():
        return [(season.folder / name).stat().st_size for name in (LOG, RECEIPTS)]

    with season.open() as one:
        for _ in range(40):
            one.classroom.db.change("INSERT INTO signed_out VALUES (?)", os.urandom(100_000).hex())
        log, receipts = sizes()
        for name in ("one", "two"):
            season.run("end", "--round", name)
            season.run("publish", "--round", name)
        assert log < 1.5 * LOG_BYTES < receipts > 20 * sizes()[1]
    newest, *older = backups.automatic(season.folder)
    states = [each["state"] for each in Mock(newest, "").json("rounds")["rounds"]]
    assert (len(older), states) == (backups.KEPT - 1, ["published", "published", "open"])


def test_the_browsers_backup_opens(round_, tmp_path, sandbox):
    round_.join("ana")
    with round_.open() as contest:
        hand_in(contest, "ana", tilted(1, "0"))
        with Visitor(create_app(Site(contest.classroom)), round_.coach_code).get(
            "/coach/backup.zip"
        ) as reply:
            (tmp_path / "a.zip").write_bytes(reply.data)
    zipfile.ZipFile(tmp_path / "a.zip").extractall(tmp_path / "elsewhere")
    with Mock(tmp_path / "elsewhere" / "mock", "").open() as copy:
        judge_all(copy, sandbox)
        assert submissions.find(copy.classroom, 1).verdict == "ok"
    assert not list(round_.folder.glob(".draft*"))


KILLED_MIGRATION = """
import os, pathlib, sys
from featdojo.contest import migrations
from featdojo.contest.folder import Classroom

class Deadly(list):
    def __iter__(self):
        yield from self[: int(sys.argv[2])]
        os._exit(9)

migrations.MIGRATIONS[2] = Deadly(migrations.MIGRATIONS[2])
Classroom(pathlib.Path(sys.argv[1]))
"""


def test_a_migration_is_backed_up_first_and_survives_being_killed(tmp_path):
    shutil.unpack_archive(ROOT / "tests" / "data" / "format_1" / "round.zip", tmp_path)
    old = Mock(tmp_path / "round", "")
    for statements in (4, 17):
        command = [sys.executable, "-c", KILLED_MIGRATION, old.folder, str(statements)]
        assert subprocess.run(command).returncode == 9
    listed, backup = old.json("submissions"), backups.automatic(old.folder)[-1]
    with contextlib.closing(sqlite3.connect(backup / DATABASE)) as before:
        count = before.execute("SELECT count(contestant) FROM submissions").fetchone()[0]
    assert count == len(listed["submissions"]) > 5
    old.run("announce", "After the migration")
    (old.folder / DATABASE).write_bytes(b"")
    assert "LOST" not in old.run("restore") and old.json("submissions") == listed
    with old.open() as contest:
        assert notices.announcements(contest.classroom)[0].text == "After the migration"
