"""The Python API: in this process, in a script, and in a real Jupyter kernel."""

import copy
import functools
import json
import os
import subprocess
import sys
import textwrap
import threading
import time
from collections import defaultdict, namedtuple
from dataclasses import dataclass

import msgspec
import nbformat
import numpy as np
import psutil
import pytest
from contest_support import run_here, serving
from nbclient import NotebookClient
from notebook_support import checked
from playwright.sync_api import sync_playwright
from sklearn.base import BaseEstimator, TransformerMixin
from sklearn.decomposition import PCA
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import FunctionTransformer
from sklearn.tree import DecisionTreeClassifier
from support import launch_chromium

import featdojo
from featdojo import pages
from featdojo.contest import submissions
from featdojo.errors import FeatdojoError
from featdojo.evaluator.submission import Submission
from featdojo.practice import hints
from featdojo.tasks import load_task

WEIGHTS = np.array([1.5, -np.pi], dtype="float32")
TABLE = defaultdict(list, {"a": [2], "b": {1, 2}})
BAND = namedtuple("Band", "low high")(1, 2)
RNG = np.random.default_rng(3)


@pytest.fixture(scope="module")
def task():
    return featdojo.load("diagonal")


def times(k):
    def decorate(function):
        @functools.wraps(function)
        def wrapper(*arguments):
            return function(*arguments) * k

        return wrapper

    return decorate


@functools.cache
def fibonacci(n):
    return n if n < 2 else fibonacci(n - 1) + fibonacci(n - 2)


@times(3)
def decorated(X: np.ndarray, weights=WEIGHTS):
    """Two
    lines."""
    return X * weights + fibonacci(7) + len(decorated.__doc__)


@times(3)
def countdown(n):
    return countdown(n - 1) if n else 1


@dataclass
class Shift:
    by: float = 1.0
    scale = 1

    @property
    def amount(self):
        return self.by * self.scale

    def __call__(self, X):
        return X + self.amount


class Patched:
    def __call__(self, X):
        return X


Shift.scale = 4
Patched.__call__ = lambda self, X: X + 5


class Power(TransformerMixin, BaseEstimator):
    def __init__(self, power=1):
        self.power = power

    def fit(self, X, y=None):
        self.low_ = X.min()
        return self

    def transform(self, X):
        return (X - self.low_) ** self.power


LIVE = {
    "decorated": decorated,
    "second of two lambdas": [lambda X: X + 1, lambda X: X + 2][1],
    "default from a loop": [lambda X, k=k: X * k for k in range(4)][2],  # noqa: RUF100
    "partial": functools.partial(np.round, decimals=1),
    "containers": lambda X: X * TABLE["a"][0] + len(TABLE["b"]) + len(TABLE["new"]),
    "generator": lambda X: X + RNG.random(),
    "instance": Shift(2.5),
    "replaced method": Patched(),
    "decorated recursion": lambda X: X * countdown(2),
    "named tuple": lambda X: X * BAND.high,
    "vectorized": np.vectorize(lambda value: max(value, 0.5)),
    "pipeline": make_pipeline(FunctionTransformer(decorated), Power(2), PCA(1)),
}


def judged_matrix(task, run):
    return checked(task._judge, run.submission)[1]


@pytest.mark.parametrize("name", LIVE)
def test_the_judged_function_is_the_live_one(task, name):
    run, live = task.score(LIVE[name]), copy.deepcopy(LIVE[name])
    assert run.ok or name == "generator", run.message
    if name == "pipeline":
        live = live.fit(task.X_train).transform
    if run.ok:
        assert np.allclose(judged_matrix(task, run), live(task.X_val), rtol=1e-12)


def test_local_functions_share_what_they_enclose(task):
    state, shift = {"scale": [1]}, 0
    scale = state["scale"]

    def fit(X):
        nonlocal shift
        state["scale"][0], shift = 3, 2

    run = task.score(lambda X: X * scale[0] + shift)
    assert judged_matrix(task, run) == (task.X_val * 3 + 2).tolist()


def test_the_cache_tells_live_functions_apart(task):
    scores = [task.score(lambda X, k=k: X @ [1, k]) for k in (0, -1, 0)]
    assert [run.score for run in scores] == [scores[0].score, 1.0, scores[0].score]
    assert scores[0].score < 1 and scores[2].result.cached


def test_labels_do_not_come_along_unnoticed(task):
    y, tree = task.y_val, DecisionTreeClassifier().fit(task.X_train, task.y_train)
    for features in (lambda X: np.resize(y, len(X)), lambda X: np.resize(task.y_val, len(X))):
        assert task.score(features).verdict == "invalid"
    assert "would not get this score" in task.score(lambda X: tree.predict(X)).warnings[0]
    assert task.score(lambda X: X - task.X_train.mean()).ok


def test_no_file_or_stored_entry_can_hold_a_pickle(task):
    stored = json.loads(msgspec.json.encode(task.score(lambda X: X).submission))
    assert stored["pickled"] and not hasattr(msgspec.convert(stored, Submission), "pickled")


def test_a_training_helper_named_fit_is_left_out(task):
    def fit(model, X, y):
        return model.fit(X, y)

    assert task.score(lambda X: X).ok


def test_wrong_calls_say_what_to_write(task):
    with pytest.raises(FeatdojoError, match=r"not `task.score\(features\(X\)\)`"):
        task.score(task.X_train)
    with pytest.raises(FeatdojoError, match="Cannot read"):
        task.score("nowhere.py")
    with pytest.raises(FeatdojoError, match="factory"):
        featdojo.load("factroy")
    lock = threading.Lock()
    assert "cannot be sent" in task.score(lambda X: lock and X).message
    assert task.score(eval("lambda X: X + 41")).ok


def test_display_keeps_text_as_text(task):
    def features(X):
        print("<script>\x1b[2J")
        raise ValueError("<img src=x>")

    run = task.score(features)
    assert run.score is None and "test_api.py, line" in run.message
    assert "&lt;img" in run._repr_html_() and "<script" not in run._repr_html_()
    assert "\x1b" not in repr(run)


def test_the_links_of_a_report_stay_inside_its_frame(tmp_path):
    path = tmp_path / "notebook.html"
    report = '<!doctype html><a href="#mistakes">Mistakes</a><h2 id="mistakes">Here</h2>'
    framed = pages.templates("featdojo.api").get_template("report.html").render(page=report)
    path.write_text(framed, encoding="utf-8")
    with sync_playwright() as playwright:
        page = launch_chromium(playwright).new_page()
        page.goto(path.as_uri())
        frame = page.frames[1]
        frame.get_by_role("link", name="Mistakes", exact=True).first.click()
        frame.wait_for_selector(":target", timeout=20_000)
        assert frame.url.startswith("about:srcdoc#mistakes")


def test_a_score_shows_its_points(task):
    assert "Points 0.0 of 100" in task.score(lambda X: X)._repr_html_()


def test_hints_come_in_order_and_the_editorial_only_by_its_number(task, kit):
    *ladder, editorial = hints.read_hints(load_task("diagonal"))
    for number, complaint in ((2, "one at a time"), (99, "no hint 99"), ("1", "no hint '1'")):
        with pytest.raises(FeatdojoError, match=complaint):
            task.hint(number)
    assert all(hint.text in task.hint() for hint in [*ladder, ladder[-1]])
    assert "<h3>Hint 1 of" in task.hint(1)._repr_html_()
    assert editorial.text in task.hint(len(ladder) + 1)


def test_import_is_light():
    code = "import sys, featdojo; assert not {'numpy', 'featdojo.api'} & set(sys.modules)"
    subprocess.run([sys.executable, "-c", code], check=True)


def test_a_script_scores_itself_and_cleans_up(kit, tmp_path):
    kit.write(
        "mine.py",
        """
        def fit(X):
            global mean
            mean = X.mean(axis=0)

        def augment(X):
            return [X + 0.01]

        def features(X):
            return (X - mean) @ [1, -0.7]

        if __name__ == "__main__":
            import featdojo
            task = featdojo.load("diagonal")
            fit(task.X_train)
            task.X_val[:] = 0
            print(task.score(features).score, task.score("mine.py").score)
        """,
    )
    (tmp_path / "temp").mkdir()
    env = {**os.environ, "TMPDIR": str(tmp_path / "temp")}
    printed = subprocess.check_output([sys.executable, "mine.py"], cwd=kit.folder, env=env)
    assert [*map(float, printed.split())] == [kit.json("score", "diagonal", "mine.py")["score"]] * 2
    assert list((tmp_path / "temp").iterdir()) == []


class Kernel:
    def __init__(self, client):
        self.client = client

    def run(self, source):
        """The cell's last output."""
        cells = self.client.nb.cells
        cells.append(nbformat.v4.new_code_cell(textwrap.dedent(source).strip()))
        outputs = self.client.execute_cell(cells[-1], len(cells) - 1).outputs
        return outputs[-1] if outputs else None

    def result(self, call="task.score(features)"):
        output = self.run(f"print(json.dumps({call}.to_json()))")
        assert "text" in output, "\n".join(output.traceback)
        return json.loads(output.text)


@pytest.fixture(params=["on", "off"])
def kernel(request, tmp_path, monkeypatch):
    monkeypatch.setenv("FEATDOJO_SANDBOX", request.param)
    monkeypatch.setenv("IPYTHONDIR", str(tmp_path / "ipython"))
    client = NotebookClient(nbformat.v4.new_notebook(), allow_errors=True, timeout=120)
    client.coalesce_streams = True  # a kernel may send one printed line in several pieces
    with client.setup_kernel(cwd=tmp_path):
        kernel = Kernel(client)
        kernel.run("import json, featdojo, numpy as np\ntask = featdojo.load('diagonal')")
        yield kernel


def recovered(kit):
    """The result of the last run's code, as the history gives it back."""
    path = kit.folder / f"back{len(os.listdir(kit.folder))}.py"
    run = json.loads(run_here("history", "diagonal", "--recover", "last", "--to", path, "--json"))
    return featdojo.load("diagonal").score(path, entry=run["entry"]).to_json()


def test_a_session_in_a_real_kernel(kernel, kit):
    kernel.run("%%time\ndef features(X):\n    return np.c_[X[:, 0] + K * X[:, 1]]\nK = 1")
    kernel.run("K = -1")
    first = kernel.result()
    assert first["message"] == ""
    nbformat.write(kernel.client.nb, kit.folder / "nb.ipynb")
    assert first["levels"] == kernel.result("task.score('nb.ipynb')")["levels"]

    kernel.run("1 / 0\nK = 7\ndef features(X): return X")
    assert kernel.result()["levels"] == first["levels"]
    sweep = kernel.run("for K in (0, -1): print(task.score(features).score)")
    kernel.run("mean = task.X_train.mean(axis=0)\ndef centred(X): return X - mean")
    assert float(sweep.text.split()[-1]) == first["score"]
    assert recovered(kit)["score"] == first["score"]
    centred = kernel.result("task.score(centred)")
    assert centred["warnings"] == [] and recovered(kit)["levels"] == centred["levels"] != {}

    kernel.run("def slow(X):\n    while True: pass")
    pid = kernel.client.km.provisioner.pid
    interrupt = threading.Thread(target=interrupt_when_busy, args=[psutil.Process(pid)])
    interrupt.start()
    assert kernel.run("task.score(slow)").ename == "KeyboardInterrupt"
    interrupt.join()
    assert psutil.Process(pid).children() == []
    shown = kernel.run("K = -2\ntask.score(features)").data
    assert "Score 0." in shown["text/plain"] and "Score 0." in shown["text/html"]
    assert len(kernel.run("task.score(3)").traceback) == 1


def interrupt_when_busy(kernel):
    def is_busy():
        return any(_runs(child, "while True") for child in kernel.children(recursive=True))

    deadline = time.monotonic() + 60
    while not is_busy() and time.monotonic() < deadline:
        time.sleep(0.05)
    kernel.send_signal(2)


def _runs(process, text):
    try:
        folder = process.cwd()
        files = (os.path.join(folder, name) for name in os.listdir(folder) if name.endswith(".py"))
        return folder.endswith("scratch") and any(text.encode() in read(file) for file in files)
    except (psutil.Error, OSError):
        return False


def read(path):
    with open(path, "rb") as file:
        return file.read()


@pytest.mark.parametrize("kernel", ["on"], indirect=True)
def test_state_and_explanations_in_a_real_kernel(kernel, kit):
    kernel.run("""
        from sklearn.decomposition import PCA
        W = np.random.default_rng(0).normal(size=(2, 4000))
        pca = PCA(2)
        def features(X):
            return pca.transform(X) @ W[:, :3]
    """)
    assert "cell [2], line 5" in kernel.result()["message"]
    kernel.run("pca.fit(task.X_train[task.y_train == 1])")
    refused = kernel.result()
    assert refused["verdict"] == "invalid" and "cell [4], line 1" in refused["message"]
    kernel.run("def fit(X):\n    pca.fit(X)")
    live = kernel.result()
    assert live["message"] == ""
    nbformat.write(kernel.client.nb, kit.folder / "nb.ipynb")
    assert live["levels"] == kernel.result("task.score('nb.ipynb')")["levels"] != {}
    assert "your notebook" in run_here("history", "diagonal")

    page = kernel.run("task.explain(features, against=lambda X: X)").data["text/html"]
    assert page.startswith("<iframe") and "<style" not in page and "&lt;style" in page
    kernel.run("def fit(model, X, y):\n    return model.fit(features(X), y)")
    kernel.run("def shown(X):\n    display(X.shape)\n    return X")
    assert kernel.result("task.score(shown)")["message"] == ""
    kernel.run("def fit(X, y):\n    pca.fit(X, y)")
    assert "gives it no labels" in kernel.result()["message"]
    kernel.run("fit = np.poly1d([0, 1])")
    assert "taken the name" in kernel.result()["message"]
    kit.write("k.txt", "-1")
    kernel.run("del fit\nK = int(open('k.txt').read())")
    assert "k.txt" in kernel.result("task.score(lambda X: X @ [1, K])")["warnings"][0]


SUBMITTING = """
import sys, featdojo, numpy as np
from sklearn.decomposition import PCA

contest = featdojo.connect(*sys.argv[1:])
task = contest.load("diagonal")
print(task.y_train.mean())
pca, noise = PCA(2).fit(task.X_train), np.random.rand(2, 2)


def features(X):
    return pca.transform(X)


def main():
    for k in (0.0, -1.0):
        if task.score(lambda X: X @ [1, k]).score > 0.99:
            joined = featdojo.connect(sys.argv[-2], "CODE")
            print(joined.submit("diagonal", lambda X: X @ [1, k]).score)


print(contest.submit("diagonal", features).id)
print(contest.submit(task, features).id)
main()
try:
    contest.submit("diagonal", lambda X: X @ noise)
except Exception as error:
    print(error)
"""


def test_a_contest_gets_the_code_that_made_a_function(kit, round_):
    code = round_.join("ana")["ana"]
    with serving(round_.folder) as server:
        script = SUBMITTING.replace('sys.argv[-2], "CODE"', f"{server.url!r}, {code!r}")
        command = [sys.executable, kit.write("mine.py", script), server.url, code]
        _, first, again, score, refusal = subprocess.check_output(command, text=True).splitlines()
    assert first == again and float(score) > 0.99 and "Nothing was sent" in refusal
    with round_.open() as contest:
        sent = [
            submissions.program(contest.classroom, r.id).code
            for r in submissions.listing(contest.classroom)
        ]
    assert len(sent) == 2 and "PCA(2).fit" in sent[0] and code not in sent[1]


ROUNDED = """
import os, featdojo
from sklearn.decomposition import PCA

task = featdojo.load("diagonal")
pca = PCA(2).fit(task.X_train)
pca.components_ += float(os.environ.get("OFF", 0))  # not at the judge


def features(X):
    return pca.transform(X)


print(len(task.score(features).warnings))
print(featdojo.connect({url!r}, {code!r}).submit("diagonal", features).verdict)
"""


def test_other_rounding_is_no_reason_to_refuse_a_function(kit, round_):
    code = round_.join("ana")["ana"]
    with serving(round_.folder) as server:
        command = [sys.executable, kit.write("mine.py", ROUNDED.format(url=server.url, code=code))]
        rounded, changed = (
            subprocess.run(command, env={**os.environ, "OFF": off}, capture_output=True, text=True)
            for off in ("1e-4", "0.1")
        )
    assert rounded.stdout.split() == ["0", "ok"], rounded.stderr
    assert changed.stdout.split() == ["1"] and "Nothing was sent" in changed.stderr
