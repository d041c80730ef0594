"""From what IPython accepts to Python. Every line stays put."""

import re

_CODE_CELL_MAGIC = re.compile(r"%%(time|prun|capture)\b")
_TIMED = re.compile(r"^(\s*+(?:[\w ,.]++=\s*+)?)%(?:time|prun)\s+(?:-\S+\s+)*")
_REPEATED = re.compile(r"^(\s*+)%timeit\s++(?:-[nrp] ?\d++\s++|-\w++\s++)*+(?=[\w.]++\()")
_CAPTURED = re.compile(r"\s*+[\w ,.()\[\]]++=\s*+(?=[!%])")
_RESTORED = re.compile(r"%store\s+-r\s+(\w[\w ]*)")
_HELP = re.compile(r"[\w.*]++\?\??\s*$")
_QUOTE_OR_BRACKET = re.compile(r"""\\.?|'''|\"\"\"|['"#()\[\]{}]""")


def as_python(source: str) -> str:
    lines = re.split(r"\r\n?|\n", source)
    for number, line in enumerate(lines):
        start = line.lstrip()
        if _CODE_CELL_MAGIC.match(start):
            lines[number] = f"# {start}"
        elif start.startswith("%%timeit"):  # what it assigns is its own
            body = as_python("\n".join(lines[number + 1 :]).replace("%%timeit", "%timeit"))
            indented = (f"    {text}" for text in body.split("\n"))
            return "\n".join([*lines[:number], "def _timeit():", *indented, "_timeit()"])
        elif start.startswith("%%"):  # the rest is for another program
            return "\n".join(f"# {text}" for text in lines)
        elif start and not start.startswith("#"):
            if indent := line[: len(line) - len(start)]:  # IPython forgives an indented cell
                lines = [other.removeprefix(indent) for other in lines]
            break
    scanner, python, in_magic = _Scanner(), [], False
    for line in lines:
        new = f"# {line}" if in_magic else _without_magic(line) if scanner.between else line
        scanner.read(new)
        in_magic = line.endswith("\\") and scanner.between and new != line
        python.append(new)
    return "\n".join(python)


def _without_magic(line: str) -> str:
    line = _REPEATED.sub(r"\1", _TIMED.sub(r"\1", line, count=1), count=1)
    start = line.lstrip()
    indent = line[: len(line) - len(start)]
    if captured := _CAPTURED.match(line):
        return f"{captured[0]}get_ipython()  # {line[captured.end() :]}"
    if restored := _RESTORED.match(start):
        return f"{indent}{' = '.join(restored[1].split())} = get_ipython()  # {start}"
    if re.match(r"%run\b", start):  # it may set any name
        return f"{indent}exec(str(get_ipython() + 0))  # {start}"
    if re.match(r"%reset\s++(-\w++\s*+)++$", start):
        return f"{indent}[globals().pop(n) for n in list(globals()) if n[0] != '_']  # {start}"
    if start.startswith("%pylab") and not indent:
        return "import numpy, numpy as np; from pylab import *"
    is_magic = start.startswith(("%", "!", "?")) or _HELP.match(start)
    return f"{indent}pass  # {start}" if is_magic else line


class _Scanner:
    """Follows strings and brackets: inside them, a line that starts with % is no magic."""

    def __init__(self) -> None:
        self._quote, self._depth = "", 0
        self.between = True  # whether the next line starts a statement

    def read(self, line: str) -> None:
        continued = False
        for token in _QUOTE_OR_BRACKET.findall(line):
            continued = token == "\\"
            if self._quote:
                self._quote = "" if token.startswith(self._quote) else self._quote
            elif token == "#":
                break
            elif token[0] in "'\"":
                self._quote = token
            elif token[0] != "\\":
                self._depth = max(0, self._depth + (1 if token in "([{" else -1))
        if len(self._quote) == 1 and not continued:
            self._quote = ""
        self.between = not (self._quote or self._depth or continued)
