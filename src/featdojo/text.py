"""Text from users, made safe to show."""

import re

# Control characters, marks that reorder text, and halves of characters from broken file names.
_UNPRINTABLE = re.compile("[\0-\x08\x0b-\x1f\x7f-\x9f\u2028-\u202e\u2066-\u2069\ud800-\udfff]")


def printable(text: str) -> str:
    """The text with anything that could steer a terminal spelled out. Lines and tabs stay."""
    return _UNPRINTABLE.sub(lambda match: ascii(match[0])[1:-1], text)


def one_line(text: str) -> str:
    """For names and table cells: line breaks and tabs are spelled out too."""
    return printable(text).replace("\n", "\\n").replace("\t", "\\t")
