"""What to tell a student whose function needs something that stays behind."""

import ast
import itertools
import re
from collections.abc import Sequence

from featdojo.errors import did_you_mean
from featdojo.evaluator.notebook.heap import Change, Need, Statement
from featdojo.evaluator.notebook.saved import judge_calls

READER = "_reader_"  # names code that we add to a live session, and its cell
GETS_DATA = "gets data from"
RUN_ALL = "Then choose Restart and Run All, and save."
HIDDEN = "{place}: `{name}` hides what your function needs. Use plain names."
NAME_TAKEN = """\
{place}: this puts something else into `{name}`, which is the name of your function. Call the \
variable something else."""
SET_TOO_LATE = f"""\
{{place}}: `{{name}}` is used here, but is only set further down, in {{below}}. The judge reads \
cells from the top, so move that one up. {RUN_ALL}"""

_FIT_FORM = """\
The judge runs your functions without your files and your data. Learn from the data in `fit`, \
which the judge calls first, with the training samples:

    def fit(X):
        global {name}
        {name} = ...  # as before, but from X

Plain numbers, such as a length, can also be typed in."""
_UNFITTED = "Hand in a transformer unfitted, as in `features = PCA(8)`: the judge fits it."
_OWN_ARGUMENT = """\
If you meant the samples that your function is given, write its parameter in place of `{name}`."""
_REUSED = """\
{place}: this statement sets `{name}` too, and your functions use `{name}`. Give its variable \
another name, or set `{name}` again below it.

The statement"""
_NOT_GLOBAL = """\
Your `fit` sets `{name}`, but only for itself. Add `global {name}` as its first line, and delete \
{place}."""
_TUNED = """\
`{name}` was chosen by scoring, which the judge cannot do again, not even in `fit`. Print the \
value, and type it in below the search: `{name} = ...`."""
_READ_LAYOUT = """\
`{name}` needs only the data's shape or column names, and the `X` that your function is given has \
the same. Work it out inside the function, from `X.shape` or `X.columns`, or type it in."""
_WHOLE = "A block comes along whole or not at all. If `{name}` needs no data, set it outside."
_SAMPLES = re.compile(r"(x|df|data)(_?(train|val|valid|test))?|train(_\w+)?", re.IGNORECASE)
_DATA = re.compile(rf"{_SAMPLES.pattern}|y_?(train|val)|task", re.IGNORECASE)
_LAYOUT = r"(?:\.X_\w+)?(\.(?:shape(?!\[0)|columns|dtypes|select_dtypes\([^()]*+\)\.columns))?"


def fit_form(name: str) -> str:
    if _SAMPLES.fullmatch(name):
        return f"{_OWN_ARGUMENT.format(name=name)} {fit_form('')}"
    return _FIT_FORM.format(
        name=name if name.isidentifier() and not _DATA.fullmatch(name) else "learned"
    )


def no_entry(entry: str, variables: dict[str, Change]) -> str:
    own = [n[:60] for n, change in variables.items() if any(t.function for t in change.value)]
    message = f"no cell defines a function named `{entry}`."
    if change := variables.get(entry):
        message = f"{change.statement.place}: `{entry}` is not a function or transformer."
    listed = ", ".join(f"{name}()" for name in own[-8:])
    advice = f" The notebook defines {listed}; `--entry NAME` picks one." if own else ""
    return f"{message}{did_you_mean(entry, own[-50:])} Add `def {entry}(X):`.{advice}"


def blocked(
    source: Statement, needs: dict[Statement, Need], entry: str, fits: Sequence[ast.AST]
) -> str:
    """Why the submission needs `source`, which has an obstacle, and what to do about it."""
    if source.node is None:
        return (
            f"{source.place}: {source.obstacle}\nThis cell may set `{needs[source].name}`, which "
            "your submission needs. Fix the cell or delete it."
        )
    chain = [source]
    while needs[chain[-1]].by in needs:
        chain.append(needs[chain[-1]].by)
    # A function that is merely built from the value is not what the student has to move.
    while len(chain) > 1 and isinstance(chain[-1].node, ast.FunctionDef | ast.ClassDef):
        chain.pop()
    chain.reverse()
    statement, (_, name, used_at) = chain[0], needs[chain[0]]
    cause = "this line" if statement is source else f"it depends on {source.place}, which"
    lead = f"{statement.place}: your submission needs `{name}`, which"
    if name in _header_variables(statement.node):
        lead, advice = _REUSED.format(place=statement.place, name=name), ""
    else:
        advice = _specific_advice(chain, needs, fits) or _advice(statement.node, name, entry)
        if _DATA.fullmatch(name) and not used_at.startswith(READER):  # loading it was no mistake
            lead = f"{used_at}: this line uses `{name}`, which"
            cause = statement.place if statement is source else cause
    shown = chain if len(chain) <= 6 else [*chain[:3], None, *chain[-2:]]
    steps = "\n".join(_quote(step) if step else "  …" for step in shown)
    reason = f"{lead} cannot come along to the judge: {cause} {source.obstacle}."
    return "\n\n".join(filter(None, [reason, steps, advice]))


def _quote(statement: Statement) -> str:
    return f"  {statement.place}\n    {statement.cell.lines[statement.line - 1].strip()[:200]}"


def _specific_advice(
    chain: list[Statement], needs: dict[Statement, Need], fits: Sequence[ast.AST]
) -> str:
    """For the cases in which "write a `fit`" would lead the student astray."""
    name = needs[chain[0]].name
    if any(_is_local(name, fit) for fit in fits):
        return _NOT_GLOBAL.format(name=name, place=chain[0].place)
    if any(step.node and judge_calls(step.node) for step in chain):
        return _TUNED.format(name=name)
    for origin, step in itertools.pairwise(reversed(chain)):  # from the data, while it is as loaded
        code = "\n".join(step.cell.text(step.node)) if step.node else ""
        uses = re.findall(rf"\b{re.escape(needs[origin].name)}\b{_LAYOUT}", code)
        if uses and all(uses):
            return _READ_LAYOUT.format(name=name)
        if "(" in code:
            break
    return ""


def _is_local(name: str, function: ast.AST) -> bool:
    parts = list(ast.walk(function))
    names = (part for part in parts if isinstance(part, ast.Name))
    is_set = any(part.id == name and isinstance(part.ctx, ast.Store) for part in names)
    return is_set and not any(isinstance(p, ast.Global) and name in p.names for p in parts)


def _advice(node: ast.stmt | None, name: str, entry: str) -> str:
    advice = f"{_UNFITTED}\n\n{fit_form('')}" if name == entry else fit_form(name)
    is_block = isinstance(node, ast.If | ast.For | ast.While | ast.With | ast.Try)
    return f"{_WHOLE.format(name=name)}\n\n{advice}" if is_block else advice


def _header_variables(node: ast.stmt | None) -> set[str]:
    """Those that a `for` or a `with` sets in its first line."""
    targets = [node.target] if isinstance(node, ast.For) else []
    if isinstance(node, ast.With):
        targets = [item.optional_vars for item in node.items if item.optional_vars]
    return {n.id for target in targets for n in ast.walk(target) if isinstance(n, ast.Name)}
