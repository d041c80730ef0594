"""The statements of a notebook that its features may depend on, told from the text alone.

It errs towards more: what merely gets hold of a needed object counts. Only an experiment does not,
which is a statement that uses the labels or a score, and sets and changes nothing that is needed.
"""

import ast
import bisect
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence

from featdojo.evaluator.notebook.libraries import called
from featdojo.evaluator.notebook.listing import HOOKS
from featdojo.leaderboard.flags.mentions import DEFINITIONS, Mentions, mentions

MAX_STEPS = 300_000  # after which every statement counts
_IMPORTS = (ast.Import, ast.ImportFrom)


class Dependencies:
    """Statements go by their position."""

    def __init__(self, statements: Sequence[ast.stmt]) -> None:
        self._statements = statements
        nodes = [node for statement in statements for node in ast.walk(statement)]
        aliases = (node for node in nodes if isinstance(node, ast.alias))
        self._imported = {alias.asname or alias.name.partition(".")[0] for alias in aliases}
        self._own = {node.name for node in nodes if isinstance(node, DEFINITIONS)}
        self._own |= {n.id for n in nodes if isinstance(n, ast.Name) and type(n.ctx) is ast.Store}
        self._own -= {"score", "fit", "transform", "predict"}
        self._mentions = list(map(self._read, statements))
        self._mentioned: dict[str, list[int]] = defaultdict(list)
        for at, found in enumerate(self._mentions):
            for name in found.now | found.later | found.sets | found.changes | found.shares:
                self._mentioned[name].append(at)
        self.with_labels = set(self._with_labels())
        self._steps = 0

    def needed(self, entry: str, also: Iterable[int] = ()) -> list[int]:
        """For the judge's calls, and for the statements in `also`."""
        end, self._steps = len(self._statements), 0
        roots = [at for name in (entry, *HOOKS) for at in self._makers(name, end)]
        roots += [*also, *(at for at in range(end) if _sets_the_scene(self._statements[at]))]
        waiting = [(at, end) for at in roots]  # a statement, and when its functions are called
        if any(
            m.reaches_any_name and not self._is_experiment(at)
            for at, m in enumerate(self._mentions)
        ):
            waiting += [(at, end) for at in range(end) if not self._is_experiment(at)]
        seen = set(waiting)
        for at, when in waiting:
            found = self._mentions[at]
            if self._steps > MAX_STEPS:
                return list(range(end))
            more = {(i, t) for n in found.now for i in self._makers(n, at) for t in (at, when)}
            more |= {(i, when) for name in found.later for i in self._makers(name, when)}
            more |= {(i, when) for name in found.sets for i in self._changers(name, at + 1)}
            waiting += more - seen
            seen |= more
        return sorted({at for at, _ in seen})

    def _read(self, statement: ast.stmt) -> Mentions:
        found = mentions(statement, self._own, self._imported)
        if isinstance(
            statement, ast.For
        ):  # what it sets before it reads it comes from nowhere else
            read = self._names(statement.iter).now
            fresh = self._names(statement.target).sets
            for step in statement.body:
                inner = self._names(step)
                read |= (inner.now | inner.later) - fresh
                fresh |= inner.sets if isinstance(step, ast.Assign) else set()
            fresh -= read if not statement.orelse else fresh
            found.now -= fresh
            found.shares -= fresh
            found.changes -= fresh
        return found

    def _names(self, node: ast.AST) -> Mentions:
        return mentions(node, self._own, self._imported)

    def _with_labels(self) -> Iterator[int]:
        labelled: set[str] = set()
        for at, statement in enumerate(self._statements):
            parts = [self._mentions[at]]
            match statement:  # as in `X, y = task.X_train, task.y_train`
                case ast.Assign([ast.Tuple(names)], ast.Tuple(values)) if len(names) == len(values):
                    parts = [
                        self._names(ast.Tuple(list(pair)))
                        for pair in zip(names, values, strict=True)
                    ]
            for found in parts:
                if found.has_labels or not labelled.isdisjoint(found.now | found.later):
                    labelled |= found.sets
                    yield from [at] * (len(parts) == 1)
                else:
                    labelled -= found.sets

    def _is_experiment(self, at: int) -> bool:
        return at in self.with_labels or self._mentions[at].scores

    def _replaces(self, at: int, name: str) -> bool:
        is_certain = isinstance(self._statements[at], (ast.Assign, *DEFINITIONS))
        return is_certain and name in self._mentions[at].sets

    def _makers(self, name: str, before: int) -> Iterator[int]:
        """All that may have a hand in the value which the name has before this statement."""
        places, start = self._mentioned[name], 0
        for index in reversed(range(bisect.bisect_left(places, before))):
            self._steps += 1
            if name in self._mentions[at := places[index]].sets:
                yield at
                if self._replaces(at, name):
                    start = at + 1
                    break
        yield from self._changers(name, start, before)

    def _changers(self, name: str, start: int, at_least_to: int = 0) -> Iterator[int]:
        """Those that may change the name's object from here on, also through functions."""
        is_current = True
        for at in self._mentioned[name]:
            self._steps += 1
            found, statement = self._mentions[at], self._statements[at]
            if isinstance(statement, DEFINITIONS):
                if name in found.changes or name in found.shares:
                    yield from self._callers(statement.name, is_certain=name in found.changes)
            elif is_current and at >= start:
                is_shared = name in found.shares or (name in found.calls and self._has_state(name))
                if name in found.changes or (is_shared and not self._is_experiment(at)):
                    yield at
            is_current &= at < max(start, at_least_to) or not self._replaces(at, name)

    def _callers(self, function: str, *, is_certain: bool) -> Iterator[int]:
        """Trying out the judge's own functions is an experiment, whatever they change."""
        waiting, seen = [(function, is_certain)], {function}
        for name, certain in waiting:
            certain &= name not in HOOKS and name != "features"
            for at in self._mentioned[name]:
                self._steps += 1
                if not isinstance(statement := self._statements[at], DEFINITIONS):
                    yield from [at] * (certain or not self._is_experiment(at))
                elif statement.name not in seen:
                    seen.add(statement.name)
                    waiting.append((statement.name, certain))

    def _has_state(self, name: str) -> bool:
        """Whether a call of this name may keep something. A plain function cannot."""
        setters = (at for at in self._mentioned[name] if name in self._mentions[at].sets)
        self._steps += len(self._mentioned[name])
        return not all(_is_plain(self._statements[at]) for at in setters)


def _is_plain(statement: ast.stmt) -> bool:
    if isinstance(statement, ast.FunctionDef):
        defaults = (*statement.args.defaults, *statement.args.kw_defaults)
        return all(isinstance(value, ast.Constant | ast.UnaryOp | None) for value in defaults)
    return isinstance(statement, _IMPORTS)


def _sets_the_scene(statement: ast.stmt) -> bool:
    if isinstance(statement, ast.ImportFrom):
        return statement.module == "__future__" or statement.names[0].name == "*"
    return called(getattr(statement, "value", None)) == "set_config"
