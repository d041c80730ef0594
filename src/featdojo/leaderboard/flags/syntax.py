"""Reading untrusted code without running it."""

import ast
import warnings


def parse(code: str) -> ast.Module | None:
    """The syntax tree, or None for anything that Python cannot read."""
    try:
        with warnings.catch_warnings(action="ignore"):
            return ast.parse(code)
    except (SyntaxError, ValueError, RecursionError, MemoryError):
        return None
