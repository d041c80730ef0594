"""Where a session's values came from, as told by the cells that have run."""

import ast
import contextlib
import io
import random
from collections.abc import Iterable
from typing import Any

import numpy as np

from featdojo.api.sources import Session
from featdojo.evaluator.notebook.cells import Unusable, parse_cell
from featdojo.evaluator.notebook.slicing import Notebook, program

READER = "_reader_"


def use_of_data(session: Session, entry: str | None, names: Iterable[str]) -> str:
    """What the command line would say against these globals, so that nobody learns it late.

    `entry` is the function's own global name, if it has one.
    """
    reader = parse_cell("", f"def {READER}(X): [{', '.join(names)}]")
    try:
        return Notebook([*session.past(), reader], entry or READER).use_of_data()
    except Unusable:  # a history too long to follow says nothing against the function
        return ""


def lost_function(session: Session, name: str) -> bool:
    """Whether a variable has taken the name of a function."""
    if name not in session.globals or callable(session.globals[name]):
        return False
    statements = (statement for cell in session.past() for statement in cell.body)
    return any(isinstance(s, ast.FunctionDef) and s.name == name for s in statements)


def recipe(session: Session, name: str, array: Any) -> list[tuple[str, str]]:
    """The lines that made an array, with their places, if they make the same array again."""
    reader = parse_cell("", f"def {READER}(X): {name}")
    states = random.getstate(), np.random.get_state()
    namespace: dict[str, Any] = {}
    try:
        code, origins = program(Notebook([*session.past(), reader], READER).needed()[:-1])
        with contextlib.redirect_stdout(io.StringIO()):
            exec(code, namespace)
        is_same = namespace[name].dtype == array.dtype and np.array_equal(namespace[name], array)
    except Exception:  # of the user's own code
        return []
    finally:
        random.setstate(states[0])
        np.random.set_state(states[1])
    return list(zip(code.split("\n"), origins, strict=False)) if is_same else []
