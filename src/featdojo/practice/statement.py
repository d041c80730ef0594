"""A task's statement, completed by what the judge itself knows of the task."""

import re

from featdojo.practice.files import quoted
from featdojo.practice.hints import has_own_hints
from featdojo.tasks import Task
from featdojo.tasks.spec import Landmarks
from featdojo.tasks.splits import TaskData
from featdojo.text import one_line

MAX_NAMES = 30


def full_statement(story: str, task: Task, name: str, data: TaskData, landmarks: Landmarks) -> str:
    """As Markdown. `name` stands for the task in commands."""
    story = story.replace("\r\n", "\n").strip() or f"# {_text(task.spec.title)}"
    parts = [story, scoring_section(task, landmarks), _workspace(task, name, data)]
    return "\n\n".join(parts) + "\n"


def scoring_section(task: Task, landmarks: Landmarks | None) -> str:
    metric, text, limits = task.metric, task.metric.text, task.limits
    lines = ["## Levels, landmarks and limits", "", "| Level | Model | Weight |", "|---|---|---|"]
    for level in task.levels:
        target = f" for {_text(level.target)}" if level.target else ""
        lines.append(f"| `{level.name}` | {_text(str(level))}{target} | {level.weight:g} |")
    lines += [
        "",
        f"Your score is the weighted mean of the levels' {metric.label}. "
        f"{metric.better.capitalize()} is better. {metric.meaning}",
        "",
    ]
    if landmarks:
        baseline = text(landmarks.baseline)
        lines.append(f"- The starter scores **{baseline}** on validation. That is the baseline.")
    if landmarks and landmarks.reference is not None:
        lines.append(f"- The reference solution scores **{text(landmarks.reference)}**.")
    if fixed := task.spec.points:
        lines.append(f"- Points run from 0 at {text(fixed.zero)} to 100 at {text(fixed.full)}.")
    elif task.spec.scale(landmarks):
        lines[-1] += " Points run from 0 at the baseline to 100 at the reference."
    lines.append(
        f"- Limits: {limits.seconds:g} seconds, {limits.memory_mib:,} MiB of memory, "
        f"{limits.features:,} feature{'s' * (limits.features > 1)}, "
        f"{limits.copies:,} augmented copies, and "
        f"{limits.cells:,} cells (rows × features)."
    )
    if limits.rows:
        lines.append(f"- The model may be trained on {limits.rows:,} rows at most.")
    if task.spec.allow_resample:
        weighs = all(level.traits.takes_weights for level in task.levels)
        lines.append(
            "- You may define `resample(X, y)`. It gets the raw training inputs and labels, and "
            f"returns the `(X, y)`{' or `(X, y, weights)`' * weighs} to train on instead."
        )
    if strict := [level.estimator for level in task.levels if not level.traits.takes_nan]:
        lines.append(f"- {strict[0]} cannot take missing values, so no feature may be NaN.")
    if task.spec.fit_sees_labels:
        lines.append("- In this task `fit(X, y)` gets the training labels.")
    if not task.spec.allow_batch_dependence:
        lines.append("- A sample's features may not depend on the other samples in the same call.")
    return "\n".join(lines)


def _workspace(task: Task, name: str, data: TaskData) -> str:
    table = data.train.is_table
    load = 'pd.read_parquet("data/X_{}.parquet")' if table else 'np.load("data/X_{}.npy")'
    lines = ["## Your workspace", "", "```python", "import numpy as np"]
    lines += ["import pandas as pd", ""] if table else [""]
    for label, split in (("train", data.train), ("val", data.validation)):
        lines.append(f"X_{label} = {load.format(label)}  # shape {split.X.shape}")
        lines.append(f'y_{label} = np.load("data/y_{label}.npy")  # shape {split.y.shape}')
    argument = one_line(quoted(name))
    lines += ["```", "", _labels(task), ""]
    lines += ["Edit `solution.py` or `notebook.ipynb`: either is a submission. In this folder:", ""]
    lines.append(f"    featdojo score {argument} solution.py --watch")
    lines.append(f"    featdojo explain {argument} solution.py")
    lines.append(f"    featdojo history {argument}")
    if has_own_hints(task):
        lines.append(f"    featdojo hint {argument}")
    return "\n".join(lines)


def _labels(task: Task) -> str:
    spec = task.spec
    if not (names := spec.classes or spec.targets):
        return "`y` holds the number to predict."
    shown = ", ".join(f"{code} = {_text(name)}" for code, name in enumerate(names[:MAX_NAMES]))
    shown += ", …" if len(names) > MAX_NAMES else "."
    return f"The labels in `y`: {shown}" if spec.classes else f"The columns of `y`: {shown}"


def _text(words: str) -> str:
    """A coach's words, which must not turn into Markdown, HTML or a formula."""
    return re.sub(r"[\\`*\[\]<>|&$~]|(?<![^\W_])_|_(?![^\W_])", r"\\\g<0>", one_line(words))
