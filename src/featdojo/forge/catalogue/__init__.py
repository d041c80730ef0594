"""The entries that tasks are composed from: the kit's own, and those in a coach's file.

To add one, write its function in the file of its kind. Nothing else lists it.
"""

import inspect
import runpy
import traceback
from collections.abc import Iterable, Mapping
from pathlib import Path
from typing import Any

import numpy as np

from featdojo.errors import FeatdojoError, did_you_mean
from featdojo.forge.catalogue import recordings
from featdojo.forge.code import functions_of
from featdojo.forge.entries import Entry, Idea, draw_idea
from featdojo.forge.kinds import Kind, kinds

TRIED_SAMPLES = 50


def public_entries() -> list[Entry]:
    modules = [*(kind.module for kind in kinds().values()), recordings]
    return [entry for module in modules for entry in _entries(vars(module))]


def private_entries(paths: Iterable[Path]) -> list[Entry]:
    """Each is tried once, so that a mistake is reported at once and not when it is drawn."""
    entries: list[Entry] = []
    for path in paths:
        try:
            found = _entries(runpy.run_path(str(path)))
            for entry in found:
                _check(entry, [*public_entries(), *entries])
                entries.append(entry)
        except FeatdojoError:
            raise
        except (Exception, SystemExit) as error:
            frames = traceback.extract_tb(error.__traceback__)
            lines = [f", line {frame.lineno}" for frame in frames if frame.filename == str(path)]
            where = f"{path}{lines[-1] if lines else ''}"
            raise FeatdojoError(f"{where}: {type(error).__name__}: {error}") from error
        if not found:
            raise FeatdojoError(f"{path} has no function marked @quantity(…) or @disguise(…).")
    return entries


def _entries(names: Mapping[str, Any]) -> list[Entry]:
    return [value for value in names.values() if isinstance(value, Entry)]


def _check(entry: Entry, others: list[Entry]) -> None:
    try:
        _check_marking(entry, others)
        for kind in (kinds()[name] for name in entry.kinds):
            idea = draw_idea(entry, kind.stories[0].vocabulary, np.random.default_rng(0))
            _check_texts(idea)
            _check_code(idea, kind)
    except Exception as error:
        cause = error if isinstance(error, FeatdojoError) else f"{type(error).__name__}: {error}"
        where = entry.function.__code__
        raise FeatdojoError(
            f"{where.co_filename}, line {where.co_firstlineno}, entry {entry.name}: {cause}"
        ) from error


def _check_marking(entry: Entry, others: list[Entry]) -> None:
    for name in entry.kinds or [""]:
        if name not in kinds():
            advice = did_you_mean(name, kinds())
            raise FeatdojoError(f'"{name}" is not one of: {", ".join(kinds())}.{advice}')
    if entry.name in (other.name for other in others):
        raise FeatdojoError("another entry has this name.")
    if not (entry.function.__doc__ or "").strip():
        raise FeatdojoError("it needs a docstring that says what it does. That is its last hint.")
    functions = filter(None, [entry.function, entry.apply])
    arguments = {name for one in functions for name in inspect.signature(one).parameters}
    for name, values in entry.parameters.items():
        is_span = isinstance(values, tuple) and len(values) == 2
        if not is_span and not (isinstance(values, range | list | dict) and values):
            raise FeatdojoError(
                f"`{name}` must be (low, high), or a range, list or dict to pick from."
            )
        if name not in arguments:
            raise FeatdojoError(f"`{name}` is drawn, but is no argument of the function.")


def _check_texts(idea: Idea) -> None:
    entry = idea.entry
    try:
        for text in (entry.clue, entry.hint, entry.why, entry.function.__doc__ or ""):
            idea.say(text)
    except KeyError as error:
        known = ", ".join(idea.words)
        raise FeatdojoError(
            f"a text has {{{error.args[0]}}}, but its words are: {known}."
        ) from None


def _check_code(idea: Idea, kind: Kind) -> None:
    rng, functions = np.random.default_rng(0), functions_of([idea])
    X = kind.module.draw_samples(TRIED_SAMPLES, rng)
    given = X.copy()
    if idea.entry.apply:
        disguised = functions[idea.entry.apply.__name__](X.copy(), rng)
        if not np.shape(disguised) == np.shape(functions[idea.name](given)) == X.shape:
            raise FeatdojoError(f"the disguise and its undoing must keep the shape {X.shape}.")
        if np.shape(idea.told(X))[:1] != (len(X),):
            raise FeatdojoError("`tell` must give a number for each sample.")
    elif (shape := np.shape(functions[idea.name](given))) != (len(X),):
        raise FeatdojoError(f"it must return one number for each of {len(X)} samples, not {shape}.")
    if not np.array_equal(given, X):
        raise FeatdojoError("it changes `X` in place. Work on a copy.")
