"""Making notebooks, and running what the judge takes from them."""

import contextlib
import io
import json
import textwrap

import numpy as np

from featdojo.evaluator.submission import parse_submission
from featdojo.tasks import Limits

X = np.arange(12.0).reshape(4, 3)
TIMES_K = "def features(X):\n    return X * K"


def notebook(*cells, runs=(), tracebacks=None, shown=None):
    """`runs` are the execution counts. `tracebacks` and the `shown` texts go by a cell's index."""
    stored = [
        {"cell_type": "code", "source": textwrap.dedent(cell).strip("\n").splitlines(True)}
        for cell in cells
    ]
    for cell, run in zip(stored, runs, strict=False):
        cell["execution_count"] = run
    for index, lines in (tracebacks or {}).items():
        stored[index]["outputs"] = [{"output_type": "error", "traceback": lines}]
    for index, text in (shown or {}).items():
        stored[index]["outputs"] = [{"output_type": "execute_result", "data": {"text/plain": text}}]
    return json.dumps({"cells": stored, "nbformat": 4}).encode()


def sliced(*cells, entry="features", **record):
    return parse_submission("nb.ipynb", notebook(*cells, **record), Limits(), entry)


def run(code):
    """What the code's features make of X. Only for code that the tests wrote themselves."""
    names = {"__name__": __name__}
    with contextlib.redirect_stdout(io.StringIO()):
        exec(code, names)
    if callable(names.get("fit")):
        names["fit"](X.copy())
    features = names["features"]
    return getattr(features, "fit_transform", features)(X.copy())
