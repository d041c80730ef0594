"""The feature library's docstrings run, and its page of the manual names every function."""

import doctest
import importlib
import inspect
import pkgutil
import re
import subprocess
import sys
from pathlib import Path

import pytest

import featdojo.features as ff

MANUAL = (Path(__file__).parents[1] / "docs" / "features.md").read_text(encoding="utf-8")

pytestmark = pytest.mark.filterwarnings("error")


def run_examples(text):
    examples = doctest.DocTestParser().get_doctest(text, {}, "examples", None, 0)
    outcome = doctest.DocTestRunner(verbose=False).run(examples)
    assert outcome.attempted > 0
    assert outcome.failed == 0


@pytest.mark.parametrize("name", ff.__all__)
def test_each_example_runs_as_pasted_and_says_when_it_helps(name):
    text = inspect.getdoc(getattr(ff, name))
    run_examples(text)
    assert name == "Columns" or "Helps a tree" in text
    assert re.search(rf"`{name}[(`]", MANUAL)


def test_the_package_example_runs():
    run_examples(ff.__doc__)


def test_every_documented_function_is_exported():
    for found in pkgutil.iter_modules(ff.__path__):
        module = importlib.import_module(f"{ff.__name__}.{found.name}")
        for name, function in inspect.getmembers(module, inspect.isfunction):
            assert ">>>" not in (function.__doc__ or "") or name in ff.__all__


def test_importing_loads_nothing_heavy_and_no_other_part_of_the_kit():
    code = "import sys, featdojo.features; print(*sys.modules)"
    loaded = subprocess.check_output([sys.executable, "-c", code], encoding="utf-8").split()
    assert not {"pandas", "scipy", "sklearn"} & set(loaded)
    kit = {name.split(".")[1] for name in loaded if name.startswith("featdojo.")}
    assert kit == {"features"}
