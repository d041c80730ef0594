"""A text file that came from a spreadsheet, which saves in the code page of its region."""

import chardet

_SAVED_BY_EXCEL = (
    *("ascii", "utf-8", "utf-8-sig", "utf-16", "mac-roman", "gb18030"),
    *(f"cp{page}" for page in (*range(1250, 1257), 932, 949)),
)


def encoding_of(content: bytes) -> str:
    """Certain for Unicode, and otherwise a guess."""
    found = chardet.detect(content, max_bytes=len(content) + 1, include_encodings=_SAVED_BY_EXCEL)
    return found["encoding"] or "utf-8-sig"
