"""A coach's task as one file for students."""

import io
import tomllib
import zipfile

import numpy as np
import pandas as pd
import pytest
from made_tasks import GENERATOR, REFERENCE, STARTER, divided, make_task, slanted
from task_new_support import swelling_parquet

from featdojo.errors import FeatdojoError
from featdojo.tasks import load_task, unpack
from featdojo.tasks.handout import handout_bytes
from featdojo.tasks.spec import Landmarks
from featdojo.tasks.splits import load_data

LANDMARKS = Landmarks(baseline=0.7)


def members(content):
    with zipfile.ZipFile(io.BytesIO(content)) as archive:
        return {name: archive.read(name) for name in archive.namelist()}


def zipped(path, files):
    with zipfile.ZipFile(path, "w", zipfile.ZIP_DEFLATED) as archive:
        for name, content in files.items():
            archive.writestr(name, content)
    return path


@pytest.fixture
def files(tmp_path):
    return members(handout_bytes(make_task(tmp_path / "mine"), LANDMARKS))


def test_students_start_score_and_explain_but_cannot_rank(kit):
    make_task(kit.folder / "mine")
    assert "not been verified" in kit.run("task", "export", "mine", "out/week 1").stderr
    student, handout = {"FEATDOJO_HOME": str(kit.folder / "student")}, "out/week 1.featdojo"
    kit.run("start", handout, "work", env=student)
    scored = kit.json("score", handout, "work/solution.py", env=student)
    assert scored["score"] == load_task(kit.folder / handout).spec.landmarks.baseline
    kit.run("explain", handout, "work/solution.py", "--html", "why.html", env=student)
    assert (kit.folder / "why.html").is_file()
    assert "no test split" in kit.run("rank", handout, "work", "--trust", status=2).stderr
    assert "is a handout" in kit.run("task", "verify", handout, status=2).stderr


def test_it_holds_only_what_contestants_may_get(tmp_path):
    others = {
        "statement.md": "# Made\n\n![](shown%20here.png) ![](../outside.png) ![](data/test.npz)\n",
        **dict.fromkeys(["shown here.png", "answer.png", "../outside.png", "hints.md"], "x"),
        "generator.py": GENERATOR,
    }
    settings = {"seed": 987654321, "intended_giveaways": ["telltale"]}
    task = make_task(tmp_path / "mine", divided(*slanted()), others, **settings)
    with open(task.folder / "task.toml", "a", encoding="utf-8") as toml:
        toml.write("# The trick is to subtract.\n")
    files = members(handout_bytes(task, LANDMARKS))
    assert set(files) == {*unpack.REQUIRED, "statement.md", "shown here.png"}
    assert not any(word in files["task.toml"] for word in (b"987654321", b"telltale", b"trick"))
    assert tomllib.loads(files["task.toml"].decode())["landmarks"] == {"baseline": 0.7}


def test_settings_and_data_arrive_unchanged(tmp_path):
    table = pd.DataFrame(
        {
            "name": pd.Categorical(["ash", None] * 10),
            "when": pd.date_range("2024-01-01", periods=20, tz="UTC"),
        }
    )
    level = {"name": "b", "estimator": "LinearRegression", "target": "b", "weight": 2.0}
    task = make_task(
        tmp_path / "mine",
        divided(table, np.arange(40.0).reshape(20, 2)),
        problem="regression",
        targets=["a", "b"],
        levels=[level],
        limits={"features": 3},
        landmarks={"baseline": 0.7},
        fit_sees_labels=True,
    )
    (tmp_path / "sent.featdojo").write_bytes(handout_bytes(task, LANDMARKS))
    opened = load_task(tmp_path / "sent.featdojo")
    assert (opened.name, opened.spec, opened.ladder) == ("sent", task.spec, [])
    assert load_data(opened).digest == load_data(task).digest
    (opened.folder / "data" / "train.npz").unlink()  # a cache may lose any file
    assert load_data(load_task(tmp_path / "sent.featdojo")).digest == load_data(task).digest


def test_other_files_in_it_are_never_unpacked(tmp_path, files):
    strays = ["generator.py", "data/test.npz", "solutions/reference.py", "../up.png", "nul.png"]
    strays += [str(tmp_path / "absolute.png"), "..\\up.png", "C:drive.png"]
    task = load_task(zipped(tmp_path / "t.featdojo", files | dict.fromkeys(strays, GENERATOR)))
    unpacked = [path for path in task.folder.rglob("*") if path.is_file()]
    assert {path.relative_to(task.folder).as_posix() for path in unpacked} == set(files)
    assert not (task.folder.parent / "up.png").exists()
    assert not (tmp_path / "absolute.png").exists()


@pytest.mark.parametrize(
    ("change", "message"),
    [
        ({"data/train.npz": None, "generator.py": GENERATOR}, "has no data/train.npz"),
        ({"task.toml": 'format = 1\ntitle = "t"\nclasses = ["a", "b"]'}, "baseline's score"),
        ({"task.toml": "format = 2"}, "newer featdojo"),
        ({"data/train.npz": "not an npz"}, "damaged"),
        ({"statement.md": bytes(33 << 20)}, "larger than the 32 MiB"),
        ({f"{number}.png": "" for number in range(101)}, "more than the 100 files"),
    ],
)
def test_a_bad_handout_is_refused_with_its_cause(tmp_path, files, change, message):
    kept = {name: content for name, content in (files | change).items() if content is not None}
    with pytest.raises(FeatdojoError, match=message):
        load_task(zipped(tmp_path / "t.featdojo", kept))


def test_data_is_measured_unpacked(tmp_path, files, monkeypatch):
    monkeypatch.setattr(unpack, "MAX_DATA_BYTES", 1 << 20)
    packed = io.BytesIO()
    np.savez_compressed(packed, X=np.zeros(1 << 20), y=np.zeros(1))
    with pytest.raises(FeatdojoError, match=r"train\.npz is larger"):
        load_task(zipped(tmp_path / "t.featdojo", files | {"data/train.npz": packed.getvalue()}))


def test_a_table_is_measured_unpacked(tmp_path, files):
    packed = io.BytesIO()
    np.savez(packed, table=np.frombuffer(swelling_parquet(), np.uint8), y=np.zeros(1))
    with pytest.raises(FeatdojoError, match=r"train\.npz is larger"):
        load_task(zipped(tmp_path / "t.featdojo", files | {"data/train.npz": packed.getvalue()}))


def test_a_damaged_cache_is_unpacked_again(tmp_path, files):
    path = zipped(tmp_path / "t.featdojo", files)
    for name, content in files.items():
        (load_task(path).folder / name).write_bytes(bytes(len(content)))
        assert (load_task(path).folder / name).read_bytes() == content


def test_half_a_download_is_called_damaged(tmp_path, files):
    path = zipped(tmp_path / "t.featdojo", files)
    path.write_bytes(path.read_bytes()[:5000])
    with pytest.raises(FeatdojoError, match="Download it again"):
        load_task(path)


def test_a_forgotten_suffix_is_suggested(tmp_path, files, monkeypatch):
    monkeypatch.chdir(tmp_path)
    zipped(tmp_path / "ecg.featdojo", files)
    with pytest.raises(FeatdojoError, match=r'Did you mean "ecg\.featdojo"'):
        load_task("ecg")


def test_without_a_sandbox_its_starter_is_not_run(kit, files):
    trace = kit.folder / "ran"
    starter = f"open({str(trace)!r}, 'w').close()\n{STARTER}"
    zipped(kit.folder / "t.featdojo", files | {"starter/solution.py": starter})
    own = kit.write("own.py", REFERENCE)
    kit.run("start", "t.featdojo", env={"FEATDOJO_SANDBOX": "off"})
    kit.run("score", "t.featdojo", own, env={"FEATDOJO_SANDBOX": "off"})
    assert not trace.exists()
    kit.run("check", "t.featdojo", "t/solution.py", env={"FEATDOJO_SANDBOX": "off"})
    assert trace.exists()  # the student's own copy, at the student's own word


def test_a_handout_that_is_not_there_is_called_missing(tmp_path):
    with pytest.raises(FeatdojoError, match="There is no file"):
        load_task(tmp_path / "loans.featdojo")
