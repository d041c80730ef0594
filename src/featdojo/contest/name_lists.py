"""The names in a class list, as it is typed, pasted or saved from a spreadsheet."""

import csv
import re
from pathlib import Path

from featdojo.contest.errors import Refused

MAX_BYTES = 1 << 22
_HEADINGS = {
    "first": r"(first|given) ?name",
    "last": r"(last|family|sur) ?name",
    "whole": r"(full |nick|student |team |contestant )?names?|(student|team|contestant)s?",
}


def read_names(path: Path) -> list[str]:
    from featdojo.authoring.decoding import encoding_of
    from featdojo.authoring.reading.workbook import WORKBOOKS, read_sheets, spelled

    if path.stat().st_size > MAX_BYTES:
        raise Refused(f"{path} is larger than {MAX_BYTES >> 20} MiB. Is it a list of names?")
    if path.suffix.lower() in WORKBOOKS:
        first, *_ = read_sheets(path).values()
        return _names([list(map(spelled, row)) for row in first])
    content = path.read_bytes()
    try:
        return names_in(content.decode(encoding_of(content)))
    except UnicodeError as error:
        raise Refused(f"Cannot read {path}: {error}. Save it as CSV UTF-8.") from error


def names_in(listing: str) -> list[str]:
    """A comma with a space after it, as in "Ito, Ben", belongs to the name."""
    separator = next((s for s in ("\t", ";", ",") if re.search(f"{s}(?<!,(?= ))", listing)), "\t")
    lines = listing.removeprefix("\ufeff").splitlines()
    try:
        # Line by line, so that a stray quote cannot swallow the names below it.
        return _names([next(csv.reader([line], delimiter=separator)) for line in lines])
    except csv.Error as error:
        raise Refused(f"That is no list of names: {error}.") from error


def _names(rows: list[list[str]]) -> list[str]:
    """What stands above a heading is a title. Without a heading there must be one column."""
    rows = [cells for row in rows if any(cells := [cell.strip() for cell in row])]
    for at, row in enumerate(rows[:5]):
        if columns := _name_columns(row):
            _require_title(rows[:at], row)
            rows = [[" ".join(r[c] for c in columns if c < len(r)).strip()] for r in rows[at + 1 :]]
            break
    filled = [cells for row in rows if (cells := list(filter(None, row)))]
    if wide := next((cells for cells in filled if len(cells) > 1), None):
        raise Refused(
            f'"{" | ".join(wide)[:80]}" has several columns. Give one name per line, or put the '
            'heading "Name" above the names.'
        )
    return [cells[0] for cells in filled]


def _require_title(above: list[list[str]], heading: list[str]) -> None:
    """In a single column, only one line above the word "name" is surely no name itself."""
    (word, *others), sure = filter(None, heading), len(above) == 1
    if above and not others and not (sure and "name" in word.casefold()):
        raise Refused(
            f'"{word}" looks like a heading, but the lines above it may be names. Delete either '
            'them or that line. If it is a name, start the list with the heading "Name".'
        )


def _name_columns(row: list[str]) -> list[int]:
    found = {
        kind: at
        for at, cell in reversed(list(enumerate(row)))
        for kind, pattern in _HEADINGS.items()
        if re.fullmatch(pattern, cell.replace("_", " ").rstrip(":"), re.IGNORECASE)
    }
    # Beside "Surname" or "First name", a plain "Name" is the other half.
    halves = [found.get(kind, found.get("whole")) for kind in ("first", "last")]
    return list(dict.fromkeys(at for at in halves if at is not None))
