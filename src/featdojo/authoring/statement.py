"""A first statement for a new task. Names from the data stay text in it."""

import re
from string import Template

from featdojo.authoring.target import Target
from featdojo.authoring.writing import template
from featdojo.tasks.spec import TaskSpec
from featdojo.tasks.storage import Split
from featdojo.text import one_line

MAX_LISTED = 60


def plain(text: str) -> str:
    return re.sub(r"([\\`*\[\]<>&#|~!$]|(?<![^\W_])_|_(?![^\W_]))", r"\\\1", one_line(text))


def code(text: str) -> str:
    fence = "`" * (1 + max(map(len, re.findall("`+", text)), default=0))
    gap = " " if len(fence) > 1 or not text else ""
    return f"{fence}{gap}{one_line(text)}{gap}{fence}"


def statement(spec: TaskSpec, story: str, data: str) -> str:
    """Levels and metric are added from task.toml when it is shown, so they may still change."""
    return Template(template("statement.md")).substitute(
        title=plain(spec.title),
        story=story,
        data=data + (f"\n\nSource: {plain(spec.credit)}" if spec.credit else ""),
    )


def describe_data(sizes: list[int], train: Split, kinds: dict[str, str], target: Target) -> str:
    if train.is_table:
        columns = [f"{code(name)}: {kind}" for name, kind in kinds.items()]
        inputs = f"`X` is a pandas DataFrame with one row per sample:\n\n{_bullets(columns)}"
    else:
        shape = ", ".join(["samples", *map(str, train.X.shape[1:])])
        inputs = f"`X` is a NumPy array of shape `({shape})` and type `{train.X.dtype.name}`."
    if target.classes:
        classes = [f"{at} stands for {code(name)}" for at, name in enumerate(target.classes)]
        labels = f"The label is a class:\n\n{_bullets(classes)}"
    else:
        labels = f"The target is {len(target.columns) or 'one'} number{'s' * bool(target.columns)}."
    counts = "There are {:,} samples for training, {:,} for validation and {:,} in the hidden test."
    return f"{inputs}\n\n{labels}\n\n{counts.format(*sizes)}"


def _bullets(items: list[str]) -> str:
    rest = [f"and {len(items) - MAX_LISTED:,} more"] if len(items) > MAX_LISTED else []
    return "\n".join(f"- {item}" for item in items[:MAX_LISTED] + rest)
