"""Restart and Run All, in the submission's own process."""

import __future__

import ast
import contextlib
import os
import re
import sys
import traceback
from collections.abc import Callable, Iterator
from typing import Any

from featdojo.evaluator.child.blame import blame
from featdojo.evaluator.child.wire import SOURCE_NAME
from featdojo.evaluator.notebook import listing
from featdojo.evaluator.notebook.changes import Definition
from featdojo.evaluator.notebook.libraries import FITTING, called
from featdojo.evaluator.notebook.listing import HOOKS, Cell
from featdojo.evaluator.notebook.objects import is_function, is_own
from featdojo.evaluator.notebook.spoiling import Failure, Spoils
from featdojo.evaluator.notebook.stand_ins import Cause, Unavailable, World
from featdojo.evaluator.verdict import Rejected, Verdict, invalid

_SEEMS_TO_SET = re.compile(
    r"(?:async\s++)?(?:def|class|for)\s++(\w++)|([\w\s,]++)([.\[][^=]*+)?[-+*/|&@%\s]*+=(?!=)"
    r"|(\w++\.\w++)\("
)


class _Stopped(BaseException):
    """A live session's cells have reached the call that handed over the features."""


class Notebook:
    """Runs cells in `names`. Afterwards `chosen` holds what takes the place of some of those."""

    def __init__(self, code: str, entry: str, names: dict[str, Any], data: Callable[[str], Any]):
        self._cells, self._stop = listing.split(code)
        self._entry, self._names, self._flags = entry, names, 0
        self._world = World(data, self._hand_over)
        self._world.install()
        self._spoils = Spoils(names, self._world)
        self._scores: list[float | None] | None = None  # those that are left before the stop
        self._functions: dict[str, Any] = {}  # the last under each name that the judge calls
        self.chosen: dict[str, Any] = {}
        self.skipped: list[Failure] = []
        self.statements: list[ast.stmt] = []
        names |= {"__builtins__": self._world.builtins, "__name__": "__main__"}
        self._world.builtins["__watched__"] = self._watched

    def run(self) -> None:
        nowhere = open(os.devnull, "w", errors="replace")  # noqa: SIM115 (a logger may keep it)
        with (
            contextlib.redirect_stdout(nowhere),
            contextlib.redirect_stderr(nowhere),
            contextlib.suppress(_Stopped),
        ):
            for cell in self._cells:
                if not cell.is_left_out:
                    self._run_cell(cell)
        self._world.line = 0
        Unavailable.uses.clear()
        self._spoils.start_judging()
        fits = ast.Name("fit"), ast.Attribute(ast.Name(self._entry), "fit")
        self._spoils.mend(ast.List([ast.Call(fit, [], []) for fit in fits]))
        for name in {self._entry, *HOOKS} & self._names.keys():
            if not is_function(self._names[name], name) and (
                name in HOOKS or name in self._functions
            ):
                self.chosen.setdefault(name, self._functions.get(name))

    def require_functions(self) -> None:
        """Refuse if one of those that the judge calls is spoiled."""
        if self._stop and self._entry not in self.chosen:
            if self._scores is not None and self.skipped:
                raise self._refusal("the call that hands over your features", self.skipped[-1])
            raise invalid("the cells never reach the call that hands over your features.")
        for name in (self._entry, *HOOKS):
            if name not in self.chosen and (failure := self._spoils.of(name)):
                raise self._refusal(f"`{name}`", failure)

    def _run_cell(self, cell: Cell) -> None:
        try:
            statements = cell.statements()
        except SyntaxError as error:
            line = cell.start + (error.lineno or 1)
            cause = Cause(f"is not valid Python ({type(error).__name__}: {error.msg})", line)
            return self._skip(list(_seemingly(cell.source)), Failure(line, cause))
        ended: Cause | None = None  # an error that ends the cell in the pupil's kernel too
        for statement in statements:
            self._world.line = statement.lineno
            self._note_definitions(statement)
            if self._stop and cell is self._cells[-1] and self._scores is None:
                is_due = (statement.end_lineno or 0) >= cell.start + self._stop.line
                self._scores = list(self._stop.scores) if is_due else None
            if ended and self._would_replace_something(statement):
                self._skip([statement], Failure(statement.lineno, ended))
            elif error_ := self._attempt(statement):
                root, is_ours = self._cause(error_)
                ended = ended or (None if is_ours and cell.note != "failed" else root)
                self._skip([statement], Failure(statement.lineno, root), is_certain=not ended)
            for name in (self._entry, *HOOKS):
                if is_function(self._names.get(name), name):
                    self._functions[name] = self._names[name]

    def _attempt(self, statement: ast.stmt) -> BaseException | None:
        Unavailable.uses.clear()
        if isinstance(statement, ast.ImportFrom) and statement.module == "__future__":
            self._flags |= __future__.annotations.compiler_flag
        if called(getattr(statement, "value", None)) in FITTING:
            self._spoils.mend(statement)
        nodes = list(ast.walk(statement))
        if any(called(node) in ("globals", "locals", "vars", "dir") for node in nodes):
            for name in (node.value for node in nodes if isinstance(node, ast.Constant)):
                if isinstance(name, str) and self._spoils.of(name):  # it asks whether that is set
                    return NameError(name=name)
        try:
            module = ast.fix_missing_locations(ast.Module([statement], []))
            exec(compile(module, SOURCE_NAME, "exec", self._flags, dont_inherit=True), self._names)
            self._spoils.check_draws()
        except _Stopped:
            raise
        except BaseException as error:
            if isinstance(error, MemoryError) or blame(error).verdict is Verdict.MEMORY_LIMIT:
                raise
            return error
        return Unavailable(Unavailable.uses[0]) if Unavailable.uses else None

    def _cause(self, error: BaseException) -> tuple[Cause, bool]:
        """And whether the error is of the judge's making."""
        line = self._world.line
        if Unavailable.uses:
            return Unavailable.uses[0]._replace(line=Unavailable.uses[0].line or line), True
        if isinstance(error, NameError) and (failure := self._spoils.of(error.name)):
            return failure.root, True
        frames = traceback.walk_tb(error.__traceback__)
        line = [line, *(at for frame, at in frames if frame.f_code.co_filename == SOURCE_NAME)][-1]
        text = blame(error).reason.partition("\n")[0][:200]
        is_ours = isinstance(error, OSError | ImportError | EOFError | SyntaxError)
        return Cause(f"fails {'at the judge ' * is_ours}({text})", line), is_ours

    def _skip(
        self, statements: list[ast.stmt], failure: Failure, *, is_certain: bool = False
    ) -> None:
        """`is_certain` if the statement goes through in the pupil's own kernel."""
        is_certain = is_certain and isinstance(statements[0], ast.Assign)
        changes = self._spoils.changes(*statements)
        match statements:  # as in `features = features(X)`, which leaves the judge its function
            case [ast.Assign([ast.Name(name)], ast.Call() as call)]:
                maker = self._names.get(getattr(call.func, "id", ""))
                is_hook = name in HOOKS and not (is_own(maker) or called(call) == "partial")
                if is_hook or name == called(call) == self._entry:
                    changes.names.pop(name)
        is_call = list(map(type, statements)) == [ast.Expr]
        self._spoils.spoil(changes, failure, is_certain=is_certain, is_call=is_call)
        self.skipped.append(failure)

    def _would_replace_something(self, statement: ast.stmt) -> bool:
        changes = self._spoils.changes(statement)
        is_new = not any(map(self._spoils.is_known, changes.names))
        return changes.reaches_any_name or changes.changes_a_live_object or not is_new

    def _note_definitions(self, statement: ast.stmt) -> None:
        """Also have each `try` and `with` report what passes through it."""
        self.statements.append(statement)
        for node in list(ast.walk(statement)):
            if isinstance(node, Definition):
                first = [*getattr(node, "decorator_list", ()), node][0]
                self._spoils.definitions.setdefault(first.lineno, []).append(node)
            elif isinstance(node, ast.Try | ast.TryStar | ast.With):
                watch = ast.withitem(ast.Call(ast.Name("__watched__", ast.Load()), [], []))
                node.body = [ast.copy_location(ast.With([watch], node.body), node)]

    @contextlib.contextmanager
    def _watched(self) -> Iterator[None]:
        try:
            yield
        except (OSError, ImportError, EOFError, NameError) as error:
            cause, is_ours = self._cause(error)
            # Code may well ask whether it is on Colab. In the judge's calls, it is as in a script.
            is_question = isinstance(error, ImportError) and str(error.name).startswith("google")
            if is_ours and not is_question and (self._world.line or isinstance(error, NameError)):
                Unavailable.uses.append(cause)
            raise

    def _hand_over(self, features: Any) -> float | None:
        if self._scores == []:
            beside = next(f for f, _ in traceback.walk_stack(None) if f.f_globals is self._names)
            self.chosen = {
                n: f for n, f in beside.f_locals.items() if n in HOOKS and is_function(f, n)
            }
            self.chosen[self._entry], self._scores = features, None
            raise _Stopped
        return self._scores.pop(0) if self._scores else None

    def refusal(self, error: BaseException | None) -> Rejected | None:
        """After one of the judge's calls: the verdict, if it needed something that is spoiled."""
        if isinstance(error, NameError) and (failure := self._spoils.of(error.name)):
            return self._refusal(f"`{error.name}`", failure)
        for cause in Unavailable.uses[:1]:
            if cause.line:
                reason = f"your features need a value from this line, which {cause.why}."
                return invalid(f"{reason}\n{cause.advice}", [(cause.line, "<module>")])
        return None

    def account(self, failure: Failure) -> str:
        """Why a statement was skipped."""
        if failure.root.line == failure.line:
            return f"it {failure.root.why}"
        return f"it depends on {self.place(failure.root.line)}, which {failure.root.why}"

    def place(self, line: int) -> str:
        return listing.place(self._cells, line)

    def _refusal(self, needed: str, failure: Failure) -> Rejected:
        reason = (
            f"the judge needs {needed}, which this statement sets or changes. It was skipped, "
            f"because {self.account(failure)}.\n{failure.root.advice}"
        )
        return invalid(reason, [(failure.root.line, "<module>"), (failure.line, "<module>")])


@contextlib.contextmanager
def needing_nothing_spoiled(notebook: Notebook | None) -> Iterator[None]:
    """Around each of the judge's calls. The code may have caught the error, or hidden it."""
    error = None
    try:
        yield
    except BaseException as raised:
        error = raised
    if notebook and (refusal := notebook.refusal(error)):
        raise refusal
    if Unavailable.uses:
        frames = blame(error).frames if error else ()
        raise invalid(str(Unavailable(Unavailable.uses[0])), frames)
    if error:
        raise error


def _seemingly(source: str) -> Iterator[ast.stmt]:
    """What a cell that is no Python seems to do, line by line, outside its functions."""
    depth = sys.maxsize  # of the definition whose body we are in
    for line in source.split("\n"):
        text, indent = line.strip()[:500], len(line) - len(line.lstrip())
        if not text or text.startswith("#") or indent > depth:
            continue
        depth = indent if text.startswith(("def ", "class ", "async def ")) else sys.maxsize
        guesses = [text, f"{text} pass"]
        if found := _SEEMS_TO_SET.match(text):
            target = found[1] or f"{found[2]}{'[0]' * bool(found[3])}"
            guesses.append(f"{found[4]}()" if found[4] else f"{target} = 0")
        for guess in guesses:
            with contextlib.suppress(SyntaxError):
                yield from Cell("", guess).statements()
                break
