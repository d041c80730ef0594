"""What a notebook's author is told: what was skipped, and what its entry leaves out."""

import ast
import contextlib
import inspect
import itertools
import textwrap
from collections.abc import Callable, Iterator, Mapping
from typing import Any

from featdojo.evaluator.notebook.libraries import called
from featdojo.evaluator.notebook.running import Notebook
from featdojo.evaluator.notebook.spoiling import Failure
from featdojo.evaluator.notebook.stand_ins import Withheld

AUGMENT = (
    "The notebook seems to stack altered copies of its training data, but the judge trains on the "
    "original rows alone. To train on copies too, return them from `def augment(X):`, as in "
    "`return [X[:, ::-1]]`."
)
OTHER_BRANCH = (
    "the notebook reads a file only if it is there. The judge has none of your own files, so make "
    "sure that your features are the same without it."
)
LOOKING = {"exists", "isfile", "is_file", "glob", "listdir"}
READING = {"open", "load", "loadtxt", "read_text", "read_csv", "read_parquet", "read_pickle"}
MAX_LISTED = 30
MAX_NOTE = 400


def notes(
    notebook: Notebook, names: Mapping[str, Any], entry: str, data: Callable[[str], Any]
) -> dict[str, list[str]]:
    """The warnings, and the statements that were skipped."""
    nodes = [node for statement in notebook.statements for node in ast.walk(statement)]
    calls = [node for node in nodes if isinstance(node, ast.Call)]
    branches = (f"In {notebook.place(node.lineno)}, {OTHER_BRANCH}" for node in _file_tests(nodes))
    warnings = [*_unused_defaults(calls, names, entry), *branches][:MAX_LISTED]
    has_copies = names.get("augment") or names.get("resample")
    if not has_copies and _stacks_copies(calls, names, data("X_train"), len(data("X_val"))):
        warnings.append(AUGMENT)
    by_cause = [list(alike) for _, alike in itertools.groupby(notebook.skipped, lambda f: f.root)]
    skipped = [_skipped(notebook, *alike) for alike in by_cause[:MAX_LISTED]]
    if more := len(by_cause) - len(skipped):
        skipped.append(f"and {more:,} more.")
    return {
        "warnings": [w[:MAX_NOTE] for w in warnings],
        "skipped": [textwrap.shorten(note, MAX_NOTE) for note in skipped],
    }


def _skipped(notebook: Notebook, first: Failure, *others: Failure) -> str:
    """One note for statements that follow each other and share their cause."""
    lines = list(dict.fromkeys(other.line for other in others))[:MAX_LISTED]  # no more would fit
    also = f" Skipped with it: {'; '.join(map(notebook.place, lines))}." if lines else ""
    return f"{notebook.place(first.line)}: {notebook.account(first)}.{also}"


def _file_tests(nodes: list[ast.AST]) -> Iterator[ast.expr]:
    """Nothing fails there, yet the judge may take another branch than the pupil's computer."""
    for node in nodes:
        if (
            isinstance(node, ast.If | ast.IfExp)
            and LOOKING & set(map(called, ast.walk(node.test)))
            and READING & set(map(called, ast.walk(node)))
        ):
            yield node.test


def _stacks_copies(
    calls: list[ast.Call], names: Mapping[str, Any], train: Any, held_out: int
) -> bool:
    """Whether it has a multiple of the training samples, or repeats their labels."""
    for value in names.values():
        if isinstance(value, type(train)) and value.shape[1:] == train.shape[1:]:
            rows = sum(value.shape[:1])
            if rows > len(train) and rows % len(train) == 0 and rows != len(train) + held_out:
                return True
    for call in calls:
        if called(call) in ("tile", "repeat", "concatenate", "hstack", "concat") and call.args:
            parts = [node.id for node in ast.walk(call.args[0]) if isinstance(node, ast.Name)]
            labels = [name for name in parts if type(names.get(name)) is Withheld]
            is_repeated = called(call) in ("tile", "repeat") or isinstance(call.args[0], ast.BinOp)
            if len(labels) > len(set(labels)) or (labels and is_repeated):
                return True
    return False


def _unused_defaults(calls: list[ast.Call], names: Mapping[str, Any], entry: str) -> Iterator[str]:
    """A warning for each parameter whose default no call in the notebook uses."""
    function = names.get(entry)
    calls = [call for call in calls if isinstance(call.func, ast.Name) and call.func.id == entry]
    if not (calls and inspect.isfunction(function)):
        return
    for position, (name, parameter) in enumerate(inspect.signature(function).parameters.items()):
        given = [_argument(call, position, name) for call in calls]
        default = parameter.default
        if default is parameter.empty or name == "level" or not position or None in given:
            continue
        if all(_differs(node, default, names) for node in given if node):
            used = ast.unparse(given[-1] or ast.Constant(None))[:60]
            yield (
                f"The notebook calls `{entry}` with `{name}={used}`, but the judge uses the "
                f"default `{name}={default!r:.60}`. If you meant the first, make it the default."
            )


def _argument(call: ast.Call, position: int, name: str) -> ast.expr | None:
    named = (keyword.value for keyword in call.keywords if keyword.arg == name)
    return next(named, call.args[position] if position < len(call.args) else None)


def _differs(node: ast.expr, default: Any, names: Mapping[str, Any]) -> bool:
    with contextlib.suppress(Exception):
        value = names[node.id] if isinstance(node, ast.Name) else ast.literal_eval(node)
        return not isinstance(value, Withheld) and value is not default and bool(value != default)
    return False
