"""Where a session's values came from, as told by the cells that have run.

Each question goes to the reader of notebook files, so that `task.score` and `featdojo score` agree.
"""

import ast
import contextlib
import dataclasses
import io
import random
from collections.abc import Iterable
from typing import Any

import numpy as np

from featdojo.api.inspection import is_users_function, unwrapped
from featdojo.api.sources import Session
from featdojo.evaluator.notebook.cells import Line, Unusable, parse_cell
from featdojo.evaluator.notebook.listing import listing
from featdojo.evaluator.notebook.slicing import Notebook
from featdojo.evaluator.notebook.wording import READER


def _reading(session: Session, names: Iterable[str], entry: str | None = None) -> Notebook:
    """The session as a notebook, which ends in a function that reads these globals."""
    reader = parse_cell(READER, f"def {READER}(X): [{', '.join(names)}]")
    return Notebook([*session.past, reader], entry or READER)


def use_of_data(session: Session, entry: str | None, names: Iterable[str]) -> str:
    """What the command line would say against these globals, so that nobody learns it late.

    `entry` is the function's own global name, if it has one.
    """
    try:
        return _reading(session, names, entry).use_of_data()
    except Unusable:  # a history too long to follow says nothing against the function
        return ""


def is_training_helper(session: Session, fit: Any) -> bool:
    """Whether it is like `fit(model, X, y)`, and sets and changes nothing that outlasts it."""
    inner = unwrapped(fit)
    if not is_users_function(inner) or inner.__code__.co_argcount < 2:
        return False
    if inner.__globals__ is not session.globals or inner.__closure__:  # we cannot follow it
        return bool(inner.__code__.co_argcount - len(inner.__defaults__ or ()) > 2)
    source = session.find("fit", [inner])
    if source is None or not isinstance(source.node, ast.FunctionDef):
        return False
    live = dataclasses.replace(source.cell, body=[source.node])  # its cell may have failed later
    try:
        notebook = Notebook([*session.past, live], READER)
        return notebook.fit_is_a_training_helper() and not notebook.unknown_names
    except Unusable:
        return False


def was_a_function(session: Session, name: str) -> bool:
    statements = (statement for cell in session.past for statement in cell.body)
    return any(isinstance(s, ast.FunctionDef) and s.name == name for s in statements)


def recipe(session: Session, name: str, array: Any) -> list[Line]:
    """The lines that made an array, if they make the same array again."""
    states = random.getstate(), np.random.get_state()
    namespace: dict[str, Any] = {}
    try:
        lines = listing(_reading(session, [name]).needed()[:-1])
        with contextlib.redirect_stdout(io.StringIO()):
            exec("\n".join(line.text for line in lines), namespace)
        made = namespace[name]
        is_same = made.dtype == array.dtype and np.array_equal(
            made, array, equal_nan=array.dtype.kind in "fc"
        )
    except Exception:  # of the user's own code
        return []
    finally:
        random.setstate(states[0])
        np.random.set_state(states[1])
    return lines if is_same else []
