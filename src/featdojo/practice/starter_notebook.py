"""The workspace's notebook: it loads, plots and scores, and is itself a submission."""

import base64
import importlib.util
import json
import textwrap
from collections.abc import Mapping
from pathlib import Path
from typing import Any
from urllib.parse import quote

from featdojo.errors import FeatdojoError
from featdojo.practice.files import quoted
from featdojo.practice.hints import has_own_hints
from featdojo.practice.portable import KIT_FILE
from featdojo.practice.starter_plots import plot_code
from featdojo.tasks import Task
from featdojo.tasks.storage import Split

# The kit is unpacked and not installed: the zip holds one task, and must not outlive its folder.
SETUP = """
    import importlib.util
    import os
    import sys
    import zipfile

    found = importlib.util.find_spec("featdojo")
    if found is None or found.origin is None:  # a mere folder of that name has no origin
    {upload}
        zipfile.ZipFile("{kit}").extractall(".kit")
        %pip install --quiet -r .kit/requirements.txt
        sys.path.append(os.path.abspath(".kit"))
"""
UPLOAD = """
    for needed in {files}:
        if not os.path.exists(needed):
            if "google.colab" in sys.modules:
                from google.colab import files

                print(f"Choose {{needed}} from the folder of this notebook.")
                files.upload()
            assert os.path.exists(needed), f"{{needed}} must lie beside this notebook."
"""
LOAD = """
    import matplotlib.pyplot as plt
    import numpy as np
    import pandas as pd

    import featdojo

    task = featdojo.load({name})
    X_train, y_train = task.X_train, task.y_train
    X_val, y_val = task.X_val, task.y_val
    X_train.shape, y_train.shape
"""
SETUP_TEXT = """
    ## Set up

    Run the cells from the top. On [Colab](https://colab.research.google.com), the first one asks
    you to upload {uploads} from your workspace folder. It skips what is there already.
"""
FEATURES_TEXT = """
    ## Your features

    Change this cell, run it, and score again. The judge does Restart and Run All, without the
    labels. It skips what uses `y_train`, so plot and experiment as you like. Your features may
    use what you work out from `X_train`, such as a mean or a PCA.
    {hint}"""
HINT_TEXT = "\nStuck? Run `task.hint()` in a new cell."
HAND_IN_TEXT = """
    ## Hand it in

    Before you hand in, choose Restart and Run All, save, and score the file (on Colab: File,
    Download, Download .ipynb). The notebook is a submission as it is:

        featdojo score {name} notebook.ipynb
        featdojo check {name} notebook.ipynb
"""


def notebook_bytes(
    task: Task,
    name: str,
    train: Split,
    statement: str,
    pictures: Mapping[str, bytes],
    starter: bytes,
) -> bytes:
    """`name` is what `featdojo.load` is given."""
    uploads = [KIT_FILE] if task.is_builtin else [KIT_FILE, name]
    listed = " and ".join(f"`{upload}`" for upload in uploads)
    cells = [
        ("markdown", _with_pictures(statement, pictures)),
        ("markdown", _fill(SETUP_TEXT, uploads=listed)),
        ("code", setup_code(uploads)),
        ("code", _fill(LOAD, name=_literal(name))),
        ("markdown", "## Look at the data"),
        ("code", plot_code(task, train)),
        ("markdown", _fill(FEATURES_TEXT, hint=HINT_TEXT if has_own_hints(task) else "")),
        ("code", _source(task, starter)),
        ("code", "task.score(features)"),
        ("markdown", "## Why this score?"),
        ("code", "task.explain(features)"),
        ("markdown", _fill(HAND_IN_TEXT, name=quoted(name))),
    ]
    notebook = {
        "cells": [_cell(position, *cell) for position, cell in enumerate(cells)],
        "metadata": {
            "kernelspec": {"display_name": "Python 3", "language": "python", "name": "python3"},
            "language_info": {"name": "python"},
        },
        "nbformat": 4,
        "nbformat_minor": 5,
    }
    return json.dumps(notebook, indent=1).encode() + b"\n"


def setup_code(uploads: list[str]) -> str:
    """The first cell, which is the primer's too. `uploads` are the kit, and a handout if any."""
    kit, *handout = uploads
    code = _fill(SETUP, upload=textwrap.indent(_upload([kit]), "    "), kit=kit).strip()
    return f"{code}\n\n{_upload(handout)}" if handout else code


def _upload(files: list[str]) -> str:
    return _fill(UPLOAD, files=_literal(files)).strip()


def _cell(position: int, kind: str, source: str) -> dict[str, Any]:
    lines = source.strip().splitlines(keepends=True)
    cell = {"cell_type": kind, "id": f"cell-{position}", "metadata": {}, "source": lines}
    return {**cell, "execution_count": None, "outputs": []} if kind == "code" else cell


def _fill(template: str, **values: str) -> str:
    return textwrap.dedent(template).format(**values)


def _literal(value: str | list[str]) -> str:
    return json.dumps(value, ensure_ascii=False)


def _source(task: Task, starter: bytes) -> str:
    try:
        return importlib.util.decode_source(starter)
    except (SyntaxError, ValueError, LookupError) as error:
        raise FeatdojoError(f"The starter of {task.name} is not UTF-8 text.") from error


def _with_pictures(statement: str, pictures: Mapping[str, bytes]) -> str:
    """Colab has none of the workspace's other files, so the pictures travel in the text."""
    for name, content in pictures.items():
        kind = Path(name).suffix[1:].lower().replace("jpg", "jpeg")
        address = f"data:image/{kind};base64,{base64.b64encode(content).decode()}"
        for spelling in (quote(name), f"./{quote(name)}", name, f"<{name}>"):
            statement = statement.replace(f"]({spelling})", f"]({address})")
    return statement
