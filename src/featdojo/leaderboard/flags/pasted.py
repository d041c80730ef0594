"""How much data was pasted into the code, as weights or labels from home would be.

Every literal counts, so it does not matter how the data is cut up. The unit is a value: a short
number, a label, or a byte of encoded text.
"""

import functools
import re
from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from featdojo.leaderboard.flags.literals import Piece

ENOUGH = 200
SLIGHT = 0.1  # for a word or a setting, of which honest code has hundreds
MAX_REPEATS = 20  # a word that comes more often is a label
MAX_RUN = 50  # of equal values, after which the next is no news
MAX_WORD = 24
LETTER = 0.75  # bytes, in base 64
COMMON_LETTERS = "aeilnorstu"  # two thirds of a text in Latin letters, and 38% of random ones

_TOKEN = re.compile(r"(\w+(?:\.\d+)?)\W? *|(\W)\2*+")
_PART = re.compile(r"\d+|[A-Z]?[^\WA-Z\d_]+|[A-Z]+(?![a-z])")


class _Word(NamedTuple):
    text: str
    piece: Piece


def beyond(given: Sequence[Piece], pieces: Sequence[Piece]) -> list[Piece]:
    """The pieces without those of the starter."""
    spare, own = Counter(piece.value for piece in given), []
    for piece in pieces:
        if spare[piece.value]:
            spare[piece.value] -= 1
        else:
            own.append(piece)
    return own


def values_by_line(pieces: Sequence[Piece]) -> dict[int, float]:
    sizes: dict[int, float] = defaultdict(float)
    words: list[_Word] = []
    settings: set[object] = set()
    run, last = 0, None
    for piece in pieces:
        value, is_setting = piece.value, piece.role == "setting"
        run, last = run + 1 if value == last else 1, value
        if run > MAX_RUN or (is_setting and (value in settings or _is_short(value))):
            sizes[piece.line] += SLIGHT
        elif not isinstance(value, str):
            sizes[piece.line] += _size(value)
        else:
            for token in _tokens(value):
                if not _is_word(token):
                    sizes[piece.line] += _token_size(token, piece)
                elif piece.role != "name":
                    words.append(_Word(token, piece))
        if is_setting and not isinstance(value, str | bytes):
            settings.add(value)
    for word, size in zip(words, _word_sizes(words), strict=True):
        sizes[word.piece.line] += size
    return sizes


def _is_short(value: object) -> bool:
    match value:
        case str():
            return len(value) <= MAX_WORD and sum(not _is_word(t) for t in _tokens(value)) <= 1
        case float():
            return _digits(value) <= 2
    return _size(value) <= 1


def _size(value: object) -> int:
    match value:
        case bytes():
            return len(value)
        case int():
            bits = value.bit_length()  # beyond 64, it is no constant, and each bit may be a label
            return max(1, (bits + 1) // 6) if bits <= 64 else bits
        case float() | complex():
            return max(1, _digits(abs(value)) // 3)
    return 1


def _digits(number: float) -> int:
    return len(repr(number).partition("e")[0].replace(".", "").strip("0"))


def _tokens(text: str) -> list[str]:
    """Words and numbers, and each symbol that is more than the separator after one."""
    return [word or symbol for word, symbol in _TOKEN.findall(text)]


def _token_size(token: str, piece: Piece) -> int:
    if piece.role == "name":
        return len(token) - 1
    if token.replace(".", "").isdigit():
        return max(1, len(token) // (4 if "." in token else 2))
    return len(token.encode(errors="replace"))


def _word_sizes(words: list[_Word]) -> Iterator[float]:
    """Short pieces of encoded text look like words. What they are shows only in all together."""
    repeats = Counter(word.text for word in words)
    parts = {text: list(filter(_is_latin, _PART.findall(text))) for text in repeats}
    vocabulary = {part for found in parts.values() for part in found}
    if _is_language("".join(vocabulary).lower()):
        vocabulary.clear()
    gibberish, signs = set(vocabulary), set[str]()
    for word in words:
        size = 0 if word.piece.role == "remark" else SLIGHT
        # Of a numbered series such as mfcc1, mfcc2, the letters count once.
        counted = gibberish if word.text.isalpha() else vocabulary
        size += LETTER * sum(len(part) for part in parts[word.text] if part in counted)
        vocabulary.difference_update(parts[word.text])
        if not word.text.isascii():  # a script of thousands of signs holds two bytes in each
            size += sum(len(sign.encode(errors="replace")) - 1 for sign in set(word.text) - signs)
            signs.update(word.text)
        yield max(size, repeats[word.text] > MAX_REPEATS)


def _is_latin(part: str) -> bool:
    return part.isascii() and part.isalpha()


def _is_language(letters: str) -> bool:
    """A few letters get the benefit of the doubt."""
    is_varied = len(set(letters)) > len(COMMON_LETTERS)
    is_common = 2 * sum(map(letters.count, COMMON_LETTERS)) > len(letters)
    return len(letters) < 2 * MAX_WORD or (is_varied and is_common)


@functools.lru_cache(maxsize=4096)
def _is_word(token: str) -> bool:
    """Like `rain`, `GrLivArea` or `sensor_12_max`, and unlike `aGVsbG8x` or `3fa9c0`."""
    if (
        len(token) == 1
        or token.replace(".", "").isdigit()
        or (token[0].isdigit() and len(token) < 5)
    ):
        return False
    stretches = token.split("_")
    for stretch in stretches:
        parts = _PART.findall(stretch)
        if len(parts) > 2 + len(stretch) / 4:
            return False
        if any(len(part) > (4 if part.isdigit() else MAX_WORD) for part in parts):
            return False
    return len(stretches) <= 10
