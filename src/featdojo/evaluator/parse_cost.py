"""The two shapes of code whose cost in Python's parser grows with the square of their size."""

import re

MAX_F_STRING_WORK = 10**9  # Python 3.11 reads an f-string in time of fields × length,
MAX_IMPORT_WORK = 10**7  # and the name of a module in memory of dots × length

_F_STRING = re.compile(r"""\b(?:f|fr|rf)['"]""", re.IGNORECASE)
_IMPORT = re.compile(r"""\b(?:import|from)\b(?:\\\r?\n?|[^\r\n;#'"(=])*+""")


def too_costly(*sources: str) -> str:
    """Why these must not be parsed in the judge's own process, or nothing."""
    formatted = filter(_F_STRING.search, sources)
    if sum(source.count("{") * len(source) for source in formatted) > MAX_F_STRING_WORK:
        return "one piece of code has too many braces and f-strings"
    imports = (line for source in sources for line in _IMPORT.findall(source))
    if sum(line.count(".") * len(line) for line in imports) > MAX_IMPORT_WORK:
        return "an import is too long"
    return ""
