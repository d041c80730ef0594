"""An entry of the catalogue: one idea, as code with parameters and as words."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

from featdojo.text import listed

Array = NDArray[Any]
Rng = np.random.Generator
Function = Callable[..., Any]
# Any number between two, one of a range or list, or one of a dict's values, known by its key.
Parameter = tuple[float, float] | range | list[Any] | dict[str, Any]


@dataclass(frozen=True, eq=False)
class Entry:
    function: Function  # measures the quantity, or undoes the disguise
    kinds: tuple[str, ...]
    clue: str
    hint: str
    why: str
    parameters: Mapping[str, Parameter]
    apply: Function | None = None
    tell: str = ""
    middling: bool = False

    @property
    def name(self) -> str:
        return self.function.__name__

    @property
    def is_disguise(self) -> bool:
        return self.apply is not None


def quantity(
    kinds: str, *, clue: str, hint: str, why: str, middling: bool = True, **parameters: Parameter
) -> Callable[[Function], Entry]:
    """Mark a function that returns one number for each sample of `X`.

    `clue` goes into the story, `hint` into the hints and `why` into the editorial. The function's
    docstring is the last hint. All four may hold parameters and the story's words, in braces.
    Without `middling`, the classes are never the middle values against both extremes.
    """
    names = tuple(kinds.split())
    return lambda function: Entry(function, names, clue, hint, why, parameters, middling=middling)


def disguise(
    kinds: str,
    *,
    apply: Function,
    tell: str,
    clue: str,
    hint: str,
    why: str,
    **parameters: Parameter,
) -> Callable[[Function], Entry]:
    """Mark a function that undoes `apply(X, rng)`, and leaves other samples as they are.

    `tell` is an expression in `X` and `np` that sets the disguised samples apart.
    """
    names = tuple(kinds.split())
    return lambda function: Entry(function, names, clue, hint, why, parameters, apply, tell)


@dataclass(frozen=True)
class Idea:
    """An entry whose parameters have been drawn."""

    entry: Entry
    values: Mapping[str, Any]
    words: Mapping[str, Any]  # for the braces in its texts

    @property
    def name(self) -> str:
        return self.entry.name

    @property
    def tell(self) -> str:
        return self.entry.tell.format_map(self.values)

    @property
    def answer(self) -> str:
        return self.say(self.entry.function.__doc__ or "")

    def told(self, X: Any) -> Array:
        """The values of a disguise's `tell` on these samples."""
        return np.asarray(eval(self.tell, {"np": np, "X": X}), float)

    def say(self, text: str) -> str:
        return " ".join(text.format_map(self.words).split())


def draw_idea(entry: Entry, story_words: Mapping[str, str], rng: Rng) -> Idea:
    values, words = {}, dict[str, Any](story_words)
    for name, parameter in entry.parameters.items():
        words[name], values[name] = _draw(parameter, rng)
    return Idea(entry, values, words)


def _draw(parameter: Parameter, rng: Rng) -> tuple[Any, Any]:
    """What texts call the value, and the value."""
    if isinstance(parameter, tuple):
        low, high = parameter
        value = rounded(rng.uniform(low, high))
        return value, value
    chosen: Any = list(parameter)[rng.integers(len(parameter))]
    if isinstance(parameter, dict):
        return chosen, parameter[chosen]
    return listed([f"`{item}`" for item in chosen]) if isinstance(chosen, list) else chosen, chosen


def rounded(value: float) -> float:
    """To three digits, so that code and prose can give a number exactly."""
    return float(f"{value:.3g}")
