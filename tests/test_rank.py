"""`rank` and `board`, as a coach runs them."""

import base64
import json
import shutil

import pytest
from support import ROOT, Kit, altered

from featdojo.cli.board_options import Outputs
from featdojo.errors import FeatdojoError
from featdojo.home import installation_secret
from featdojo.leaderboard.ranking import other_task_saved_in, read_ranking
from featdojo.tasks import load_task

CLASS = {
    "ana.py": "def features(X):\n    return {'gap': X[:, 0] - X[:, 1]}  # OWN_CODE\n",
    "bo/solution.py": "def features(X):\n    return X[:, 0] - 1.2 * X[:, 1]\n",
    "dan.py": "def features(X):\n    raise ValueError('\\x1b[2J' + 'OWN_CODE')\n",
    "eve.py": """
        from sklearn.ensemble import RandomForestClassifier
        def features(X):
            return RandomForestClassifier(2, random_state=0).fit(X, X[:, 0] > 0.5).predict(X)
    """,
    "README.md": "Hand in by noon.",
}
OUTPUTS = ["--html", "out/b.html", "--csv", "out/b.csv", "--markdown", "out/b.md"]
RANK = ["rank", "diagonal", "class", "--trust", "--feedback", "class/feedback"]


@pytest.fixture(scope="module")
def ranked(tmp_path_factory):
    """A folder in which a class was ranked, and the JSON of that."""
    kit = Kit(tmp_path_factory.mktemp("ranked"))
    for name, code in CLASS.items():
        kit.write(f"class/{name}", code)
    return kit, kit.json(*RANK, *OUTPUTS, "--select", 2, "--save", "saved.json")


def test_the_json_has_the_whole_board(ranked):
    _, board = ranked
    ana, _, _, dan = entries = board["entries"]
    assert [(e["rank"], e["name"]) for e in entries] == [
        (1, "ana"),
        (2, "bo"),
        (3, "eve"),
        (None, "dan"),
    ]
    assert ana["interval"][0] <= ana["score"] <= ana["interval"][1]
    assert (ana["points"], ana["rank_range"], ana["chance"]) == (100, [1, 1], 1)
    assert (dan["score"], dan["verdict"]) == (None, "error") and "line 2" in dan["message"]
    assert board["baseline"]["score"] < board["reference"]["score"]
    assert board["skipped"] == ["README.md"]
    assert ("supervised_model", ["eve"]) in [(f["kind"], f["names"]) for f in board["flags"]]
    assert board["debrief"][0]["features"][0]["importances"]["depth4"] == {"gap": 1}


def test_public_files_hold_no_code_and_no_flags(ranked):
    kit, board = ranked
    for name in ("b.html", "b.csv", "b.md"):
        text = (kit.folder / "out" / name).read_text("utf-8")
        assert board["tasks"][0]["fingerprint"] in text and "ValueError" in text
        assert not any(word in text for word in ("OWN_CODE", "raise", "RandomForest"))
    pages = {p.stem: p.read_text("utf-8") for p in (kit.folder / "class/feedback").iterdir()}
    assert sorted(pages) == ["ana", "bo", "dan", "eve"]
    assert "OWN_CODE" in pages["dan"] and "RandomForest" not in pages["eve"]


def test_ranking_again_imports_neither_scikit_learn_nor_pandas(ranked):
    kit, board = ranked
    done = kit.run(*RANK, "--json", env={"PYTHONPROFILEIMPORTTIME": "1"})
    modules = {line.rpartition("|")[2].strip() for line in done.stderr.splitlines()}
    assert "numpy" in modules and not modules & {"sklearn", "pandas", "scipy"}
    again = json.loads(done.stdout)
    assert [e["interval"] for e in again["entries"]] == [e["interval"] for e in board["entries"]]
    assert all(entry["cached"] for entry in again["entries"])


def test_a_saved_ranking_is_shown_again_anywhere(ranked, tmp_path):
    kit, board = ranked
    elsewhere = {"FEATDOJO_HOME": str(tmp_path / "home")}
    assert kit.json("board", "saved.json", env=elsewhere) == board
    printed = kit.run("board", "saved.json", "--html", "again.html", env=elsewhere).stdout
    assert (kit.folder / "again.html").read_bytes() == (kit.folder / "out/b.html").read_bytes()
    assert "dan.py, line 2: ValueError: \\x1b[2J" in printed and "\x1b" not in printed
    assert "RandomForestClassifier" in printed and "README.md" in printed
    assert base64.b64encode(installation_secret()) not in (kit.folder / "saved.json").read_bytes()


def test_a_replay_from_another_home_finds_what_was_tampered_with(ranked, tmp_path):
    kit, _ = ranked
    saved = json.loads((kit.folder / "saved.json").read_bytes())
    saved["entries"][1]["result"]["score"] = 0.999
    kit.write("tampered.json", json.dumps(saved))
    elsewhere = {"FEATDOJO_HOME": str(tmp_path / "home")}
    replayed = kit.json("board", "tampered.json", "--replay", "--trust", env=elsewhere, status=1)
    same = {entry["name"]: entry["same"] for entry in replayed["entries"]}
    assert same == {"ana": True, "bo": False, "dan": True, "eve": True}
    assert not (tmp_path / "home" / "secret").exists()


def test_a_replay_passes_the_cache_by(ranked):
    kit, _ = ranked
    replayed = kit.json("board", "saved.json", "--replay", "--trust", "--only", "bo")
    assert replayed["same"]
    assert [(e["name"], e["cached"]) for e in replayed["entries"]] == [("bo", False)]


def test_an_own_task_adds_up_with_another_and_replays_only_on_its_own_data(ranked, kit):
    generator = (
        "def generate(split, rng):\n    X = rng.random((200, 2))\n"
        "    return X, (900 * (X[:, 0] - X[:, 1])).astype(int)\n"
    )
    kit.write("own/task.toml", 'format = 1\ntitle = "Own"\nproblem = "regression"')
    kit.write("own/generator.py", generator)
    kit.write("own/starter/solution.py", "def features(X):\n    return X[:, 0]\n")
    kit.write("Ana.py", CLASS["ana.py"])
    (ana,) = kit.json("rank", "own", "Ana.py", "--trust", "--save", "own.json")["entries"]
    assert ana["interval"][0] < ana["score"] < ana["interval"][1]

    board = kit.json("board", ranked[0].folder / "saved.json", "own.json")
    assert [(e["name"], e["points"]) for e in board["entries"]][0::3] == [("ana", 200), ("dan", 0)]
    assert board["entries"][1]["tasks"]["own"] is None

    shutil.move(kit.folder / "own", kit.folder / "moved")
    assert "--task" in kit.run("board", "own.json", "--replay", status=2).stderr
    before = (kit.folder / "own.json").read_bytes()
    refusal = kit.run("rank", "diagonal", "Ana.py", "--trust", "--save", "own.json", status=2)
    assert "own, which" in refusal.stderr and "for diagonal" in refusal.stderr
    assert (kit.folder / "own.json").read_bytes() == before
    moved = load_task(kit.folder / "moved")
    assert not other_task_saved_in(kit.folder / "own.json", altered(moved, seed=5))
    saved = ranked[0].folder / "saved.json"
    assert not other_task_saved_in(saved, altered(load_task("diagonal"), title="Edited"))
    assert other_task_saved_in(saved, moved) == "diagonal"
    kit.write("moved/generator.py", generator.replace("900", "800"))
    done = kit.run("board", "own.json", "--replay", "--trust", "--task", "moved", status=2)
    assert "no longer what was ranked" in done.stderr


def test_without_a_sandbox_rank_refuses_and_writes_nothing(kit):
    kit.write("ana.py", CLASS["ana.py"])
    off = {"FEATDOJO_SANDBOX": "off"}
    done = kit.run("rank", "diagonal", "ana.py", "--csv", "out/b.csv", env=off, status=2)
    assert "--trust" in done.stderr
    assert [path.name for path in kit.folder.iterdir()] == ["ana.py"]


def test_an_entry_inside_the_class_folder_is_never_overwritten(kit):
    entry = kit.write("class/ana.txt", CLASS["ana.py"])
    done = kit.run("rank", "diagonal", "class", "--trust", "--markdown", entry, status=2)
    assert "an input" in done.stderr and entry.read_text("utf-8") == CLASS["ana.py"]


@pytest.mark.parametrize(
    ("paths", "cause"),
    [
        ({"csv": "saved.json"}, "an input"),
        ({"csv": "bo.py"}, "name of an entry"),
        ({"csv": "b", "html": "./b"}, "where --csv goes"),
        ({"csv": "b/c.csv", "html": "b"}, "where --html goes"),
        ({"html": "saved.json/b.html"}, "cannot write there"),
        ({"html": "b" * 300}, "cannot write there"),
    ],
)
def test_bad_output_paths_are_refused(kit, paths, cause):
    saved = kit.write("saved.json", "{}")
    with pytest.raises(FeatdojoError, match=cause):
        Outputs(**{name: kit.folder / path for name, path in paths.items()}).check([saved])


@pytest.mark.parametrize(
    ("damage", "cause"),
    [
        (lambda text: text[: len(text) // 2], "not a saved ranking"),
        (lambda text: '{"entries": []}', "not a saved ranking"),
        (lambda text: text.replace('"format": 2', '"format": 3', 1), "newer featdojo"),
        (lambda text: text.replace('"labels": "', '"labels": "AAAA'), "damaged"),
        (lambda text: text.replace('"name": "depth4"', '"name": "depth5"'), "damaged"),
        (lambda text: text.replace('"landmarks": [', '"landmark": ['), "damaged"),
    ],
)
def test_a_damaged_ranking_is_refused(ranked, kit, damage, cause):
    text = (ranked[0].folder / "saved.json").read_text("utf-8")
    with pytest.raises(FeatdojoError, match=cause):
        read_ranking(kit.write("damaged.json", damage(text)))


def test_a_ranking_of_format_1_still_opens(kit):
    board = kit.json("board", ROOT / "tests" / "data" / "ranking_format_1.json")
    assert [(e["rank"], e["name"]) for e in board["entries"]] == [(1, "ana"), (None, "dan")]


def test_entries_run_while_scikit_learn_loads_but_never_more_than_the_jobs(kit):
    """The import is held up until more entries have started than there are jobs."""
    kit.write(
        "site/sitecustomize.py",
        """
        import os, sys, time
        class Slow:
            def find_spec(self, name, *_):
                while name == "sklearn" and len(os.listdir(os.environ["STARTED"])) < 4:
                    time.sleep(0.01)
        sys.meta_path.insert(0, Slow())
        """,
    )
    (started := kit.folder / "started").mkdir()
    (busy := kit.folder / "busy").mkdir()
    for number in range(5):
        kit.write(
            f"class/{number}.py",
            f"""
            import os, time
            os.mkdir("{started}/{number}"), os.mkdir("{busy}/{number}"), time.sleep(0.05)
            print(len(os.listdir("{busy}"))), os.rmdir("{busy}/{number}")
            features = abs
            """,
        )
    env = {"PYTHONPATH": str(kit.folder / "site"), "STARTED": str(started)}
    env |= {"FEATDOJO_SANDBOX": "off"}  # so that the entries can leave their marks
    entries = kit.json("rank", "diagonal", "class", "--trust", "--jobs", 2, env=env)["entries"]
    assert len(entries) == 5 and all(int(entry["output"]) <= 2 for entry in entries)
