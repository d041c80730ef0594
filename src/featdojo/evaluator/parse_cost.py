"""The shapes of code that cost Python's parser too much time or memory."""

import re

from featdojo.evaluator.notebook.listing import HEADER, split

MAX_TOKENS = 1 << 18  # it needs up to 1 KiB of memory for each
MAX_F_STRING_WORK = 10**9  # Python 3.11 reads an f-string in time of fields × length,
MAX_IMPORT_WORK = 10**7  # and the name of a module in memory of dots × length

_WORD_OR_SIGN = re.compile(r"\d++\.\d++|\w++|[#=*]++|\n|\S")
_F_STRING = re.compile(r"""\b(?:f|fr|rf)['"]""", re.IGNORECASE)
_IMPORT = re.compile(r"""\b(?:import|from)\b(?:\\\r?\n?|[^\r\n;#'"(=])*+""")


def too_costly(code: str) -> str:
    """Why this must not be parsed in the judge's own process, or nothing."""
    pieces = [code]
    if code.startswith(HEADER):  # a notebook may be larger than a script, and is parsed by the cell
        if len(code) > MAX_TOKENS and len(_WORD_OR_SIGN.findall(code)) > MAX_TOKENS:
            return f"it has more than {MAX_TOKENS:,} words, signs and lines"
        pieces = [cell.source for cell in split(code)[0]]
    formatted = filter(_F_STRING.search, pieces)
    if sum(piece.count("{") * len(piece) for piece in formatted) > MAX_F_STRING_WORK:
        return "one piece of code has too many braces and f-strings"
    if sum(line.count(".") * len(line) for line in _IMPORT.findall(code)) > MAX_IMPORT_WORK:
        return "an import is too long"
    return ""
