"""`task verify`: each fault on a task made to have it, and no alarm on sound ones."""

import numpy as np
import pandas as pd
import pytest
from made_tasks import GENERATOR, REFERENCE, SPLITS, STARTER, divided, make_task, slanted
from support import SECRET, real_data

from featdojo.authoring.outcome import verify_warning
from featdojo.authoring.verify import verify_task
from featdojo.authoring.verify.giveaways import check_giveaways
from featdojo.authoring.verify.overlap import check_overlap
from featdojo.authoring.verify.sums import check_sums
from featdojo.practice.workspace import workspace_files
from featdojo.tasks import load_task
from featdojo.tasks.storage import Split


@pytest.fixture
def rng():
    return np.random.default_rng(1)


@pytest.fixture
def verify(tmp_path, sandbox):
    def run(splits=None, files=None, **settings):
        if splits is None and "generator.py" not in (files or {}):
            splits = divided(*slanted())
        task = make_task(tmp_path, splits, files, **settings)
        return verify_task(task, SECRET, sandbox, workspace_files)

    return run


@pytest.fixture
def pointed_at(tmp_path):
    """The columns that the checks for giveaways and sums blame."""

    def run(X, y, **settings):
        splits = divided(X, y)
        task = make_task(tmp_path, **settings)
        alone = [finding for finding in check_giveaways(task, splits) if finding.is_fault]
        sums = check_sums(task, splits, {finding.columns[0] for finding in alone})
        return sorted((finding.check, *finding.columns) for finding in (*alone, *sums))

    return run


def checks(findings):
    return [finding.check for finding in findings]


def only_fault(report, check):
    assert checks(report.faults) == [check], report.findings
    return report.faults[0]


# The command


def test_a_sound_task_passes_every_check(kit):
    task = make_task(kit.folder / "mine")
    report = kit.json("task", "verify", "mine")
    kit.write("mine/mine.featdojo", "")
    assert verify_warning(task) == verify_warning(load_task("diagonal")) == ""
    kit.write("mine/starter/solution.py", REFERENCE)
    assert "has not been verified" in verify_warning(task)
    assert (report["ok"], report["faults"], report["warnings"]) == (True, [], [])
    assert [check for check, status in report["checks"].items() if status != "ok"] == ["landmarks"]


def test_one_run_reports_every_fault_with_a_remedy(kit):
    X, y = slanted()
    X[:, 2] = y
    X[-10:], y[-10:] = X[:10], y[:10]
    files = {
        "solutions/step1_broken.py": "def features(X):\n    return 1 / 0\n",
        "solutions/reference.py": STARTER,
    }
    make_task(kit.folder / "mine", divided(X, y), files, classes=["no", "yes", "maybe"])
    report = kit.json("task", "verify", "mine", status=1)
    found = {fault["check"] for fault in report["faults"]}
    assert found == {"overlap", "classes", "giveaway", "solutions", "ladder", "noise", "handout"}
    assert found == {check for check, status in report["checks"].items() if status == "fault"}
    assert not report["ok"]
    assert "mine FAILED verify (overlap, classes" in verify_warning(load_task(kit.folder / "mine"))
    printed = kit.run("task", "verify", "mine", status=1).stdout
    assert all(f["evidence"] in printed and f["remedy"] in printed for f in report["faults"])


@pytest.mark.parametrize(
    ("name", "options", "columns"),
    [
        ("occupancy.csv", ["--target", "Occupancy", "--seed", 0], ["Light"]),
        ("occupancy.csv", ["--target", "Occupancy", "--split-column", "part"], ["Light"]),
        ("bike_sharing_hour.csv", ["--target", "cnt", "--seed", 0], ["casual", "registered"]),
    ],
)
def test_it_points_at_the_known_leaks_of_real_tables(kit, name, options, columns):
    kit.run("task", "new", "real", "--data", real_data(name), *options)
    report = kit.json("task", "verify", "real", status=1)
    assert [fault["columns"] for fault in report["faults"]] == [columns]


# The data


@pytest.mark.parametrize(
    "draw",
    [
        "np.random.uniform(size=(500, 3))",
        "rng.uniform(size=(500, 3)) + hash('salted') % 10**6",
    ],
)
def test_data_that_differs_between_runs(verify, draw):
    generator = GENERATOR.replace("rng.uniform(size=(500, 3))", draw)
    report = verify(files={"generator.py": generator, "solutions/reference.py": None})
    assert "train, validation and test" in only_fault(report, "reproducible").evidence


def test_a_generator_that_needs_the_working_folder(verify, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    report = verify(files={"generator.py": GENERATOR + "open('statement.md').close()\n"})
    assert "FileNotFoundError" in only_fault(report, "reproducible").evidence


def test_text_labels_are_explained_once(verify):
    generator = GENERATOR.replace(".astype(int)", ".astype(str)")
    fault = only_fault(verify(files={"generator.py": generator}, classes=["miss", "hit"]), "data")
    assert 'position in `classes`: 0 for "miss" and 1 for "hit".' in fault.evidence
    assert "anew" not in fault.remedy


def test_a_broken_split_does_not_stop_the_other_checks(verify):
    splits = divided(*slanted(2000))
    splits["test"] = Split(splits["test"].X[:, :2], splits["test"].y)
    report = verify(splits)
    assert "shape (2,)" in only_fault(report, "data").evidence
    assert report.status("ladder") == report.status("overlap") == "ok"


def test_a_class_missing_from_one_split(verify):
    X, y = slanted()
    y[[0, 1, 1000]] = 2
    fault = only_fault(verify(divided(X, y), classes=["no", "yes", "rare"]), "classes")
    assert 'test split has no sample of "rare"' in fault.evidence


def overlaps(X):
    return list(check_overlap(divided(X, np.zeros(len(X)))))


def mixed_table(rng, rows=1000):
    return pd.DataFrame(
        {
            "name": rng.choice(["ash", "elm", None], rows),
            "when": pd.to_datetime(rng.integers(10**9, size=rows), unit="s", utc=True),
            "size": np.where(rng.random(rows) < 0.2, np.nan, rng.random(rows)),
            "count": pd.array(rng.choice([1, 2, None], rows), dtype="Int64"),
            "weight": rng.random(rows),
            "nothing": None,
        }
    )


@pytest.mark.parametrize("shape", [(2,), (5, 4), (3, 3, 2), "table"])
def test_a_single_copied_sample_is_found(rng, shape):
    X = mixed_table(rng) if shape == "table" else rng.normal(size=(1000, *shape))
    assert not overlaps(X)
    (fault,) = overlaps(Split(X, np.zeros(1000)).take(np.r_[:999, 7]).X)
    assert fault.is_fault
    assert "1 of the 200 samples of test are also in train, such as row 7" in fault.evidence


def test_a_file_pasted_in_twice_leaks(rng):
    X = rng.normal(size=(500, 4)).round(2)
    assert [f.is_fault for f in overlaps(rng.permutation(np.r_[X, X]))] == [True] * 3


def test_copies_are_found_among_naturally_equal_rows(rng):
    X = rng.integers(10, size=(2000, 4))
    X[-400:] = X[:400]
    assert any(f.is_fault and "of test are also in train" in f.evidence for f in overlaps(X))


def products(rng):
    product = rng.zipf(1.3, 5000) % 400
    columns = {name: rng.permutation(400)[product] for name in "abcde"}
    return pd.DataFrame({**columns, "size": rng.integers(3, size=5000)})


@pytest.mark.parametrize(
    "draw",
    [
        lambda rng: rng.integers(2, size=(3000, 4)),
        lambda rng: rng.integers(2, size=(3000, 16)),
        lambda rng: rng.normal(size=3000).round(3),
        lambda rng: rng.choice(list("ACGT"), size=(3000, 6)),
        lambda rng: pd.get_dummies(pd.DataFrame(rng.integers(8, size=(3000, 5))).astype(str)),
        products,
    ],
)
def test_rows_that_are_equal_by_chance_are_no_fault(rng, draw):
    assert [finding.is_fault for finding in overlaps(draw(rng))] == [False]


# Giveaways and sums


def test_giveaways_of_every_type(pointed_at, rng):
    y = rng.integers(2, size=1000)
    X = mixed_table(rng).assign(
        code=[
            f"K{2 * n + label:03}" for n, label in zip(rng.integers(30, size=1000), y, strict=True)
        ],
        filed=pd.to_datetime(1_700_000_000 + y, unit="s"),
        gap=np.where(y, np.nan, rng.random(1000)),
        unix=1.7e9 + y,
    )
    assert pointed_at(X, y) == [("giveaway", name) for name in ("code", "filed", "gap", "unix")]


def test_a_giveaway_among_thousands_of_cells_and_for_a_rare_class(pointed_at, rng):
    X, y = rng.normal(size=(3000, 40, 25)), (rng.random(3000) < 0.02).astype(int)
    X[:, 31, 7] += 20 * y
    assert pointed_at(X, y) == [("giveaway", "X[:, 31, 7]")]


def test_a_copy_of_a_label_with_more_classes_than_a_small_tree_has_leaves(pointed_at, rng):
    y = rng.integers(20, size=2000)
    X = np.c_[rng.random(2000), y * 7 % 20]
    assert pointed_at(X, y, classes=list(map(str, range(20)))) == [("giveaway", "X[:, 1]")]


def test_a_strong_column_is_no_giveaway_and_nor_is_luck(pointed_at, rng):
    y = rng.integers(2, size=3000)
    assert not pointed_at((y ^ (rng.random(3000) < 0.04))[:, None], y)
    assert not pointed_at(rng.random((10, 200)), np.arange(10) % 2)


def test_each_target_is_checked_when_columns_outnumber_rows(pointed_at, rng):
    X = rng.normal(size=(400, 5, 150))
    y = np.c_[rng.normal(size=400), X[:, 0, 3] + X[:, 1, 0] - X[:, 4, 9], np.tanh(X[:, 2, 2])]
    levels = [{"name": name, "estimator": "LinearRegression", "target": name} for name in "abc"]
    assert pointed_at(X, y, problem="regression", targets=list("abc"), levels=levels) == [
        ("giveaway", "X[:, 2, 2]"),
        ("sum", "X[:, 0, 3]", "X[:, 1, 0]", "X[:, 4, 9]"),
    ]


def test_a_rounded_total_with_gaps_in_its_terms(pointed_at, rng):
    parts = pd.DataFrame(rng.normal(0, 20, size=(1000, 30))).add_prefix("p")
    X = mixed_table(rng).join(parts.round(2).mask(rng.random(parts.shape) < 0.1))
    total = (parts.p3 + parts.p17).round(2)
    assert pointed_at(X, total, problem="regression") == [("sum", "p3", "p17")]
    assert not pointed_at(X, total + rng.normal(0, 1, 1000), problem="regression")


def test_a_sum_of_very_many_columns(pointed_at, rng):
    X = rng.normal(size=(1000, 80))
    (found,) = pointed_at(X, X[:, :60].sum(axis=1), problem="regression")
    assert found == ("sum", *(f"X[:, {column}]" for column in range(60)))


def test_intended_giveaways_pass_and_hide_no_others(pointed_at, rng):
    X = pd.DataFrame(rng.normal(size=(1000, 3)), columns=list("abc"))
    y = X.a + X.b
    X["half"], X["d"] = y / 2, y - X.c
    intended = ["half", "a", "b"]
    assert pointed_at(X, y, problem="regression", intended_giveaways=intended) == [
        ("sum", "c", "d")
    ]
    assert not pointed_at(X, y, problem="regression", intended_giveaways=[*intended, "c", "d"])


def test_a_misspelt_declaration_is_a_warning(verify):
    report = verify(intended_giveaways=["X[:,2]"])
    assert not report.faults
    assert 'Did you mean "X[:, 2]"' in report.warnings[0].evidence


# The solutions


def test_a_task_with_no_reference_yet_passes_with_a_warning(verify):
    report = verify(files={"solutions/reference.py": None})
    assert (checks(report.faults), checks(report.warnings)) == ([], ["solutions"])
    assert report.status("noise") == report.status("ladder") == "skipped"


def test_a_ladder_that_does_not_rise(verify):
    report = verify(files={"solutions/step1_noise.py": "def features(X):\n    return X[:, 2]\n"})
    assert "step1_noise.py" in only_fault(report, "ladder").evidence


def test_a_reference_that_is_tuned_to_validation(verify):
    X, y = slanted()
    X[-300:, 1] = 1 - X[-300:, 1]
    report = verify(divided(X, y))
    assert checks(report.faults) == ["ladder", "noise"]
    assert "On test" in report.faults[0].evidence


@pytest.mark.parametrize(("rows", "method"), [(1500, "on test"), (300, "cross-validation")])
def test_a_reference_within_noise_of_the_baseline(verify, rows, method):
    reference = "def features(X):\n    return X[:, 0] - 0.001 * X[:, 1]\n"
    report = verify(divided(*slanted(rows)), {"solutions/reference.py": reference})
    (fault,) = [fault for fault in report.faults if fault.check == "noise"]
    assert method in fault.evidence


def test_a_small_regression_task_passes_but_its_board_is_noisy(verify):
    X, _ = slanted(300)
    report = verify(divided(X, np.sin(3 * (X[:, 0] - X[:, 1]))), problem="regression")
    assert (checks(report.faults), checks(report.warnings)) == ([], ["noise"])
    assert report.status("noise") == "ok"


def test_a_reference_close_to_the_time_limit(verify):
    # Nearly all rows are in test, so a short sleep stands for a long run, however busy the machine.
    whole = Split(*slanted(20_000))
    rows = {"train": np.r_[:100], "validation": np.r_[100:200], "test": np.r_[200:20_000]}
    splits = {name: whole.take(part) for name, part in rows.items()}
    slow = "import time\ntime.sleep(1.6)\n" + REFERENCE
    report = verify(splits, {"solutions/reference.py": slow})
    assert "reference.py" in only_fault(report, "limits").evidence


def test_a_reference_close_to_the_memory_limit(verify, confining):
    hungry = "import time\nballast = b'x' * (420 << 20)\ntime.sleep(0.3)\n" + REFERENCE
    report = verify(files={"solutions/reference.py": hungry}, limits={"memory_mib": 512})
    assert "512 MiB allowed" in only_fault(report, "limits").evidence


def test_using_every_allowed_feature_is_fine_and_the_libraries_memory_is_free(verify):
    assert not verify(limits={"features": 1, "memory_mib": 64}).findings


def test_a_level_that_scikit_learn_refuses(verify):
    level = {"name": "k", "estimator": "KNeighborsClassifier", "params": {"neighbours": 3}}
    assert "neighbours" in only_fault(verify(levels=[level]), "solutions").evidence


def test_wrong_parameters_are_named_for_all_levels(verify):
    params = {
        "SVC": {"c": 1, "kernel": "round"},
        "LogisticRegression": {"solver": "lbfgs", "dual": True},
        "GaussianNB": {},
    }
    levels = [{"name": name, "estimator": name, "params": own} for name, own in params.items()]
    faults = verify(levels=levels).faults
    for fault, words in zip(faults, ('Did you mean "C"?', "'round'", "dual"), strict=True):
        assert words in fault.evidence


def test_a_limit_of_rows_that_nobody_can_keep(verify):
    assert any("allow_resample" in fault.remedy for fault in verify(limits={"rows": 9}).faults)


def test_a_lead_that_rests_on_knowing_the_group_is_noise(verify):
    """The last column names a group, and the group decides the label."""
    X, _ = slanted(600)
    groups = np.arange(600) // 20
    X[:, 2] = np.random.default_rng(0).permutation(30)[groups]
    whole = Split(X, groups % 2, groups)
    splits = dict(zip(SPLITS, map(whole.take, np.split(np.arange(600), [360, 480])), strict=True))
    report = verify(splits, {"solutions/reference.py": "def features(X): return X[:, 2]"})
    assert report.status("noise") == "fault"


def test_published_scores_may_be_a_little_off_but_no_more(verify):
    baseline = verify().scores["the starter"]["validation"]
    assert not verify(landmarks={"baseline": baseline + 0.01, "reference": 0.99}).faults
    wrong = verify(landmarks={"baseline": baseline + 0.05, "reference": 1.0})
    assert f"baseline = {baseline:.6f}" in only_fault(wrong, "landmarks").remedy


# What students get


def test_the_reference_commented_out_in_the_starter(verify):
    starter = STARTER + "".join(f"# {line}\n" for line in REFERENCE.splitlines()[3:])
    report = verify(files={"starter/solution.py": starter})
    assert "solutions/reference.py" in only_fault(report, "handout").evidence


def test_hints_in_the_statement(verify):
    hints = "## First\n\nSubtract.\n"
    report = verify(files={"hints.md": hints, "statement.md": "# Made\n\n" + hints})
    assert "hints.md" in only_fault(report, "handout").evidence


@pytest.mark.parametrize(("split", "faults"), [("train", []), ("test", ["handout"])])
@pytest.mark.parametrize("show", [lambda s: pd.DataFrame(s.X).head(), lambda s: s.y.tolist()])
def test_a_statement_may_show_train_but_not_test(verify, split, faults, show):
    splits = divided(*slanted())
    report = verify(splits, {"statement.md": f"# Made\n\n```\n{show(splits[split])}\n```\n"})
    assert checks(report.faults) == faults


def test_what_start_writes_is_what_is_checked(tmp_path, sandbox):
    def careless(task, landmarks):
        return {"extra.npz": (task.folder / "data" / "test.npz").read_bytes()}

    report = verify_task(make_task(tmp_path, divided(*slanted())), SECRET, sandbox, careless)
    assert "data/test.npz" in only_fault(report, "handout").evidence


def test_the_report_claims_nothing_that_the_task_or_a_warning_contradicts(kit, rng):
    X = rng.integers(0, 2, (200, 3))
    files = {"solutions/reference.py": None}
    make_task(kit.folder / "made", divided(X, X[:, 0]), files, intended_giveaways=["X[:, 0]"])
    shown = kit.run("task", "verify", "made").stdout
    assert "Warning (overlap)" in shown
    assert "no sample is in two splits" not in shown
    assert "gives the target away, apart from intended_giveaways" in shown
