"""The score that the student last saw, read off the notebook's saved outputs.

Cells that were edited, deleted or run twice leave no other trace in the file.
"""

import ast

from featdojo.evaluator.notebook.cells import Cell, was_restarted


def last_score(cells: list[Cell], entry: str) -> tuple[str, str]:
    """As it was shown, and what its task was loaded from. Either is "" if that is not certain."""
    loaded: dict[str, str] = {}
    scorings: list[tuple[Cell, str]] = []
    for cell in cells:
        for node in cell.body:
            match node:
                case ast.Assign(
                    [ast.Name(name)], ast.Call(ast.Attribute(_, "load"), [ast.Constant(str(task))])
                ):
                    loaded[name] = task[-200:]
            for owner, scored in judge_calls(node) if cell.run else ():
                if scored == entry:
                    scorings.append((cell, loaded.get(owner, "")))
    if not was_restarted(cells):
        scorings.sort(key=lambda scoring: scoring[0].run)
    if not scorings:
        return "", ""
    cell, task = scorings[-1]
    # Among several runs of one cell, as in a loop, nobody can tell whose score is shown.
    (node, *others) = [node for node in cell.body for _ in judge_calls(node)]
    is_plain = not others and isinstance(node, ast.Expr | ast.Assign)
    return (cell.score, task) if is_plain and cell.score else ("", "")


def judge_calls(node: ast.AST) -> list[tuple[str, str]]:
    """The two names in each call like `task.score(features)`; "" for what is no plain name."""
    calls = []
    for part in ast.walk(node):
        match part:
            case ast.Call(ast.Attribute(owner, "score" | "explain"), [scored]):
                calls.append((getattr(owner, "id", ""), getattr(scored, "id", "")))
    return calls
