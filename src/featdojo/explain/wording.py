"""Numbers and names as a reader wants to see them."""

from collections import Counter
from collections.abc import Sequence

import numpy as np

from featdojo.text import one_line

LONGEST_NAME = 40


def number(value: float, digits: int = 4) -> str:
    if np.isnan(value):
        return "missing"
    if 10**digits <= abs(value) < 1e12:
        return f"{value:.0f}"
    return f"{value + 0.0:.{digits}g}"


def told_apart(first: float, second: float) -> tuple[str, str]:
    """Both numbers, with as many digits as it takes to show that they differ."""
    digits = next((d for d in range(4, 12) if number(first, d) != number(second, d)), 4)
    return number(first, digits), number(second, digits)


def counted(count: int, noun: str, plural: str = "") -> str:
    return f"{count:,} {noun if count == 1 else plural or noun + 's'}"


def short(text: str, length: int = LONGEST_NAME) -> str:
    """One printable line. The middle goes, since related names tend to differ at an end."""
    text = one_line(text).replace("\ufffe", "?").replace("\uffff", "?")  # SVG cannot hold these
    if len(text) <= length:
        return text
    return f"{text[: length - length // 3 - 3]}...{text[-(length // 3) :]}"


def short_names(names: Sequence[str]) -> tuple[str, ...]:
    """Short forms that still differ from each other."""
    shortened = [short(str(name)) for name in names]
    uses = Counter(shortened)
    return tuple(name if uses[name] == 1 else f"{name} #{i}" for i, name in enumerate(shortened))
