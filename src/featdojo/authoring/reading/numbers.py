"""Numbers as people write them: 1,234.5 and 1.234,5 and (12) and 12- and $12 and 12 kg."""

from dataclasses import dataclass, field

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from featdojo.authoring.reading.grid import Column, factorised

AMBIGUOUS = r"^[-+]?[1-9]\d{0,2}[.,]\d{3}$"  # one and a bit, or over a thousand?
SAMPLE = 200

# A unit is spelled as "no digits or punctuation", since Unicode's letters take long to compile.
_DRESSED = (
    r"^(?P<open>\(?)(?P<sign>[-+]?)(?P<before>(?:[A-Z]{0,2}\p{Sc}|[A-Z]{3} )?) ?(?P<inner>-?)"
    r"(?P<digits>[.,]?\d(?:[\d.,' ]*\d)?\.?(?:[eE][-+]?\d+)?|(?i:inf|infinity))(?P<minus>-?)"
    r" ?(?P<after>(?:[^\d\s!-#&-@[-`{-~][^\d\s!-#&-\-:-@[-`{-~]{0,9}[23]?)?)(?P<close>\)?)$"
)


def _grammar(mark: str) -> str:
    gap = "[,' ]" if mark == "." else "[.' ]"
    whole = rf"\d*|[1-9]\d{{0,2}}(?:{gap}\d{{3}})+"
    if mark == ".":
        whole += r"|[1-9]\d?(?:,\d\d)+,\d{3}"  # as in India
    return rf"^(?i:[-+]?(?:(?:{whole})(?:[{mark}]\d*)?(?:e[-+]?\d+)?|inf|infinity))$"


@dataclass(frozen=True)
class Digits:
    """A column's numbers without their signs and units. Null where a cell holds no number."""

    text: Column
    factor: Column | None = None  # minus one for a sign that was taken off
    unit: str = ""
    known: dict[str, Column] = field(default_factory=dict)  # the values, by decimal mark

    def marks(self) -> set[str]:
        """The decimal marks that some value proves to be in use."""
        for text in (self.text[:SAMPLE], self.text):
            point, comma = (pc.match_substring_regex(text, _grammar(mark)) for mark in ".,")
            proofs = {".": pc.and_not(point, comma), ",": pc.and_not(comma, point)}
            if found := {mark for mark, proof in proofs.items() if pc.any(proof).as_py()}:
                return found
        return set()

    def first_ambiguous(self) -> int:
        """The first row whose value depends on the decimal mark, or -1."""
        return int(pc.index(pc.match_substring_regex(self.text, AMBIGUOUS), True).as_py())

    def values(self, mark: str) -> Column:
        """`mark` settles the values that could be read either way."""
        if mark in self.known:
            return self.known[mark]
        other = "," if mark == "." else "."
        codes, text = factorised(self.text)
        fits = pc.match_substring_regex(text, _grammar(mark))
        plain = pc.if_else(fits, _plain(text, mark), _plain(text, other))
        numbers = plain.cast(pa.float64()).take(codes)
        if self.factor is not None:
            numbers = pc.multiply(numbers, self.factor)
        return pc.divide(numbers, 100.0) if self.unit == "%" else numbers


def _plain(text: Column, mark: str) -> Column:
    bare = pc.replace_substring_regex(text, "[,' ]" if mark == "." else "[.' ]", "")
    return pc.replace_substring(bare, ",", ".")


def cast(text: Column, kind: pa.DataType) -> Column | None:
    """The column as this type, if all of it is spelled the standard way."""
    try:
        text[:SAMPLE].cast(kind)  # failing is slow, so fail on a few
        return text.cast(kind)
    except (pa.ArrowInvalid, pa.ArrowNotImplementedError):
        return None


def bare_digits(text: Column) -> Digits | None:
    """The quick way, for numbers with one kind of decimal mark and no other frills."""
    if (floats := cast(text, pa.float64())) is not None:
        return Digits(text, known={".": floats})
    for part in (text[:SAMPLE], text):
        if (floats := cast(pc.replace_substring(part, ",", "."), pa.float64())) is None:
            return None
    return (
        None if pc.any(pc.match_substring(text, ".")).as_py() else Digits(text, known={",": floats})
    )


def find_digits(text: Column) -> Digits:
    codes, text = factorised(text)  # patterns are slow, so each value meets them once
    text = pc.replace_substring_regex(pc.utf8_normalize(text, "NFKC"), "[−–]", "-")
    found = pc.extract_regex(pc.replace_substring(text, "’", "'"), _DRESSED)
    part = {group.name: pc.struct_field(found, group.name) for group in found.type}
    has = {name: pc.not_equal(piece, "") for name, piece in part.items()}
    # Only one unit is taken off: 5 kg and 500 g are not 5 and 500.
    units = pc.if_else(has["before"], pc.utf8_trim_whitespace(part["before"]), part["after"])
    counts = pc.value_counts(units.take(codes).drop_null()).to_pylist()
    unit = max(counts, key=lambda entry: entry["counts"])["values"] if counts else ""
    valid = pc.and_(
        pc.and_(pc.is_in(units, pa.array([unit, ""])), pc.equal(has["open"], has["close"])),
        pc.match_substring_regex(part["digits"], f"{_grammar('.')}|{_grammar(',')}"),
    )
    signs = (has["open"], pc.equal(part["sign"], "-"), has["inner"], has["minus"])
    negative = np.any([np.asarray(sign.fill_null(False)) for sign in signs], axis=0)
    digits = pc.if_else(valid, part["digits"], None)
    return Digits(digits.take(codes), pa.array(1.0 - 2 * negative[codes]), unit)


def whole_if_possible(numbers: Column) -> Column:
    """12.0 is 12, so that a column's type does not depend on the program that saved it."""
    whole = None if numbers.null_count else cast(numbers, pa.int64())
    return numbers if whole is None else whole
