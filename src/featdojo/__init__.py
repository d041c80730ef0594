"""Practice kit and locked judge for olympiad tasks in which only the features can change.

In a notebook or script, start with `task = featdojo.load("factory")`.
"""

import importlib
from typing import Any

__version__ = "0.4.0"


def __getattr__(name: str) -> Any:
    # Late, because this package is also imported by `--help` and inside the sandbox.
    if name == "load":
        return importlib.import_module("featdojo.api").load
    if name == "connect":
        return importlib.import_module("featdojo.api.contest").connect
    raise AttributeError(f"module 'featdojo' has no attribute {name!r}")


def __dir__() -> list[str]:
    return [*globals(), "connect", "load"]
