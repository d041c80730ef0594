"""`task forge` and `start --new`: what they write, what they keep secret, and what they refuse."""

import io
import os
import subprocess
import textwrap
import zipfile

import numpy as np
import pytest
from support import SECRET, Kit

import featdojo
from featdojo.authoring.verify import verify_task
from featdojo.errors import FeatdojoError
from featdojo.forge import forging
from featdojo.forge.catalogue import public_entries
from featdojo.forge.code import ladder_texts
from featdojo.forge.folder import write_task
from featdojo.forge.forging import Order, fit_draws, forge_task
from featdojo.forge.leads import fresh_lead, remember_used
from featdojo.forge.recipe import GRADES
from featdojo.practice import hints, history
from featdojo.practice.drills import drill_folder
from featdojo.practice.workspace import workspace_files
from featdojo.tasks import load_task
from featdojo.tasks.handout import public_documents
from featdojo.tasks.splits import load_split

SEED = 918273645
OWN = '''
import numpy as np
from scipy.stats import skew

from featdojo.forge import disguise, quantity

EDGE = 12


def inner(X): return X[:, EDGE:]


WEIGHTS = 1 + 0 * inner(np.ones((1, 128)))


@quantity("signal", lag=range(3, 9), clue="{Experts} hum. Ä", hint="Compare steps.", why="Skew.")
def lean(X, lag, axis=1):
    """The skewness of changes over {lag} steps."""
    rest = inner(X) * WEIGHTS
    return skew(rest[:, lag:] - rest[:, :-lag], axis)
'''
UPSIDE_DOWN = '''
def negate(X, rng):
    return -X


@disguise("signal", apply=negate, tell="X.mean(axis=1)", clue="Wires.", hint="Look.", why="Signs.")
def upright(X):
    """Negate the {sample}s with a negative mean."""
    return X * np.sign(X.mean(axis=1, keepdims=True))
'''


def first_draw(*order):
    return next(fit_draws(Order(*order), lambda news: None))


def catalogue(folder, text):
    (folder / "own.py").write_text(textwrap.dedent(text), encoding="utf-8")
    return [folder / "own.py"]


@pytest.fixture(scope="module")
def forged(tmp_path_factory):
    """An olympiad task from the command line: its kit, and what the command printed."""
    kit = Kit(tmp_path_factory.mktemp("forged"))
    arguments = ("--difficulty", "olympiad", "--kind", "signal", "--seed", SEED)
    return kit, kit.json("task", "forge", "week 1", *arguments)


@pytest.fixture(scope="module")
def again():
    """The same seed, drawn in this process."""
    return first_draw("olympiad", "signal", SEED)


def test_it_is_fit_under_another_secret_and_its_figures_are_the_judges(forged, sandbox):
    kit, told = forged
    task = load_task(kit.folder / "week 1")
    report = verify_task(task, SECRET, sandbox, workspace_files)
    assert not report.findings
    assert (told["title"], told["kind"]) == (task.spec.title, "signal")
    assert (len(task.ladder), task.limits.features) == (4, 2)
    assert max(report.blind.values()) <= 25
    scores = [by_split["validation"] for by_split in report.scores.values()]
    assert [scores[0], scores[-1]] == pytest.approx([told["baseline"], told["reference"]])
    *steps, editorial = hints.read_hints(task)
    assert len(steps) > len(task.ladder)
    assert all(f"| {score:.3f} |" in editorial.text for score in scores)


def test_it_is_handed_out_without_a_warning_and_without_its_hints(forged):
    kit, _ = forged
    assert not kit.run("task", "export", "week 1").stderr
    assert not hints.read_hints(load_task(kit.folder / "week 1.featdojo"))


def opened(files):
    """Each file's name and content, those inside zips included."""
    for name, content in files.items():
        if name.endswith((".zip", ".featdojo")):
            with zipfile.ZipFile(io.BytesIO(content)) as inner:
                yield from opened({member: inner.read(member) for member in inner.namelist()})
        else:
            yield name, content


def test_pupils_get_no_seed_no_entry_and_no_catalogue(forged, again):
    task = load_task(forged[0].folder / "week 1")
    secrets = [str(SEED), str(task.spec.seed), "draw_samples"]
    secrets += [text for idea in again.steps for text in (f"def {idea.name}(", idea.answer)]
    files = dict(opened(workspace_files(task, task.spec.landmarks)))
    assert "featdojo/features/__init__.py" in files and "picture.png" in files
    assert not [(n, s) for n, content in files.items() for s in secrets if s.encode() in content]


def test_the_generator_needs_no_kit_and_the_seed_decides_it(forged, again):
    folder = forged[0].folder / "week 1"
    assert again.generator == (folder / "generator.py").read_text("utf-8")
    assert np.array_equal(again.train.X, load_split(load_task(folder), "train").X)
    assert not any("featdojo" in path.read_text("utf-8") for path in folder.rglob("*.py"))


def test_a_medium_task_has_two_ideas_and_its_progress_names_neither(tmp_path, sandbox):
    news = []
    task, draw = forge_task(tmp_path.joinpath, Order("medium", "table", 3), sandbox, news.append)
    assert (task.spec.difficulty, len(task.ladder)) == ("medium", 2)
    assert load_split(task, "train").is_table and [task.folder] == list(tmp_path.iterdir())
    assert news and not any(idea.name in line for idea in draw.steps for line in news)


@pytest.mark.parametrize(("kind", "shape"), [("image", (20, 20)), ("channels", (5, 80))])
def test_an_easy_task_has_one_idea_and_the_samples_that_it_describes(kind, shape, tmp_path):
    write_task(tmp_path, first_draw("easy", kind, 3))
    task = load_task(tmp_path)
    assert task.ladder == [task.reference] and "picture.png" in public_documents(task)
    assert load_split(task, "validation").X.shape == (1500, *shape)
    assert str(shape)[1:] in task.statement.read_text("utf-8")


def test_without_a_seed_a_quantity_does_not_come_back_soon(tmp_path, monkeypatch):
    monkeypatch.setenv("FEATDOJO_HOME", str(tmp_path))
    quantities = [entry for entry in public_entries() if not entry.is_disguise]
    rng, names = np.random.default_rng(0), []
    for _ in range(100):
        names.append(fresh_lead(quantities, rng).name)
        remember_used(names[-1:])
    assert all(len(set(names[at : at + 20])) == 20 for at in range(80))


def test_a_drill_keeps_its_hints_and_history_beside_another(kit, monkeypatch, portable):
    monkeypatch.setenv("FEATDOJO_HOME", str(kit.folder / "hôme"))
    other, _ = forge_task(drill_folder, Order("easy", "points", 1), portable, lambda news: None)
    kit.run("start", "--new", "easy", "--kind", "points", "mine")
    inside = Kit((kit.folder / "mine").rename(kit.folder / "moved"))
    (handout,) = inside.folder.glob("*.featdojo")
    drill = load_task(drill_folder(handout.stem))
    assert inside.json("score", drill.reference)["points"] == 100
    *steps, editorial = hints.read_hints(drill)
    assert steps[0].text in inside.run("hint").stdout
    assert steps[1].text in str(featdojo.load(handout).hint())
    last = inside.run("hint", len(steps) + 1).stdout
    assert editorial.text in last and str(drill.solutions) in last
    assert (len(history.attempts(drill)), hints.seen(drill)) == (1, 3)
    assert drill.spec.seed != other.spec.seed
    assert (len(history.attempts(other)), hints.seen(other)) == (0, 0)


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        ("task forge used", "used exists already"),
        ("task forge used/notes.txt/task", "Cannot write"),
        ("task forge new --seed -1", "--seed"),
        ("task forge new --catalogue none.py", "none.py"),
        ("start --new easy used", "used exists already"),
        ("start --new easy rings new", "no TASK"),
        ("start rings --kind image", "--new"),
        ("start", "TASK"),
    ],
)
def test_a_wrong_call_is_refused_before_any_work(arguments, cause, kit):
    notes = kit.write("used/notes.txt", "mine")
    done = kit.run(*arguments.split(), status=2)
    assert cause in done.stderr and not done.stdout
    assert sorted(kit.folder.rglob("*")) == [notes.parent, notes]


def test_a_forge_that_is_killed_leaves_nothing(kit, tmp_path_factory):
    command = kit.command("task", "forge", "new", "--difficulty=easy", "--kind=points", "--seed=1")
    env = {**os.environ, "TMPDIR": str(tmp_path_factory.mktemp("scratch"))}
    with subprocess.Popen(command, cwd=kit.folder, env=env, stdout=subprocess.PIPE) as process:
        next(line for line in process.stdout if line.startswith(b"Draw"))
        process.terminate()
    assert process.returncode and not list(kit.folder.iterdir())


def test_a_private_quantity_is_used_with_all_that_it_needs(tmp_path, sandbox):
    order = Order("easy", None, 0, catalogue(tmp_path, "\ufeff" + OWN.replace("    ", "\t")))
    task, draw = forge_task(tmp_path.joinpath, order, sandbox, lambda news: None)
    assert [idea.name for idea in draw.steps] == ["lean"]
    assert "hum. Ä" in task.statement.read_text("utf-8")


def test_a_private_disguise_is_used(tmp_path):
    head = OWN.partition("EDGE")[0]
    draw = first_draw("medium", None, 0, catalogue(tmp_path, head + UPSIDE_DOWN))
    assert "upright(X)" in ladder_texts(draw.steps)["reference.py"]
    with pytest.raises(FeatdojoError, match="all disguises"):
        first_draw("easy", None, 0, [tmp_path / "own.py"])
    with pytest.raises(FeatdojoError, match="image"):
        first_draw("medium", "image", 0, [tmp_path / "own.py"])


@pytest.mark.parametrize(
    ("old", "new", "cause"),
    [
        ("EDGE = 12", "EDGE = = 12", "SyntaxError.*line 7"),
        ("EDGE = 12", "EDGE = twelve", "line 7: NameError"),
        ('clue="{Experts} hum. Ä", ', "", "clue"),
        ('"signal"', '"signals"', 'lean.*Did you mean "signal"'),
        ("{Experts}", "{Elves}", "lean.*Elves.*Experts"),
        ("range(3, 9)", "5", "lean.*`lag` must be"),
        ("def lean(X, lag", "def lean(X, delay", "lean.*`lag` is drawn"),
        ("def lean(", "def rhythm(", "rhythm: another entry"),
        ('"""The skewness of changes over {lag} steps."""', "", "lean.*docstring"),
        ("lag, axis=1", "lag, axis=0", "lean.*one number for each"),
        ("lag, axis=1", "lag, axis=7", "lean.*Error"),
        ("    return skew", "    X += 1\n    return skew", "lean.*in place"),
        ("scipy.stats import skew", "featdojo.features import stats as skew", "stands alone"),
        ("@quantity(", "quantity(", "no function marked"),
        ('"X.mean(axis=1)"', '"X.mean()"', "upright.*`tell`"),
        ("return -X", "return -X[:, 1:]", "upright.*keep the shape"),
    ],
)
def test_a_mistake_in_a_private_catalogue_is_named(old, new, cause, tmp_path):
    text = OWN if old in OWN else OWN + UPSIDE_DOWN
    with pytest.raises(FeatdojoError, match=f"own.py.*{cause}"):
        first_draw("medium", None, 0, catalogue(tmp_path, text.replace(old, new)))


def test_entries_that_make_no_task_end_in_the_reason(tmp_path, monkeypatch):
    monkeypatch.setattr(forging, "MAX_DRAWS", 1)
    constant = OWN.replace("return skew(", "return 0 * skew(")
    with pytest.raises(FeatdojoError, match="hardly varies"):
        first_draw("easy", None, 0, catalogue(tmp_path, constant))


@pytest.mark.skipif(not os.environ.get("FEATDOJO_SLOW_TESTS"), reason="set FEATDOJO_SLOW_TESTS=1")
@pytest.mark.parametrize("difficulty", GRADES)
def test_twenty_seeds_verify_and_differ(difficulty, tmp_path, sandbox):
    recipes = set()
    for seed in range(20):
        order = Order(difficulty, None, seed)
        task, draw = forge_task(tmp_path.joinpath, order, sandbox, lambda news: None)
        assert not verify_task(task, SECRET, sandbox, workspace_files).faults
        recipes.add(frozenset(idea.name for idea in draw.steps))
    assert len(recipes) >= 18
