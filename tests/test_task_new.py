"""`featdojo task new`: the command, the splits, and the task that it writes."""

import tomllib

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from support import real_data, submission
from task_new_support import Importer, joined, said, table

from featdojo import pages
from featdojo.authoring import importing
from featdojo.authoring.request import Request
from featdojo.authoring.verify.leftovers import check_leftovers
from featdojo.errors import FeatdojoError
from featdojo.evaluator.judge import Judge
from featdojo.tasks import load_task
from featdojo.tasks.splits import load_data

RAW = "def features(X):\n    return X\n"
SUMMARY = """
import numpy as np
def features(X):
    return np.column_stack([X.min(axis=1), X.max(axis=1), X.mean(axis=1), X.std(axis=1)])
"""


@pytest.fixture
def new(tmp_path):
    return Importer(tmp_path)


def test_heartbeats_give_the_scores_of_plain_scikit_learn(kit):
    kit.run("task", "new", "ecg", "--data", real_data("ecg_beats.npz"))
    files = [kit.write("entries/raw.py", RAW), kit.write("entries/summary.py", SUMMARY)]
    ranked = {entry["name"]: entry for entry in kit.json("rank", "ecg", "entries")["entries"]}
    scores = {
        file.stem: [
            result["levels"][level]["score"]
            for result in (kit.json("score", "ecg", file), ranked[file.stem])
            for level in ("depth4", "depth20")
        ]
        for file in files
    }
    assert scores["raw"] == pytest.approx([0.888401, 0.902927, 0.845149, 0.866502], abs=1e-6)
    assert scores["summary"] == pytest.approx([0.752939, 0.696563, 0.836906, 0.744125], abs=1e-6)


def test_real_tables_become_tasks(new, sandbox):
    occupancy = real_data("occupancy.csv").read_bytes()
    assert "Neighbouring rows" in said(new(occupancy, target="Occupancy"))
    imported = new(occupancy, target="Occupancy", split_column="part")
    assert [len(split) for split in imported.splits.values()] == [8143, 2665, 9752]
    assert imported.kinds["date"] == "date"
    assert new.starter_score(sandbox) > 0.6
    imported = new(real_data("bike_sharing_hour.csv").read_bytes(), target="cnt")
    assert imported.spec.problem == "regression"
    assert '--drop "instant"' in said(imported)
    assert new.starter_score(sandbox) < 40


def test_the_command_says_what_it_understood(kit):
    table(100, day="2024-01-31", town="Oslo").to_csv(kit.folder / "data.csv", index=False)
    command = ["task", "new", "my task", "--data", "data.csv", "--target", " Y", "--drop", "N"]
    shown = kit.run(*command).stdout
    for fact in ["Rows     100: ", 'number (1): "x"', 'date (1): "day"', 'text (1): "town"']:
        assert fact in shown
    assert "classification" in shown
    assert '"a" ({a}), "b" ({b})'.format(**table(100)["y"].value_counts()) in shown
    assert kit.json("score", "my task", "my task/starter/solution.py")["score"] > 0.9
    assert "exists already" in kit.run(*command, status=2).stderr


def test_the_scaffold_verifies(kit):
    assert "--data" in kit.run("task", "new", "fields", "--target", "y", status=2).stderr
    kit.run("task", "new", "fields")
    assert "Warning" not in kit.run("task", "verify", "fields").stdout
    task = load_task(kit.folder / "fields")
    assert len(task.ladder) == 2
    kit.write("fields/generator.py", "def generate(split, rng): ...")
    kit.write("fields/solutions/editorial.md", "# Editorial\n\nSubtract.")
    (found,) = check_leftovers(task)
    assert not found.is_fault and found.evidence.endswith("in statement.md and hints.md.")


@pytest.mark.parametrize("suffix", [".csv", ".parquet"])
def test_the_starter_scores_whatever_the_columns_hold(new, sandbox, suffix):
    rows = np.arange(60)
    columns = {
        "unique": [f"word {n}" for n in rows],
        "rare": pd.Categorical(["seen once"] + [None] * 59),
        "when": pd.date_range("2024-01-01", periods=60, tz="Europe/Rome").where(rows % 7 > 0),
        "once": pd.to_datetime([None] * 59 + ["2024-01-01"]),
        "took": pd.to_timedelta(rows, "min"),
        "gaps": np.where(rows % 2, np.nan, 1.5),
        "wild": np.resize([np.inf, -np.inf, 1e300, 0], 60),
        "flag": pd.array(np.resize([True, False, None], 60), "boolean"),
        "count": pd.array(np.resize([1, None], 60), "Int64"),
        "constant": 7,
        "nothing": None,
    }
    imported = new(table(**columns), suffix=suffix)
    assert list(imported.kinds) == ["n", "x", *columns][:-1]
    assert new.starter_score(sandbox) > 0.8


def test_hostile_names_stay_text(new, sandbox):
    names = ['"""\nimport os', "<script>alert(1)</script>", "``[a](http://b)`", "\x1b[31m", "$x{}"]
    classes = ['"]\nseed = 5', "![](x.png) <b>"]
    data = table(**dict.fromkeys(names, 1)).replace({"y": dict(zip("ab", classes, strict=True))})
    imported = new(data, title="<i>*T*</i>\n# x", credit="[c](d)")
    assert list(imported.kinds)[2:] == [name.replace("\n", " ") for name in names]
    assert new.starter_score(sandbox) > 0.8
    toml = tomllib.loads((new.task / "task.toml").read_text(encoding="utf-8"))
    assert toml["classes"] == [classes[1], '"] seed = 5']
    assert "seed" not in toml
    html = pages.markdown((new.task / "statement.md").read_text(encoding="utf-8"))
    assert not any(tag in html for tag in ["<script", "<a ", "<img", "<b>", "<i>", "<em>", "\x1b"])
    assert "``[a](http://b)`" in html


def test_limits_rise_until_the_raw_data_fits(new, sandbox, monkeypatch):
    limits = importing.Limits(cells=10_000, memory_mib=1)
    monkeypatch.setattr(importing, "Limits", lambda: limits)
    X = np.random.default_rng(0).normal(size=(30, 2500))
    raised = new({"X": X, "y": np.arange(30) % 2}).spec.limits
    assert raised.features >= 2500
    assert 18 * 2500 <= raised.cells < 1_000_000
    monkeypatch.undo()
    new({"X": X, "y": np.arange(30) % 2})
    task = load_task(new.task)
    assert Judge(task, load_data(task), sandbox).evaluate(submission(RAW)).verdict == "ok"


@given(st.lists(st.integers(3, 40), min_size=2, max_size=5), st.integers(0, 99))
def test_a_random_split_is_stratified_and_loses_no_row(tmp_path_factory, sizes, seed):
    y = np.repeat(np.arange(len(sizes)), sizes)
    imported = Importer(tmp_path_factory.mktemp("new"))(table(len(y), y=y), seed=seed)
    rows = joined(imported)
    assert rows["n"].tolist() == list(range(len(y)))
    assert rows["y"].tolist() == y.tolist()
    counts = pd.crosstab(rows["y"], rows["split"])
    assert (counts > 0).all(axis=None)
    assert (abs(counts["test"] - 0.2 * np.array(sizes)) < 1).all()


def test_only_a_seed_repeats_a_split(new):
    first, again, other, secret, another = (
        joined(new(table(), seed=seed))["split"].tolist() for seed in (1, 1, 2, None, None)
    )
    assert first == again != other
    assert first != secret != another


def test_the_order_of_rows_does_not_betray_the_labels(new):
    y = new(table(500).sort_values("y")).splits["validation"].y
    assert np.count_nonzero(np.diff(y)) > 25


def test_copies_of_a_row_share_its_split(new):
    rows = joined(new(pd.concat([table(200), table(200)[:40]])))
    assert rows.groupby("n")["split"].nunique().max() == 1


def test_a_group_stays_in_one_split(new):
    imported = new(table(200, who=[f"p{n % 20}" for n in range(200)]), group="who", drop=("who",))
    rows = joined(imported)
    assert "who" not in rows
    assert rows.groupby(rows["n"] % 20)["split"].nunique().max() == 1
    assert rows["split"].value_counts().to_dict() == {"train": 120, "validation": 40, "test": 40}


def test_a_split_by_time_tests_on_the_latest_rows(new):
    days = pd.Timestamp("2024-01-20") + pd.to_timedelta(np.arange(100) * 7 % 20, "D")
    rows = joined(new(table(100, day=days.strftime("%d/%m/%Y")), time="day"))
    spans = rows.groupby("split")["day"]
    assert spans.max()["train"] < spans.min()["validation"]
    assert spans.max()["validation"] < spans.min()["test"]


def test_a_split_column_is_followed_and_left_out(new):
    imported = new(table(part=["Train", "TRAIN ", "val", "test"] * 15), split_column="part")
    assert "part" not in imported.kinds
    assert imported.splits["validation"].X["n"].tolist() == list(range(2, 60, 4))
    imported = new(table(part=["train", "train", "test"] * 20), split_column="part")
    assert imported.splits["test"].X["n"].tolist() == list(range(2, 60, 3))
    assert len(imported.splits["validation"]) == 10


def test_only_alike_neighbours_are_warned_of(new):
    noise = np.random.default_rng(0).normal(size=(500, 4))
    y = np.arange(500) // 250
    assert "Neighbouring" in said(new({"X": noise.cumsum(axis=0), "y": y}))
    assert "Neighbouring" not in said(new({"X": noise + 9 * y[:, None], "y": y}))
    assert "Neighbouring" not in said(new(table(500)))


@pytest.mark.parametrize(
    ("labels", "options", "classes"),
    [
        (["yes", "Yes ", "yes", "no"], {}, ("no", "yes")),
        ([True, False], {}, ("false", "true")),
        ([10, -1, 2], {}, ("-1", "2", "10")),
        (["None", "mild", "NA", ""], {}, ("mild", "None")),
        ([1, 2, 3], {"problem": "regression"}, ()),
        ([0.5, 1.5, 2.5], {}, ()),
        (range(60), {}, ()),
    ],
)
def test_the_kind_of_problem(new, labels, options, classes):
    assert new(table(y=np.resize(labels, 60)), **options).spec.classes == classes


@pytest.mark.parametrize(
    ("data", "options", "cause"),
    [
        ("", {}, "is empty"),
        ("\n,,\n", {}, "is empty"),
        ("x,y\n", {}, "no rows"),
        (table(), {"target": None}, '--target. Its columns are "n", "x", "y"'),
        (table(label="a"), {"target": "lable"}, 'no column "lable". Did you mean "label"?'),
        ("1,2\n3,4\n", {}, "add a first row of column names"),
        (table(y="a"), {}, "single class"),
        (table(y=["a", "A"] * 30), {}, "single class"),
        (table(y=["b"] + ["a"] * 59), {}, 'no sample of "b"'),
        (table(y=[f"id{n}x{n}" for n in range(60)]), {}, "too many classes"),
        (table(y=[1.5] * 59 + [np.inf]), {}, "line 61"),
        (table(4), {}, "4 rows cannot"),
        (table(), {"problem": "regression"}, "needs numbers"),
        (table(), {"drop": ("n,x",)}, "no column left"),
        (table(), {"drop": ("y",)}, "cannot be dropped"),
        (table(g=[1, 2] * 30), {"group": "g"}, "fewer than three"),
        (table(g=[None, *range(59)]), {"group": "g"}, "line 2"),
        (table(t="noon"), {"time": "t"}, "needs dates or numbers"),
        (table(p=["train", "holdout"] * 30), {"split_column": "p"}, 'line 3, column "p"'),
        (table(), {"time": "n", "group": "n"}, "Choose one"),
        (table(), {"encoding": "klingon"}, "--encoding"),
        (b"\x89PNG\r\n\x1a\n" + bytes(range(256)) * 9, {}, "as text"),
        ("x,y\n1,2\n", {"suffix": ".xlsx"}, "not an Excel workbook"),
        ("x,y\n1,2\n", {"suffix": ".parquet"}, "not a Parquet file"),
        ("x,y\n1,2\n", {"suffix": ".npz"}, "not an .npz file"),
    ],
    ids=lambda value: value[:20] if isinstance(value, str) else "",
)
def test_a_refusal_names_its_cause_and_leaves_nothing(new, data, options, cause):
    assert cause in new.refusal(data, **options)


def test_a_failure_while_writing_leaves_nothing(new, monkeypatch):
    def full_disk(*_):
        raise OSError(28, "No space left on device")

    monkeypatch.setattr(importing, "write_split", full_disk)
    assert "No space left" in new.refusal(table())


def test_only_an_empty_folder_is_filled(new, tmp_path):
    folder, data = tmp_path / "mine", [new.save(table())]
    folder.mkdir()
    importing.import_task(folder, data, Request(target="y"))
    before = {path: path.read_bytes() for path in folder.rglob("*.*")}
    with pytest.raises(FeatdojoError, match="exists already"):
        importing.import_task(folder, data, Request(target="y"))
    assert {path: path.read_bytes() for path in folder.rglob("*.*")} == before
    assert load_task(folder).spec.title == "mine"
