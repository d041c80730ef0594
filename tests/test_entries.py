"""What `rank` makes of the things that students hand in."""

import copy
import dataclasses
import io
import json
import os
import random
import sys
import tracemalloc
import unicodedata
import zipfile

import pytest
from support import ROOT

from featdojo.errors import FeatdojoError
from featdojo.leaderboard.entries import collect
from featdojo.practice.workspace import workspace_files
from featdojo.tasks import builtin_tasks, load_task
from featdojo.tasks.spec import Landmarks

TASK = load_task("diagonal")
STARTER = TASK.starter.read_text(encoding="utf-8")
posix_only = pytest.mark.skipif(os.name != "posix", reason="needs links, pipes and raw names")


def code(mark):
    return f"def features(X):\n    return X * {mark}\n"


def notebook(source, output=""):
    outputs = [{"output_type": "stream", "name": "stdout", "text": output}]
    cell = {"cell_type": "code", "metadata": {}, "source": source, "execution_count": 1}
    cells = [{**cell, "outputs": outputs}]
    return json.dumps({"cells": cells, "metadata": {}, "nbformat": 4, "nbformat_minor": 4})


def zipped(files, method=zipfile.ZIP_DEFLATED):
    packed = io.BytesIO()
    with zipfile.ZipFile(packed, "w", method) as archive:
        for name, content in files.items():
            archive.writestr(name, content)
    return packed.getvalue()


def encrypted(files):
    content = bytearray(zipped(files))
    content[content.index(b"PK\1\2") + 8] |= 1
    return bytes(content)


def write(folder, files):
    for name, content in files.items():
        path = folder / name
        (path if name.endswith("/") else path.parent).mkdir(parents=True, exist_ok=True)
        if not name.endswith("/"):
            path.write_bytes(content if isinstance(content, bytes) else content.encode())
    return folder


def by_name(*paths, task=TASK):
    return {entry.name: entry for entry in collect(paths, task).entries}


def marks(*paths):
    """Each entry's name, and the mark of the code that would be judged."""
    entries = by_name(*paths).items()
    return {n: e.submission.problem or int(e.submission.code.split("* ")[1]) for n, e in entries}


@pytest.fixture(params=["folder", "zip", "wrapped zip"])
def handed_in(request, tmp_path):
    """Makes a class in each of the forms that must give the same result."""

    def make(files):
        if request.param == "folder":
            return write(tmp_path / "class", files)
        wrapper = "Class 9b/" if request.param == "wrapped zip" else ""
        content = zipped({wrapper + name: content for name, content in files.items()})
        return write(tmp_path, {"class.zip": content}) / "class.zip"

    return make


@pytest.fixture
def one(handed_in):
    """The entry that these files in a student's folder become."""

    def entry(files):
        files = {f"ana/{name}": content for name, content in files.items()}
        return by_name(handed_in({**files, "ben.py": code(0)}))["ana"]

    return entry


def test_every_form_of_hand_in_is_one_entry_under_its_own_name(handed_in):
    files = {
        "ana.py": code(1),
        "solution (1).py": code(2),
        "solution.py.txt": code(3),
        "BEN.PY": code(4),
        "Chloé v1.2/work/Solution.py": code(5),
        "dan.ZIP": zipped({"dan/solution.py": code(6), "__MACOSX/dan/._solution.py": b"\0\5"}),
        "李明.ipynb": notebook(code(7)),
        "eve.IPYNB.txt": notebook(code(8)),
        "fay.py": b"\xef\xbb\xbf" + code(9).replace("\n", "\r\n").encode(),
        "gus.txt": code(10),
        "Hal Ng_123_assignsubmission_file_/solution.py": code(11),
        "ivy_LATE_12_34_solution-1.py": code(12),
        "solution - Jo Kim.py": code(13),
        unicodedata.normalize("NFD", "Zoë.py"): code(14),
        "kai.zip": zipped({"kai\\solution.py": code(15)}),
    }
    names = ["ana", "solution (1)", "solution", "BEN", "Chloé v1.2", "dan", "李明", "eve", "fay"]
    names += ["gus", "Hal Ng_123_assignsubmission_file_", "ivy_LATE_12_34_solution-1"]
    names += ["solution - Jo Kim", "Zoë", "kai"]
    assert marks(handed_in(files)) == {name: mark for mark, name in enumerate(names, start=1)}


def test_what_is_plainly_no_submission_is_skipped_by_name(handed_in):
    clutter = ["README.md", ".DS_Store", "._ana.py", "Thumbs.db", "marks.csv", "notes.txt"]
    clutter += ["statement.pdf", "week1.featdojo"]
    files = dict.fromkeys(clutter, "x") | {"ana.py": code(1), "ben.py": "import os"}
    files |= {".ipynb_checkpoints/ana-checkpoint.py": code(2), "__MACOSX/._ana.py": "x"}
    files |= {"env/pyvenv.cfg": "", "env/lib/x.py": code(3), "env/bin/activate_this.py": ""}
    collection = collect([handed_in(files)], TASK)
    assert [entry.name for entry in collection.entries] == ["ana", "ben"]
    assert sorted(collection.skipped) == sorted([*clutter, ".ipynb_checkpoints", "__MACOSX", "env"])


def test_what_cannot_be_read_is_listed_with_the_reason(handed_in):
    cases = {
        "a.rar": ("Rar!", "only .zip"),
        "b.7z": ("7z", "only .zip"),
        "c.tar.gz": ("", "only .zip"),
        "d.docx": (zipped({"word/document.xml": ""}), "document"),
        "e.pdf": ("%PDF", "document"),
        "f/": ("", "empty"),
        "g/photo.png": ("", "only photo.png"),
        "h.zip": (zipped({"solution.py": code(1)})[:-30], "damaged"),
        "i.zip": (encrypted({"solution.py": code(1)}), "password"),
        "j.zip": (zipped({}), "empty"),
        "k.zip": (zipped({"solution.py": code(1)}, zipfile.ZIP_BZIP2), "Deflate"),
        "l.py": (code(1) + "#" * (1 << 20), "larger than"),
        "m.zip": (zipped({"m.py": code(1)}, zipfile.ZIP_STORED).replace(b"* 1", b"* 2"), "damaged"),
    }
    entries = by_name(handed_in({name: content for name, (content, _) in cases.items()}))
    assert len(entries) == len(cases)
    for name, (_, reason) in cases.items():
        assert reason in entries[name[0]].submission.problem, name


def test_entries_that_would_share_a_name_stay_apart(handed_in):
    files = {"ana.py": code(1), "ana.zip": zipped({"a.py": code(2)}), "ana/a.py": code(3)}
    assert marks(handed_in(files)) == {"ana (ana.py)": 1, "ana (ana.zip)": 2, "ana (ana)": 3}


def test_equal_names_in_two_classes_show_their_folders(tmp_path):
    write(tmp_path, {"9a/ana.py": code(1), "9b/ana.py": code(2)})
    paths = [tmp_path / "9a", tmp_path / "9b", tmp_path / "9a"]
    assert marks(*paths) == {"ana (9a/ana.py)": 1, "ana (9b/ana.py)": 2}


def test_names_that_only_look_alike_are_numbered(tmp_path):
    names = ["Zoë.py", unicodedata.normalize("NFD", "Zoë.py"), "Zo\u200bë.py"]
    write(tmp_path, {"c.zip": zipped({name: code(i) for i, name in enumerate(names)})})
    found = marks(tmp_path / "c.zip")
    assert sorted(found.values()) == [0, 1, 2]
    assert sorted(name[-2:] for name in found) == ["#1", "#2", "#3"]


@pytest.mark.parametrize(
    ("encoding", "name", "shown"),
    [("utf-8", "Żółć", "Żółć"), ("cp437", "José", "José"), ("shift_jis", "表", "ò\\")],
)
def test_zip_names_without_the_utf8_mark(tmp_path, encoding, name, shown):
    raw = name.encode(encoding)
    content = zipped({"Q" * len(raw) + ".py": code(1), "ben.py": code(2)}, zipfile.ZIP_STORED)
    write(tmp_path, {"c.zip": content.replace(b"Q" * len(raw) + b".py", raw + b".py")})
    assert marks(tmp_path / "c.zip") == {shown: 1, "ben": 2}


@pytest.mark.parametrize(
    ("chosen", "others"),
    [
        ("solution.py", {"try.py": code(2), "helpers.py": "A = 1", "report.pdf": ""}),
        ("solution.py", {"solution_old.py": code(2), "v1/solution.py": code(3)}),
        ("solution.py", {"solution.ipynb": notebook(code(1))}),
        ("solution.py", {"notebook.ipynb": notebook("print(1)")}),
        ("solution.py", {"data.zip": "broken"}),
        ("mine.py", {"solution.py": "# my name\n" + STARTER}),
        ("mine.py", {"plots.py": "from featdojo import features"}),
        ("diagonal/mine.py", {"rings/solution.py": code(2)}),
        ("diagonal.py", {"rings.py": code(2)}),
    ],
)
def test_a_choice_among_files_is_named(one, chosen, others):
    entry = one({chosen: code(1), **others})
    assert (entry.submission.filename, entry.submission.code) == (chosen, code(1))
    assert entry.note.startswith(f"Judged {chosen}, not ")
    assert all(name in entry.note for name in others if not name.endswith(".pdf"))


@pytest.mark.parametrize(
    "names",
    [
        ("a.py", "b.py"),
        ("solution.py", "solution (1).py"),
        ("solution.py", "solution_final.py"),
        ("solution.py", "notebook.ipynb"),
        ("v1/solution.py", "v2/solution.py"),
    ],
)
def test_rival_files_make_an_entry_ambiguous(one, names):
    files = {n: notebook(code(i)) if "ipynb" in n else code(i) for i, n in enumerate(names)}
    problem = one(files).submission.problem
    assert "ambiguous" in problem
    assert all(name in problem for name in names)


@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("solution.py", "def feature(X): return X"),
        ("solution.py", code(1).encode("utf-16")),
        ("work.ipynb", notebook(code(1))[:-5]),
        ("work.rar", ""),
    ],
)
def test_the_starter_never_stands_in_for_broken_work(one, name, content):
    assert one({"starter.py": STARTER, name: content}).submission.filename == name


def test_tools_leave_no_rivals(one):
    files = {"mine.py": code(1), ".ipynb_checkpoints/mine-checkpoint.py": code(2), "._mine.py": ""}
    files |= {"pyvenv.cfg": "", "Lib/x.py": code(3), "e/pyvenv.cfg": "", "e/lib/y.py": code(4)}
    entry = one(files)
    assert (entry.submission.code, entry.note) == (code(1), "")


@pytest.fixture(scope="module")
def workspace():
    return workspace_files(TASK, Landmarks(0.5, 1.0))


@pytest.mark.parametrize("edited", ["solution.py", "notebook.ipynb"])
def test_a_whole_workspace(tmp_path, workspace, edited):
    files = {**workspace, edited: workspace[edited].replace(b"return X", b"return X * 7")}
    write(tmp_path / "class" / "ana", files)
    write(tmp_path / "class", {"ben.zip": zipped({f"diagonal/{n}": c for n, c in files.items()})})
    together = by_name(tmp_path / "class")
    alone = by_name(tmp_path / "class" / "ana") | by_name(tmp_path / "class" / "ben.zip")
    for entries in (together, alone):
        assert list(entries) == ["ana", "ben"]
        for entry in entries.values():
            assert entry.submission.filename.endswith(edited)
            assert "return X * 7" in entry.submission.code
            assert entry.note.endswith("(the untouched starter).")


def test_a_starter_notebook_is_untouched_though_it_drops_an_unused_helper(tmp_path):
    starter = "def helper(X):\n    return X\n" + code(0)
    write(tmp_path, {"starter.py": starter, "class/ana/notebook.ipynb": notebook(starter)})
    write(tmp_path, {"class/ana/solution.py": code(1)})
    task = dataclasses.replace(TASK, starter=tmp_path / "starter.py")
    assert by_name(tmp_path / "class", task=task)["ana"].submission.code == code(1)


def test_the_command_ranks_a_class_and_shows_its_flags(kit, confining):
    smuggled = """
        from sklearn.ensemble import RandomForestRegressor as Smooth
        def features(X):
            return Smooth(2, random_state=0).fit([[0, 0], [1, 1]], [0, 1]).predict(X)
    """
    kit.write("class/ben.py", smuggled)
    write(kit.folder / "class", {"ana/a.py": code(1), "cy.rar": "", "README.md": ""})
    board = kit.json("rank", "diagonal", "class")
    verdicts = {entry["name"]: entry["verdict"] for entry in board["entries"]}
    assert verdicts == {"ana": "ok", "ben": "ok", "cy": "invalid"}
    assert board["skipped"] == ["README.md"]
    assert [(f["kind"], f["names"]) for f in board["flags"]] == [("supervised_model", ["ben"])]


def test_a_class_folder_may_hold_the_statement_and_the_starter(tmp_path):
    write(tmp_path, {"statement.md": "", "solution.py": code(0), "ana.py": code(1)})
    assert marks(tmp_path) == {"ana": 1, "solution": 0}


def test_students_given_one_by_one(tmp_path):
    files = {"ana/solution.py": code(1), "ben.zip": zipped({"mine.py": code(2)}), "cy.py": code(3)}
    write(tmp_path, {**files, "README.md": ""})
    assert marks(*tmp_path.iterdir()) == marks(tmp_path) == {"ana": 1, "ben": 2, "cy": 3}


@pytest.mark.parametrize("task", builtin_tasks(), ids=lambda task: task.name)
def test_a_ladder_is_a_class(task):
    collection = collect([ROOT / "solutions" / task.name], task)
    assert {entry.name for entry in collection.entries} == {path.stem for path in task.ladder}
    assert "editorial.md" in collection.skipped


def test_no_entry_at_all_is_an_error(tmp_path):
    with pytest.raises(FeatdojoError, match=r"no entry .* Skipped: README\.md"):
        collect([write(tmp_path, {"README.md": ""})], TASK)


@posix_only
def test_links_and_pipes_are_listed_but_never_opened(tmp_path):
    write(tmp_path, {"outside/solution.py": code(9), "class/ana.py": code(1), "class/dan/": ""})
    folder = tmp_path / "class"
    (folder / "ben.py").symlink_to(tmp_path / "outside" / "solution.py")
    (folder / "cy").symlink_to(tmp_path / "outside")
    (folder / "dan" / "solution.py").symlink_to("../ana.py")
    os.mkfifo(folder / "eve.py")
    link = zipfile.ZipInfo("solution.py")
    link.external_attr = 0o120777 << 16
    write(folder, {"fay.zip": zipped({link: "../ana.py"}), os.fsdecode(b"g\xff.py"): code(2)})
    (tmp_path / "typed").symlink_to(folder)
    found = marks(tmp_path / "typed")
    assert (found.pop("ana"), found.pop("g\\udcff")) == (1, 2)
    assert "pipe" in found.pop("eve")
    assert sorted(found) == ["ben", "cy", "dan", "fay"]
    assert all("links are not followed" in reason for reason in found.values())


def test_archives_past_a_limit_are_refused_and_spare_the_rest(tmp_path):
    nested = zipped({"solution.py": code(1)})
    for _ in range(4):
        nested = zipped({"inner.zip": nested})
    big = zipped({"zeros.ipynb": bytes(21 << 20)})
    long_names = {f"{i}{'x' * 60_000}": "" for i in range(300)}
    cases = {
        "nested": (nested, "zips are nested"),
        "deep": (zipped({"a/" * 5000 + "solution.py": code(1)}), "folders are nested"),
        "large": (big, "larger than"),
        "bomb": (zipped({f"{i}.zip": big for i in range(50)}), "256 MiB"),
        "many": (zipped({f"{i}.py": code(i) for i in range(300)}), "more than 200"),
        "index": (zipped(long_names), "too many files"),
    }
    files = {f"{name}.zip": content for name, (content, _) in cases.items()}
    write(tmp_path, {"class.zip": zipped({**files, "zoe.py": code(1)})})
    found = marks(tmp_path / "class.zip")
    assert found["zoe"] == 1
    for name, (_, reason) in cases.items():
        assert reason in found[name], name
    assert [path.name for path in tmp_path.iterdir()] == ["class.zip"]


def test_memory_does_not_grow_with_the_notebooks_read(tmp_path):
    def peak(count):
        files = {f"{i}.ipynb": notebook(code(i), "x" * (1 << 20)) for i in range(count)}
        folder = write(tmp_path / str(count), files)
        tracemalloc.start()
        try:
            assert sorted(marks(folder).values()) == list(range(count))
            return tracemalloc.get_traced_memory()[1]
        finally:
            tracemalloc.stop()

    assert peak(2) + (1 << 20) > peak(20)


def test_an_entry_that_takes_too_long_to_read_is_listed(tmp_path, monkeypatch):
    monkeypatch.setattr(sys.modules["featdojo.leaderboard.entries.search"], "MAX_SECONDS", -1)
    assert "s to read" in marks(write(tmp_path, {"ana/a.py": code(1)}))["ana"]


def test_members_cannot_share_their_bytes(tmp_path):
    packed = io.BytesIO()
    with zipfile.ZipFile(packed, "w", zipfile.ZIP_DEFLATED) as archive:
        archive.writestr("ana.py", code(1))
        archive.writestr("bo.py", code(2))
        archive.filelist += [copy.copy(archive.getinfo("ana.py")) for _ in range(3)]
    found = marks(write(tmp_path, {"class.zip": packed.getvalue()}) / "class.zip")
    assert found.pop("bo") == 2
    assert sum("damaged" in str(mark) for mark in found.values()) >= 3


def test_a_member_that_claims_to_be_empty_is_damaged(tmp_path):
    content = bytearray(zipped({"solution.py": code(1)}))
    content[content.index(b"PK\1\2") + 24] = 0
    assert "damaged" in marks(write(tmp_path, {"ana.zip": bytes(content)}))["ana"]


def test_a_zip_with_any_damage_is_still_one_entry(tmp_path):
    sound = zipped({"é/solution.py": code(1), "é/in.zip": zipped({"b.py": code(1)})})
    rng = random.Random(0)
    for number in range(500):
        content = bytearray(sound)
        for _ in range(3):
            content[rng.randrange(len(content))] = rng.choice([0, 255, rng.randrange(256)])
        write(tmp_path, {f"{number}.zip": bytes(content)})
    found = marks(tmp_path)
    assert len(found) == 500
    assert {mark for mark in found.values() if not isinstance(mark, str)} == {1}
