"""The statements of a notebook that its features may depend on, told from the text alone.

It errs towards more: what merely gets hold of a needed object counts. Only an experiment does not,
which uses the labels, a score or its author's files, and sets and changes nothing that is needed.
"""

import ast
import bisect
from collections import defaultdict
from collections.abc import Callable, Iterator, Sequence

from featdojo.evaluator.notebook.libraries import called
from featdojo.evaluator.notebook.listing import HOOKS
from featdojo.leaderboard.flags.mentions import DEFINITIONS, FILES, Mentions, mentions

MAX_STEPS = 1_000_000  # after which every statement counts
_IMPORTS = (ast.Import, ast.ImportFrom)


class _TooLong(Exception):
    pass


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
        self.with_labels = set(self._using(lambda found: "y" in found.data))
        with_own_files = self._using(lambda found: FILES in found.later and not found.data)
        self._experiments = self.with_labels.union(with_own_files)
        self._with_attributes = {
            node.value.id
            for node in nodes
            if isinstance(node, ast.Attribute) and isinstance(node.value, ast.Name)
        } - self._imported
        self._steps = 0

    def needed(self, entry: str, also: Sequence[int] = ()) -> list[int]:
        """For the judge's calls. They may come at the end, or at a statement in `also`."""
        self._steps, everything = 0, range(len(self._statements))
        roots = [*also, *filter(self._sets_the_scene, everything)]
        own_work = [at for at in everything if not self._is_experiment(at)]
        roots += own_work if any(self._mentions[at].reaches_any_name for at in own_work) else []
        try:
            ends = [len(everything), *also]
            waiting = [(at, len(everything)) for at in roots]
            for name in (entry, *HOOKS):
                waiting += [(at, end) for end in ends for at in self._functions(name, end)]
            found = self._closure(waiting)
        except _TooLong:
            return list(everything)
        is_open = any(self._mentions[at].reaches_any_name for at in found - set(own_work))
        return list(everything) if is_open else sorted(found)

    def _functions(self, name: str, before: int) -> Iterator[int]:
        """The judge takes the last thing of this name that it can call, which may be further up."""
        for at in reversed([at for at in self._places(name) if at < before]):
            match self._statements[at]:
                case ast.FunctionDef(args=spec, decorator_list=[]) as node if node.name == name:
                    if name != "fit" or len(spec.posonlyargs + spec.args) - len(spec.defaults) <= 2:
                        yield from self._makers(name, at + 1)
                        return
                case ast.Assign([ast.Name()], ast.Call(ast.Attribute(attr="fit" | "polyfit"))) if (
                    name in HOOKS and self._is_experiment(at)
                ):
                    pass
                case ast.Delete([ast.Name(deleted)]) if deleted == name:
                    return
                case _ if name in self._mentions[at].sets:
                    yield from self._makers(name, at + 1)
        yield from self._changers(name, 0, before)

    def _closure(self, waiting: list[tuple[int, int]]) -> set[int]:
        """Each statement comes with the position at which its functions are called."""
        seen = set(waiting)
        for at, when in waiting:
            found = self._mentions[at]
            more = {(i, t) for n in found.now for i in self._makers(n, at) for t in (at, when)}
            more |= {(i, when) for name in found.later for i in self._makers(name, when)}
            more |= {(i, when) for name in found.sets for i in self._changers(name, at + 1)}
            waiting += more - seen
            seen |= more
        return {at for at, _ in seen}

    def _places(self, name: str) -> list[int]:
        self._steps += 1 + len(self._mentioned[name])
        if self._steps > MAX_STEPS:
            raise _TooLong
        return self._mentioned[name]

    def _sets_the_scene(self, at: int) -> bool:
        """Whether it changes what any code may meet, such as a module."""
        if isinstance(statement := self._statements[at], ast.ImportFrom):
            return statement.module == "__future__" or statement.names[0].name == "*"
        changes_module = not self._mentions[at].changes.isdisjoint(self._imported)
        is_run = not (isinstance(statement, DEFINITIONS) or self._is_experiment(at))
        return (changes_module and is_run) or called(
            getattr(statement, "value", None)
        ) == "set_config"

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

    def _using(self, is_source: Callable[[Mentions], bool]) -> Iterator[int]:
        """The statements that use such a source, or what came from one."""
        tainted: set[str] = set()
        for at, statement in enumerate(self._statements):
            parts = [self._mentions[at]]
            match statement:  # as in `X, y = task.X_train, task.y_train`
                case ast.Assign([ast.Tuple(names)], ast.Tuple(values)) if len(names) == len(values):
                    pairs = zip(names, values, strict=True)
                    parts = [self._names(ast.Tuple(list(pair))) for pair in pairs]
            for found in parts:
                is_used = is_source(found) or not tainted.isdisjoint(found.now | found.later)
                tainted -= found.sets
                if is_used:  # of `X, y = load()`, only the second
                    tainted |= {name for name in found.sets if name[0] in "yY"} or found.sets
                    yield from [at] * (len(parts) == 1)

    def _is_experiment(self, at: int) -> bool:
        return at in self._experiments or self._mentions[at].scores

    def _replaces(self, at: int, name: str) -> bool:
        is_certain = isinstance(self._statements[at], (ast.Assign, *DEFINITIONS))
        return is_certain and name in self._mentions[at].sets

    def _makers(self, name: str, before: int) -> Iterator[int]:
        """All that may have a hand in the value which the name has before this statement."""
        places, start = self._places(name), 0
        for index in reversed(range(bisect.bisect_left(places, before))):
            if name in self._mentions[at := places[index]].sets:
                yield at
                if self._replaces(at, name):
                    start = at + 1
                    break
        yield from self._changers(name, start, before)

    def _changers(self, name: str, start: int, at_least_to: int = 0) -> Iterator[int]:
        """Those that may change the name's object from here on, also through functions."""
        is_current, has_state = True, self._has_state(name)
        for at in self._places(name):
            found, statement = self._mentions[at], self._statements[at]
            if isinstance(statement, DEFINITIONS):
                if name in found.changes or (name in found.shares and has_state):
                    yield from self._callers(statement.name, is_certain=name in found.changes)
            elif is_current and at >= start:
                is_shared = has_state and (name in found.shares or name in found.calls)
                if name in found.changes or (is_shared and not self._is_experiment(at)):
                    yield at
            is_current &= at < max(start, at_least_to) or not self._replaces(at, name)

    def _callers(self, function: str, *, is_certain: bool) -> Iterator[int]:
        """Trying out the judge's own functions is an experiment, whatever they change."""
        waiting, seen = [(function, is_certain)], {function}
        for name, certain in waiting:
            certain &= name not in HOOKS and name != "features"
            for at in self._places(name):
                if not isinstance(statement := self._statements[at], DEFINITIONS):
                    yield from [at] * (certain or not self._is_experiment(at))
                elif statement.name not in seen:
                    seen.add(statement.name)
                    waiting.append((statement.name, certain))

    def _has_state(self, name: str) -> bool:
        """Whether it may keep something. A number, a plain function and an import cannot."""
        setters = (at for at in self._places(name) if name in self._mentions[at].sets)
        is_plain = all(_is_plain(self._statements[at]) for at in setters)
        return name == FILES or name in self._with_attributes or not is_plain


def _is_plain(statement: ast.stmt) -> bool:
    if isinstance(statement, ast.FunctionDef):
        defaults = (*statement.args.defaults, *statement.args.kw_defaults)
        return all(isinstance(value, ast.Constant | ast.UnaryOp | None) for value in defaults)
    return isinstance(statement, _IMPORTS) or isinstance(
        getattr(statement, "value", 0), ast.Constant
    )
