"""The primer, run in a real kernel: untouched, with right answers and with wrong ones."""

import re

import nbformat
import pytest
from nbclient import NotebookClient

from featdojo.explain.primer import primer_path
from featdojo.explain.primer.checks import check
from featdojo.practice.portable import KIT_FILE
from featdojo.practice.starter_notebook import setup_code

# By exercise: a right answer, and a slip that a student might make.
ANSWERS = {
    "by hand": ("lambda wind, rain: wind > 12 and rain < 5", "lambda wind, rain: wind > 12"),
    "gini": (
        "lambda c: 1 - sum((n / sum(c)) ** 2 for n in c)",
        "lambda c: 2 * c[0] * c[1] / sum(c) ** 2",
    ),
    "entropy": (
        "lambda c: -sum(n / sum(c) * np.log2(n / sum(c)) for n in c if n)",
        "lambda c: -sum(n / sum(c) * np.log2(n / sum(c)) for n in c)",
    ),
    "gain": (
        "lambda a, b: entropy(np.add(a, b))"
        " - np.average([entropy(a), entropy(b)], weights=[sum(a), sum(b)])",
        "lambda a, b: entropy(np.add(a, b)) - (entropy(a) + entropy(b)) / 2",
    ),
    "best split": (
        "lambda x, y: max((np.unique(x)[1:] + np.unique(x)[:-1]) / 2, key=lambda t:"
        " gain(np.bincount(y[x <= t], minlength=2), np.bincount(y[x > t], minlength=2)))",
        "lambda x, y: np.median(x)",
    ),
    "regression": (
        "lambda x, y, t: (y[x <= t].mean(), y[x > t].mean())",
        "lambda x, y, t: (y[x < t].mean(), y[x >= t].mean())",
    ),
    "depth": ("5", "6"),
    "pruning": ("0.01", "0.4"),
    "scaling": ("'A, c and d'", "'ac'"),
    "missing": ("lambda r: np.where(r == -999, np.nan, r)", "lambda r: np.maximum(r, 0)"),
    "categories": (
        "dict(zip(fruits.fruit, fruits.peeled))",
        "dict(zip(fruits.fruit, range(6)))",
    ),
    "importances": ("'b'", "'a'"),
    "forest": ("lambda a: a.mean(axis=0) > 0.5", "lambda a: a.mean(axis=1) > 0.5"),
    "staircase": ("lambda x1, x2: x1 - x2", "lambda x1, x2: x1 + x2"),
}
CHECK = re.compile(r'^check\("(.+)", (\w+)\)$', re.MULTILINE)


def run_primer(folder, column=None):
    """The feedback on each exercise, and the closing count."""
    notebook = nbformat.read(primer_path(), as_version=4)
    nbformat.validate(notebook)
    cells = [cell for cell in notebook.cells if cell.cell_type == "code"]
    exercises = {match[1]: cell for cell in cells if (match := CHECK.search(cell.source))}
    assert list(exercises) == list(ANSWERS)
    if column is not None:
        for cell in exercises.values():
            cell.source = CHECK.sub(
                lambda m: f"{m[2]} = {ANSWERS[m[1]][column]}\n{m[0]}", cell.source
            )
    NotebookClient(notebook, timeout=300, resources={"metadata": {"path": folder}}).execute()
    shown = [cell.outputs[-1].data["text/plain"] for cell in (*exercises.values(), cells[-1])]
    return shown[:-1], shown[-1]


def test_it_sets_up_as_a_workspace_does():
    assert nbformat.read(primer_path(), as_version=4).cells[1].source == setup_code([KIT_FILE])


def test_untouched_it_runs_and_nudges(tmp_path):
    feedback, total = run_primer(tmp_path)
    assert all(text.startswith("Not tried yet") and "Hint: " in text for text in feedback), feedback
    assert total.startswith("0 of 14")


def test_right_answers_all_pass(tmp_path):
    feedback, total = run_primer(tmp_path, 0)
    assert feedback == ["Correct!"] * 14
    assert total.startswith("14 of 14")


def test_wrong_answers_all_fail(tmp_path):
    feedback, total = run_primer(tmp_path, 1)
    assert all(text.startswith("Not yet") and "Hint: " in text for text in feedback), feedback
    assert total.startswith("0 of 14")


@pytest.mark.parametrize("answer", [None, "?", [], lambda *_: None, lambda *_: 1 / 0, lambda *_: 0])
def test_nonsense_gets_a_nudge_and_never_raises(answer):
    for name in ANSWERS:
        assert repr(check(name, answer)).startswith("Not yet"), name
