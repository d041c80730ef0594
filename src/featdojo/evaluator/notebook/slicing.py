"""The statements that a submission's functions depend on, or the reason why there are none."""

import ast
import copy
import re
from collections.abc import Iterator
from dataclasses import dataclass

from featdojo.errors import did_you_mean
from featdojo.evaluator.notebook.calls import Arguments
from featdojo.evaluator.notebook.cells import Cell, Unusable
from featdojo.evaluator.notebook.flow import Flow
from featdojo.evaluator.notebook.heap import NOTHING, Change, Statement, Thing, Value
from featdojo.evaluator.notebook.libraries import CHANGING_METHODS
from featdojo.evaluator.notebook.wording import REUSED, RUN_ALL, UNFITTED, WHOLE, fit_form

_DEFINES = re.compile(r"(?:async\s++)?(?:def|class)\s*+(\w++)")
_BINDS = re.compile(r"(?:for|global|import|from\s++\S++\s++import)\s([\w\s,.()]++)")
_ASSIGNS = re.compile(
    r"(?:^|[;:])\s*+([\w\s,(]++)(?:[.\[][^=;:]*+(?::[^=;]{0,40})?)?[-+*/|&@%)\s]*+=(?!=)"
)
_CALLS_METHOD = re.compile(r"(\w++)\.(\w++)")
_GIVEN_BY_IPYTHON = {"__name__": '"__main__"', "display": "lambda *shown, **_: print(*shown)"}


@dataclass(frozen=True)
class Need:
    """Why a statement is wanted: `by` reads `name`, at `place`."""

    by: Statement
    name: str
    place: str


class Notebook:
    """Follows the cells from top to bottom, and then the judge's calls."""

    def __init__(self, cells: list[Cell], entry: str) -> None:
        self._entry = entry
        self._flow = Flow({entry, "fit", "augment"})
        self._statements: list[Statement] = []
        self._judge = Statement(Cell("", [], []), None, 0, 1 << 62)
        self._passed_over: dict[Statement, str] = {}  # they put data into a function's name
        self._moved_up: list[Statement] = []
        for cell in cells:
            self._follow(cell)

    def needed(self) -> list[Statement]:
        """In the order in which they must run."""
        roots = {name: self._root(name) for name in ("fit", "augment", self._entry)}
        if not roots[self._entry]:
            raise Unusable(self._no_entry())
        if self._is_training_helper(roots["fit"]):
            del roots["fit"]
        self._play_judge([name for name, value in roots.items() if value])
        needs: dict[Statement, Need] = {}
        self._check_order(self._judge)
        for statement in self._trace(needs):
            if statement.obstacle:
                raise Unusable(self._blocked(statement, needs))
            self._check_order(statement)
            if name := self._passed_over.get(statement):
                raise Unusable(
                    f"{statement.place}: this puts something else into `{name}`, which is the name "
                    "of your function. Call the variable something else."
                )
        first = [s for s in self._statements if getattr(s.node, "module", "") == "__future__"]
        ordered = sorted(needs, key=lambda statement: statement.position)
        return list(dict.fromkeys([*first, *self._moved_up, *ordered]))

    def use_of_data(self) -> str:
        """The refusal that these cells would get for using data outside `fit`, if any."""
        self._play_judge([name for name in ("fit", "augment", self._entry) if self._root(name)])
        needs: dict[Statement, Need] = {}
        for statement in self._trace(needs):
            if statement.obstacle.startswith("gets data"):
                return self._blocked(statement, needs)
        return ""

    def _follow(self, cell: Cell) -> None:
        if cell.error:
            self._guess(self._new(cell, None, cell.error[0]), cell.lines, cell.error[1])
        for node in (part for whole in cell.body for part in _separate(whole)):
            statement = self._new(cell, node, node.lineno)
            try:
                self._flow.visit(node)
            except RecursionError:
                self._flow.begin(statement)
                self._guess(statement, cell.text(node), "it is nested too deeply")

    def _new(self, cell: Cell, node: ast.stmt | None, line: int) -> Statement:
        self._statements.append(statement := Statement(cell, node, line, len(self._statements)))
        self._flow.begin(statement)
        return statement

    def _guess(self, statement: Statement, lines: list[str], complaint: str) -> None:
        """Code that cannot be read may still be meant to set what it seems to set."""
        statement.node, statement.obstacle = None, complaint
        variables = self._flow.globals.variables
        for name, is_import in dict.fromkeys(_seemingly_set(lines)):
            if is_import and name in variables and _is_import(variables[name].statement):
                continue
            self._flow.budget.spend()
            self._flow.bind(name, frozenset([Thing(is_callable=True)]), is_certain=False)

    def _root(self, name: str) -> Value:
        """The last function of this name. Notebooks often reuse the name for its result."""
        variables = self._flow.globals.variables
        change, skipped = variables.get(name), []
        while change and not any(self._can_be(name, thing, change) for thing in change.value):
            skipped.append(change.statement)
            change = change.previous
        if change is None:
            return NOTHING
        variables[name] = change
        self._passed_over.update(dict.fromkeys(skipped, name))
        return change.value

    def _can_be(self, name: str, thing: Thing, change: Change) -> bool:
        if name == self._entry or change.statement.node is None:
            return thing.is_callable
        if thing.members is not None:
            return "__call__" in thing.members
        # `fit = model.fit(F, y)` and `from scipy.stats import fit` are not meant for the judge.
        wraps_function = thing.is_callable and any(inner.function for inner in thing.holds)
        return bool(thing.function) or wraps_function

    def _is_training_helper(self, fit: Value) -> bool:
        """Whether `fit` is like `fit(model, X, y)`, and leaves nothing behind for `features`."""
        specs = [thing.function.node.args for thing in fit if thing.function]
        if not specs or any(len(spec.args) - len(spec.defaults) < 2 for spec in specs):
            return False
        flow, judge = self._flow, self._judge
        self._play_judge(["fit"])
        if judge.changes or any(c.statement is judge for c in flow.globals.variables.values()):
            return False
        self._judge = Statement(judge.cell, None, 0, judge.position)
        return True

    def _play_judge(self, names: list[str]) -> None:
        flow = self._flow
        flow.begin(self._judge)
        flow.entered.clear()
        roots = [flow.read(name) for name in names]
        try:
            for root in roots:
                samples = Arguments([frozenset([Thing()])])
                models = frozenset(
                    t for t in root if not (t.is_code or "__call__" in (t.members or ()))
                )
                flow.call(root - models, samples)
                flow.call_method(models, "fit", samples)
            # Whatever else is within reach may be called in a way that we did not follow.
            done: set[Thing] = set()
            while waiting := flow.seen - done:
                flow.budget.spend(len(flow.seen) >> 2)
                done |= waiting
                with flow.branch():
                    flow.call_all(frozenset(filter(self._is_unvisited, waiting)), Arguments([]))
        except RecursionError:
            raise Unusable("its functions are nested too deeply.") from None

    def _is_unvisited(self, thing: Thing) -> bool:
        methods = [t for member in (thing.members or {}).values() for t in member]
        self._flow.budget.spend(len(methods))
        return any(
            t.function and t.function.node not in self._flow.entered for t in (thing, *methods)
        )

    def _trace(self, needs: dict[Statement, Need]) -> Iterator[Statement]:
        """Each needed statement, nearest first. `needs` is filled with the reasons."""
        queue = [self._judge]
        followed: set[Change] = set()
        for reader in queue:
            for latest, (name, place) in reader.reads.items():
                for change in self._history(latest, reader, followed):
                    if change.statement not in needs:
                        needs[change.statement] = Need(reader, name, place)
                        queue.append(change.statement)
                        yield change.statement

    def _history(
        self, latest: Change, reader: Statement, followed: set[Change]
    ) -> Iterator[Change]:
        """The changes that add up to `latest`, apart from those that have been followed."""
        change: Change | None = latest
        # What the judge fits or sets again owes nothing to the student's own trial runs.
        is_redone = reader is self._judge and latest in self._flow.touched
        while change and change not in followed:
            self._flow.budget.spend()
            if not (is_redone and change.is_trial):
                if not is_redone:
                    followed.add(change)
                yield change
                if change.is_certain:
                    return
            change = change.previous

    def _check_order(self, reader: Statement) -> None:
        for latest, (name, _) in reader.reads.items():
            if _is_undone(reader, latest):
                raise Unusable(
                    f"{reader.place} changes `{name}`, but {latest.statement.place} stands above "
                    f"it, was run later, and set it again. Delete the change if you do not mean "
                    f"it. {RUN_ALL}"
                )
            if rival := self._ran_later(latest, reader):
                raise Unusable(
                    f"{latest.statement.place} sets `{name}`, and so does {rival.place}, which "
                    f"stands above it but was run later. Delete the one that you do not mean. "
                    f"{RUN_ALL}"
                )
        for name, place in reader.missing.items():
            if name.endswith("()"):
                raise Unusable(
                    f"{place}: `{name}` hides what your function needs. Use plain names."
                )
            later = self._flow.globals.variables.get(name)
            if reader is self._judge or later is None or self._flow.star_imports:
                continue
            if _is_import(later.statement):
                self._moved_up.append(later.statement)
            elif later.statement.position > reader.position and not _may_catch(reader):
                raise Unusable(
                    f"{place}: `{name}` is used here, but is only set further down, in "
                    f"{later.statement.place}. The judge reads cells from the top, so move that "
                    f"one up. {RUN_ALL}"
                )

    def _ran_later(self, latest: Change, reader: Statement) -> Statement | None:
        """An overwritten definition that was in force when the student last ran the notebook."""
        ours, until = latest.statement, reader.cell.run or 1 << 62
        if not latest.is_certain or ours.cell.run is None or ours.cell is reader.cell:
            return None
        older = latest.previous
        while older:
            self._flow.budget.spend()
            theirs = older.statement
            if ours.cell.run < (theirs.cell.run or 0) < until and not older.is_trial:
                self._flow.budget.spend((ours.cell.size + theirs.cell.size) >> 6)
                is_same = (
                    (older.value == latest.value)
                    if _is_import(ours)
                    else _text(theirs) == _text(ours)
                )
                return None if is_same else theirs
            older = older.previous
        return None

    def _blocked(self, statement: Statement, needs: dict[Statement, Need]) -> str:
        source, need = statement, needs[statement]
        if statement.node is None:
            return (
                f"{statement.place}: {statement.obstacle}\nThis cell may set `{need.name}`, which "
                "your submission needs. Fix the cell or delete it."
            )
        chain = [statement]
        while needs[chain[-1]].by is not self._judge:
            chain.append(needs[chain[-1]].by)
        # A function that is merely built from the value is not what the student has to move.
        while len(chain) > 1 and isinstance(chain[-1].node, ast.FunctionDef | ast.ClassDef):
            chain.pop()
        statement, name = chain[-1], needs[chain[-1]].name
        steps = [f"  {s.place}\n    {s.cell.lines[s.line - 1].strip()[:200]}" for s in chain[::-1]]
        advice = f"{UNFITTED}\n\n{fit_form('')}" if name == self._entry else fit_form(name)
        if name in _own_variables(statement.node):
            advice = REUSED.format(name=name)
        elif isinstance(statement.node, ast.If | ast.For | ast.While | ast.With | ast.Try):
            advice = f"{WHOLE.format(name=name)}\n\n{advice}"
        cause = "this line" if statement is source else f"it depends on {source.place}, which"
        return "\n".join([
            f"{statement.place}: your submission needs `{name}`, which cannot come along to the "
            f"judge: {cause} {source.obstacle}.\n",
            *(steps if len(steps) <= 6 else [*steps[:3], "  …", *steps[-2:]]),
            f"\n{advice}",
        ])  # fmt: skip

    def _no_entry(self) -> str:
        variables = self._flow.globals.variables
        own = [n for n, change in variables.items() if any(t.function for t in change.value)][-50:]
        message = f"no cell defines a function named `{self._entry}`."
        if change := variables.get(self._entry):
            message = f"{change.statement.place}: `{self._entry}` is not a function or transformer."
        listed = ", ".join(f"{name[:60]}()" for name in own[-8:])
        advice = f" The notebook defines {listed}; `--entry NAME` picks one." if own else ""
        hint = did_you_mean(self._entry, (name[:60] for name in own))
        return f"{message}{hint} Add `def {self._entry}(X):`.{advice}"


def program(statements: list[Statement]) -> tuple[str, tuple[str, ...]]:
    """The code, and where each of its lines stood."""
    lines: list[tuple[str, str]] = []
    cell = None
    nodes = (
        node for statement in statements if statement.node for node in ast.walk(statement.node)
    )
    names = {node.id for node in nodes if isinstance(node, ast.Name)}
    given = [
        (f"{name} = {value}  # as in a notebook", "")
        for name, value in _GIVEN_BY_IPYTHON.items()
        if name in names
    ]
    for statement in statements:
        if given and getattr(statement.node, "module", "") != "__future__":
            lines, given = lines + given, []
        if statement.cell is not cell:
            lines += [("", "")] * bool(lines) + [(f"# {statement.cell.label}", "")]
        cell = statement.cell
        lines += [(text, cell.place(number)) for number, text in _numbered(statement)]
    return "".join(f"{text}\n" for text, _ in lines), tuple(origin for _, origin in lines)


def _numbered(statement: Statement) -> Iterator[tuple[int, str]]:
    node, cell = statement.node, statement.cell
    if isinstance(node, ast.Import | ast.ImportFrom):
        yield node.lineno, ast.unparse(node)
    elif node:
        for decorator in getattr(node, "decorator_list", []):
            first, *rest = cell.text(decorator)
            texts = [f"@({first}", *rest[:-1], f"{rest[-1]})"] if rest else [f"@{first}"]
            yield from enumerate(texts, start=decorator.lineno)
        yield from enumerate(cell.text(node), start=node.lineno)


def _text(statement: Statement) -> list[str]:
    return [text for _, text in _numbered(statement)]


def _is_import(statement: Statement) -> bool:
    return isinstance(statement.node, ast.Import | ast.ImportFrom)


def _is_undone(changer: Statement, earlier: Change) -> bool:
    """Whether a change in place was lost, because a cell above it was run again afterwards."""
    above = earlier.statement
    if changer.cell.run is None or (above.cell.run or 0) <= changer.cell.run:
        return False
    if earlier in changer.changes.values():
        return bool(_targets(changer.node) & _targets(above.node))
    return any(not (t.path or t.is_stream) for t in earlier.value if t in changer.changes)


def _targets(node: ast.stmt | None) -> set[str]:
    return {ast.dump(target) for target in getattr(node, "targets", [])}


def _own_variables(node: ast.stmt | None) -> set[str]:
    """Those that a `for` or a `with` sets in its first line."""
    targets = [node.target] if isinstance(node, ast.For) else []
    if isinstance(node, ast.With):
        targets = [item.optional_vars for item in node.items if item.optional_vars]
    return {n.id for target in targets for n in ast.walk(target) if isinstance(n, ast.Name)}


def _may_catch(statement: Statement) -> bool:
    """Whether it may do without a missing name, as in `try: cache` / `except NameError:`."""
    return not isinstance(statement.node, ast.Assign | ast.Expr | ast.FunctionDef | ast.ClassDef)


def _separate(node: ast.stmt) -> Iterator[ast.stmt]:
    """One import for each name, so that a missing library does not take the others with it."""
    if not isinstance(node, ast.Import | ast.ImportFrom):
        yield node
        return
    for alias in node.names:
        single = copy.copy(node)
        single.names = [alias]
        yield single


def _seemingly_set(lines: list[str]) -> Iterator[tuple[str, bool]]:
    """Each name, and whether it is imported."""
    body_of = None  # the indentation of the `def` that we are in
    for line in lines:
        text = line.lstrip()[:200]
        indent = len(line) - len(line.lstrip())
        if not text or text.startswith("#"):
            continue
        if defined := _DEFINES.match(text):
            body_of = indent if body_of is None else min(indent, body_of)
            yield from [(defined[1], False)] if indent == body_of else ()
        elif body_of is None or indent <= body_of or text.startswith("global"):
            body_of = body_of if text.startswith("global") else None
            bound = _BINDS.match(text)
            targets = [bound[1].partition(" in ")[0]] if bound else []
            targets += [t for t in _ASSIGNS.findall(text) if not re.search(r"\w\(", t)]
            is_import = text.startswith(("import ", "from "))
            yield from ((name, is_import) for name in re.findall(r"\w+", " ".join(targets)))
            if (called := _CALLS_METHOD.match(text)) and called[2] in CHANGING_METHODS:
                yield called[1], False
