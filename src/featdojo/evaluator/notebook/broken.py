"""What code that cannot be parsed seems to set, judging by the look of each line."""

import re
from collections.abc import Iterator

from featdojo.evaluator.notebook.libraries import CHANGING_METHODS

_DEFINES = re.compile(r"(?:async\s++)?(?:def|class)\s*+(\w++)")
_BINDS = re.compile(r"(?:for|global|import|from\s++\S++\s++import)\s([\w\s,.()]++)")
_ASSIGNS = re.compile(
    r"(?:^|[;:])\s*+([\w\s,(]++)(?:[.\[][^=;:]*+(?::[^=;]{0,40})?)?[-+*/|&@%)\s]*+=(?!=)"
)
_CALLS_METHOD = re.compile(r"(\w++)\.(\w++)")


def seemingly_set(lines: list[str]) -> Iterator[tuple[str, bool]]:
    """Each global name, and whether it is imported."""
    definition = None  # the indentation of the `def` or `class` whose body we are in
    for line in lines:
        text, indent = line.lstrip()[:200], len(line) - len(line.lstrip())
        if not text or text.startswith("#"):
            continue
        if definition is None or indent <= definition:
            defined = _DEFINES.match(text)
            definition = indent if defined else None
            is_import = text.startswith(("import ", "from "))
            yield from ((name, is_import) for name in ([defined[1]] if defined else _set_by(text)))
        elif text.startswith("global"):
            yield from ((name, False) for name in _set_by(text))


def _set_by(line: str) -> list[str]:
    targets = [target for target in _ASSIGNS.findall(line) if not re.search(r"\w\(", target)]
    if bound := _BINDS.match(line):
        targets.append(bound[1].partition(" in ")[0])
    if (called := _CALLS_METHOD.match(line)) and called[2] in CHANGING_METHODS:
        targets.append(called[1])
    return re.findall(r"\w+", " ".join(targets))
