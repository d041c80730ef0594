"""Making notebooks, and judging them."""

import json
import textwrap

from featdojo.evaluator.submission import parse_submission
from featdojo.tasks import Limits

TIMES_K = "def features(X):\n    return X * K"
LOAD = """
import featdojo, numpy as np
task = featdojo.load("diagonal")
X_train, y_train = task.X_train, task.y_train
"""


def notebook(*cells, runs=(), shown=None, extra=None):
    """`runs` are the execution counts. The `shown` texts and `extra` keys go by a cell's index."""
    stored = [
        {"cell_type": "code", "source": textwrap.dedent(cell).strip("\n").splitlines(True)}
        for cell in cells
    ]
    for cell, run in zip(stored, runs, strict=False):
        cell["execution_count"] = run
    for index, text in (shown or {}).items():
        stored[index]["outputs"] = [{"output_type": "execute_result", "data": {"text/plain": text}}]
    for index, keys in (extra or {}).items():
        stored[index] |= keys
    return json.dumps({"cells": stored, "nbformat": 4}).encode()


def parsed(*cells, entry="features", **record):
    return parse_submission("nb.ipynb", notebook(*cells, **record), Limits(), entry)


def checked(judge, submission):
    """The result, and the validation matrix as lists if there is one."""
    outcome = judge.extract(submission)
    if not outcome.result.ok:
        return outcome.result, None
    matrices = next(iter(outcome.extraction.matrices.values()))
    return outcome.result, matrices["validation"].values.tolist()
