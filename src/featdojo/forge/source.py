"""Copying functions out of the catalogue, into a file that stands alone."""

import ast
import copy
import functools
import textwrap
import tokenize
from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping
from typing import Any

from featdojo.errors import FeatdojoError
from featdojo.forge.entries import Function

WIDTH = 100


class Script:
    """Functions, with the helpers, constants and imports that they use in their own files."""

    def __init__(self) -> None:
        self._imports: dict[str, str] = {"np": "import numpy as np"}
        self._definitions: dict[str, str] = {}

    def add(self, function: Function, values: Mapping[str, Any], words: Mapping[str, Any]) -> None:
        """`values` become the arguments' defaults, and `words` fill the docstring's braces."""
        path, name = function.__code__.co_filename, function.__name__
        node = _read(path)[1].get(name)
        if not isinstance(node, ast.FunctionDef):
            raise FeatdojoError(f"{path}: {name} must be defined with `def`, at the top level.")
        doc = (ast.get_docstring(node) or "").format_map(words)
        self._define(path, name, _function(path, node, values, doc), set())

    def text(self, docstring: str, ending: str) -> str:
        imports = _merged(self._imports.values())
        constants: dict[str, str] = {}  # those that need no function can stand at the top
        for name, text in self._definitions.items():
            waits_for = self._definitions.keys() - constants.keys()
            if not text.startswith("def ") and waits_for.isdisjoint(_free_names(ast.parse(text))):
                constants[name] = text
        functions = [text for name, text in self._definitions.items() if name not in constants]
        head = [quote(docstring, ""), "\n".join(imports), "\n".join(constants.values())]
        return "\n\n\n".join(["\n\n".join(filter(None, head)), *functions, ending.strip()]) + "\n"

    def _define(self, path: str, name: str, text: str, started: set[str]) -> None:
        source, nodes = _read(path)
        started.add(name)
        for used in _free_names(ast.parse(text)):
            node = nodes.get(used)
            if isinstance(node, ast.Import | ast.ImportFrom):
                _claim(self._imports, used, _import_line(path, node, used), path)
            elif isinstance(node, ast.FunctionDef) and used not in started:
                helper = _function(path, node, {}, ast.get_docstring(node) or "")
                self._define(path, used, helper, started)
            elif node and used not in started:
                self._define(path, used, ast.get_source_segment(source, node) or "", started)
        _claim(self._definitions, name, text, path)


def run(text: str, **names: Any) -> dict[str, Any]:
    """The names that a script defines, beside those that it is given."""
    exec(text, names)
    return names


def quote(docstring: str, indent: str) -> str:
    text = " ".join(docstring.split()).replace("\\", "\\\\").replace('"', "'")
    return textwrap.fill(f'"""{text}"""', WIDTH, initial_indent=indent, subsequent_indent=indent)


def _merged(imports: Iterable[str]) -> list[str]:
    """Plain imports first, and then one line for each module that names are taken from."""
    plain: list[str] = []
    taken = defaultdict[str, list[str]](list)
    for line in sorted(imports):
        start, _, name = line.partition(" import ")
        (taken[start] if name else plain).append(name or line)
    return plain + [f"{start} import {', '.join(names)}" for start, names in taken.items()]


def _claim(known: dict[str, str], name: str, text: str, path: str) -> None:
    if known.setdefault(name, text) != text:
        raise FeatdojoError(f"{path}: another entry gives `{name}` another meaning. Rename it.")


def _read(path: str) -> tuple[str, dict[str, ast.stmt]]:
    """A file's text, and the statement that defines each of its names."""
    with tokenize.open(path) as file:
        source = file.read()
    return source, _top_level(source)


@functools.cache
def _top_level(source: str) -> dict[str, ast.stmt]:
    nodes: dict[str, ast.stmt] = {}
    for node in ast.parse(source).body:
        if isinstance(node, ast.FunctionDef | ast.ClassDef):
            nodes[node.name] = node
        elif isinstance(node, ast.Import | ast.ImportFrom):
            nodes |= {_bound(alias): node for alias in node.names}
        else:
            nodes |= dict.fromkeys(_names(node, ast.Store), node)
    return nodes


def _function(path: str, node: ast.FunctionDef, values: Mapping[str, Any], doc: str) -> str:
    """Its source without decorators and types, as a pupil would write it."""
    first = node.body[1 if doc else 0]
    lines = _read(path)[0].split("\n")[first.lineno - 1 : node.end_lineno]
    if first.lineno == node.lineno:
        lines = list(map(ast.unparse, node.body[bool(doc) :]))
    body = textwrap.indent(textwrap.dedent("\n".join(lines)), "    ")
    head = f"def {node.name}({_signature(node.args, values)}):"
    return "\n".join([head, quote(doc, "    "), body] if doc else [head, body])


def _signature(arguments: ast.arguments, values: Mapping[str, Any]) -> str:
    bare = copy.deepcopy(arguments)
    for argument in ast.walk(bare):
        if isinstance(argument, ast.arg):
            argument.annotation = None
    parts = ast.unparse(bare)
    if drawn := [argument for argument in bare.args if argument.arg in values]:
        own = dict(
            zip(reversed(bare.args), map(ast.unparse, reversed(bare.defaults)), strict=False)
        )
        own |= {argument: repr(values[argument.arg]) for argument in drawn}
        ordered = sorted(bare.args, key=own.__contains__)
        parts = ", ".join(f"{one.arg}={own[one]}" if one in own else one.arg for one in ordered)
    return parts if '"' in parts else parts.replace("'", '"')


def _free_names(tree: ast.AST) -> Iterator[str]:
    local = {*_names(tree, ast.Store), *(n.arg for n in ast.walk(tree) if isinstance(n, ast.arg))}
    return (name for name in _names(tree, ast.Load) if name not in local)


def _names(tree: ast.AST, use: type[ast.expr_context]) -> list[str]:
    return [n.id for n in ast.walk(tree) if isinstance(n, ast.Name) and isinstance(n.ctx, use)]


def _bound(alias: ast.alias) -> str:
    return alias.asname or alias.name.partition(".")[0]


def _import_line(path: str, node: ast.Import | ast.ImportFrom, name: str) -> str:
    alone = copy.copy(node)
    alone.names = [alias for alias in node.names if _bound(alias) == name]
    line = ast.unparse(alone)
    if line.split()[1].startswith(("featdojo", ".")):
        raise FeatdojoError(f"{path}: a generator stands alone, so no entry may use `{line}`.")
    return line
