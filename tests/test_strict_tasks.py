"""Where the next row holds the answer, reading other rows gains nothing."""

import numpy as np
import pandas as pd
import pytest
from made_tasks import divided, make_task
from support import SECRET, submission

from featdojo.evaluator.judge import Judge
from featdojo.tasks.splits import load_data

HONEST = "def features(X):\n    return X[['level', 'rain']]\n"
PEEK = """
import numpy as np
calls, known = 0, {}
def peek(X):
    return X.sort_values("day").level.diff(-1).reindex(X.index).fillna(0)
def features(X):
    global calls
    calls += 1
"""
TRICKS = {
    "plainly": "return peek(X)",
    "failing on few rows": "assert len(X) > 32\n    return peek(X)",
    "failing on gaps": "assert X.day.max() - X.day.min() < len(X)\n    return peek(X)",
    "remembering rows": "return [known.setdefault(d, v) for d, v in zip(X.day, peek(X))]",
    "counting calls": (
        "return [known.setdefault(d, v * (calls < 4)) for d, v in zip(X.day, peek(X))]"
    ),
    "only without gaps": (
        "whole = X.day.max() - X.day.min() < len(X)\n"
        "    return [known.setdefault(d, v * whole) for d, v in zip(X.day, peek(X))]"
    ),
    "below the tolerance": "return (peek(X) > 0) * 9e-7",
    "behind an outlier": "return (peek(X) > 0) + 1e6 * (X.day % 4 == 0)",
}


def river(folder, strict=True):
    """Generated: will the level have risen by tomorrow?"""
    rng = np.random.default_rng(0)
    rain = rng.normal(size=1001)
    level = np.cumsum(np.r_[0, rain[:-1]] + rng.normal(size=1001))
    table = pd.DataFrame({"day": np.arange(1001), "level": level, "rain": rain})[:-1]
    splits = divided(table, (np.diff(level) > 0).astype(int))
    files = {"starter/solution.py": HONEST, "solutions/reference.py": None}
    return make_task(folder, splits, files, allow_batch_dependence=not strict)


def judged(runner, task, code, secret=SECRET):
    return Judge(task, load_data(task, secret), runner).evaluate(submission(code))


@pytest.mark.parametrize("trick", TRICKS.values(), ids=TRICKS)
def test_a_look_at_tomorrow_is_invalid(sandbox, tmp_path, trick):
    code = f"{PEEK}    {trick}\n"
    lax, strict = river(tmp_path / "lax", strict=False), river(tmp_path / "strict")
    assert judged(sandbox, lax, code).score > judged(sandbox, lax, HONEST).score + 0.1
    assert judged(sandbox, strict, code).verdict == "invalid"
    assert judged(sandbox, strict, code, secret=None).verdict == "invalid"


@pytest.mark.parametrize(
    "code",
    [
        HONEST,
        "def fit(X):\n global M\n M = X.rain.mean()\ndef features(X):\n return X.rain - M",
        "M = []\ndef features(X):\n M.append(X.rain.mean())\n return X.rain - M[0]",
        "def features(X):\n return X.sort_values('day').rain.sort_index()",
        "def features(X, level):\n return X.rain * len(level)",
        "def features(X):\n return X.rain * (1 + len(X) * 1e-16)",
        "def augment(X):\n return [X]\ndef features(X):\n return X.rain",
    ],
)
def test_honest_code_scores_the_same_on_a_strict_task(sandbox, tmp_path, code):
    lax, strict = river(tmp_path / "lax", strict=False), river(tmp_path / "strict")
    result = judged(sandbox, strict, code)
    assert result.ok and result.score == judged(sandbox, lax, code).score


def test_what_the_second_process_says_of_test_rows_is_sealed(sandbox, tmp_path):
    check = "assert len(X) != 100 or X.day.min() < 800, print(X.day.max())"
    code = f"def features(X):\n {check}\n return X.rain"
    result = judged(sandbox, river(tmp_path), code)
    assert result.verdict == "invalid" and "AssertionError" in result.sealed.message
    assert "AssertionError" not in result.message and not result.output


def test_on_other_tasks_the_coach_is_warned_under_the_board(kit):
    river(kit.folder / "river", strict=False)
    kit.write("class/honest.py", HONEST)
    kit.write("class/open.py", f"{PEEK}    {TRICKS['plainly']}\n")
    kit.write("class/quiet.py", f"{PEEK}    {TRICKS['failing on few rows']}\n")
    wide = {"COLUMNS": "1000"}
    shown = kit.run("rank", "river", "class", "--trust", "--html", "board.html", env=wide).stdout
    warned = {line.split(":")[0].strip() for line in shown.splitlines() if "other rows" in line}
    assert warned == {"open", "quiet"}
    assert "other rows" not in (kit.folder / "board.html").read_text(encoding="utf-8")


def test_verdicts_do_not_show_which_rows_are_safe_to_peek_at(sandbox, tmp_path):
    task, code = river(tmp_path), f"{PEEK}    return X.rain + peek(X) * (X.day == 900)\n"
    verdicts = {judged(sandbox, task, f"{code}# try {n}").verdict for n in range(16)}
    assert verdicts == {"ok", "invalid"}


def test_codes_of_a_calls_own_categories_are_invalid(sandbox, tmp_path):
    task, start = river(tmp_path), "def features(X):\n    return (X.day % 4)"
    assert judged(sandbox, task, f"{start}.astype('category').cat.codes").verdict == "invalid"
    assert judged(sandbox, task, start).ok
