"""A text file that came from a spreadsheet, which saves in the code page of its region."""

from pathlib import Path

import chardet

_SAVED_BY_EXCEL = (
    *("ascii", "utf-8", "utf-8-sig", "utf-16", "mac-roman", "gb18030"),
    *(f"cp{page}" for page in (*range(1250, 1257), 932, 949)),
)


def encoding_of(path: Path) -> str:
    """Certain for Unicode, and otherwise a guess."""
    content = path.read_bytes()
    found = chardet.detect(content, max_bytes=len(content) + 1, include_encodings=_SAVED_BY_EXCEL)
    return found["encoding"] or "utf-8"
