"""A contest from the command line and from Python, against the real server."""

import json
import zipfile

import pytest
from contest_support import Mock, run_here, serving, tilted
from made_tasks import make_task
from support import ROOT

import featdojo
from featdojo.contest.statements import take_up_corrections
from featdojo.errors import FeatdojoError
from featdojo.remote import Server, version_warnings


def test_init_join_serve_submit_standings(kit):
    made = kit.run(
        "contest", "init", "my round", "--task", "diagonal", "--duration", "3h", "--trust"
    )
    assert "public solutions" in made.stdout
    names = kit.write("names.txt", "\ufeffZoë 李\r\n\r\n  =1+1 \r\n")
    codes = kit.json(
        "contest", "join", "my round", "ana", "--list", names, "--html", "o/codes.html"
    )
    assert list(codes) == ["ana", "Zoë 李", "=1+1"]
    assert codes["Zoë 李"] in (kit.folder / "o/codes.html").read_text(encoding="utf-8")
    assert "--list" in kit.run("contest", "join", "my round", names, status=2).stderr
    good, bad = kit.write("good.py", tilted(1)), kit.write("bad.py", "1 / 0")
    with serving(kit.folder / "my round") as server:
        ana = ["--server", f"{server.url}/board", "--code", codes["ana"]]
        first = kit.json("submit", "diagonal", good, *ana)
        assert first["verdict"] == "ok" and first["levels"]["depth4"]["score"] > 0.99
        assert list(first["levels"]) == ["depth4", "depth20"]
        assert f"as submission {first['id']}" in kit.run("submit", "diagonal", good, *ana).stdout
        failed = kit.run("submit", "diagonal", bad, *ana, status=1).stdout
        assert "bad.py, line 1" in failed and "cost no attempt" in failed
        assert kit.json("submit", "diagonal", names, *ana, status=1)["verdict"] == "invalid"
        assert "Did you mean" in kit.run("submit", "diagnal", good, *ana, status=2).stderr
        assert "not known" in kit.run("submit", "diagonal", good, *ana[:3], "x", status=2).stderr
        run_here("contest", "announce", kit.folder / "my round", "Ten minutes\x1b[2J left")
        assert "Ten minutes" in run_here("submit", "diagonal", good, *ana)
        assert "Ten minutes" not in run_here("submit", "diagonal", good, *ana, "--json")
        status = kit.run("status", *ana, "--pick", "#1", "--download", "diagonal").stdout
        assert all(words in status for words in ("59 attempts", "final entry", "minutes\\x1b[2J"))
        assert ", refunded" in status and f"100.0   {first['score']:.4f}" in status
        kit.write("usb/zoë_李.py", tilted(0.9))
        (added,) = kit.json("contest", "add", "my round", "diagonal", "usb")["submissions"]
        assert (added["name"], added["verdict"]) == ("Zoë 李", "ok")
    for board in ([], ["--final"]):
        entries = kit.json("contest", "standings", "my round", *board)["entries"]
        found = [(entry["rank"], entry["name"], entry["submissions"]) for entry in entries]
        assert found == [(1, "ana", 1), (2, "Zoë 李", 1), (None, "=1+1", 0)]
        assert entries[0]["points"] == 100

    zipfile.ZipFile(kit.folder / "diagonal_workspace.zip").extractall(kit.folder)
    kit.folder /= "diagonal_workspace"
    assert kit.json("score", "diagonal.featdojo", good)["score"] == 1.0


def test_the_coachs_commands_without_a_server(round_, kit, monkeypatch):
    def contest(command, *arguments):
        return run_here("contest", command, round_.folder, *arguments)

    monkeypatch.chdir(kit.folder)
    round_.join("ana")
    forest = "from sklearn.ensemble import RandomForestClassifier\nRandomForestClassifier()\n"
    kit.write("usb/anna.py", forest + tilted(1))
    with pytest.raises(FeatdojoError, match='Did you mean "ana"'):
        contest("add", "diagonal", "usb")
    added = contest("add", "diagonal", "usb", "--join", "--trust", "--json")
    assert json.loads(added)["submissions"][0]["id"] == 1
    assert "Flag: The code uses RandomForestClassifier" in contest("show", 1)
    assert "from baseline for diagonal" in contest("show", -1)
    assert "anna" in contest("flags")
    previewed = contest("rejudge", "#1", "--trust")
    assert "0 would change" in previewed and "--apply" not in previewed
    contest("rejudge", "--apply")
    contest("refund", 1)
    with pytest.raises(FeatdojoError, match="already refunded"):
        contest("refund", 1)
    contest("extend", "ana", "15m")
    contest("extend", "--all", "20m")
    contest("pick", 1)
    contest("disqualify", "ana", "--reason", "phone")
    assert len(contest("code", "anna").split()) == 1
    with pytest.raises(FeatdojoError, match="add --anyway"):
        contest("publish")
    assert "--final" not in contest("standings")
    assert "is still running" in run_here("board", round_.folder)
    contest("publish", "--anyway")
    assert "add --final" in contest("standings", "--csv", "live.csv")
    assert "refunded" in contest("submissions") and "anna" not in contest("queue")
    files = "--csv", "a.csv", "--debrief", "a.html", "--feedback", "pages"
    assert "Flags to look at: 1" in contest("standings", "--final", *files)
    assert (kit.folder / "pages" / "anna.html").is_file()
    for file, title in (("live.csv", "live"), ("a.csv", "final"), ("a.html", "final")):
        assert f"Mock: {title} board" in (kit.folder / file).read_text(encoding="utf-8")
    log = contest("log")
    deeds = "Entered", "Rejudged 1", "Refunded", "15m of extra", "phone", "new code", "Published"
    assert all(deed in log for deed in (*deeds, "Everyone has 20m", "Picked submission 1"))

    (anna,) = json.loads(contest("standings", "--final", "--json"))["entries"]
    saved = ROOT / "tests" / "data" / "ranking_format_1.json"
    both = json.loads(run_here("board", round_.folder, saved, "--json"))
    assert [task["name"] for task in both["tasks"]] == ["diagonal", "rings", "own"]
    (added_up,) = (entry for entry in both["entries"] if entry["name"] == "anna")
    assert added_up["tasks"]["diagonal"]["score"] == anna["tasks"]["diagonal"]["score"]
    assert added_up["points"] == anna["points"] and both["flags"][0]["names"] == ["anna"]
    with pytest.raises(FeatdojoError, match="contest rejudge"):
        run_here("board", round_.folder, "--replay")

    assert "corrected" not in log
    for appeal in (["disqualify", "ana", "--undo"], ["pick", 1, "--undo"], ["rename", "ana", "bo"]):
        assert "changes the published board" in contest(*appeal)
    assert "test data), corrected 20" in contest("standings", "--final")


def test_init_refuses_what_is_unfair_and_leaves_nothing(kit, round_, monkeypatch):
    def refusal(*arguments, folder=kit.folder / "new"):
        with pytest.raises(FeatdojoError) as refused:
            run_here("contest", "init", folder, "--task", *arguments)
        return str(refused.value)

    assert "--allow-practice" in refusal("diabetes", "--duration", "1h", "--trust")
    assert "no time zone" in refusal("rings", "--duration", "1h", "--start", "2030-01-01 09:00")
    assert "freeze" in refusal("rings", "--duration", "1h", "--freeze", "2h")
    assert "exists" in refusal("rings", "--duration", "1h", "--trust", folder=round_.folder)
    with monkeypatch.context() as patch:
        patch.setenv("FEATDOJO_SANDBOX", "off")
        assert "--trust" in refusal("rings", "--duration", "1h")
    assert [path.name for path in kit.folder.iterdir()] == [round_.folder.name]
    own = make_task(kit.folder / "own").folder
    options = ["--task", "diagonal", "diabetes", own, "--duration", "1h", "--allow-practice"]
    (kit.folder / "new").mkdir(0o755)
    said = run_here("contest", "init", kit.folder / "new", *options, "--trust")
    assert said.count("not been verified") == 1
    assert (kit.folder / "new").stat().st_mode & 0o777 == 0o700  # it holds the test labels
    with Mock(kit.folder / "new", "").open() as new, round_.open() as old:
        assert new.tasks["diagonal"].fingerprint != old.tasks["diagonal"].fingerprint


def features(X):
    return X[:, 0] - X[:, 1]


def test_the_python_api(round_, tmp_path):
    code = round_.join("ana")["ana"]
    statement = round_.folder / "tasks" / "diagonal" / "statement.md"
    statement.write_bytes(statement.read_bytes() + b"\nAn erratum.\n")
    with serving(round_.folder) as server:
        contest = featdojo.connect(server.url, code)
        (news,) = contest.announcements()["text"]
        assert "statement of diagonal was corrected" in news
        with zipfile.ZipFile(Server(server.url, code).download("diagonal", tmp_path)) as workspace:
            assert b"An erratum." in workspace.read("diagonal_workspace/statement.html")
        with pytest.raises(FeatdojoError, match="needs a contestant's code"):
            featdojo.connect(server.url, round_.coach_code)
        entry = contest.submit("diagonal", features)
        assert entry.score > 0.99 and f"submission {entry.id}" in repr(entry)
        (tmp_path / "weak.py").write_text(tilted(0.5), encoding="utf-8")
        contest.pick(contest.submit("diagonal", tmp_path / "weak.py"))
        with pytest.raises(FeatdojoError, match="no file"):
            contest.submit("diagonal", tmp_path / "absent.py")
        assert list(contest.submissions()["picked"]) == [True, False]
        (tmp_path / "better.py").write_text(tilted(0.9), encoding="utf-8")
        assert "Your pick (#2, 0." in repr(contest.submit("diagonal", tmp_path / "better.py"))
        assert list(contest.board()["name"]) == ["ana"]
        assert contest.load("diagonal").score(features).score == 1.0
        with pytest.raises(FeatdojoError, match="not published"):
            contest.board(final=True)
        overview = Server(server.url, code).overview()
    with round_.open() as reopened:
        assert "An erratum." in reopened.tasks["diagonal"].statement.read_text(encoding="utf-8")
        assert not take_up_corrections(reopened.classroom)
    assert not version_warnings(overview)
    overview["versions"]["scikit-learn"] = "0.1"
    assert "the judge has 0.1" in version_warnings(overview)[0]
