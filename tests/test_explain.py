"""The report, for every kind of task and for awkward entries."""

import base64
import re
from dataclasses import replace
from xml.etree import ElementTree

import pytest
import sklearn
from support import launch_chromium, make_judge, submission

from featdojo.evaluator.judge import Judge
from featdojo.evaluator.submission import read_submission
from featdojo.explain.report import STEPS, explain
from featdojo.tasks import Level, builtin_tasks
from featdojo.tasks.spec import Landmarks

RAW = "def features(X): return {'x': X[:, 0], 'y': X[:, 1]}"
PERFECT = "def features(X): return {'gap': X[:, 0] - X[:, 1]}"
HOSTILE = ["<img src=missing.png>", "$\\frac{$ \x1b[2J 名\uffff", "long" * 40]


def small_judge(sandbox, name="diagonal", rows=200, **settings):
    judge = make_judge(sandbox, name, **settings)
    cut = {n: s.take(list(range(min(rows, len(s))))) for n, s in judge.data.splits.items()}
    return Judge(judge.task, replace(judge.data, **cut), sandbox)


def returning(expression):
    return submission(f"import numpy as np\ndef features(X): return {expression}")


def kinds(explanation):
    return [finding.kind for finding in explanation.findings]


def checked_page(explanation):
    assert explanation.result.ok, explanation.result.message
    page = explanation.html()
    assert page.count('class="card finding"') == explanation.summary().count("Try: ") == 3
    assert set(re.findall(r'href="#([^"]+)"', page)) <= set(re.findall(r'id="([^"]+)"', page))
    assert not re.search(r"\b(nan|inf|None)\b", re.sub(r'src="data:[^"]+"', "", page))
    return page


def picture_text(page):
    pictures = re.findall(r'svg\+xml;base64,([^"]+)"', page)
    return " ".join(t for p in pictures for t in ElementTree.XML(base64.b64decode(p)).itertext())


@pytest.mark.parametrize("name", [task.name for task in builtin_tasks()])
def test_every_task_is_explained(sandbox, name):
    judge, steps = small_judge(sandbox, name), []
    entry = read_submission(judge.task.reference, judge.task.limits)
    explanation = explain(judge, entry, advance=lambda: steps.append(1))
    assert explanation.result.score == judge.evaluate(entry).score
    assert f"{explanation.result.score:.4f}" in checked_page(explanation)
    assert len(steps) == STEPS
    wrong_word = "error" if judge.task.metric.higher_is_better else "score"
    assert all(f"its {wrong_word} is" not in found.evidence for found in explanation.findings)


def test_near_the_reference_the_report_says_so_first(sandbox):
    score = small_judge(sandbox).evaluate(submission(RAW)).score
    near = small_judge(sandbox, landmarks=Landmarks(score - 0.099, score + 0.001))
    first = explain(near, submission(RAW)).findings[0]
    assert "close to the reference" in first.title and "99.0 points" in first.evidence


def test_a_staircase_leads_with_a_formula_that_works(sandbox):
    judge = make_judge(sandbox)
    first = explain(judge, submission(RAW)).findings[0]
    assert first.kind == "staircase" and '`a - b`, where a is "x" and b is "y"' in first.advice
    followed = judge.evaluate(returning("np.column_stack([X, X[:, 0] - X[:, 1]])"))
    assert f"to {followed.score:.4f}" in first.advice


@pytest.mark.parametrize(
    ("expression", "kind", "words"),
    [
        ("X[:, 0] > 0.5", "underfitting", "is really"),
        ("np.ones((len(X), 3))", "no signal", "No column varies"),
        ("np.full(len(X), np.nan)", "no signal", "No column varies"),
        ("X[:, 0] - X[:, 1] + 1.7e9", "no signal", "found no place to cut"),
        pytest.param(
            *("(X[:, 0] - X[:, 1]) * 1e-9", "no signal", "found no place to cut"),
            marks=pytest.mark.skipif(
                sklearn.__version__.startswith(("1.6.", "1.7.")), reason="their trees do cut there"
            ),
        ),
        ("X[:, 0] > X[:, 1]", "standing", "A perfect score"),
        ("np.where(X > 0.7, np.nan, X * 1e38)", "mainstay", "(or missing)"),
        ("np.column_stack([X, np.exp(X[:, 0])])", "twins", "“column 0”, “column 2”"),
    ],
)
def test_awkward_entries(sandbox, expression, kind, words):
    explanation = explain(small_judge(sandbox), returning(expression))
    assert kind in kinds(explanation)
    assert words in checked_page(explanation)


def test_two_thousand_columns_use_a_stated_subsample(sandbox):
    entry = returning("np.sin(X[:, :1] * 1e-3 * np.arange(2000)) - X[:, 1:]")
    levels = (Level("shallow", "DecisionTreeClassifier", {"max_depth": 2, "random_state": 0}),)
    page = checked_page(explain(small_judge(sandbox, rows=600, levels=levels), entry))
    assert "500 of the 600 training rows" in page and len(page) < 2_000_000


@pytest.mark.parametrize("estimator", ["KNeighborsClassifier", "LogisticRegression"])
def test_models_that_mind_the_scale_are_told_so(sandbox, estimator):
    judge = small_judge(sandbox, levels=(Level("only", estimator),))
    explanation = explain(judge, returning("X * [1, 1e-4]"))
    assert kinds(explanation)[0] == "scale"
    assert "Impurity importance" not in checked_page(explanation)


def test_a_real_but_tiny_gain_does_not_lead(sandbox):
    judge = make_judge(sandbox, "cube")
    found = kinds(explain(judge, read_submission(judge.task.starter, judge.task.limits)))
    assert found.index("underfitting") < found.index("fewer")


def test_columns_that_share_a_nuisance_are_pointed_out(sandbox):
    entry = returning("X.std(axis=2)[:, ::40]")
    assert "in step" in kinds(explain(small_judge(sandbox, "factory"), entry))


def test_a_column_of_noise_is_found_out(sandbox):
    entry = returning("{'x': X[:, 0], 'noise': np.sin(X[:, 0] * 1e5)}")
    [part] = explain(make_judge(sandbox), entry).study.features
    deep = {part.dataset.names[item.column]: item for item in part.levels[1].importances}
    assert deep["noise"].share > 0.1 and abs(deep["noise"].loss) < 0.03 < deep["x"].loss
    for level in part.levels:
        assert sum(level.confusion.rates.values()) / 2 == pytest.approx(level.score)
    assert [m.truth != m.answer for m in part.mistakes] == [True] * 4


@pytest.mark.parametrize(
    ("new", "old", "outcome"),
    [(PERFECT, RAW, "better"), (RAW, PERFECT, "worse"), (RAW, RAW + " # again", "the same")],
)
def test_versions_are_compared(sandbox, new, old, outcome):
    explanation = explain(small_judge(sandbox), submission(new), against=submission(old))
    change = explanation.study.comparison
    assert change.outcome == outcome and kinds(explanation)[0] == "change"
    assert (change.levels[0].better > change.levels[0].worse) == (outcome == "better")


def test_the_test_split_is_left_alone(sandbox):
    with_test, without = (small_judge(sandbox, on_test=flag) for flag in (True, False))
    assert explain(with_test, submission(RAW)).html() == explain(without, submission(RAW)).html()


def test_the_command_writes_a_page_that_needs_no_network(kit):
    playwright = pytest.importorskip("playwright.sync_api")
    kit.write("new.py", f"def mine(X): return dict(zip({HOSTILE!a}, [*X.T, X[:, 0] > 0.5]))")
    kit.write("old.py", "def mine(X): return X[:, 0]")
    options = "--html", "out/report.html", "--against", "old.py", "--entry", "mine"
    done = kit.run("explain", "diagonal", "new.py", *options, env={"PYTHONUTF8": "0"})
    assert "really is better than old.py" in done.stdout and "\\x1b[2J" in done.stdout
    assert "\x1b" not in done.stdout and not done.stderr
    report, requests = kit.folder / "out" / "report.html", []
    assert "$\\frac{$" in picture_text(report.read_text(encoding="utf-8"))
    with playwright.sync_playwright() as driver:
        page = launch_chromium(driver).new_page(viewport={"width": 1366, "height": 768})
        page.context.set_offline(True)
        page.on("request", lambda request: requests.append(request.url))
        page.goto(report.as_uri())
        assert HOSTILE[0] in page.inner_text("#findings")
        assert page.evaluate("[...document.images].every(image => image.naturalWidth > 0)")
        assert page.evaluate("document.documentElement.scrollWidth") <= 1366
    assert [url for url in requests if not url.startswith("data:")] == [report.as_uri()]


def test_a_failed_submission_gets_its_verdict(kit):
    kit.write("solution.py", "def features(X): return 1 / 0")
    done = kit.run("explain", "diagonal", "solution.py", "--html", "out.html", status=1)
    assert "line 1" in done.stdout and "ZeroDivisionError" in done.stdout
    assert not (kit.folder / "out.html").exists()


def test_a_failed_old_version_is_named(sandbox):
    explanation = explain(small_judge(sandbox), submission(RAW), against=submission("x", "old.py"))
    assert "old.py, line 1" in explanation.summary() and not explanation.study.comparison


def test_the_report_never_overwrites_code(kit):
    path = kit.write("solution.py", RAW)
    done = kit.run("explain", "diagonal", "solution.py", "--html", "solution.py", status=2)
    assert "overwrite" in done.stderr and path.read_text(encoding="utf-8") == RAW


def test_a_report_that_cannot_be_written_is_refused_before_the_code_runs(kit):
    kit.write("broken.py", "def features(X): return 1 / 0")
    done = kit.run("explain", "diagonal", "broken.py", "--html", "broken.py/r.html", status=2)
    assert "cannot write there" in done.stderr and "ZeroDivisionError" not in done.stdout
