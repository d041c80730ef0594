"""Names that may be one person's. They are pointed out, and never joined."""

import re
import unicodedata
from collections.abc import Collection, Sequence
from itertools import islice
from typing import NamedTuple

from featdojo.errors import FeatdojoError, did_you_mean
from featdojo.leaderboard.standings import TaskResults
from featdojo.text import name_key

MAX_COMPARED = 100  # characters of a name
MAX_PAIRS = 3  # for one name
SHORTEST_WITH_TYPO = 5  # letters in a word: Ana and Ada are two people


class _Spelling(NamedTuple):
    words: frozenset[str]  # without accents
    variants: frozenset[str]  # the words run together, also with one letter left out

    def resembles(self, other: "_Spelling") -> bool:
        """But for accents, spaces, the order of words, added words or one wrong letter."""
        holds = self.words <= other.words or other.words <= self.words
        return holds or not self.variants.isdisjoint(other.variants)


def _spelling(name: str) -> _Spelling:
    letters = unicodedata.normalize("NFD", name_key(name)[:MAX_COMPARED])
    plain = "".join(letter for letter in letters if not unicodedata.combining(letter))
    words = re.findall(r"\d+|[^\W\d]+", plain) or [plain]
    variants = {
        "".join([*words[:number], word[:at], word[at + 1 :], *words[number + 1 :]])
        for number, word in enumerate(words)
        if word.isalpha() and len(word) >= SHORTEST_WITH_TYPO
        for at in range(len(word))
    }
    return _Spelling(frozenset(words), frozenset({"".join(words), *variants}))


def did_you_mean_name(name: str, names: Collection[str]) -> str:
    """`did_you_mean` for people: pupil1 is pupil1_darts sooner than pupil5."""
    own = _spelling(name)
    alike = [other for other in names if own.resembles(_spelling(other))]
    return did_you_mean(name, alike or names) or (f' Did you mean "{alike[0]}"?' if alike else "")


def entry_named(typed: str, names: Collection[str]) -> str:
    """The one of a ranking's names that was typed, matched as boards match names."""
    same = [typed] if typed in names else [n for n in names if name_key(n) == name_key(typed)]
    if len(same) != 1:
        raise FeatdojoError(f'The ranking has no entry "{typed}".{did_you_mean_name(typed, names)}')
    return same[0]


def split_people(tasks: Sequence[TaskResults]) -> list[str]:
    """A sentence on each two names that look alike and are never in the same task."""
    places: dict[str, set[int]] = {}
    for number, part in enumerate(tasks):
        for name in part.results:
            places.setdefault(name, set()).add(number)
    partial = [(n, _spelling(n), where) for n, where in places.items() if len(where) < len(tasks)]
    sentences = []
    for at, (name, own, where) in enumerate(partial, start=1):
        alike = (
            n for n, other, also in partial[at:] if where.isdisjoint(also) and own.resembles(other)
        )
        sentences += [f'"{name}" and "{n}" may be one person.' for n in islice(alike, MAX_PAIRS)]
    return sentences
