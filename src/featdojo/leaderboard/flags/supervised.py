"""Where a submission uses a model that learns from labels."""

import ast
import re
from collections.abc import Iterator

from featdojo.leaderboard.flags.syntax import MAX_NAME, Program

_MODEL = re.compile(
    r"(?=[A-Z])\w{0,40}(Classifier|Regressor|Regression)(CV|Chain)?|(Linear|Nu)?SV[CR]"
    r"|(Bernoulli|Categorical|Complement|Gaussian|Multinomial)NB"
    r"|(Linear|Quadratic)DiscriminantAnalysis|NeighborhoodComponentsAnalysis|NearestCentroid"
    r"|(Bayesian|Kernel)?Ridge(CV)?|(MultiTask)?(Lasso|ElasticNet)(CV)?|(Lasso)?Lars(CV|IC)?"
    r"|OrthogonalMatchingPursuit(CV)?|Perceptron|Label(Propagation|Spreading)|PLSCanonical|CCA"
)
_MODEL_LIBRARY = re.compile(r"(xgboost|lightgbm|catboost)\b")
_MODEL_MODULE = re.compile(
    r"(sklearn\.)?(ensemble|tree|svm|linear_model|naive_bayes|neural_network|discriminant_analysis)"
)
_LOOKUPS = {"getattr", "attrgetter", "methodcaller", "__getattribute__", "vars", "__dict__"}
_LOOKUPS |= {"globals", "all_estimators", "import_module", "__import__"}
_RUNNERS = {"eval", "exec"}


def supervised_models(program: Program) -> dict[str, int]:
    """Each model that running code names, with the first line that does. An import is not a use."""
    found: dict[str, int] = {}
    for line, model in sorted(_uses(program)):
        found.setdefault(model, line)
    return found


def _uses(program: Program) -> Iterator[tuple[int, str]]:
    names, attributes = program.find(ast.Name), program.find(ast.Attribute)
    paths = {node.id: program.imports.get(node.id, node.id) for node in names}
    words = {name: path.rpartition(".")[2] for name, path in paths.items()}
    if suspects := {name for name in paths if _is_model(words[name]) or _is_model(paths[name])}:
        own = {node.id for node in names if isinstance(node.ctx, ast.Store)}
        own |= {node.name for node in program.find(ast.ClassDef) + program.find(ast.FunctionDef)}
        suspects -= own - program.imports.keys()
        yield from ((node.lineno, words[node.id]) for node in names if node.id in suspects)
    yield from ((node.lineno, node.attr) for node in attributes if _MODEL.fullmatch(node.attr))
    if not _LOOKUPS.isdisjoint([*words.values(), *(node.attr for node in attributes)]):
        yield from _looked_up(program)
    if not _RUNNERS.isdisjoint(words):
        # One variable may stand for the same text many times over.
        first_lines = {text: line for line, text in sorted(_texts(program).values(), reverse=True)}
        for text, line in first_lines.items():
            yield from ((line, word) for word in re.findall(r"\w+", text) if _is_model(word))


def _is_model(name: str) -> bool:
    return bool(_MODEL.fullmatch(name) or _MODEL_LIBRARY.match(name))


def _looked_up(program: Program) -> Iterator[tuple[int, str]]:
    """Where names are looked up at run time, a string that is just a model's name is a use."""
    texts = _texts(program)
    columns = {key for node in program.find(ast.Dict) for key in node.keys}
    named = [use for node, use in texts.items() if node not in columns and _MODEL.fullmatch(use[1])]
    sources = [*program.imports.values(), *(text for _, text in texts.values())]
    if named and any("sklearn" in source for source in sources):
        yield from named
        return
    for call in program.find(ast.Call):
        match call:
            case ast.Call(ast.Name("getattr"), [source, name, *_]) if name not in texts:
                if _MODEL_MODULE.fullmatch(module := _module_name(source, program, texts)):
                    yield call.lineno, f"a part of {module} whose name is computed"
            case ast.Call(args=[name, *_]) if name in texts and _MODEL_LIBRARY.match(
                texts[name][1]
            ):
                yield texts[name]


def _module_name(node: ast.expr, program: Program, texts: dict[ast.AST, tuple[int, str]]) -> str:
    match node:
        case ast.Name(name):
            return program.imports.get(name, "")
        case ast.Attribute(ast.Name(name), attribute):
            return f"{program.imports.get(name)}.{attribute}"
        case ast.Call(args=[name, *_]) if name in texts:
            return texts[name][1]
    return ""


def _texts(program: Program) -> dict[ast.AST, tuple[int, str]]:
    """The line and value of each string, also where it is put together from pieces."""
    values: dict[ast.AST, str] = {}
    variables: dict[str, str] = {}
    for block in sorted(program.live, key=lambda block: block.is_definition):
        for node, _ in block.steps:
            pieces: list[ast.expr] = []
            glue = ""
            match node:
                case ast.Constant(str(text)):
                    values[node] = text
                case ast.Expr(ast.Constant() as docstring):
                    values.pop(docstring, None)
                case ast.Name(name, ast.Load()) if name in variables:
                    values[node] = variables[name]
                case ast.Assign([ast.Name(name)], value) if value in values:
                    variables[name] = values[value][:MAX_NAME]
                case ast.BinOp(left, ast.Add(), right):
                    pieces = [left, right]
                case ast.JoinedStr(parts):
                    pieces = [p.value if isinstance(p, ast.FormattedValue) else p for p in parts]
                case ast.Call(
                    ast.Attribute(ast.Constant(str(between)), "join"),
                    [ast.List(parts) | ast.Tuple(parts)],
                ):
                    pieces, glue = parts, between[:MAX_NAME]
            if pieces and all(piece in values for piece in pieces):
                values[node] = glue.join(values[piece] for piece in pieces)[:MAX_NAME]
    return {node: (getattr(node, "lineno", 1), text) for node, text in values.items()}
